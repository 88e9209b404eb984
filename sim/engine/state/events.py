"""Records events for a replay, and the fault that stops a fight."""

from sim.engine.state.codes import NOBODY, Fault, Outcome
from sim.engine.state.fight import EVENTS, Fight
from sim.jit.decorators import inlined, seldom


@inlined
def log(fight: Fight, kind: int, fighter: int, target: int, skill: int, amount: int, detail: int, extra: int) -> None:
    """Records an event. `studies/replay/narration.py` shows what `amount`, `detail` and `extra` hold for each kind."""
    if fight.recording:
        _write(fight, kind, fighter, target, skill, amount, detail, extra)


@seldom
def _write(
    fight: Fight, kind: int, fighter: int, target: int, skill: int, amount: int, detail: int, extra: int
) -> None:
    place = fight.event_count - fight.events_skipped
    fight.event_count += 1
    if place < 0 or place >= EVENTS:
        return
    event = fight.events[place]
    event.kind, event.round_number, event.tick = kind, fight.round_number, fight.tick
    event.fighter, event.target, event.skill = fighter, target, skill
    event.amount, event.detail, event.extra, event.condition = amount, detail, extra, fight.cause
    if fighter != NOBODY:
        event.stamina = fight.fighters[fighter].stamina
        subject = fight.fighters[fighter if target == NOBODY else target]
        event.health, event.x, event.y, event.z = subject.health + subject.fled_with, subject.x, subject.y, subject.z


@seldom
def fail(fight: Fight, fault: int, detail: int) -> None:
    """Stops the fight, because the game asks for something impossible."""
    if fight.fault == Fault.NONE:
        fight.fault, fight.fault_detail = fault, detail
        fight.outcome = Outcome.FAULT
