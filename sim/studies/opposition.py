"""Chooses the foes that a build is studied against, and evens out each fight by their health."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sim.errors import InputError
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, split_names
from sim.game.members import read_member
from sim.result import Column, Table
from sim.runs.trials import Run, Stage
from sim.studies.bench import MEASURE, WITH_AN_ALLY, Bench, Bout, Station, setting_name
from sim.studies.fight_tables import BOUNDS, rate
from sim.studies.matrix import player_builds

GROUPS = (2, 4)
_MOST_PEERS, _FEW_PEERS, _MOST_MONSTERS, _LESSER_BUILDS, _KINDS_OF_GROUP = 8, 4, 8, 4, 3
_MOST_SUBJECTS, _MOST_SKILLS = 16, 800  # on one stage
_STEPS = ((12, 1.1), (16, 0.8), (24, 0.55), (36, 0.4))  # the fights of each step, and how far it moves
_MOST_STEPS, _WIDEST = 12, 1000.0
_LOPSIDED = 0.06


@dataclass
class Opposition:
    """Those that the builds of one level may meet."""

    peers: list[Sheet]
    groups: dict[int, list[Sheet]]
    allies: list[Sheet] = field(default_factory=list)

    @property
    def sheets(self) -> list[Sheet]:
        return list(
            dict.fromkeys([*self.peers, *(sheet for each in self.groups.values() for sheet in each), *self.allies])
        )


def _spread(names: list[str], most: int) -> list[str]:
    return names if len(names) <= most else [names[place * len(names) // most] for place in range(most)]


def _builds_at(game: Game, names: list[str], level: int) -> list[Sheet]:
    return [sheet_of(game, name, level) for name in names]


def opposition_at(game: Game, level: int, foes: Names | None, health: int) -> Opposition:
    """`health` is that of the toughest build under study."""
    builds = player_builds(game)
    allies = sorted(_builds_at(game, _spread(builds, _MOST_PEERS), level), key=lambda sheet: sheet.value("health"))[:3]
    if foes is not None:
        named = [_named_foe(game, text, level) for text in dict.fromkeys(split_names(foes))]
        if not named:
            raise InputError("--foes: name at least one character, as in --foes goblin,ogre.")
        return Opposition(named, dict.fromkeys(GROUPS, named), allies)
    npcs = [sheet_of(game, name) for name in game.data.characters if name not in builds]
    npcs.sort(key=lambda sheet: (sheet.value("health") > health, abs(sheet.value("health") - health / 2)))
    monsters = npcs[:_MOST_MONSTERS]
    peers = _builds_at(game, _spread(builds, _MOST_PEERS), level)
    peers += sorted(monsters, key=lambda sheet: abs(sheet.value("health") - health))[: max(0, _FEW_PEERS - len(peers))]
    lesser = {
        each: _builds_at(game, _spread(builds, _LESSER_BUILDS), each)
        for each in {max(1, level // size) for size in GROUPS}
    }
    return Opposition(peers, {size: monsters + lesser[max(1, level // size)] for size in GROUPS}, allies)


def _named_foe(game: Game, text: str, level: int) -> Sheet:
    name, own_level, count = read_member(game, text, "--foes")
    if count > 1:
        raise InputError(f"--foes {text}: leave out the count. Each is met alone, and in groups of 2 and 4.")
    return sheet_of(game, name, own_level if "@" in text or game.data.characters[name].npc else level)


def pack_stages(bench: Bench, game: Game, subjects: Sequence[Sheet], opposition: Opposition) -> None:
    """As few stages as hold the subjects, each with all their foes."""
    batches: list[list[Sheet]] = [[]]
    for sheet in subjects:
        skills = sum(len(each.learning.known) for each in [*batches[-1], sheet])
        if batches[-1] and (len(batches[-1]) == _MOST_SUBJECTS or skills > _MOST_SKILLS):
            batches.append([])
        batches[-1].append(sheet)
    for number, batch in enumerate(batches):
        stage = Stage(game, [*opposition.sheets, *batch], f"level {batch[0].level}, part {number + 1}")
        bench.stages |= dict.fromkeys(batch, stage)


def _bout(foes: Sequence[Sheet], allies: Sequence[Sheet] = ()) -> Bout:
    kinds = {sheet: f"{sheet.name}@{sheet.level}" for sheet in foes}
    title = ",".join(name + f":{foes.count(sheet)}" * (foes.count(sheet) > 1) for sheet, name in kinds.items())
    title += "".join(f", with {ally.name}" for ally in allies)
    return Bout(title, tuple(allies), tuple(foes), {sheet: sheet.value("health") for sheet in kinds})


def arrange(station: Station, opposition: Opposition, with_an_ally: bool) -> None:
    """A build does not duel itself, unless there are few others."""
    others = [sheet for sheet in opposition.peers if sheet.name != station.sheet.name]
    peers = others if len(others) >= _FEW_PEERS - 1 else opposition.peers
    station.bouts = {1: [_bout([sheet]) for sheet in peers]}
    station.bouts |= {size: [_bout([sheet] * size) for sheet in opposition.groups[size]] for size in GROUPS}
    allies = [sheet for sheet in opposition.allies if sheet.name != station.sheet.name] or opposition.allies
    if with_an_ally and allies:
        pairs = [(peers[place % len(peers)], peers[(place + 1) % len(peers)]) for place in range(0, len(peers), 2)]
        station.bouts[WITH_AN_ALLY] = [_bout(pair, [allies[place % len(allies)]]) for place, pair in enumerate(pairs)]


def _tilt(run: Run) -> float:
    """From -1 to 1, and 0 for an even fight. The lead in health still steers where every fight ends the same way."""
    return float(run.scores.mean() - 0.5 + run.leads.mean() / 2)


def even_out(bench: Bench, stations: Sequence[Station], until: float) -> None:
    """Keep the groups that are nearest to even, then move each bout's health toward a score of 50%."""
    versions = {bout: station.usual for station in stations for bouts in station.bouts.values() for bout in bouts}
    steps = dict.fromkeys(versions, 0)
    tilts: dict[Bout, float] = {}
    scores: dict[Bout, float] = {}
    for number in range(_MOST_STEPS):
        open_bouts = [bout for bout, step in steps.items() if step < len(_STEPS)]
        trials = [bench.trial(bout, versions[bout], f"even {number}", 1, _STEPS[steps[bout]][0]) for bout in open_bouts]
        for bout, run in zip(open_bouts, bench.play(trials, until * min(1, (number + 1) / 5)), strict=True):
            tilt, scores[bout] = _tilt(run), float(run.scores.mean())
            moved = min(_WIDEST, max(1 / _WIDEST, bout.scale * math.exp(_STEPS[steps[bout]][1] * tilt)))
            far_off = abs(scores[bout] - 0.5) > 0.35 and tilt * tilts.get(bout, tilt) > 0
            stuck = replace(bout, scale=moved).health == bout.health
            steps[bout] += 1 if stuck or not far_off else 0
            bout.scale, tilts[bout] = moved, tilt
        for station in stations if number == 0 else ():
            for size in GROUPS:
                ranked = sorted(station.bouts[size], key=lambda bout: abs(tilts[bout]))
                station.bouts[size] = ranked[:_KINDS_OF_GROUP]
                steps |= dict.fromkeys(ranked[_KINDS_OF_GROUP:], len(_STEPS))
    for station in stations:
        _drop_uneven(station, scores)


def _drop_uneven(station: Station, scores: dict[Bout, float]) -> None:
    close = {
        setting: [bout for bout in bouts if _LOPSIDED < scores[bout] < 1 - _LOPSIDED]
        for setting, bouts in station.bouts.items()
    }
    station.uneven = [bout for setting, bouts in station.bouts.items() for bout in bouts if bout not in close[setting]]
    if any(bouts for setting, bouts in close.items() if setting != WITH_AN_ALLY):
        station.bouts = {setting: bouts for setting, bouts in close.items() if bouts}


def is_lopsided(station: Station) -> bool:
    """No bout could be evened out, so all were kept, and they can show little."""
    return station.bouts[station.alone[0]][0] in station.uneven


def bout_table(bench: Bench, stations: Sequence[Station]) -> Table:
    rows = []
    for station in stations:
        for setting, bouts in station.bouts.items():
            for bout in bouts:
                run = bench.runs.get((bout, station.usual, MEASURE))
                if run is not None:
                    rows.append(
                        {
                            "character": station.sheet.name,
                            "level": station.sheet.level,
                            "setting": setting_name(setting),
                            "foes": bout.title,
                            "health": list(bout.health.values()),
                            "health_scale": sum(bout.health.values()) / sum(bout.full_health.values()),
                            "fights": len(run.scores),
                            **rate(float(run.scores.sum()), len(run.scores)),
                        }
                    )
    columns = Column("character", "Build"), Column("level", "Level", "count"), Column("foes", "Foes")
    columns2 = Column("health", "Their health"), Column("rate", "Score", "rate", BOUNDS)
    return Table.of("The fights, as evened out", rows, *columns, *columns2, only=[])


def bout_notes(stations: Sequence[Station]) -> list[str]:
    notes = [
        f"No health of the foes gave {station.sheet.name} a close fight at level {station.sheet.level}, so its figures "
        "there show little. Name other --foes."
        for station in stations
        if is_lopsided(station)
    ]
    left_out = sum(len(station.uneven) for station in stations if not is_lopsided(station))
    kept = sum(len(bouts) for station in stations for bouts in station.bouts.values())
    if left_out:
        notes.append(
            f"{left_out} of {kept + left_out} line-ups were left out, as no health of the foes made them close."
        )
    return notes
