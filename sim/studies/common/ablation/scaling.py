"""Scales the health of each group of foes until its fights are about even."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from sim.simulation.fights.results import FightResults
from sim.simulation.fights.roster_runs import RosterRun
from sim.studies.common.ablation.experiment import Experiment, Matchup

_STEPS = ((12, 1.1), (16, 0.8), (24, 0.55), (36, 0.4))  # the fights of each step, and how far it moves
MOST_STEPS, _WIDEST = 12, 1000.0
_LOPSIDED, _MOST_TIMEOUTS, _FEW_ENDINGS = 0.06, 0.25, 4
ONE_SIDED, TIMES_OUT, NO_LUCK = "one-sided", "times out", "no luck"


def _won(run: FightResults) -> float:
    """The win rate. A timeout counts as a loss, or fights that nobody can finish would pass as even."""
    return (float(run.scores.sum()) - run.timeouts / 2) / len(run)


def advantage_in(run: FightResults) -> float:
    """The party's advantage, from -1 to 1. It counts the lead in health, which moves even if every fight is won."""
    return _won(run) - 0.5 + float(run.leads.mean()) / 2 * (1 - run.timeouts / len(run))


class HealthScaler:
    """Moves the foes' health in each matchup, step by step, toward a score of 50%."""

    def __init__(
        self,
        experiment: Experiment,
        matchups: Iterable[Matchup],
        runs_of: Callable[[Matchup, str, int], list[RosterRun]],
        until: float,
    ) -> None:
        """`runs_of` gives the runs that try a matchup, for a purpose and a number of fights in each."""
        self.experiment, self.runs_of, self.until = experiment, runs_of, until
        self.steps = dict.fromkeys(matchups, 0)
        self.runs: dict[Matchup, list[FightResults]] = {matchup: [] for matchup in self.steps}

    def drop(self, matchups: Iterable[Matchup]) -> None:
        self.steps |= dict.fromkeys(matchups, len(_STEPS))

    def play(self, numbers: range) -> None:
        experiment, steps, start = self.experiment, self.steps, self.experiment.runner.done
        for number in numbers:
            matchups = [matchup for matchup, step in steps.items() if step < len(_STEPS)]
            groups = [self.runs_of(matchup, f"even {number}", _STEPS[steps[matchup]][0]) for matchup in matchups]
            until = start + (self.until - start) * min(1, (number + 1) / 5)
            played = iter(experiment.play([run for group in groups for run in group], until))
            for matchup, group in zip(matchups, groups, strict=True):
                run = FightResults.joined(list(islice(played, len(group))))
                self.runs[matchup].append(run)
                advantage, before = advantage_in(run), advantage_in(self.runs[matchup][-2:][0])
                moved = min(_WIDEST, max(1 / _WIDEST, matchup.scale * math.exp(_STEPS[steps[matchup]][1] * advantage)))
                far_off = abs(_won(run) - 0.5) > 0.35 and advantage * before > 0
                stuck = replace(matchup, scale=moved).health == matchup.health
                steps[matchup] += 1 if stuck or not far_off else 0
                matchup.scale = moved


def flaw_in(runs: Sequence[FightResults]) -> str | None:
    last, wins = runs[-1], [_won(run) for run in runs]
    close = min(wins[-1], 1 - wins[-1] - last.timeouts / len(last)) > _LOPSIDED
    if any(run.timeouts > _MOST_TIMEOUTS * len(run) for run in ([last] if close else runs)):
        return TIMES_OUT
    if len(set(last.leads.tolist())) <= _FEW_ENDINGS and (close or min(wins) < 0.5 < max(wins)):
        return NO_LUCK
    return None if close else ONE_SIDED
