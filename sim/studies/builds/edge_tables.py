"""The tables and findings on what gives the winner its edge, and on the nerf that removes it."""

from collections.abc import Iterator

from sim.common.shell import shell_line, toml_for_shell
from sim.common.wording import listed, points, rough_percent, some_of
from sim.game.editing.toml_text import as_toml
from sim.game.effect_summary import reached
from sim.game.game import Game
from sim.result import Column, Row, Table
from sim.stats.intervals import z_for
from sim.stats.paired import PairedDifference, paired, with_typical_spread
from sim.stats.policies import rate_of
from sim.studies.builds.edge import NO_EDGE, Edge, Nerf, Runs
from sim.studies.builds.undoing import Undoing
from sim.studies.common.estimates import BOUNDS, named, points_in, rate_in

_MOST_NAMED = 4


def _lead(runs: Runs, others: Runs) -> PairedDifference:
    differences = [run.scores - other.scores for run, other in zip(runs, others, strict=True)]
    return paired(differences, max(run.policies for run in runs))


def _rate(runs: Runs, name: str = "rate") -> Row:
    return named(name, rate_of(*(run.score() for run in runs)))


def _choice_row(edge: Edge, undoing: Undoing, runs: Runs) -> Row:
    row = {"choice": undoing.choice, "kind": undoing.kind, "instead": undoing.instead}
    return row | named("delta", _lead(edge.winner, runs)) | _rate(runs, "score")


def nerf_words(edge: Edge | None) -> str | None:
    """The nerf, as options to paste after any command."""
    if not (edge and edge.nerf):
        return None
    return " ".join(_option(value.path, setting) for value, setting in edge.nerf.changes)


def _option(path: str, setting: object) -> str:
    return shell_line("--set", f"{path}={toml_for_shell(as_toml(setting, ','))}")


def edge_tables(edge: Edge | None, name: str) -> dict[str, Table]:
    alone, in_turn, nerfs = list[Row](), list[Row](), list[Row]()
    if edge:
        alone = sorted((_choice_row(edge, *each) for each in edge.alone), key=lambda row: -row["delta"])
        in_turn = [_choice_row(edge, *each) for each in edge.in_turn]
    if edge and (nerf := edge.nerf):
        effect = named("delta", _lead(nerf.after, nerf.before)) | _rate(nerf.after, "score")
        nerfs = [
            {"path": value.path, "before": value.before, "after": new, "option": _option(value.path, new)} | effect
            for value, new in nerf.changes
        ]
    choice = Column("choice", "Choice"), Column("instead", "In place of")
    lost, score = Column("delta", "Points lost", "points", BOUNDS), Column("score", "Score left", "rough_rate")
    values = Column("option", "Option", "command"), Column("before", "The value now")
    tables = {
        "choices": Table.of(f"Each choice of {name}, undone alone", alone, *choice, lost, score),
        "edge": Table.of(
            "The choices that give the edge, undone one after another",
            in_turn,
            *choice,
            Column("delta", "Points lost so far", "points", BOUNDS),
            score,
            only=in_turn if len(in_turn) > 1 else [],
        ),
        "nerf": Table.of("The nerf", nerfs, *values),
    }
    figures = ["delta", *BOUNDS, "score", "score_low", "score_high"]
    tables["choices"].names = tables["edge"].names = ["choice", "kind", "instead", *figures]
    tables["nerf"].names = ["path", "before", "after", "option", *figures]
    return tables


def edge_findings(edge: Edge, name: str, origin: str, game: Game) -> Iterator[str]:
    lead = named("delta", _lead(edge.winner, edge.start))
    start = f"With the same agent playing both, {name} leads {origin}, which it started from, by {points_in(lead)}."
    if not edge.in_turn:
        yield f"{start} No one choice gives it much of an edge, so no nerf is offered."
        return
    few, left = [each.choice for each, _ in edge.in_turn], _rate(edge.in_turn[-1][1])
    origins = rough_percent(_rate(edge.start)["rate"])
    verdict = "Part of its edge" if _is_ahead(edge.in_turn[-1][1], edge.start) else "Its edge"
    yield (
        f"{start} {verdict} comes from {listed(few)}: without {'that' if len(few) == 1 else 'those'} it scores "
        f"{rate_in(left)}, and {origin} scores {origins}."
    )
    losses = with_typical_spread([_lead(edge.winner, runs) for _, runs in edge.alone])
    others = [
        f"{each.choice}, {points_in(named('delta', loss))}"
        for (each, _), loss in sorted(zip(edge.alone, losses, strict=True), key=lambda pair: -pair[1].delta)
        if each.choice not in few and loss.bounds(z_for(0.025 / len(losses)))[0] > NO_EDGE
    ]
    if others:
        yield f"Undoing any one of these also costs it over {points(NO_EDGE)}: {'; '.join(others[:_MOST_NAMED])}."
    if edge.nerf:
        yield from _on_nerf(edge, edge.nerf, name, origin, game)
    else:
        yield "No number was found in those choices that removes the edge, so no nerf is offered."


def _is_ahead(runs: Runs, start: Runs) -> bool:
    """Whether a build clearly has an edge over both the one that it started from and an average one."""
    return _lead(runs, start).low > NO_EDGE and _rate(runs)["low"] > 0.5 + NO_EDGE


def _on_nerf(edge: Edge, nerf: Nerf, name: str, origin: str, game: Game) -> Iterator[str]:
    before, start = (rough_percent(_rate(runs)["rate"]) for runs in (nerf.before, nerf.start_after))
    lead = "This nerf removes only part of it" if _is_ahead(nerf.after, nerf.start_after) else None
    yield f"{lead or 'The smallest nerf found that removes it'}: {nerf_words(edge)}"
    yield (
        f"On fresh seeds, that costs {name} {points_in(named('delta', _lead(nerf.before, nerf.after)))}, from {before} "
        f"to {rate_in(_rate(nerf.after))}, and {origin} then scores {start}."
    )
    if any(value.entry[0] == "characters" for value, _ in nerf.changes):
        yield f"A range under allowed is for {origin}'s class at level 1. The points over it were moved back."
    nerfed = [getattr(game.data, value.entry[0])[value.entry[1]] for value, _ in nerf.changes]
    users = []
    for other, character in game.data.characters.items():
        lists = {"skills": character.skills, "weapons": character.weapons, "armor": character.armor}
        own = reached(game, [(section, each) for section, names in lists.items() for each in names])
        users += [other] * any(entry is each for _, entry in own for each in nerfed)
    also = f"It changes {some_of(users)} too. " if users else ""
    yield f"{also}Give it to sim compare to see all that it moves, and to sim builds to find the next best build."
