"""The backward pass, against finite differences of the forward pass."""

import numpy as np
import pytest
from decisions import Decision
from helpers import case_game
from made_up_play import made_up_play

from sim.agents.learning.gradients import Trainer, learn_from_fight
from sim.agents.learning.policy import begin_playing, choose_by_policy
from sim.agents.learning.records import Evaluation, Network
from sim.engine.state.codes import Outcome
from sim.jit.records import allocate, view
from sim.jit.vectors import WIDTH

NUDGE = 0.0001


@np.errstate(over="ignore")
def test_a_win_moves_each_weight_up_the_slope_of_the_choice_made_and_of_the_critics_estimate():
    encounter = {"party": ["hero"], "foes": ["foe", "soldier"], "distance": 3}
    game = case_game(hero={"skills": ["smite", "haste"], "initiative": 99}, encounters={"it": encounter})
    decision = Decision(game, "it")
    book, fight, places = decision.book, decision.fight, decision.mind.places
    play = made_up_play(decision.packed.blocks.all, policies=1)
    play.write_places(decision.packed.blocks, places)
    weights, network = play.memory.view(np.float32).reshape(-1, WIDTH), view(Network, play.memory)
    evaluation, trainer = view(Evaluation, allocate(Evaluation)), view(Trainer, allocate(Trainer))
    evaluation.learning = True

    def forward():
        begin_playing(book, places, evaluation, 0)
        return choose_by_policy(book, fight, network, places, evaluation, decision.legal)

    chosen = forward()
    fight.outcome, surprise = Outcome.WIN, 1 - evaluation.steps[0].value
    learn_from_fight(book, fight, network, evaluation, trainer)

    def objective(rows, nudge):
        before = weights[rows].copy()
        weights[rows] += nudge
        forward()
        weights[rows] = before
        return surprise * (np.log(evaluation.options[chosen].chance) + evaluation.steps[0].value)

    directions = np.random.default_rng(1).normal(size=weights.shape)
    touched = trainer.touched[: trainer.touched_count]
    slopes = (trainer.slopes["values"][: len(weights)] * directions).sum(axis=1)
    groups = np.array_split(np.sort(touched), 30)
    measured = [
        (objective(rows, NUDGE * directions[rows]) - objective(rows, -NUDGE * directions[rows])) / (2 * NUDGE)
        for rows in groups
    ]
    assert np.count_nonzero(np.abs(measured) > 0.1) > 10
    assert [slopes[rows].sum() for rows in groups] == pytest.approx(measured, rel=0.02, abs=0.01)
    directions[touched] = 0
    assert objective(slice(None), directions) == objective(0, 0)
