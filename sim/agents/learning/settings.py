"""The settings of learning. Each was chosen by matches; docs/background/learning.md has the method."""

from dataclasses import dataclass, replace

from sim.agents.learning.gradients import Trainer

# Raise this when the meaning of a row changes, or learning does. Play that an earlier version stored is then not used.
VERSION = 2

Span = tuple[float, float]  # a value at the start of a round of practice, and at its end


@dataclass(frozen=True)
class Schedule:
    """The settings that change during a round of practice. `Trainer` says what each is."""

    rate: Span
    entropy: Span
    lead: Span
    trace: Span
    exploration: Span
    holding: Span
    handicapping: Span
    keeps_known_skills: bool = False  # whether `Play.rows_of_known_skills` stay as they are

    def apply(self, trainer: Trainer, done: float) -> None:
        for name, span in vars(self).items():
            if isinstance(span, tuple):
                setattr(trainer, name, span[0] + (span[1] - span[0]) * done)


FROM_NOTHING = Schedule(
    rate=(0.008, 0.001),
    entropy=(0.1, 0.02),
    lead=(1.5, 0.4),
    trace=(0.95, 0.8),
    exploration=(0.03, 0.015),
    holding=(0.3, 0.1),
    handicapping=(0.5, 0.1),
)
REFINING = Schedule(
    rate=(0.003, 0.0),
    entropy=(0.02, 0.007),
    lead=(0.4, 0.25),
    trace=(0.8, 0.7),
    exploration=(0.015, 0.01),
    holding=(0.1, 0.05),
    handicapping=(0.2, 0.0),
)
ADAPTING = replace(REFINING, exploration=(0.04, 0.01), holding=(0.3, 0.05))
