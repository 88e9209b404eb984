"""The dice behind one roll of a replay, and its arithmetic in words."""

from dataclasses import dataclass, field
from itertools import groupby


@dataclass
class RolledDie:
    kind: str  # what follows the d, such as 6, F or {0,1,1}
    kept: int
    apart: bool  # the formula does more with it than add it, as in max(1d6, 3)
    shown: str  # its throws, such as 1→5 for a reroll

    def reroll(self, face: int, shown: str, kept: int) -> None:
        self.shown += f"→{shown}" if kept == face != self.kept else f" (not {shown})"
        self.kept = kept


@dataclass
class Roll:
    total: int
    advantage: int
    dice: list[RolledDie] = field(default_factory=list)
    natural: int = 0  # for a check: the total of the dice that count
    purpose: str = ""  # for a roll that no other event may mention

    def __str__(self) -> str:
        if not self.dice:
            return signed(self.total)
        groups = [(kind, [die.shown for die in dice]) for kind, dice in groupby(self.dice, lambda die: die.kind)]
        faces = [f"{len(shown)}d{kind} [{', '.join(shown)}]" for kind, shown in groups]
        edge = f" {'adv' if self.advantage > 0 else 'dis'} {abs(self.advantage)}" if self.advantage else ""
        if any(die.apart for die in self.dice):
            return f"{', '.join(faces)}{edge}, which make {signed(self.total)}"
        flat = self.total - sum(die.kept for die in self.dice)
        plus = f" {'+' if flat > 0 else '−'} {abs(flat)}" if flat else ""
        return f"{' + '.join(faces)}{edge}{plus} = {signed(self.total)}"


@dataclass
class DamageSteps:
    """The steps from a roll of damage to what its target takes."""

    roll: Roll
    stopped: int = 0
    defense: int = 0
    penetration: int = 0
    halved: int | None = None
    absorbed: int = 0
    guards: list[tuple[int | None, str]] = field(default_factory=list)  # resistances and wards: (damage before, words)

    def working(self, taken: int) -> str:
        """The arithmetic in words, as in "1d8 [5] + 2 = 7, − 2 defense"."""
        total = self.roll.total if self.halved is None else self.halved
        text = str(self.roll) if self.halved is None else f"{self.roll}, halved to {signed(total)}"
        text += "," if self.defense and (self.roll.dice or self.halved is not None) else ""
        if self.defense < 0:
            text += f" + {-self.defense} for negative defense"
        elif self.defense > 0:
            text += f" − {self.stopped} defense"
            text += f" ({self.defense} − {self.penetration} penetration)" if self.stopped != self.defense else ""
        unguarded = self.guards[0][0] if self.guards and self.guards[0][0] else taken + self.absorbed
        if unguarded != total - self.stopped and unguarded > 0:
            text += f", raised to the minimum of {unguarded}"
        return "; ".join([text, *(words for _, words in self.guards)])


def signed(number: float) -> str:
    return f"{number:.10g}".replace("-", "−")
