"""Reads and writes a baseline file, which stores a whole game and the results of its scenarios."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from sim.common.files import real_path, write_whole
from sim.errors import InputError
from sim.game import limits
from sim.game.game import Game
from sim.game.loading.overrides import with_inherited
from sim.game.loading.sources import merged, read_core
from sim.game.validation.all_checks import checked
from sim.game.validation.schema_checks import validate

FORMAT = 1
NAME = "baseline.json"
_KEY = "baseline_format"


class KeptPlay(BaseModel):
    """What the tactical agent had learned, for some of a baseline's scenarios."""

    scenarios: list[str]
    weights: str | None = None  # in Base64. The starter game's own play is shipped, and so is left out.
    unsettled: dict[str, float] = {}  # where learning had not settled: what its last round gained


class Baseline(BaseModel):
    written_by: str
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    agents: tuple[str, str]
    levels: list[Annotated[int, Field(ge=1, le=limits.LEVEL)]]
    fights: Annotated[int, Field(ge=1, le=limits.PAIRED_FIGHTS)]
    results: dict[str, dict[str, float]]  # by scenario and metric
    game: dict[str, Any]
    play: dict[str, KeptPlay] = {}  # by its digest

    def as_game(self, file: Path) -> Game:
        """The stored game. The core rulebook supplies any rule that was added after it was stored."""
        core, origins = read_core(str(file), self.game)
        origins.sources = {}
        tree = merged(core, self.game)
        return checked(Game(validate(with_inherited(tree, origins), origins), tree, origins, file))


def default_baseline_file(game: Game) -> Path:
    return game.file.with_name(NAME)


def read_baseline(file: Path) -> Baseline:
    fix = "Restore it, or delete it and run 'sim baseline'."
    try:
        content = json.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Store a baseline with 'sim baseline'.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not a whole baseline, as after a merge conflict: {error}. {fix}") from None
    if not isinstance(content, dict) or _KEY not in content:
        raise InputError(f"{file}: this is not a baseline. Name a file that 'sim baseline' wrote.")
    if content[_KEY] != FORMAT:
        raise InputError(
            f"{file}: this version reads baseline format {FORMAT}, not {content[_KEY]!r}. Upgrade balance-sim."
        )
    try:
        return Baseline.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}. {fix}") from None


def is_baseline(file: Path) -> bool:
    """Whether the file is a baseline, even a damaged one, as after a merge conflict."""
    return file.is_file() and re.search(rf'"{_KEY}"\s*:'.encode(), file.read_bytes()) is not None


def refuse_to_replace(file: Path) -> None:
    if (target := real_path(file)).exists() and not is_baseline(target):
        raise InputError(f"{file}: this is not a baseline, so it is not replaced. Move it, or use --out FILE.json.")


def _lines(value: Any, levels: int, indent: str) -> str:
    """JSON with a line for each scenario and each entry of the game, so that a diff shows what changed."""
    if not (levels and isinstance(value, dict) and value):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    depths = {key: 1 if key in ("results", "play") and not indent else levels - 1 for key in value}
    lines = [f"{inner}{_lines(key, 0, '')}: {_lines(each, depths[key], inner)}" for key, each in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def write_baseline(file: Path, baseline: Baseline) -> None:
    refuse_to_replace(file)
    write_whole(file, f"{_lines({_KEY: FORMAT, **baseline.model_dump()}, 3, '')}\n".encode())
