"""Joins the engine to the agents."""

from sim.agents.at_random import choose_at_random
from sim.agents.mind import Agent, Mind
from sim.agents.scripted import choose_by_script
from sim.agents.tactical import choose_tactically
from sim.combat.book import Book
from sim.combat.codes import NOBODY, NOTHING, Log
from sim.combat.events import log
from sim.combat.state import Fight
from sim.combat.turns import advance, take
from sim.compiled.decorators import compiled


@compiled
def play_out(book: Book, fight: Fight, mind: Mind) -> None:
    mind.intent.uses = 0
    while advance(book, fight):
        agent = mind.agents[fight.chooser]
        if agent == Agent.SCRIPTED:
            choose_by_script(book, fight, mind)
        elif agent == Agent.TACTICAL:
            choose_tactically(book, fight, mind)
        else:
            choose_at_random(book, fight, mind)
        take(book, fight)
    log(fight, Log.END, NOBODY, NOBODY, NOTHING, 0, fight.outcome, 0)
