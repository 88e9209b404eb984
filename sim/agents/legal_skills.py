"""Records which of a fighter's skills are ever legal, so a study can tell an unusable skill from an unchosen one."""

from sim.engine.effects.conditions import stamina_for
from sim.engine.space.throwables import has_missile
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import Travel
from sim.engine.state.fight import Fight
from sim.engine.turns.activations import known_skill
from sim.engine.turns.legality import can_join, fits_in_turn, is_available, is_free_for, targets_of
from sim.engine.turns.reactions import answers
from sim.jit.decorators import compiled, seldom


@seldom
def note_legal_skills(book: Book, fight: Fight) -> None:
    build = book.builds[fight.fighters[fight.chooser].build]
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        known = fight.skills[known_skill(fight, fight.chooser, action)]
        first, end = (build.first_action, build.end_action) if action.tandem else (index, index + 1)
        for host in range(first, end):
            if known.total_legal == 0 and _is_legal(book, fight, book.actions[host], action):
                known.total_legal = 1


@compiled
def _is_legal(book: Book, fight: Fight, host: Action, action: Action) -> bool:
    """`host` is the action itself, unless that is a Tandem."""
    who = fight.chooser
    stamina = stamina_for(book, fight, who, host) + action.tandem * stamina_for(book, fight, who, action)
    ready = answers(book, fight, host) and is_available(book, fight, who, host) and is_free_for(book, fight, who, host)
    fits = fits_in_turn(book, fight, who, host, host.ticks + action.tandem * action.ticks)
    if not (ready and fits and stamina <= fight.fighters[who].stamina):
        return False
    if host.travel != Travel.NONE:
        return not action.tandem or can_join(book, fight, who, host, action, who)
    armed = not host.throws or has_missile(book, fight, who, host)
    targets = targets_of(book, fight, host) if armed else 0
    for target in range(book.fighter_count):
        if targets >> target & 1 and (not action.tandem or can_join(book, fight, who, host, action, target)):
            return True
    return False
