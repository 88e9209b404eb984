"""What each feat adds to the chance of a challenge, exactly."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from sim.challenges.chain_builder import chain_of
from sim.common.wording import some_of
from sim.game.attempts import Adventurer
from sim.game.characters import Sheet, feat_lacks, sheet_of
from sim.game.game import Game
from sim.game.schema.challenges import SOCIAL, STEALTH, Challenge
from sim.result import Column, Row, Table
from sim.simulation.dice import Roller
from sim.studies.common.probabilities.skill_check_tables import ordinary_defense
from sim.studies.common.probabilities.table_context import TableContext

_MOST_TAKERS = 3
_LITTLE = 0.02
_USUAL_FEET = 30


def _takers(game: Game, name: str, builds: Sequence[str], level: int) -> list[Sheet]:
    """The builds that plan to take the feat, or else those that could.

    Each is given what it requires, but not the feat.
    """
    feat, characters, found = game.data.feats[name], game.data.characters, []
    for build in [build for build in builds if name in characters[build].feats] or builds:
        sheet = sheet_of(game, build, max(level, feat.level))
        held = [each for each in sheet.feats if each != name]
        sheet = replace(sheet, feats=held + feat.requires[:1] * {*feat.requires}.isdisjoint(held))
        found += [] if feat_lacks(sheet, name) else [sheet]
    return found[:_MOST_TAKERS]


def _usual(game: Game, name: str, check: str) -> tuple[str, Challenge]:
    """A typical challenge, for a feat that none of the game's own calls for: the middle DC, or an ordinary foe."""
    feat, entry = game.data.feats[name], game.data.checks[check]
    context = TableContext(game, Roller(game.rules.advantage == "pooled", 1), {})
    defense = ordinary_defense(context, feat.level)
    keys: dict[str, object] = {"check": check, "situation": [feat.situation] if feat.situation else []}
    if entry.kind in STEALTH:
        keys["observers"] = [{"mental_defense": defense, "distance": _USUAL_FEET}]
    elif entry.kind != "jump":
        dcs = sorted(entry.dcs.values()) or [defense]
        keys["dc"] = defense if entry.kind in SOCIAL else dcs[len(dcs) // 2]
    keys["feet"] = 20 if entry.kind == "jump" else _USUAL_FEET
    return f"(a usual {check})", Challenge.model_validate(keys)


def _trials(game: Game, name: str) -> list[tuple[str, Challenge]]:
    feat = game.data.feats[name]
    own = [
        (key, each)
        for key, each in game.data.challenges.items()
        if (each.check in feat.checks and feat.situation in (None, *each.situation)) or (feat.capacity and each.bulk)
    ]
    return own or [_usual(game, name, check) for check in feat.checks or ["climb"]]


def feat_tables(game: Game, builds: Sequence[str], names: Sequence[str]) -> dict[str, Table]:
    cases: list[Row] = []
    for name in names:
        for key, challenge in _trials(game, name):
            for sheet in _takers(game, name, builds, challenge.level or 1):
                tried = challenge
                if game.data.feats[name].capacity and key not in game.data.challenges:  # just too much to carry
                    spare = Adventurer(sheet).number("bulk_capacity") - sheet.character.bulk
                    tried = challenge.model_copy(update={"bulk": max(0, spare + 1)})
                before, after = (
                    chain_of(Adventurer(each), tried, ("challenges", key)).success
                    for each in (sheet, replace(sheet, feats=[*sheet.feats, name]))
                )
                row = {"feat": name, "challenge": key, "character": sheet.name, "level": sheet.level}
                cases.append(row | {"before": before, "after": after, "delta": after - before})
    rows: list[Row] = []
    for name in names:
        own = [row for row in cases if row["feat"] == name]
        best = max(own, key=lambda row: row["delta"], default=None)
        rows.append(
            {"feat": name, "checks": game.data.feats[name].checks, "level": game.data.feats[name].level}
            | {"delta": fmean(row["delta"] for row in own) if own else None, "most": best and best["delta"]}
            | {"best_for": best and f"{best['character']}@{best['level']}", "best_at": best and best["challenge"]}
        )
    rows.sort(key=lambda row: (row["delta"] is None, -(row["delta"] or 0)))
    shown = [
        row | {key: None if row[key] is None else f"{row[key] * 100:+.1f}" for key in ("delta", "most")} for row in rows
    ]
    feat, gain = Column("feat", "Feat"), Column("delta", "Mean gain", "figure")
    best_case = Column("most", "At most", "figure"), Column("best_for", "For"), Column("best_at", "At")
    columns = Column("challenge", "Challenge"), Column("character", "Build"), Column("level", "Level", "count")
    chances = Column("before", "Without", "chance"), Column("after", "With", "chance")
    return {
        "feats": Table.of(
            "Feats, in points of the chance of success (exact)", rows, feat, gain, *best_case, only=shown
        ),
        "feat_cases": Table.of("Each feat at each challenge", cases, feat, *columns, *chances, only=[]),
    }


def feat_findings(feats: Table) -> list[str]:
    rows = [row for row in feats.rows if row["delta"] is not None]
    found = [
        f"The feat worth most is {row['feat']}: {row['delta'] * 100:.0f} points of success, where it applies."
        for row in rows[:1]
    ]
    if idle := [row["feat"] for row in rows if row["most"] < _LITTLE]:
        found.append(f"No challenge tried gains 2 points from {some_of(idle)}.")
    if barred := [row["feat"] for row in feats.rows if row["delta"] is None]:
        found.append(f"No build meets the needs of {some_of(barred)} at those challenges' levels.")
    return found
