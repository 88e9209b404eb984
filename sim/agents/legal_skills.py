"""Records which of a fighter's skills are ever legal, so a study can tell an unusable skill from an unchosen one."""

from sim.engine.choices.choice_list import ChoiceList
from sim.engine.state.book import Book
from sim.engine.state.fight import Fight
from sim.engine.turns.activations import known_skill
from sim.jit.decorators import seldom


@seldom
def note_legal_skills(book: Book, fight: Fight, legal: ChoiceList) -> None:
    for place in range(legal.count):
        choice = legal.choices[place]
        for action in (choice.action, choice.tandem):
            if action >= 0:
                fight.skills[known_skill(fight, fight.chooser, book.actions[action])].total_legal = 1
