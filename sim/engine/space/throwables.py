"""What can be thrown or pushed: carried items, objects on the ground, and creatures."""

from sim.engine.dice.evaluator import value
from sim.engine.space.geometry import reaches, within
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Fact, Log, Thing
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled


@compiled
def count_of(book: Book, fight: Fight, who: int, thing: int) -> int:
    if thing == Thing.ITEM:
        return book.builds[fight.fighters[who].build].item_count
    return book.object_count if thing == Thing.OBJECT else book.fighter_count if thing == Thing.CREATURE else 0


@compiled
def weight_of(book: Book, fight: Fight, who: int, thing: int, index: int) -> float:
    if thing == Thing.ITEM:
        return book.builds[fight.fighters[who].build].items[index].weight
    if thing == Thing.OBJECT:
        return book.objects[index].weight
    return book.builds[fight.fighters[index].build].facts[Fact.BODY_WEIGHT]


@compiled
def is_at_hand(book: Book, fight: Fight, who: int, thing: int, index: int, feet: float) -> bool:
    fighter = fight.fighters[who]
    if index < 0 or index >= count_of(book, fight, who, thing):
        return False
    if thing == Thing.ITEM:
        return fighter.items[index] > 0
    if thing == Thing.OBJECT:
        lying = fight.objects[index]
        return not lying.gone and reaches(fighter, lying.x, lying.y, lying.z, feet)
    return index != who and fight.fighters[index].health > 0 and within(fighter, fight.fighters[index], feet)


@compiled
def _bag_weight(book: Book, fight: Fight, who: int) -> float:
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    weight = 0.0
    for index in range(build.item_count):
        weight += build.items[index].in_bag * fighter.items[index] * build.items[index].weight
    return weight


@compiled
def can_throw(book: Book, fight: Fight, who: int, action: Action, thing: int, index: int) -> bool:
    """Whether the fighter can throw this. What it picks up must also fit its carry limit, once it drops its bag."""
    if not is_at_hand(book, fight, who, thing, index, book.rules.melee_range):
        return False
    weight = weight_of(book, fight, who, thing, index)
    if weight > value(book, fight, action.throw_limit, who, who):
        return False
    return thing == Thing.ITEM or weight <= fight.fighters[who].spare_load + _bag_weight(book, fight, who)


@compiled
def pick_up(book: Book, fight: Fight, who: int, thing: int, index: int) -> None:
    fighter, weight = fight.fighters[who], weight_of(book, fight, who, thing, index)
    if thing == Thing.ITEM:
        fighter.items[index] -= 1
        fighter.spare_load += weight
        return
    if thing == Thing.OBJECT:
        fight.objects[index].gone = True
    if weight > fighter.spare_load:
        build = book.builds[fighter.build]
        fighter.spare_load += _bag_weight(book, fight, who)
        for item in range(build.item_count):
            if build.items[item].in_bag:
                fighter.items[item] = 0
        log(fight, Log.DROP_BAG, who, NOBODY, NOTHING, 0, 0, 0)
