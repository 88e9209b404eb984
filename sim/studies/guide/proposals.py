"""Proposes encounters of one difficulty for a party, and confirms them by play."""

from sim.game import limits
from sim.game.editing.toml_text import as_toml
from sim.result import Listing, Row
from sim.stats.policies import ByPolicy, rate_of
from sim.studies.common.estimates import named
from sim.studies.guide.accuracy import band_of
from sim.studies.guide.encounters import Encounters
from sim.studies.guide.fitting import lost
from sim.studies.guide.model import WIN_RATES, Model

_CANDIDATES, _PROPOSALS, _SPREAD = 60, 5, 0.12  # the last is of the logarithm of their costs
_FIRST_FIGHTS, _CONFIRMING = 20 * limits.POLICIES, 250 * limits.POLICIES


def propose(encounters: Encounters, model: Model, difficulty: str, effort: float) -> list[Row]:
    """Of many that cost about the budget, it keeps those that play nearest it, and confirms them on other dice."""
    goal, count = WIN_RATES[difficulty], max(_PROPOSALS, round(_CANDIDATES * effort))
    wanted = [(0, model.log_budget(0, goal) + encounters.luck.uniform(-_SPREAD, _SPREAD)) for _ in range(count)]
    drawn = list(dict.fromkeys(encounters.draw(model, wanted)))
    first = encounters.play(drawn, "propose", 1, _FIRST_FIGHTS, 0.95)
    misses = {each: abs(1 - lost(played).mean() - goal) for each, played in zip(drawn, first, strict=True)}
    chosen = sorted(drawn, key=misses.__getitem__)[:_PROPOSALS]
    costs = model.rule().costs(encounters.arrays(chosen)[0]).tolist()
    rows = [
        {"foes": encounters.members_of(each), "cost": round(cost)}
        | named("rate", rate_of(ByPolicy.of(~lost(played), played.policies)))
        for each, cost, played in zip(
            chosen, costs, encounters.play(chosen, "confirm", 1, _CONFIRMING, 1.0), strict=True
        )
    ]
    rows.sort(key=lambda row: abs(row["rate"] - goal))
    rows = [row for row in rows if band_of(row["rate"]) == difficulty] or rows[:1]
    return [{"encounter": f"{difficulty}_{number}"} | row for number, row in enumerate(rows, 1)]


def listing_of(rows: list[Row], party: list[str], distance: float) -> Listing:
    entries = (
        f"[encounters.{row['encounter']}]\nparty = {as_toml(party)}\n"
        f"foes = {as_toml(row['foes'])}\ndistance = {distance:g}\n"
        for row in rows
    )
    return Listing("The encounters, to paste into your game", "toml", "\n".join(entries))
