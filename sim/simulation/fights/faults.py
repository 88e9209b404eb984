"""Turns a fault in a fight, such as a division by zero, into an error for the game's designer."""

from sim.engine.state.codes import Fault
from sim.engine.state.fight import Fight
from sim.errors import InputError
from sim.formulas import limits as formula_limits
from sim.game import limits
from sim.game.game import Game
from sim.game.validation.effect_limit import TOO_MANY_RUNS
from sim.packing.book import BookNames

_FORMULA_FAULTS = {
    Fault.DIVISION_BY_ZERO: "divides by zero. Guard the divisor, as in max(1, …).",
    Fault.NEGATIVE_DICE: "rolls, keeps or drops a negative number of dice. Guard the count, as in (max(0, …))d6.",
    Fault.TOO_MANY_DICE: f"rolls more than the limit of {formula_limits.DICE:,} dice. Cap the count with min(…).",
    Fault.BAD_SIDES: f"rolls a die outside 1 to {formula_limits.SIDES:,} sides. Guard the sides with max(1, …).",
    Fault.TOO_LARGE: f"passes the limit of {formula_limits.NUMBER:,}. Cap it with min(…).",
    Fault.ENDLESS_DIE: "has a die that explodes or is rolled again without end. Narrow the faces for that.",
    Fault.FLOOR_ABOVE_CAP: "has a die whose min is above its max. Keep the min at or below the max.",
    Fault.TOO_MUCH_ADVANTAGE: f"has more than the limit of {formula_limits.ADVANTAGE} advantage. Lower it.",
    Fault.TOO_MANY_TIMES: f"repeats its effect more than the limit of {limits.TIMES} times. Cap it with min(…).",
}
_FIGHTER_FAULTS = {
    Fault.TOO_MANY_CONDITIONS: f"bears more than the limit of {limits.CONDITIONS_BORNE} conditions. Merge some.",
    Fault.TOO_MANY_ZONES: f"passes the limit of {limits.ZONES} zones at once. Give zones 'turns', or 'sustain'.",
    Fault.TOO_MANY_SKILLS: f"passes the limit of {limits.ACTIVE_SKILLS} skills active at once. Limit reactions.",
    Fault.TOO_MANY_LISTS: "triggers too many nested summons, on_enter and on_health effects at once. Use fewer.",
}


def fault_of(fight: Fight, game: Game, names: BookNames, when: str) -> Exception:
    fault, detail = Fault(fight.fault), fight.fault_detail
    if fault in _FORMULA_FAULTS:
        return game.error(names.formulas[detail], f"{when}, this formula or one that it names {_FORMULA_FAULTS[fault]}")
    if fault in _FIGHTER_FAULTS:
        return InputError(f"{game.file}: {when}, {names.fighters[detail]} {_FIGHTER_FAULTS[fault]}")
    if fault == Fault.SKILL_RUNS_TOO_LONG:
        return game.error(("skills", names.skills[detail][1]), f"{when}, it runs {TOO_MANY_RUNS}")
    if fault == Fault.CONDITION_RUNS_TOO_LONG:
        problem = f"{when}, it and whatever set it off run {TOO_MANY_RUNS}"
        return game.error(("conditions", names.conditions[detail]), problem)
    return RuntimeError(f"{when}, an agent chose what the rules forbid (action {detail})")
