"""Lines of sight: what terrain hides, what it gives cover to, and whom conditions hide."""

from sim.engine.space.geometry import length, within
from sim.engine.space.terrain import areas_near, ground, nearest_border
from sim.engine.state.book import Book, Feature
from sim.engine.state.codes import SLACK
from sim.engine.state.fight import Fight, Fighter
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit


@compiled
def is_clear(book: Book, x: float, y: float, z: float, far_x: float, far_y: float, far_z: float) -> bool:
    """Whether the line between two points is nowhere below the ground. To graze an edge is not to be blocked."""
    lowest, feet = min(z, far_z), length(far_x - x, far_y - y)
    left, may_block = areas_near(book, x, y, far_x, far_y, 0.0), lowest < 0
    while left != 0:
        may_block, left = may_block or book.areas[lowest_bit(left)].height > lowest, left & (left - 1)
    if not may_block or feet <= SLACK:
        return True
    dx, dy, slope, gone = (far_x - x) / feet, (far_y - y) / feet, (far_z - z) / feet, 0.0
    while gone < feet - SLACK:
        border = nearest_border(book, x, y, dx, dy, gone + SLACK, feet)
        middle = (gone + border) / 2
        if ground(book, x + dx * middle, y + dy * middle) > z + min(slope * gone, slope * border) + SLACK:
            return False
        gone = border
    return True


@inlined
def top_of(book: Book, fighter: Fighter) -> float:
    return fighter.z + book.builds[fighter.build].stature


@compiled
def has_line(book: Book, fight: Fight, who: int, other: int) -> bool:
    """Whether terrain leaves a line from the top of one fighter to the top of another, or is ignored."""
    one, two = fight.fighters[who], fight.fighters[other]
    if not book.blocks_sight or who == other:
        return True
    if one.sight_as_of != fight.moves:
        one.sight_as_of, one.sight_known, one.sight_clear = fight.moves, 0, 0
    if one.sight_known >> other & 1 == 0:
        one.sight_known |= 1 << other
        one.sight_clear |= (
            int(is_clear(book, one.x, one.y, top_of(book, one), two.x, two.y, top_of(book, two))) << other
        )
    return one.sight_clear >> other & 1 == 1


@compiled
def has_cover(book: Book, fighter: Fighter, against: Fighter) -> bool:
    middle = fighter.z + book.builds[fighter.build].stature / 2
    return not is_clear(book, against.x, against.y, top_of(book, against), fighter.x, fighter.y, middle)


@inlined
def is_hidden_from(fighter: Fighter, looker: Fighter) -> bool:
    """Whether a condition of either keeps the looker from aiming at the fighter beyond melee range."""
    return looker.features & Feature.IS_BLIND != 0 or (
        fighter.features & Feature.IS_UNSEEN != 0 and fighter.side != looker.side
    )


@compiled
def in_sight(book: Book, fight: Fight, who: int, others: int) -> int:
    """Those among the bits `others` that the fighter can see to aim at."""
    looker, left = fight.fighters[who], others
    while left != 0:
        other, left = lowest_bit(left), left & (left - 1)
        fighter = fight.fighters[other]
        hidden = is_hidden_from(fighter, looker) and not within(looker, fighter, book.rules.melee_range)
        others &= ~(int(hidden or not has_line(book, fight, who, other)) << other)
    return others
