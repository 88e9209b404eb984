"""The random agent, which is the baseline for the others. It picks evenly among the legal skills and passing."""

from sim.engine.choices.choice_list import ChoiceList
from sim.engine.dice.rng import below
from sim.engine.state.book import Book
from sim.engine.state.codes import Purpose
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled


@compiled
def choose_at_random(book: Book, fight: Fight, legal: ChoiceList) -> int:
    """Returns the place of a choice in the list. A skill is no likelier for having many targets."""
    while True:
        place = below(book, fight, fight.chooser, Purpose.CHOICE, legal.count)
        if below(book, fight, fight.chooser, Purpose.CHOICE, legal.choices[place].alike) == 0:
            return place
