"""Measures how far an encounter's difficulty moves once both sides have practised it, as they do in `sim fight`.

The guide is fitted with one play for all encounters, since it plays thousands. A party usually gains more from
practice than monsters do, so those budgets alone would be too low.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from sim.common.wording import plural
from sim.simulation.fights.roster_runs import play_roster_runs
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.lessons import Lesson
from sim.stats.intervals import Z
from sim.studies.guide.encounters import Encounters
from sim.studies.guide.fitting import lost
from sim.studies.guide.model import WIN_RATES, Floats, Model

_ENCOUNTERS, _FEWEST, _FIGHTS = 32, 12, 400
_MOST_SHIFT = 3.0  # in log-odds


@dataclass(frozen=True)
class PracticeGain:
    """The change in a party's win rate."""

    encounters: int
    mean: float
    margin: float  # half of the mean's 95% interval
    least: float
    most: float

    def __str__(self) -> str:
        mean, least, most = (f"{round(100 * each):+d}" for each in (self.mean, self.least, self.most))
        return (
            f"'sim fight' has both sides practise the one encounter first. In {plural(self.encounters, 'encounter')}, "
            f"that moved the party's win rate by {mean} ± {100 * self.margin:.0f} points on average, which the budgets "
            f"allow for. Single encounters moved by {least} to {most}, which the test leaves out, "
            "so play one that matters."
        )


def allow_for_practice(encounters: Encounters, model: Model, effort: float) -> PracticeGain | None:
    """Sets the model's `practice_shift`. None if nobody's play is learned."""
    experiment, luck = encounters.experiment, encounters.luck
    if experiment.learned is None:
        return None
    cells = [luck.randrange(len(model.cells)) for _ in range(max(_FEWEST, round(_ENCOUNTERS * effort)))]
    wanted = [(cell, model.log_budget(cell, luck.uniform(WIN_RATES["deadly"], WIN_RATES["fair"]))) for cell in cells]
    drawn = list(dict.fromkeys(encounters.draw(model, wanted)))
    if len(drawn) < 2:
        return None
    runs = [encounters.runs_of(each, "practised", 1, _FIGHTS)[0] for each in drawn]
    lessons = [Lesson.of_run("", run) for run in runs]
    runner = experiment.runner
    plays = Learner(runner, experiment.options.plays).each_alone(encounters.game, experiment.learned, lessons)
    gains = np.array([lost(each).mean() for each in experiment.play(runs, runner.done)])
    gains -= [
        lost(play_roster_runs(runner, play, [run], runner.done)[0]).mean()
        for run, play in zip(runs, plays, strict=True)
    ]
    model.practice_shift = shift_for(1 - model.defeats(*encounters.arrays(drawn)), float(gains.mean()))
    margin = Z * gains.std(ddof=1) / np.sqrt(len(gains))
    return PracticeGain(len(gains), *map(float, (gains.mean(), margin, gains.min(), gains.max())))


def shift_for(win_rates: Floats, gain: float) -> float:
    """The change in log-odds that raises these win rates by `gain` on average."""

    def excess(shift: float) -> float:
        return float(np.mean(expit(logit(win_rates) + shift) - win_rates)) - gain

    if excess(-_MOST_SHIFT) * excess(_MOST_SHIFT) >= 0:  # no encounter was close enough to tell
        return 0.0
    return round(float(brentq(excess, -_MOST_SHIFT, _MOST_SHIFT)), 4)
