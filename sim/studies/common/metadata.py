"""Makes the `meta` of a Result, which says how it was made and how to make it again."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from sim.common.shell import shell_line, toml_for_shell
from sim.common.wording import points, some_of
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.version import __version__

if TYPE_CHECKING:  # it imports numba, which lint and show do without
    from sim.simulation.run_options import RunOptions


def command_line(game: Game | None, words: Sequence[str], options: "RunOptions | None" = None) -> str:
    """The command that gives the same result again."""
    parts = ["sim", *words]
    if game is not None:
        parts += [] if game.is_starter or str(game.file) == "game.toml" else ["--game", str(game.file)]
        parts += [word for patch in game.patches for word in ("--patch", patch)]
        for path, value in game.settings.items():
            parts += ["--set", f"{path}={toml_for_shell(as_toml(value))}"]
    if options is not None:
        if options.agents != ("scripted", "scripted"):
            parts += ["--agent", ",".join(dict.fromkeys(options.agents))]
        if options.precision is not None:
            parts += ["--precision", f"{options.precision * 100:.10g}%"]
        if words[0] != "replay" and options.fights < limits.FIGHTS:
            parts += ["--fights", str(options.fights)]
        parts += ["--seed", str(options.seed)]
    return shell_line(*parts)


def describe(
    game: Game | None, title: str, words: Sequence[str], options: "RunOptions | None" = None, **more: Any
) -> dict[str, Any]:
    """`words` are the command and its own arguments. The game's and the run's options are added to them."""
    return {
        "command": words[0],
        "title": title,
        "version": __version__,
        "game": game and game.name,
        "source": game and ("the starter game" if game.is_starter else str(game.file)),
        "digest": game and game.digest,
        "overrides": game.overrides if game else {},
        "seed": options.seed if options else None,
        "play": list(options.plays.digests) if options else [],
        "practice": options.plays.practice if options else 1,
        "warnings": unsettled_warnings(options.plays.unsettled) if options else [],
        "reproduce": command_line(game, words, options),
        "findings": [],
        "notes": list(game.notes) if game else [],
        **more,
    }


def unsettled_warnings(gains: dict[str, float]) -> list[str]:
    if not gains:
        return []
    names = [f"({name})" if "," in name else name for name in sorted(gains, key=lambda name: -gains[name])]
    return [
        f"Learning did not settle in {some_of(names, 3)}: the last round of practice still gained "
        f"{points(round(max(gains.values()), 2))}. Better play could move these figures by more than their intervals. "
        "To practise for longer, set SIM_PRACTICE=4."
    ]


def build_notes(sheets: Iterable[Sheet], kinds: Sequence[str] = ("unspent", "overspent", "gear")) -> list[str]:
    """A sentence for each build that has unspent points, too many points, or gear that it cannot use."""
    notes = []
    for sheet in sheets:
        if remarks := [remark.text for remark in sheet.remarks if remark.kind in kinds]:
            notes.append(f"{sheet.name} at level {sheet.level}: {'; '.join(remarks)}.")
    return list(dict.fromkeys(notes))
