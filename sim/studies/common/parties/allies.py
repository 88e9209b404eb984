"""The option --party of `skills`, `weights` and `builds`: the allies beside which the build under study fights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from sim.common.wording import listed
from sim.errors import InputError
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, split_members
from sim.game.members import read_member
from sim.game.player_options import player_builds
from sim.game.schema.definition import MOST_PARTY_SIZE
from sim.simulation.option_values import whole
from sim.studies.common.ablation.experiment import PARTY_SETTINGS, StudiedBuild
from sim.studies.common.ablation.opponents import Opponents, evenly_spaced, matchup_of
from sim.studies.common.parties.design import Design
from sim.studies.common.parties.trial import candidate_foes, foe_count

PartyLike = int | Names | None
_MOST_BUILDS = 12  # that typical parties are drawn from
_TRIED = 5  # parties, against each kind of opposition


@dataclass(frozen=True)
class PartyOption:
    """A typical party of `size`, or one with the members `named`. The build under study is one of its `size`."""

    game: Game
    size: int
    named: tuple[tuple[str, int | None], ...]  # each with its level, unless that is the one under study
    text: str

    @property
    def words(self) -> list[str]:
        return ["--party", self.text]

    @property
    def title(self) -> str:
        return f"beside {listed(self.text.split(','))}" if self.named else f"in a typical party of {self.size}"

    def members(self, level: int) -> list[Sheet]:
        """Those named, or else the builds that typical parties are drawn from."""
        typical = [(name, None) for name in evenly_spaced(player_builds(self.game), _MOST_BUILDS)]
        sheets = {(name, own): sheet_of(self.game, name, own or level) for name, own in self.named or typical}
        return [sheets[member] for member in self.named or typical]

    def draw(self, members: Sequence[Sheet], count: int, beside: str | None = None) -> list[list[Sheet]]:
        """The allies for each of `count` parties. A typical party has no second copy of `beside` if it can help it."""
        if self.named:
            return [list(members)] * count
        others = [sheet for sheet in members if sheet.name != beside] or members
        if len(others) == self.size - 1:
            return [list(others)] * count
        design = Design(len(others), self.size - 1, 0)
        # Of so few parties, none comes twice before all have come once.
        parties = design.typical(count) if design.repeats else Random(0).sample(design.parties, len(design.parties))
        return [[others[place] for place in party] for party in islice(cycle(parties), count)]

    def opponents(self, subjects: Sequence[Sheet], foes: Names | None) -> Opponents:
        """For builds of one level."""
        level = subjects[0].level
        allies = self.members(level)
        groups = {
            setting: candidate_foes(self.game, [*allies, *subjects], level, self.size, kind, foes)
            for setting, kind in PARTY_SETTINGS.items()
        }
        return Opponents([], groups, allies)

    def arrange(self, build: StudiedBuild, opponents: Opponents) -> None:
        """Gives the build its matchups, each with allies of its own."""
        parties = iter(self.draw(opponents.allies, _TRIED * len(PARTY_SETTINGS), build.sheet.name))
        for setting, kind in PARTY_SETTINGS.items():
            groups = (
                [sheet] * foe_count(kind, self.size) for sheet in islice(cycle(opponents.groups[setting]), _TRIED)
            )
            matchups = (matchup_of(group, next(parties)) for group in groups)
            build.matchups[setting] = list({matchup.title: matchup for matchup in matchups}.values())


def read_party(game: Game, party: PartyLike) -> PartyOption | None:
    if party is None:
        return None
    texts = split_members(game, str(party) if isinstance(party, int | float) else party)
    if len(texts) == 1 and texts[0] not in game.data.characters and re.fullmatch(r"[\d.+-]+", texts[0]):
        if not player_builds(game):
            raise InputError("--party: every character is an npc, so no party is typical. Name its other members.")
        size = whole("party", texts[0], 2, MOST_PARTY_SIZE)
        return PartyOption(game, size, (), str(size))
    named: list[tuple[str, int | None]] = []
    for text in texts:
        name, level, count = read_member(game, text, "--party")
        named += [(name, level if "@" in text or game.data.characters[name].npc else None)] * count
    if not 1 <= len(named) < MOST_PARTY_SIZE:
        fix = "as in --party knight,cleric. Or give the size of a typical party, as in --party 4"
        raise InputError(f"--party: name 1 to {MOST_PARTY_SIZE - 1} other members, {fix}.")
    return PartyOption(game, len(named) + 1, tuple(named), ",".join(texts))
