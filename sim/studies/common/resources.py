"""What a character's resources mean for a study."""

from sim.errors import InputError
from sim.game.characters import Sheet
from sim.game.formula_names import Scope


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
