"""Works out the distribution of dice expressions: exactly, or by rolling them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sim.common.wording import number, percent, rate_with_bounds
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.formulas import limits
from sim.formulas.syntax.english import in_english, is_test
from sim.formulas.syntax.hints import hint_for_cases
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Advantage, FormulaError, Name, Node, walk
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.table_axes import Axes, AxesLike, cases, for_words, needs_game, read_for, varying, with_values
from sim.result import Result
from sim.simulation.dice import Odds, Roller
from sim.simulation.option_values import read_digits, whole
from sim.simulation.run_options import RunOptions
from sim.studies.common.metadata import describe
from sim.studies.common.probabilities import odds_tables
from sim.studies.common.probabilities.odds_tables import OddsQuery
from sim.studies.odds import PRESENTATION

_QUOTES = ' Put a whole expression in quotes, as in "3d6 adv 2".'
_FALSE_ALARM = 1e-3  # the chance that luck alone makes a right sample disagree with the exact odds


@dataclass(frozen=True)
class _Expression:
    text: str
    node: Node


def odds(
    *expressions: str | Sequence[str],
    for_: AxesLike = None,
    samples: int | str | None = None,
    digits: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    game: GameLike = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """The distribution of each expression: exact, or with `samples` really rolled.

    `for_` gives one or two names their values, as "k=0..3" or {"k": range(4)}. A game is needed only for its
    constants, rules and kind of advantage.
    """
    asked = [
        _read(str(text)) for group in expressions for text in (group if isinstance(group, list | tuple) else [group])
    ]
    # Without quotes, the shell splits "3d6 +2" into two expressions.
    if unquoted := [each.text for each in asked[1:] if re.fullmatch(r"\+.*|-\d+", each.text)]:
        raise InputError(f'odds: "{unquoted[0]}" stands alone, as an expression to compare.{_QUOTES}')
    axes = _axes(for_, len(asked))
    has_advantage = any(isinstance(part, Advantage) for each in asked for part in walk(each.node))
    uses_game = game is not None or set or patch or any(needs_game(each.node, axes) for each in asked)
    rules = load(game, set, patch) if uses_game or (has_advantage and Path("game.toml").exists()) else None
    pooled = rules is not None and rules.rules.advantage == "pooled"
    options = RunOptions.read(seed=seed, workers=workers, cluster=cluster)
    rolls, places = None if samples is None else whole("samples", samples, 1, limits.SAMPLES), read_digits(digits)

    folded = _fold_all(asked, axes, rules)
    with options.runner("odds", [node for *_, node in folded], pooled, rolls, what="rolls made") as runner:
        roller = Roller(pooled, options.seed, runner)
        found = [_solve(each, values, node, roller, rolls) for each, values, node in folded]
    if sum(len(query.odds.distribution.values) for query in found) > limits.OUTCOMES:
        raise InputError(
            f"odds: together these have more than the limit of {limits.OUTCOMES:,} results. Ask for fewer."
        )

    sampled = any(query.odds.samples for query in found)
    words = ["odds", *(each.text for each in asked), *for_words(axes)]
    words += ["--samples", str(rolls)] * (rolls is not None) + ["--seed", str(options.seed)] * sampled
    title = ", ".join(each.text for each in asked)
    meta = describe(rules, title, words, seed=options.seed if sampled else None, axes=axes)
    meta["findings"] = [f"{each.text} is {in_english(each.node, pooled)}." for each in asked]
    meta["findings"] += [_chance_finding(query, places) for query in found if query.is_test and not axes]
    meta["findings"] += _sample_findings(found)
    for each in asked:
        own = [(odds_tables.label(each.text, values), node) for other, values, node in folded if other is each]
        meta["notes"] += hint_for_cases(own)
    meta["notes"] += _notes(found, rolls)
    tables = odds_tables.grids(found, axes, places)
    tables |= {"summary": odds_tables.summary(found, places), "distribution": odds_tables.distribution(found, places)}
    return Result(meta, tables, PRESENTATION).save(out)


def _read(text: str) -> _Expression:
    try:
        return _Expression(" ".join(text.split()), parse(text))
    except FormulaError as error:
        unquoted = text.strip().casefold() in ("adv", "dis", "+", "-", "*", "/", "output")
        raise _input_error(text, error, _QUOTES * unquoted) from None


def _input_error(text: str, error: FormulaError, more: str = "") -> InputError:
    return InputError(f'in "{text.strip():.80}", {error}{more}')


def _axes(given: AxesLike, expressions: int) -> Axes:
    axes = read_for(given)
    if not expressions:
        raise InputError('odds: give an expression, as in: sim odds "3d6 adv 2"')
    if len(varying(axes)) > 2:
        raise InputError("--for: only two names can vary. Give the others one value each.")
    if expressions * len(cases(axes)) > limits.CELLS:
        raise InputError(f"odds: that makes more than the limit of {limits.CELLS:,} cases. Ask for fewer.")
    return axes


def _fold_all(
    asked: list[_Expression], axes: Axes, game: Game | None
) -> list[tuple[_Expression, dict[str, int], Node]]:
    """Puts each combination of `--for` values into each expression. A bad one is refused before any is solved."""
    folded, unused = [], dict.fromkeys(axes)
    for each in {each.text: each for each in asked}.values():
        for values in cases(axes):
            try:
                node, used = with_values(each.node, values, game)
            except FormulaError as error:
                unquoted = each is not asked[0] and isinstance(each.node, Name)
                raise _input_error(odds_tables.label(each.text, values), error, _QUOTES * unquoted) from None
            folded.append((each, values, node))
            unused = {name: None for name in unused if name not in used}
    if unused:
        raise InputError(f"--for: no expression uses {next(iter(unused))}. Put it in one, or leave it out.")
    return folded


def _solve(asked: _Expression, values: dict[str, int], node: Node, roller: Roller, rolls: int | None) -> OddsQuery:
    try:
        exact = roller.exact(node)
        found: Odds = exact if exact and rolls is None else roller.sample(node, rolls)
    except FormulaError as error:
        raise _input_error(odds_tables.label(asked.text, values), error) from None
    english = in_english(asked.node, roller.pooled)
    return OddsQuery(asked.text, values, english, is_test(asked.node), found, exact)


def _chance_finding(query: OddsQuery, digits: int | None) -> str:
    bounds = query.chance_bounds
    chance = (
        rate_with_bounds(query.chance, *bounds) if bounds else percent(query.chance, 2 if digits is None else digits)
    )
    return f"The chance of {query.text} is {chance} ({query.odds.method})."


def _sample_findings(found: list[OddsQuery]) -> list[str]:
    """Says whether the samples agree with the exact odds, by the Dvoretzky–Kiefer–Wolfowitz bound."""
    pairs = [(query, query.exact.distribution) for query in found if query.exact and query.odds.samples]
    if not pairs:
        return []
    gap = 0.0
    for query, exact in pairs:
        values = np.union1d(exact.values, query.odds.distribution.values)
        one, other = (
            np.append(0, each.at_most())[np.searchsorted(each.values, values, "right")]
            for each in (exact, query.odds.distribution)
        )
        gap = max(gap, float(np.abs(one - other).max()))
    rolls = pairs[0][0].odds.samples or 1
    allowed = math.sqrt(math.log(2 * len(pairs) / _FALSE_ALARM) / (2 * rolls))
    verdict = "agree with" if gap <= allowed else "DO NOT agree with"
    widest, most = (float(f"{share * 100:.2g}") for share in (gap, min(1, allowed)))
    sizes = f"the widest gap in 'at most' is {widest:g} points, where luck allows up to {most:g}"
    mean = f" The exact mean is {number(pairs[0][1].mean, 4)}." if len(found) == 1 else ""
    return [f"{rolls:,} rolls {verdict} the exact odds: {sizes}.{mean}"]


def _notes(found: list[OddsQuery], rolls: int | None) -> list[str]:
    notes = []
    if beyond := [query for query in found if query.exact is None]:
        what = beyond[0].label + (f" and {len(beyond) - 1} more" if len(beyond) > 1 else "")
        how = (
            "nothing checks the sample"
            if rolls
            else f"it was rolled {beyond[0].odds.samples:,} times. --samples N rolls more"
        )
        notes.append(f"The exact answer for {what} is out of reach, so {how}.")
    if any(any(query.odds.open_ends) and not query.odds.samples for query in found):
        notes.append("Exploding dice have no limit. The results left off have a chance below 1e-12 in all.")
    return notes
