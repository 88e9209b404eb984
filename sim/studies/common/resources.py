"""What a character's resources mean for a study."""

from sim.errors import InputError
from sim.game.characters import Sheet, sheet_of
from sim.game.formula_names import Scope
from sim.studies.common.levels import planned_levels


def kept_until_a_rest(sheet: Sheet) -> list[str]:
    """The character's resources that only a rest refills."""
    resources = sheet.game.data.resources
    return [name for name, each in resources.items() if each.carries and sheet.most_of(name)]


def could_pay(sheet: Sheet, skill: str) -> bool:
    """False if the skill costs more of a resource than the character can ever have."""
    for name, cost in sheet.game.data.skills[skill].costs.items():
        place = ("skills", skill, "costs", name)
        try:
            least = Scope(sheet.game, sheet).resolve(cost if isinstance(cost, str) else cost[0], place)
            if sheet.game.fixed_number(least, place) > sheet.most_of(name):
                return False
        except InputError:  # the cost depends on the fight
            continue
    return True


def awaits_a_resource(sheet: Sheet, name: str) -> bool:
    """Whether the build cannot pay for the skill yet, and can at the last level that is planned."""
    if could_pay(sheet, name):
        return False
    try:
        return could_pay(sheet_of(sheet.game, sheet.name, max([sheet.level, *planned_levels(sheet.game)])), name)
    except InputError:  # the build is not legal at that level
        return False
