"""Copies a fight at a decision, so that an agent can try out a choice in the copy."""

import numpy as np

from sim.engine.dice.rng import STEP, mix
from sim.engine.state.book import Book
from sim.engine.state.codes import Purpose
from sim.engine.state.fight import Fight
from sim.game.limits import ACTIVE_SKILLS
from sim.jit.decorators import compiled
from sim.jit.records import Word, copy


@compiled
def copy_fight(book: Book, fight: Fight, new: Fight, key: Word) -> None:
    """Copies the slots in use into `new`. The copy rolls its own dice from `key`, so it cannot foresee real rolls."""
    if new.active[0] == new.active[1]:  # fresh memory
        for slot in range(ACTIVE_SKILLS):
            new.active[slot] = slot
    copy(fight, new)
    new.recording, new.key, new.turn_key = False, key, mix(key + STEP)
    for who in range(book.fighter_count):
        fighter, twin = fight.fighters[who], new.fighters[who]
        new.order[who] = fight.order[who]
        copy(fighter, twin)
        for purpose in range(Purpose.CHOICE + 1):
            twin.streams[purpose].turn = twin.streams[purpose].state = np.uint64(0)
        for place in range(fighter.condition_count):
            copy(fighter.conditions[place], twin.conditions[place])
        for skill in range(fighter.first_skill, fighter.first_skill + book.builds[fighter.build].skills):
            copy(fight.skills[skill], new.skills[skill])
    for place in range(fight.active_count):
        copy(fight.activations[fight.active[place]], new.activations[new.active[place]])
    for place in range(fight.offer_count):
        copy(fight.offers[place], new.offers[place])
    for index in range(book.object_count):
        copy(fight.objects[index], new.objects[index])
    for index in range(fight.zone_count):
        copy(fight.zones[index], new.zones[index])
