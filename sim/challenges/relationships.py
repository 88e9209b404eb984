"""Someone's relationship with the party, which deeds move and time fades."""

from dataclasses import dataclass, replace
from typing import get_args

from sim.game.game import Game
from sim.game.schema.challenges import Relationship

STEPS: tuple[str, ...] = get_args(Relationship)
EXTREME = len(STEPS) // 2  # steps from neutral


@dataclass(frozen=True)
class Standing:
    """The state of one relationship. An interaction lasts until time passes, and counts its largest gain and loss."""

    before: int = 0  # steps from neutral, as the present interaction began
    gain: int = 0
    loss: int = 0
    meeting: bool = False
    contacts: int = 0  # interactions that are over
    wait: float | None = None  # the days that the next step takes to fade, if one has faded since the last contact
    waited: float = 0
    permanent: bool = False

    @classmethod
    def called(cls, name: str, permanent: bool = False) -> "Standing":
        return cls(STEPS.index(name) - EXTREME, permanent=permanent)

    @property
    def step(self) -> int:
        return max(-EXTREME, min(self.before + self.gain - self.loss, EXTREME))

    @property
    def name(self) -> str:
        return STEPS[self.step + EXTREME]

    def modifier(self, game: Game) -> int:
        return int(getattr(game.data.relationships, self.name))

    def after(self, steps: int) -> "Standing":
        """The state after a deed worth that many steps. With 0 steps it is only a contact."""
        return replace(self, gain=max(self.gain, steps), loss=max(self.loss, -steps), meeting=True)

    def parted(self) -> "Standing":
        """The state once the present interaction is over."""
        return Standing(self.step, contacts=self.contacts + 1, permanent=self.permanent) if self.meeting else self

    def days_to_fade(self, game: Game) -> float | None:
        """The days until the relationship next fades by a step, or None if it never will."""
        now = self.parted()
        return None if now.permanent or not now.step else max(0.0, now._wait(game) - now.waited)

    def _wait(self, game: Game) -> float:
        rules = game.rules
        if self.wait is not None:
            return self.wait
        kept_up = 1 + max(0, self.contacts - 1) * rules.fade_contact_percent / 100
        return rules.fade_days * kept_up * (rules.fade_extreme_factor if abs(self.step) == EXTREME else 1)

    def later(self, game: Game, days: float) -> "Standing":
        now = self.parted()
        while (due := now.days_to_fade(game)) is not None and due <= days + 1e-9:
            nearer = now.step - (1 if now.step > 0 else -1)
            now, days = replace(now, before=nearer, wait=now._wait(game) * game.rules.fade_factor, waited=0), days - due
        return now if due is None else replace(now, waited=now.waited + days)


def steps_of(game: Game, deed: str, toward_allies: bool = False, steps: int | None = None) -> int:
    """The steps by which a deed moves a relationship. `steps` overrides their number, but not their direction."""
    entry = game.data.deeds[deed]
    if steps is None:
        return entry.allies if toward_allies else entry.them
    return steps if entry.them >= 0 else -steps
