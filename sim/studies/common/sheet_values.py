"""What a character's formulas come to as a fight starts, with its armor and its passive skills."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.formulas.folding import as_plain_roll, combine
from sim.formulas.syntax.tree import FormulaError, Node, Number
from sim.game.characters import Sheet
from sim.game.formula_names import Scope
from sim.game.table_axes import DescribedFighter


@dataclass(eq=False, kw_only=True)
class _Equipped(Sheet):
    plain: Sheet  # modifiers and maximums are worked out from values that nothing has modified

    def modified(self, name: str, plain: Node, scope: Scope) -> Node:
        return combine("+", plain, Number(self.plain.passive_modifier(name, general=True)))

    def most_of(self, resource: str, within: tuple[str, ...] = ()) -> int:
        return self.plain.most_of(resource, within)


class _AnyTarget(DescribedFighter):
    """All that is known of it is that it has no conditions."""

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        if any(name in (each.model_extra or ()) for each in self.game.data.characters.values()):
            raise FormulaError(f"characters differ in their {name}")
        return super().rule(name, expand)


def _scope(sheet: Sheet) -> Scope:
    equipped = _Equipped(**{each.name: getattr(sheet, each.name) for each in fields(Sheet)}, plain=sheet)
    equipped.attributes = {name: stat + sheet.passive_modifier(name) for name, stat in sheet.attributes.items()}
    equipped.own_rules = sheet.own_rules | {rule: str(sheet.value(rule)) for rule in ("health", "stamina")}
    return Scope(sheet.game, equipped)


def worked_out(sheet: Sheet, formula: str | float, natural: int | None = None) -> int | str | None:
    """A number, or a plain roll such as "1d8 + 2". None for anything else, as when it depends on the fight.

    With `natural`, it is for a hit with that natural roll, on a target in melee range that has no conditions.
    """
    scope = _scope(sheet)
    if natural is not None:
        scope.target = _AnyTarget(sheet.game, {})
        scope = scope.knowing(natural=Number(natural), distance=Number(int(sheet.game.rules.melee_range)))
    try:
        node = scope.resolve(str(formula), ())
    except InputError:
        return None
    return node.value if isinstance(node, Number) else roll_text(node)


def check_of(sheet: Sheet, stat: str) -> Node | None:
    """The roll of a check with this attribute or derived value. None if it depends on the fight."""
    scope = _scope(sheet)
    try:
        return scope.resolve_rule("check", stat=scope.resolve(sheet.game.stat_formula(stat), ()))
    except InputError:
        return None


def roll_text(node: Node) -> str | None:
    """As in "1d8 + 2". None if it is no plain roll."""
    if not (plain := as_plain_roll(node)):
        return None
    count, sides, plus = plain
    return f"{count}d{sides}" + (f" {'+' if plus > 0 else '-'} {abs(plus)}" if plus else "")


def derived_values(sheet: Sheet) -> dict[str, int | str | None]:
    return {name: worked_out(sheet, word_of(name)) for name in sheet.game.data.derived}
