"""`sim weights`: measures what a point of a stat, another weapon or other armor is worth to a build."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product, starmap
from typing import Any

from sim.common.wording import listed, some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Name, walk
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, read_distance, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.members import read_member, spelled_member
from sim.game.player_options import obtainable
from sim.game.schema.definition import Advantages, Condition, Skill
from sim.game.schema.effects import all_effects
from sim.packing.roster import knowing
from sim.result import Column, Result, Row, Table
from sim.simulation.run_options import RunOptions
from sim.stats.intervals import z_for
from sim.stats.paired import PairedDifference, with_typical_spread
from sim.stats.policies import grown
from sim.studies.common.ablation.experiment import MEASURE, Experiment, PlayRequest, StudiedBuild, Variant
from sim.studies.common.ablation.opponents import (
    arrange,
    learn_and_even_out,
    matchup_notes,
    matchup_table,
    opponents_at,
    pack_rosters,
    practice_variants,
    scripted_notes,
    warnings,
)
from sim.studies.common.estimates import BOUNDS, named, points_in, precision_notes
from sim.studies.common.mechanics import Mechanics
from sim.studies.common.metadata import build_notes, describe
from sim.studies.common.parties.allies import PartyLike, read_party
from sim.studies.weights import PRESENTATION

FIGHTS = 3_000
STEPS = (-2, -1, 1, 2)
_NEGLIGIBLE = 0.01
_MODIFIERS: dict[str, Callable[[int], Condition]] = {
    "penetration": lambda step: Condition(modify={"penetration": str(step)}),
    "advantage on checks": lambda step: Condition(advantage=Advantages(check=step)),
    "advantage on damage": lambda step: Condition(advantage=Advantages(damage=step)),
    "advantage on initiative": lambda step: Condition(advantage=Advantages(initiative=step)),
}


@dataclass(frozen=True)
class Change:
    kind: str  # attribute, derived, stat, weapon or armor
    name: str
    step: int | None
    variant: Variant | None  # None if the build cannot make the change
    remark: str = ""
    gear: str | None = None  # the weapon or armor that is put on, or else taken off


def weights(
    game: GameLike,
    name: str,
    *,
    party: PartyLike = None,
    foes: Names | None = None,
    distance: float | None = None,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """The change in the score of `knight` or `knight@5` from each change to it, in fights that start even."""
    game = load(game, set, patch)
    name = spelled_member(game, name)
    character, level, count = read_member(game, name, str(game.file))
    if count > 1:
        raise InputError(f"weights {name}: leave out the count. To give it allies, use --party.")
    options, feet = (
        RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=FIGHTS),
        read_distance(distance),
    )
    modifiers = _modifiers_of(game)
    extended = _with_modifier_skills(game, modifiers)
    sheet, allies = sheet_of(extended, character, level), read_party(extended, party)
    known = tuple(sheet.learning.known)
    build = StudiedBuild(
        sheet,
        Variant(knowing(sheet, [*known, *starmap(_modifier_id, modifiers)]), known),
    )
    changes = [*_of_numbers(game, build), *_of_weapons(sheet), *_of_armor(sheet)]
    variants = list(dict.fromkeys([build.usual, *(change.variant for change in changes if change.variant)]))

    with options.runner("weights", game, name, foes, feet, allies and allies.text) as runner:
        experiment = Experiment(runner, options, feet)
        opponents = (
            allies.opponents([sheet], foes) if allies else opponents_at(extended, level, foes, sheet.value("health"))
        )
        pack_rosters(experiment, extended, list(dict.fromkeys(variant.sheet for variant in variants)), opponents)
        if allies:
            allies.arrange(build, opponents)
        else:
            arrange(build, opponents, with_an_ally=False)
        learn_and_even_out(experiment, game, [build], partial(practice_variants, build, variants), 1.5, 0.05)
        _measure(experiment, build, variants)

    gains = {
        _label(each): _gain(experiment, build, each.variant, build.main_settings) for each in changes if each.variant
    }
    rows = [_row(change, gains[_label(change)] if change.variant else None) for change in changes]
    # A finding may call any change better, so its bounds hold for all of them at once.
    cautious = zip(gains, with_typical_spread(list(gains.values())), strict=True)
    sure = {label: gain.bounds(z_for(0.025 / len(variants))) for label, gain in cautious}
    by_foes = [
        build.describe(setting) | _row(change, _gain(experiment, build, change.variant, (setting,)))
        for change in changes
        for setting in build.main_settings
        if change.variant
    ]
    words = ["weights", name, *([] if foes is None else ["--foes", ",".join(split_names(foes))])]
    words += allies.words if allies else []
    words += [] if distance is None else ["--distance", f"{distance:.10g}"]
    meta = describe(
        game,
        f"What a change is worth to {character} at level {level}" + (f", {allies.title}" if allies else ""),
        words,
        options,
        fights=experiment.fights,
        activations=experiment.activations,
        seconds=runner.seconds,
        distance=feet,
        character=character,
        findings=warnings([build]) + _findings(rows, sure),
    )
    meta["notes"] += build_notes([sheet]) + matchup_notes([build]) + scripted_notes([sheet], options.agents[0])
    meta["notes"] += precision_notes(options.precision, gains)
    columns = Column("change", "Change"), Column("delta", "Points of win rate", "points", BOUNDS)
    tables = {
        "weights": Table.of("The worth of each change", rows, *columns, Column("remark", "Remark")),
        "by_foes": Table.of("By foes", by_foes, Column("setting", "Against"), *columns, only=[]),
        "bouts": matchup_table(experiment, [build]),
    }
    return Result(meta, tables, PRESENTATION).save(out)


def _modifier_id(key: str, step: int) -> str:
    return f"\0{step:+} {key}"  # no game can have this id


def _modifiers_of(game: Game) -> list[tuple[str, int]]:
    """Those of `_MODIFIERS` that mean something in the game, each with its steps."""
    has = Mechanics(game)
    matter = dict(zip(_MODIFIERS, (has.defense, has.checks, has.damage_advantage, True), strict=True))
    return [
        (key, step)
        for key, step in product(_MODIFIERS, STEPS)
        if matter[key] and (game.rules.advantage_stacks or abs(step) == 1 or not key.startswith("advantage"))
    ]


def _with_modifier_skills(game: Game, modifiers: list[tuple[str, int]]) -> Game:
    """The game with an added passive skill for each change that no key of a character can make."""
    conditions = {_modifier_id(key, step): _MODIFIERS[key](step) for key, step in modifiers}
    skills = {name: Skill(passive=name) for name in conditions}
    more = {"conditions": game.data.conditions | conditions, "skills": game.data.skills | skills}
    return replace(game, data=game.data.model_copy(update=more))


def _of_numbers(game: Game, build: StudiedBuild) -> Iterator[Change]:
    sheet, known = build.sheet, build.usual.known
    for name, stat in sheet.attributes.items():
        for step in STEPS:
            changed = replace(sheet, attributes=sheet.attributes | {name: stat + step})
            if (
                stat + step < min(stat, sheet.game.rules.lowest_stat)
                or not 1 <= changed.value("health") <= limits.AMOUNT
            ):
                yield Change("attribute", name, step, None, f"it has only {stat}")
            else:
                yield Change("attribute", name, step, Variant(changed, known))
    for name in _derived_in_rolls(sheet):
        for step in STEPS:
            changed = replace(sheet, own_rules=sheet.own_rules | {name: f"({sheet.rule_text(name)}) + ({step})"})
            yield Change("derived", name, step, Variant(changed, known))
    has = Mechanics(game)
    for key in ["defense"] * has.defense + ["morale"] * has.morale:
        for step in STEPS:
            character = sheet.character.model_copy(update={key: getattr(sheet.character, key) + step})
            yield Change("stat", key, step, Variant(replace(sheet, character=character), known))
    for key, step in _modifiers_of(game):
        yield Change("stat", key, step, Variant(build.usual.sheet, (*known, _modifier_id(key, step))))


def _derived_in_rolls(sheet: Sheet) -> list[str]:
    """The derived values that attacks on the build roll against, that it attacks with, and that its DCs name."""
    game, rules = sheet.game, sheet.game.rules
    skills = [game.data.skills[name] for name in sheet.learning.known]
    formulas = [effect.against for skill in skills for effect in all_effects(skill.effects) if effect.save]
    if rules.to_hit != "automatic":
        stats = [rules.evade_attribute, *(game.data.weapons[name].attribute for name in sheet.weapons)]
        stats += [skill.attribute for skill in skills if "attack" in skill.tags]
        formulas += [*map(game.stat_formula, stats), rules.to_hit_dc if rules.to_hit == "check" else None]
    words = {part.name for text in filter(None, formulas) for part in walk(parse(text)) if isinstance(part, Name)}
    return [name for word, name in game.derived_by_word.items() if word in words]


def _equipped(sheet: Sheet, **gear: list[str]) -> Sheet | None:
    """The sheet with other gear, or None if the rules forbid that gear."""
    game = sheet.game
    characters = game.data.characters | {sheet.name: sheet.character.model_copy(update=gear)}
    try:
        return sheet_of(
            replace(game, data=game.data.model_copy(update={"characters": characters})), sheet.name, sheet.level
        )
    except InputError:
        return None


def _as_variant(sheet: Sheet | None) -> Variant | None:
    return Variant(sheet, tuple(sheet.learning.known)) if sheet else None


def _of_weapons(sheet: Sheet) -> Iterator[Change]:
    """Each other weapon, in place of the build's first."""
    game, character = sheet.game, sheet.character
    unshielded = [name for name in character.armor if not game.data.armor[name].hands]
    for name in obtainable(game, "weapons", character):
        if name in sheet.weapons[:1]:
            continue
        weapons, remark = [name, *(other for other in character.weapons[1:] if other != name)], ""
        changed = _equipped(sheet, weapons=weapons)
        if changed is None or name not in changed.weapons:
            changed, remark = _equipped(sheet, weapons=weapons, armor=unshielded), "without its shield"
        if changed is None or name not in changed.weapons:
            changed, remark = None, "too heavy for it"
        yield Change("weapon", f"{name} for {sheet.weapons[0]}", None, _as_variant(changed), remark, name)


def _of_armor(sheet: Sheet) -> Iterator[Change]:
    """Each piece of the build's armor taken off, and each other piece in place of its piece of that sort."""
    pieces, worn = sheet.game.data.armor, sheet.character.armor
    for name in dict.fromkeys([*worn, *obtainable(sheet.game, "armor", sheet.character)]):
        old = (
            name
            if name in worn
            else next((each for each in worn if bool(pieces[each].hands) == bool(pieces[name].hands)), None)
        )
        changed = _equipped(sheet, armor=[each for each in worn if each != old] + [name] * (name != old))
        label = f"no {name}" if name == old else f"{name} for {old}" if old else f"add {name}"
        if changed is None or sheet.weapons[0] not in changed.weapons:
            yield Change(
                "armor", label, None, None, "it has no hand free" if pieces[name].hands else "too heavy for it"
            )
        else:
            yield Change("armor", label, None, _as_variant(changed), gear=name)


def _gain(experiment: Experiment, build: StudiedBuild, variant: Variant, settings: tuple[int, ...]) -> PairedDifference:
    return experiment.difference((build, [(1, variant), (-1, build.usual)], each) for each in settings)


def _measure(experiment: Experiment, build: StudiedBuild, variants: list[Variant]) -> None:
    options, settings = experiment.options, build.main_settings
    first = min(options.fights, 1_000) if options.precision else options.fights
    wanted, until = dict.fromkeys(variants, first), 0.2 if options.precision else 1.0
    while wanted:
        requests = [
            PlayRequest(build, each, settings, math.ceil(fights / len(settings)))
            for variant, fights in wanted.items()
            for each in (variant, build.usual)
        ]
        experiment.fill(requests, MEASURE, until)
        played, wanted, until = wanted, {}, (3 + until) / 4
        for variant, fights in played.items() if options.precision else ():
            growth = _gain(experiment, build, variant, settings).growth(options.precision or 1)
            if growth > 1 and fights < options.fights and variant != build.usual:
                wanted[variant] = min(options.fights, grown(fights, 1.1 * growth))


def _label(change: Change) -> str:
    return change.name if change.step is None else f"{change.step:+} {change.name}"


def _row(change: Change, gain: PairedDifference | None) -> Row:
    row = {"change": _label(change), "kind": change.kind, "name": change.name, "step": change.step}
    row["gear"] = change.gear
    return row | named("delta", gain) | {"remark": change.remark}


def _findings(rows: list[Row], sure: Mapping[str, tuple[float, float]]) -> list[str]:
    """`sure` has each change's bounds, widened so that all of them hold together in 19 runs of 20."""
    rows = sorted((row for row in rows if row["delta"] is not None), key=lambda row: -row["delta"])
    findings = _on_attributes(rows, sure)
    findings += [
        f"One more point of {row['name']} is worth {points_in(row)}."
        for row in rows
        if row["step"] == 1 and (row["kind"] == "derived" or (row["kind"], row["name"]) == ("stat", "defense"))
    ]
    matters = {row["name"] for row in rows if row["low"] < -_NEGLIGIBLE or row["high"] > _NEGLIGIBLE}
    if idle := list(dict.fromkeys(row["name"] for row in rows if row["step"] and row["name"] not in matters)):
        findings.append(f"Two points either way move its score by less than a point for {listed(idle)}.")
    gear = [row for row in rows if row["step"] is None]
    better = [f"{row['change']}, by {points_in(row)}" for row in gear if sure[row["change"]][0] > 0]
    findings.append(
        f"Better gear: {some_of(better, 3)}." if better else "No other weapon or armor is clearly better for it."
    )
    return findings


def _on_attributes(rows: list[Row], sure: Mapping[str, tuple[float, float]]) -> list[str]:
    if not (raised := [row for row in rows if (row["kind"], row["step"]) == ("attribute", 1)]):
        return []
    best, *others = raised
    level = [row["name"] for row in others if sure[row["change"]][1] >= sure[best["change"]][0]]
    findings = [f"One more point of {best['name']} is worth {points_in(best)}."]
    findings[0] += f" That is not clearly more than {listed(level)}." if level else " No other attribute matches it."
    double = next((row for row in rows if (row["kind"], row["step"]) == ("attribute", 2)), best)
    if double["name"] != best["name"] and sure[double["change"]][0] > 2 * max(0, best["delta"]):  # a breakpoint
        findings.append(f"But two more points of {double['name']} are worth {points_in(double)}.")
    return findings
