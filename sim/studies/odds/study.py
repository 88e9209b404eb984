"""What are the chances?"""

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
from sim.execution.runner import Runner
from sim.formulas import limits
from sim.formulas.syntax.english import in_english, is_test
from sim.formulas.syntax.hints import hint_for_cases
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Advantage, FormulaError, Name, Node, walk
from sim.game.axes import Axes, AxesLike, cases, for_words, needs_game, read_for, varying, with_values
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Result
from sim.simulation.dice import Odds, Roller
from sim.simulation.option_values import read_digits, read_seed, read_workers, whole
from sim.studies.common.meta import describe
from sim.studies.common.probabilities import odds_tables
from sim.studies.common.probabilities.odds_tables import OddsQuery
from sim.studies.odds import PRESENTATION

_QUOTES = ' Put a whole expression in quotes, as in "3d6 adv 2".'
_SURPRISE = 1e-3  # how rarely luck alone would put a sample past the bound that it is held to


@dataclass(frozen=True)
class _Asked:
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
    if torn := [each.text for each in asked[1:] if re.fullmatch(r"\+.*|-\d+", each.text)]:
        raise InputError(f'odds: "{torn[0]}" stands alone, as an expression to compare.{_QUOTES}')
    axes = _axes(for_, len(asked))
    has_advantage = any(isinstance(part, Advantage) for each in asked for part in walk(each.node))
    wanted = game is not None or set or patch or any(needs_game(each.node, axes) for each in asked)
    rules = load(game, set, patch) if wanted or (has_advantage and Path("game.toml").exists()) else None
    pooled, seed = rules is not None and rules.rules.advantage == "pooled", read_seed(seed)
    rolls, places = None if samples is None else whole("samples", samples, 1, limits.SAMPLES), read_digits(digits)

    folded = _fold_all(asked, axes, rules)
    about = "odds", [node for *_, node in folded], pooled, seed, rolls
    with Runner(read_workers(workers), cluster, about, "rolls made") as runner:
        found = [_solve(each, values, node, Roller(pooled, seed, runner), rolls) for each, values, node in folded]
    if sum(len(case.odds.distribution.values) for case in found) > limits.OUTCOMES:
        raise InputError(
            f"odds: together these have more than the limit of {limits.OUTCOMES:,} results. Ask for fewer."
        )

    sampled = any(case.odds.samples for case in found)
    words = ["odds", *(each.text for each in asked), *for_words(axes)]
    words += ["--samples", str(rolls)] * (rolls is not None) + ["--seed", str(seed)] * sampled
    title = ", ".join(each.text for each in asked)
    meta = describe(rules, title, words, seed=seed if sampled else None, axes=axes)
    meta["findings"] = [f"{each.text} is {in_english(each.node, pooled)}." for each in asked]
    meta["findings"] += [_headline(case, places) for case in found if case.is_test and not axes]
    meta["findings"] += _checks(found)
    for each in asked:
        own = [(odds_tables.label(each.text, values), node) for other, values, node in folded if other is each]
        meta["notes"] += hint_for_cases(own)
    meta["notes"] += _notes(found, rolls)
    tables = odds_tables.grids(found, axes, places)
    tables |= {"summary": odds_tables.summary(found, places), "distribution": odds_tables.distribution(found, places)}
    return Result(meta, tables, PRESENTATION).save(out)


def _read(text: str) -> _Asked:
    try:
        return _Asked(" ".join(text.split()), parse(text))
    except FormulaError as error:
        torn = text.strip().casefold() in ("adv", "dis", "+", "-", "*", "/", "output")
        raise _refusal(text, error, _QUOTES * torn) from None


def _refusal(text: str, error: FormulaError, more: str = "") -> InputError:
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


def _fold_all(asked: list[_Asked], axes: Axes, game: Game | None) -> list[tuple[_Asked, dict[str, int], Node]]:
    """All at once, so that a bad case is refused before any time is spent on the others."""
    folded, unused = [], dict.fromkeys(axes)
    for each in {each.text: each for each in asked}.values():
        for values in cases(axes):
            try:
                node, used = with_values(each.node, values, game)
            except FormulaError as error:
                torn = each is not asked[0] and isinstance(each.node, Name)
                raise _refusal(odds_tables.label(each.text, values), error, _QUOTES * torn) from None
            folded.append((each, values, node))
            unused = {name: None for name in unused if name not in used}
    if unused:
        raise InputError(f"--for: no expression uses {next(iter(unused))}. Put it in one, or leave it out.")
    return folded


def _solve(asked: _Asked, values: dict[str, int], node: Node, roller: Roller, rolls: int | None) -> OddsQuery:
    try:
        exact = roller.exact(node)
        found: Odds = exact if exact and rolls is None else roller.sample(node, rolls)
    except FormulaError as error:
        raise _refusal(odds_tables.label(asked.text, values), error) from None
    english = in_english(asked.node, roller.pooled)
    return OddsQuery(asked.text, values, english, is_test(asked.node), found, exact)


def _headline(case: OddsQuery, digits: int | None) -> str:
    bounds = case.chance_bounds
    chance = rate_with_bounds(case.chance, *bounds) if bounds else percent(case.chance, 2 if digits is None else digits)
    return f"The chance of {case.text} is {chance} ({case.odds.method})."


def _checks(found: list[OddsQuery]) -> list[str]:
    """Holds the samples against the exact answers, by the Dvoretzky–Kiefer–Wolfowitz bound."""
    pairs = [(case, case.exact.distribution) for case in found if case.exact and case.odds.samples]
    if not pairs:
        return []
    gap = 0.0
    for case, exact in pairs:
        values = np.union1d(exact.values, case.odds.distribution.values)
        one, other = (
            np.append(0, each.at_most())[np.searchsorted(each.values, values, "right")]
            for each in (exact, case.odds.distribution)
        )
        gap = max(gap, float(np.abs(one - other).max()))
    rolls = pairs[0][0].odds.samples or 1
    allowed = math.sqrt(math.log(2 * len(pairs) / _SURPRISE) / (2 * rolls))
    verdict = "agree with" if gap <= allowed else "DO NOT agree with"
    widest, most = (float(f"{share * 100:.2g}") for share in (gap, min(1, allowed)))
    sizes = f"the widest gap in 'at most' is {widest:g} points, where luck allows up to {most:g}"
    mean = f" The exact mean is {number(pairs[0][1].mean, 4)}." if len(found) == 1 else ""
    return [f"{rolls:,} rolls {verdict} the exact odds: {sizes}.{mean}"]


def _notes(found: list[OddsQuery], rolls: int | None) -> list[str]:
    notes = []
    if beyond := [case for case in found if case.exact is None]:
        what = beyond[0].label + (f" and {len(beyond) - 1} more" if len(beyond) > 1 else "")
        how = (
            "nothing checks the sample"
            if rolls
            else f"it was rolled {beyond[0].odds.samples:,} times. --samples N rolls more"
        )
        notes.append(f"The exact answer for {what} is out of reach, so {how}.")
    if any(any(case.odds.open_ends) and not case.odds.samples for case in found):
        notes.append("Exploding dice have no limit. The results left off have a chance below 1e-12 in all.")
    return notes
