"""Works out the rulebook's probability tables, and the tables that the game defines."""

from collections.abc import Mapping, Sequence
from typing import Any

from sim.errors import InputError, suggest
from sim.execution.executors import Cluster
from sim.formulas.syntax.english import in_english, is_test
from sim.formulas.syntax.hints import hint_for_cases
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import FormulaError
from sim.game.lineups import names_among
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.table_axes import AxesLike, cases, for_words, read_axes, read_for, with_values
from sim.result import Result, Table
from sim.simulation.dice import Roller
from sim.simulation.option_values import read_digits
from sim.simulation.run_options import RunOptions
from sim.studies.common.metadata import describe
from sim.studies.common.probabilities.grids import GridSpec, fill
from sim.studies.common.probabilities.odds_tables import OddsQuery, grid_spec
from sim.studies.common.probabilities.skill_check_tables import skill_checks
from sim.studies.common.probabilities.table_context import NoSuchTable, TableContext
from sim.studies.table import PRESENTATION, action_tables, attack_tables, character_tables, check_tables

BUILT_IN = {
    "checks": check_tables.checks,
    "clashes": check_tables.clashes,
    "advantage": check_tables.advantage,
    "attacks": attack_tables.attacks,
    "damage": attack_tables.damage,
    "push": action_tables.push,
    "throw": action_tables.throw,
    "initiative": check_tables.initiative,
    "levels": character_tables.levels,
    "skill_checks": skill_checks,
}


def table(
    game: GameLike = None,
    *names: str | Sequence[str],
    for_: AxesLike = None,
    digits: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """The named tables, or all of them. `for_` replaces the values along an axis, as in "dc=8..16:2"."""
    game = load(game, set, patch)
    known = [*dict.fromkeys([*BUILT_IN, *game.data.tables])]
    asked = names_among(names, [*known, *game.data.checks])
    for name in asked:
        if name not in known and name not in game.data.checks:
            raise InputError(f"{game.file}: there is no table '{name}'. {suggest(name, [*known, *game.data.checks])}")
    axes, places, tables = read_for(for_), read_digits(digits), dict[str, Table]()
    options = RunOptions.read(seed=seed, workers=workers, cluster=cluster)
    with options.runner("table", game, asked, axes, what="rolls made") as runner:
        context = TableContext(game, Roller(game.rules.advantage == "pooled", options.seed, runner), axes)
        for name in asked or known:
            context.table = name
            try:
                tables |= _standard(context, name, bool(asked), places) if name in BUILT_IN else {}
                specs = skill_checks(context, [name]) if name not in known else []
                specs += [_custom_table(context, name)] if name in game.data.tables else []
                tables |= _filled(specs, places)
            except FormulaError as error:
                raise game.error(("tables", name), str(error)) from None
    if unused := [name for name in axes if name not in context.axes_read]:
        raise InputError(f"--for: these tables have no axis '{unused[0]}'. {suggest(unused[0], context.axes_read)}")
    if not tables:
        raise InputError(f"{game.file}: {' '.join(context.notes)}")

    words = ["table", *asked, *for_words(axes)]
    words += [] if digits is None else ["--digits", str(digits)]
    sampled = any(row["method"] != "exact" for each in tables.values() for row in each.rows)
    words += ["--seed", str(options.seed)] * sampled
    title = ", ".join(asked).replace("_", " ").capitalize() or "Probability tables"
    meta = describe(game, title, words, seed=options.seed if sampled else None, findings=context.findings)
    meta["notes"] += (
        context.notes + ["Rows marked as sampled were rolled, since the exact answer is out of reach."] * sampled
    )
    return Result(meta, tables, PRESENTATION).save(out)


def _filled(specs: list[GridSpec], digits: int | None) -> dict[str, Table]:
    return {spec.name: fill(spec, digits) for spec in specs if spec.rows}


def _standard(context: TableContext, name: str, is_asked: bool, digits: int | None) -> dict[str, Table]:
    """A table that does not fit the game is left out, or refused if it was asked for by name."""
    findings, notes = len(context.findings), len(context.notes)
    try:
        return _filled(BUILT_IN[name](context), digits)
    except NoSuchTable as reason:
        if is_asked and name not in context.game.data.tables:
            raise InputError(f"{context.game.file}: there is no {name} table here, since {reason}.") from None
        del context.findings[findings:], context.notes[notes:]
        return {}


def _custom_table(context: TableContext, name: str) -> GridSpec:
    """A table that the game defines under `[tables]`."""
    entry = context.game.data.tables[name]
    axes = {axis: context.axis(axis, values) for axis, values in read_axes(entry.axes).items()}
    node, found, labelled = parse(entry.formula), [], []
    for values in cases(axes):
        folded = with_values(node, values, context.game)[0]
        found.append(OddsQuery(entry.formula, values, "", is_test(node), context.roller.odds(folded), None))
        labelled.append((found[-1].label, folded))
    context.notes += hint_for_cases(labelled)
    measure = entry.show or ("chance" if is_test(node) else "mean")
    title = entry.title or f"{name}: the {measure} of {entry.formula}"
    context.findings.append(f"In {name}, {entry.formula} is {in_english(node, context.roller.pooled)}.")
    return grid_spec(f"tables.{name}", title, axes, found, measure)
