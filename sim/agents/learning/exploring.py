"""Sets up a practice fight so that the agent meets situations that its own habits would never lead to."""

import numpy as np

from sim.agents.learning.gradients import ScenarioState, Trainer
from sim.agents.learning.records import Evaluation
from sim.engine.dice.rng import STEP, mix
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, Outcome
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Word

_MOST_HANDICAP, _HANDICAP_STEP = 0.8, 0.02
_TRIES = 3  # at finding an action with limited uses to hold back


@inlined
def _lot(key: Word, number: int) -> float:
    return int(np.int64(mix(key + np.uint64(number) * STEP) >> np.uint64(40))) / (1 << 24)


@compiled
def set_up_practice(book: Book, fight: Fight, evaluation: Evaluation, trainer: Trainer, key: Word) -> bool:
    """Call this before the fight begins. Returns whether it has the handicap.

    A side that always loses learns little, so in some fights the stronger side starts hurt. And a payoff that needs
    a long wait is never found by chance, so in some fights one action is held back for some rounds.
    """
    evaluation.held_by = NOBODY
    if _lot(key, 1) < trainer.holding:
        evaluation.held_by = who = int(_lot(key, 2) * book.fighter_count)
        evaluation.held_until = 2 + int(_lot(key, 3) * trainer.scenario.rounds)
        build = book.builds[fight.fighters[who].build]
        for attempt in range(_TRIES):
            place = int(_lot(key, 4 + attempt) * (build.end_action - build.first_action))
            evaluation.held_action = build.first_action + place
            if book.actions[evaluation.held_action].limited:
                break
    if _lot(key, 0) >= trainer.handicapping:
        return False
    for who in range(book.fighter_count):
        fighter = fight.fighters[who]
        lost = max(0.0, trainer.scenario.handicap if fighter.side == 1 else -trainer.scenario.handicap)
        fighter.health -= int(lost * fighter.health)
    return True


@inlined
def note_result(fight: Fight, scenario: ScenarioState, handicapped: bool) -> None:
    """Moves the handicap toward an even fight."""
    scenario.fights += 1
    scenario.rounds += (fight.round_number - scenario.rounds) / min(scenario.fights, 32)
    if handicapped:
        lean = int(fight.outcome == Outcome.LOSS) - int(fight.outcome == Outcome.WIN)
        scenario.handicap = min(max(scenario.handicap + _HANDICAP_STEP * lean, -_MOST_HANDICAP), _MOST_HANDICAP)
