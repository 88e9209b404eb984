"""The loop that advances the fight and asks an agent for each choice. The search agent runs it in its rollouts."""

from sim.agents.kinds import Agent
from sim.agents.learning.policy import choose_by_policy
from sim.agents.learning.records import Evaluation, Network
from sim.agents.legal_skills import note_legal_skills
from sim.agents.mind import Mind
from sim.agents.random_agent import choose_at_random
from sim.agents.scripted import choose_by_script
from sim.engine.choices.choice_list import adopt
from sim.engine.choices.listing import list_choices
from sim.engine.dice.rng import below
from sim.engine.state.book import Book
from sim.engine.state.codes import Purpose
from sim.engine.state.fight import Fight
from sim.engine.turns.forward_model import advance, take
from sim.jit.decorators import compiled, inlined

_ONE_IN = 5  # the casual agent makes one choice in this many at random


@compiled
def play_on(book: Book, fight: Fight, mind: Mind, network: Network, evaluation: Evaluation, chosen: bool) -> bool:
    """Play until the search agent has to choose, and return True, or else to the end of the fight or the rollout.

    With `chosen`, `fight.choice` is taken first.
    """
    while chosen or advance(book, fight):
        agent = mind.agents[fight.chooser]
        if mind.in_rollout and fight.round_number > mind.last_round:
            return False
        if chosen:
            chosen = False
        elif agent == Agent.SCRIPTED:
            choose_by_script(book, fight, mind)
        else:
            list_choices(book, fight, mind.navigator, mind.legal)
            if mind.watching and fight.chooser == 0 and not mind.in_rollout:
                note_legal_skills(book, fight, mind.legal)
            if agent == Agent.SEARCH and mind.legal.count > 1 and not mind.in_rollout:
                return True
            adopt(book, fight, mind.legal, mind.legal.choices[_pick(book, fight, mind, network, evaluation, agent)])
        take(book, fight)
    return False


@inlined
def _pick(book: Book, fight: Fight, mind: Mind, network: Network, evaluation: Evaluation, agent: int) -> int:
    if mind.legal.count == 1:
        return 0
    if agent == Agent.RANDOM or (
        agent == Agent.CASUAL and below(book, fight, fight.chooser, Purpose.CHOICE, _ONE_IN) == 0
    ):
        return choose_at_random(book, fight, mind.legal)
    return choose_by_policy(book, fight, network, mind.places, evaluation, mind.legal)
