"""The tables of the study of skills."""

from collections.abc import Mapping, Sequence

from sim.common.wording import listed, plural
from sim.game.game import Game
from sim.game.limits import TICKS_PER_SECOND
from sim.result import Column, Row, Table
from sim.studies.common.ablation.experiment import Experiment
from sim.studies.common.estimates import BOUNDS, LIMITED, bounded, named
from sim.studies.skills.pairs import COMBO, Pair
from sim.studies.skills.subjects import StudiedSkill, shortfall
from sim.studies.skills.terms import terms_of
from sim.studies.skills.worth import (
    FAIR,
    INCONCLUSIVE,
    OVERPOWERED,
    STRONG,
    WEAK,
    Cells,
    gain_over,
    judge,
    overpowered_lead,
    totals,
    verdict_against_ordinary,
    verdict_on,
)

_SELDOM = 0.02  # uses in a fight
_NAMES = Column("skill", "Skill"), Column("character", "Build")
_DELTA = Column("delta", "Lost if banned", "points", BOUNDS)
_LEAD = bounded("lead", "Lead over best other", "points")
_USES = Column("uses", "Uses", "number")


def verdicts_of(
    experiment: Experiment, subjects: Sequence[StudiedSkill], pairs: Sequence[Pair]
) -> dict[StudiedSkill, str]:
    """Each skill's verdict. A skill that is part of a pair is judged by what the pair is worth together."""
    verdicts = {subject: judge(experiment, subject) for subject in subjects}
    for pair in pairs:
        if pair.judged is None:
            continue
        joint = verdict_against_ordinary(pair.judged) or verdict_on(experiment, pair.judged.cells, False)
        lead = gain_over(experiment, pair.judged.cells, "swapped")
        for subject in pair.members:
            if pair.kind == COMBO:
                if verdicts[subject] == OVERPOWERED and lead.low <= overpowered_lead(pair.judged.cells):
                    verdicts[subject] = FAIR if lead.high <= overpowered_lead(pair.judged.cells) else INCONCLUSIVE
            elif verdicts[subject] in (WEAK, INCONCLUSIVE) or joint == OVERPOWERED:
                verdicts[subject] = joint
    return verdicts


def _alternatives(cells: Cells) -> str | None:
    return ", ".join(dict.fromkeys(ablation.alternative for ablation, _ in cells if ablation.alternative)) or None


def _units(game: Game) -> dict[str, str]:
    """What a skill's damage is divided by, each with its heading."""
    units = {"second": "A second"} if game.has_seconds else {"use": "A use"}
    return units | ({"stamina": "A point of stamina"} if game.has_stamina else {})


def _worth_columns(game: Game) -> list[Column]:
    return [_USES, _DELTA, *[_LEAD] * game.has_skill_points]


def _figures(experiment: Experiment, subject: StudiedSkill, cells: Cells) -> Row:
    use = totals(experiment, cells, "having", subject.skill)
    game = cells[0][0].build.sheet.game
    rivals, passive = _alternatives(cells), game.data.skills[subject.skill].passive
    costs = {"use": use["uses"], "second": use["ticks"] / TICKS_PER_SECOND, "stamina": use["stamina"]}
    return {
        "uses": use["uses"] or (None if passive else 0.0),
        **named("delta", gain_over(experiment, cells, "lacking")),
        **named("lead", gain_over(experiment, cells, "swapped") if rivals else None),
        "alternative": rivals,
        "damage": use["damage"],
        **{
            f"damage_per_{unit}": use["damage"] / costs[unit] if use["damage"] and costs[unit] else None
            for unit in _units(game)
        },
    }


def _remarks(subject: StudiedSkill, row: Row, pairs: Sequence[Pair]) -> list[str]:
    sheet = subject.ablations[0].build.sheet
    passive = sheet.game.data.skills[subject.skill].passive
    remarks = []
    if subject.skill in sheet.learning.replaced:
        remarks.append("in place of its upgrade")
    if subject.equals:
        remarks.append("far ahead of the ordinary use of its point")
    if not subject.taken:
        short = (
            f", which is {plural(row['short'], 'point')} short of it"
            if row["short"] and sheet.game.has_skill_points
            else ""
        )
        remarks.append(f"added to the build{short}")
    for pair in (pair for pair in pairs if subject in pair.members):
        partners = listed([each.skill for each in pair.members if each is not subject])
        stands = "stand" if pair.more else "stands"
        remarks.append(f"a combo with {partners}" if pair.kind == COMBO else f"{partners} {stands} in for it")
    if row["high"] < 0 and not passive:
        remarks.append("the agent does better without it")
    elif not passive and 0 < row["uses"] < _SELDOM:
        remarks.append("seldom used")
    elif not passive and not row["uses"] and row["low"] > 0:
        remarks.append("never used: having it only changes the agent's plans")
    return remarks


def values(
    game: Game,
    experiment: Experiment,
    verdicts: Mapping[StudiedSkill, str],
    pairs: Sequence[Pair],
    flips: Mapping[StudiedSkill, str],
    second: str,
) -> Table:
    def in_words(verdict: str) -> str:
        return verdict if game.has_skill_points else verdict.replace(OVERPOWERED, STRONG)

    rows: list[Row] = []
    for subject, verdict in verdicts.items():
        row = {"skill": subject.skill, "character": subject.character, **_figures(experiment, subject, subject.cells)}
        beyond = subject.runner_up.cells if subject.runner_up else []
        row |= {"equals": subject.equals, "runner_up": _alternatives(beyond)}
        row |= named("runner_up_lead", gain_over(experiment, beyond, "swapped") if beyond else None)
        row["short"] = 0 if subject.taken else shortfall(subject.ablations[0].build.sheet, subject.skill)
        remarks = _remarks(subject, row, pairs)
        remarks += [f"{in_words(flips[subject])} under {second}"] if subject in flips else []
        levels = [ablation.build.sheet.level for ablation in subject.ablations]
        row |= {"verdict": in_words(verdict), "flips": subject in flips, "taken": subject.taken, "levels": levels}
        gains = (gain_over(experiment, subject.cells, other) for other in ("lacking", "swapped"))
        row[LIMITED] = max(gains, key=lambda gain: gain.half_width).spread.is_limiting
        rows.append(row | {"remark": "; ".join(remarks)})
    rows.sort(key=lambda row: -row["delta"])
    columns = *_worth_columns(game), Column("verdict", "Verdict"), Column("remark", "Remark")
    title, terms = "What each skill is worth, in points of win rate", terms_of(rows, game.has_skill_points)
    return Table.of(title, rows, *_NAMES, *columns, terms=terms, row_name=("skill", "character"))


def breakdowns(game: Game, experiment: Experiment, subjects: Sequence[StudiedSkill]) -> dict[str, Table]:
    by_level, by_foes = [], []
    for subject in subjects:
        names = {"skill": subject.skill, "character": subject.character}
        for ablation in subject.ablations:
            cells = [cell for cell in subject.cells if cell[0] is ablation]
            by_level.append(names | {"level": ablation.build.sheet.level} | _figures(experiment, subject, cells))
        for setting in dict.fromkeys(setting for _, setting in subject.cells):
            cells = [cell for cell in subject.cells if cell[1] == setting]
            foes = cells[0][0].build.describe(setting)
            by_foes.append(names | foes | _figures(experiment, subject, cells))
    few = len({subject.skill for subject in subjects}) <= 3  # then there is room to show them
    level, against, worth = Column("level", "Level", "count"), Column("setting", "Against"), _worth_columns(game)
    return {
        "by_level": Table.of("By level", by_level, *_NAMES, level, *worth, only=None if few else []),
        "by_foes": Table.of("By foes", by_foes, *_NAMES, against, *worth, only=None if few else []),
    }


def damage(game: Game, worth: Table) -> Table:
    keys = {"damage": "Damage"} | {f"damage_per_{unit}": heading for unit, heading in _units(game).items()}
    rows = [{key: row[key] for key in ("skill", "character", "uses", *keys)} for row in worth.rows if row["damage"]]
    rows.sort(key=lambda row: -(row[list(keys)[1]] or 0))
    columns = [Column(key, heading, "number") for key, heading in keys.items()]
    few = len({row["skill"] for row in worth.rows}) <= 3
    return Table.of("Damage, per fight", rows, *_NAMES, _USES, *columns, only=None if few else [])


def pair_table(game: Game, experiment: Experiment, pairs: Sequence[Pair]) -> Table:
    rows: list[Row] = [
        {"kind": pair.kind, "skill": pair.one.skill, "other": pair.other.skill, "character": pair.one.character}
        | named("first", pair.alone[0])
        | named("second", pair.alone[1])
        | named("delta", gain_over(experiment, pair.both.cells, "lacking"))
        | named(
            "lead", gain_over(experiment, pair.judged.cells, "swapped") if pair.judged and pair.alternatives else None
        )
        | {"alternatives": list(pair.alternatives), "more": [each.skill for each in pair.more]}
        for pair in pairs
    ]
    columns = [Column("kind", "Kind"), Column("skill", "First"), Column("other", "Second")]
    columns += [*[Column("more", "And")] * any(pair.more for pair in pairs), _NAMES[1]]
    bans = [bounded(key, f"{key.capitalize()} banned", "points") for key in ("first", "second")]
    rows.sort(key=lambda row: -row["delta"])
    bans += [Column("delta", "Both banned", "points", BOUNDS), *[_LEAD] * game.has_skill_points]
    return Table.of("Pairs", rows, *columns, *bans)
