"""Searches for the strongest legal builds, and then measures them on fresh seeds."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement, count, islice, product
from typing import Any

from sim.common.wording import listed, plural
from sim.engine.state.codes import Outcome
from sim.errors import InputError, suggest
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.characters import sheet_of
from sim.game.editing.toml_text import table_text
from sim.game.game import Game
from sim.game.lineups import Names, line_up, names_among, read_distance, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.player_options import player_builds
from sim.result import Listing, Result, Row
from sim.simulation.fights.totals import Counts
from sim.simulation.option_values import derived_seed, read_effort, whole
from sim.simulation.run_options import RunOptions
from sim.stats.policies import ByPolicy
from sim.studies.builds import PRESENTATION
from sim.studies.builds import tables as build_tables
from sim.studies.builds.candidates import Choices
from sim.studies.builds.duels import Duel, DuelRunner, skills_used, work
from sim.studies.builds.edge import EdgeFinder
from sim.studies.builds.edge import expected_work as edge_work
from sim.studies.builds.edge_tables import edge_findings, edge_tables, nerf_words
from sim.studies.builds.party_fights import party_fights
from sim.studies.builds.search import FINALISTS, Search, expected_work
from sim.studies.common.ablation.experiment import Experiment
from sim.studies.common.estimates import rate
from sim.studies.common.fight_notes import rest_notes
from sim.studies.common.metadata import build_notes, describe
from sim.studies.common.parties.allies import PartyLike, read_party

FIGHTS = 2_000


def builds(
    game: GameLike = None,
    *names: Names,
    level: int | str | None = None,
    effort: float | str | None = None,
    party: PartyLike = None,
    foes: Names | None = None,
    distance: float | None = None,
    fights: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Search for the legal build that scores most in duels with the game's builds, starting from those named.

    With `party`, search for the one that is worth most to that party.
    """
    game = load(game, set, patch)
    players, allies = player_builds(game), read_party(game, party)
    starts = _starts(game, names, players)
    if foes is not None and not allies:
        raise InputError(
            "--foes: the builds duel each other. To have them fight monsters, add --party, as in --party 4."
        )
    written = max(game.data.characters[name].level for name in starts)
    level = whole("level", written if level is None else level, 1, limits.LEVEL)
    effort, options = read_effort(effort), RunOptions.read(fights, None, seed, workers, cluster, usual_fights=FIGHTS)
    # This refuses a bad distance, or a build that is illegal at this level, before the search and not after it.
    lineups = [line_up(game, f"{name}@{level}", f"{name}@{level}", distance) for name in players]
    choices = Choices(game, level)
    labels = list(islice((name for n in count(1) if (name := f"found_{n}") not in game.data.characters), FINALISTS))

    with options.runner("builds", game, starts, level, effort, distance, allies and allies.text, foes) as runner:
        experiment = Experiment(runner, options, read_distance(distance))
        in_party = party_fights(experiment, allies, players, level, foes) if allies else {}
        opponents = list(in_party) or players
        own_pairs = list(product(players, opponents) if allies else combinations_with_replacement(players, 2))
        expected = expected_work(len(starts), opponents, effort) + edge_work(len(opponents), options.fights)
        expected += work(len(own_pairs) + FINALISTS * len(opponents), options.fights)
        duel_runner = DuelRunner(runner, options.plays, level, distance, expected)
        duel_runner.party_fights, duel_runner.learned = in_party, experiment.learned
        duel_runner.learn([Duel(game, *pair, 0, 0) for pair in own_pairs], 1)
        search = Search(choices, opponents, labels[0], options.seed, duel_runner)
        found = dict(zip(labels, search.run(starts, effort), strict=False))
        extended = choices.game_with(found)
        played = _confirm(duel_runner, extended, [*own_pairs, *product(found, opponents)], options)
        scores = {build: [_score(played, build, each) for each in opponents] for build in [*found, *players]}
        winner, edge = found[labels[0]], None
        if build_tables.is_clearly_stronger(scores[labels[0]], (scores[name] for name in players)):
            finder = EdgeFinder(choices, opponents, labels[0], options.seed, options.fights, duel_runner)
            edge = finder.run(winner, search.first(winner.origin))

    duels = [_duel(played, build, foes) for build in scores for foes in opponents]
    texts = [table_text(("characters", name), choices.entry(build)) for name, build in found.items()]
    listing = Listing("To paste at the end of a game file", "toml", "\n\n".join(texts))
    finalists = [
        build_tables.Finalist(
            sheet_of(extended, name, level),
            build.origin,
            frozenset(skill for foes in opponents for skill in skills_used(played[name, foes])),
        )
        for name, build in found.items()
    ]
    tried = len(search.tried | search.results.keys())
    tables, findings = build_tables.summarise(finalists, duels, scores, tried, allies.title if allies else None)
    tables |= edge_tables(edge, labels[0]) | {"opposition": build_tables.opposition(in_party)}
    findings[1:1] = edge_findings(edge, labels[0], winner.origin, game) if edge else []
    if not all(fight.is_even for fight in in_party.values()):
        findings.insert(
            0, "Scaling the foes' health never made these fights close, so the figures show little. Name other --foes."
        )
    words = ["builds", *(starts if names else ()), "--level", str(level), "--effort", f"{effort:.10g}"]
    words += allies.words if allies else []
    words += [] if foes is None else ["--foes", ",".join(split_names(foes))]
    words += [] if distance is None else ["--distance", f"{distance:.10g}"]
    meta = describe(
        game,
        f"The strongest builds found at level {level}" + (f", {allies.title}" if allies else ""),
        words,
        options,
        level=level,
        party=allies and allies.text,
        fights=experiment.fights + duel_runner.fights,
        activations=experiment.activations + duel_runner.activations,
        seconds=runner.seconds,
        distance=lineups[0].encounter.distance,
        candidates=tried,
        toml=listing.text,
        nerf=nerf_words(edge),
        values={value.path: setting for value, setting in edge.nerf.changes} if edge and edge.nerf else {},
        findings=findings,
    )
    meta["notes"] += build_notes(lineup.sheets[0] for lineup in lineups) + _notes(search, finalists)
    return Result(meta, tables, PRESENTATION, listing).save(out)


def _starts(game: Game, names: Sequence[Names], players: list[str]) -> list[str]:
    if not players:
        raise InputError(f"{game.file}: there is no build to start from or to duel. Add a character that is no npc.")
    starts = names_among(names, game.data.characters) or players
    for name in starts:
        if name not in game.data.characters:
            fix = "Give the level with --level." if "@" in name or name.isdigit() else suggest(name, players)
            raise InputError(f"{game.file}: there is no character '{name}'. {fix}")
        if name not in players:
            raise InputError(f"{game.file}: {name} is an npc, and no player can build it. {suggest(name, players)}")
    return starts


def _confirm(
    duel_runner: DuelRunner, game: Game, pairs: list[tuple[str, str]], options: RunOptions
) -> dict[tuple[str, str], Counts]:
    """Plays each pair on a seed of its own that the search never used, so that a build's duels are independent."""
    duels = [Duel(game, *pair, derived_seed(options.seed, "confirm", *pair), options.fights) for pair in pairs]
    played = {}
    duel_runner.learn(duels, 4)
    for pair, result in zip(pairs, duel_runner.play(duels), strict=True):
        if isinstance(result, InputError):
            raise result
        played[pair] = result
    return played


def _score(played: Mapping[tuple[str, str], Counts], build: str, foes: str) -> ByPolicy:
    return played[build, foes].score() if (build, foes) in played else played[foes, build].score().opposite


def _duel(played: Mapping[tuple[str, str], Counts], build: str, foes: str) -> Row:
    counts = played.get((build, foes)) or played[foes, build]
    return {
        "build": build,
        "foes": foes,
        **rate(_score(played, build, foes)),
        "fights": counts.fights,
        "timeout_rate": counts.count(Outcome.TIMEOUT) / counts.fights,
    }


def _notes(search: Search, finalists: Sequence[build_tables.Finalist]) -> list[str]:
    choices, game = search.choices, search.choices.game
    notes, characters = rest_notes(finalist.sheet for finalist in finalists), game.data.characters
    if game.rules.starting_points == "unlimited" and game.rules.attributes:
        notes.append(
            "This game counts no attribute points. So a build found has the same total as the build that it started "
            f"from, with each attribute from {choices.lowest} to {choices.highest}, as in the game's own builds."
        )
    if not game.has_skill_points:
        notes.append(
            "This game counts no skill points. So a build found has as many skills as the build that it started from, "
            "and takes none from another build's list unless it may learn from that set."
        )
        origins = dict.fromkeys(finalist.origin for finalist in finalists)
        if free := [
            name for name in origins if {"weapons", "armor"}.isdisjoint(characters[name].allowed.model_fields_set)
        ]:
            notes.append(f"Any build's gear is open to {listed(free)}. To limit a class, give it the key 'allowed'.")
    if scripted := [name for name in player_builds(game) if characters[name].priority is not None]:
        notes.append(
            f"The builds found are played by the tactical agent, but a priority list plays {listed(scripted)}. "
            "Some of the gap may come from the play, and not from the build."
        )
    for finalist in finalists:
        kept = choices.inherited(finalist.origin).keys() - {
            "height",
            "body_weight",
            "carries",
            "bag",
            "studied_at",
            "allowed",
        }
        if kept:
            name, origin = finalist.sheet.name, finalist.origin
            notes.append(f"{name} keeps what {origin} has without spending points: its {listed(sorted(kept))}.")
    if search.faults:
        first = next(iter(search.faults.values()))
        notes.append(
            f"The search left out {plural(len(search.faults), 'build')} that could not be played. The first: {first}"
        )
    return notes
