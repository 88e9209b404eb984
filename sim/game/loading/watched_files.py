"""Tells when the files that a game is read from have changed."""

from pathlib import Path

from sim.game.loading.sources import files_matching, includes_of

Stamps = dict[Path, tuple[int, int, int] | None]


class WatchedFiles:
    """These files, with those that the games among them include at present."""

    def __init__(self, games: list[Path], others: list[Path]) -> None:
        self.named = games + others
        self.includes = [include for game in games for include in includes_of(game)]

    def stamps(self) -> Stamps:
        files = self.named + [match for include in self.includes for match in files_matching(*include)]
        return {file: _stamp(file) for file in files}


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
