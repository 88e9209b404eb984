"""Proposes encounters of one difficulty for a party, and confirms each as `sim fight` would play it."""

from scipy.special import logit

from sim.game import limits
from sim.game.editing.toml_text import as_toml
from sim.result import Listing, Row
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.metrics import estimate_of
from sim.studies.common.estimates import named, rate_in
from sim.studies.guide.accuracy import band_of
from sim.studies.guide.encounters import Encounters
from sim.studies.guide.fitting import lost
from sim.studies.guide.model import WIN_RATES, Model

_CANDIDATES, _SPREAD = 60, 0.12  # the last is of the logarithm of their costs
_MOST_CONFIRMED, _PROPOSALS = 6, 3  # each needs practice of its own, which can take a minute
_FIRST_FIGHTS, _CONFIRMING = 20 * limits.POLICIES, 250 * limits.POLICIES
_REACH = 0.7  # in log-odds: how far the easiest and the hardest band reach beyond their win rates


def propose(
    encounters: Encounters, model: Model, party: list[str], difficulty: str, effort: float
) -> tuple[list[Row], str]:
    """The encounters that play as that difficulty, and a sentence about them.

    Of many that cost about the budget, it confirms those that seem nearest first.
    """
    goal, count = WIN_RATES[difficulty], max(_MOST_CONFIRMED, round(_CANDIDATES * effort))
    wanted = [(0, model.log_budget(0, goal) + encounters.luck.uniform(-_SPREAD, _SPREAD)) for _ in range(count)]
    drawn, experiment = list(dict.fromkeys(encounters.draw(model, wanted))), encounters.experiment
    first = encounters.play(drawn, "propose", 1, _FIRST_FIGHTS, 0.92)
    misses = {
        each: abs(1 - model.after_practice(lost(played).mean()) - goal)
        for each, played in zip(drawn, first, strict=True)
    }
    store, version, tried = ResultStore(experiment.runner, experiment.options), GameVersion(encounters.game), []
    for each in sorted(drawn, key=misses.__getitem__)[:_MOST_CONFIRMED]:
        foes = encounters.members_of(each)
        scenario = Scenario(",".join(foes), ",".join(party), ",".join(foes), experiment.distance)
        store.fill([(version, scenario, _CONFIRMING)], (1 + experiment.runner.done) / 2)
        (cost,) = model.rule().costs(encounters.arrays([each])[0]).tolist()
        rate = estimate_of(store.results_of(version, scenario), "win_rate")
        tried.append({"foes": foes, "cost": round(cost)} | named("rate", rate))
        if sum(_plays_as(row, difficulty) for row in tried) == _PROPOSALS:
            break
    tried.sort(key=lambda row: abs(row["rate"] - goal))
    kept = (row for row in tried if _plays_as(row, difficulty))
    rows = [{"encounter": f"{difficulty}_{number}"} | row for number, row in enumerate(kept, 1)]
    if rows:
        return rows, f"For {'an' if difficulty == 'easy' else 'a'} {difficulty} fight, try {_in_words(rows[0])}."
    nearest = f" The nearest is {_in_words(tried[0])}." if tried else ""
    return [], f"No {difficulty} encounter was found.{nearest} Try other monsters with --foes, or another --seed."


def _plays_as(row: Row, difficulty: str) -> bool:
    return band_of(row["rate"]) == difficulty and abs(logit(row["rate"]) - logit(WIN_RATES[difficulty])) < _REACH


def _in_words(row: Row) -> str:
    return f"{','.join(row['foes'])}, against which the party wins {rate_in(row)}"


def listing_of(rows: list[Row], party: list[str], distance: float) -> Listing:
    entries = (
        f"[encounters.{row['encounter']}]  # the party wins {rate_in(row)}\nparty = {as_toml(party)}\n"
        f"foes = {as_toml(row['foes'])}\ndistance = {distance:g}\n"
        for row in rows
    )
    return Listing("The encounters, to paste into your game", "toml", "\n".join(entries))
