"""Play with arbitrary weights, for tests that need the tactical agent but not good play, and should not pay for it."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

from sim.agents.learning.play import Play
from sim.game import limits
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.lessons import blocks_of


def made_up_play(blocks, policies=limits.POLICIES):
    """No weight is zero, so every input bears on its choices."""
    play = Play.untrained(policies).with_blocks(blocks)
    bits = np.random.PCG64(1).random_raw(play.weights.shape)
    return replace(play, weights=(((bits >> 40) / 2**23 - 1) * 0.15).astype(np.float16))


def without_practice():
    """While this context lasts, `fight` and `replay` use made-up play in place of any that is stored or learned."""

    def stored_plays(_, game, lessons):
        return [made_up_play(blocks_of([lesson])) if lesson.setups else None for lesson in lessons]

    return patch.object(Learner, "stored_plays", stored_plays)
