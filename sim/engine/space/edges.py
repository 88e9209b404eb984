"""Finds the drops near a fighter, over which it could be pushed."""

from sim.engine.space.terrain import areas_near, compass, next_edge
from sim.engine.state.book import Book
from sim.engine.state.fight import Fighter
from sim.jit.decorators import compiled


@compiled
def drop_ahead(book: Book, fighter: Fighter, dx: float, dy: float, feet: float) -> float:
    """How far it is in this direction to a drop that would hurt the fighter, or `feet` if there is none so near."""
    run, height = next_edge(book, fighter.x, fighter.y, fighter.z, dx, dy, feet)
    return run if fighter.z - height > book.builds[fighter.build].safe_drop else feet


@compiled
def nearest_drop(book: Book, fighter: Fighter, feet: float) -> tuple[float, float, float]:
    """The distance and direction to the nearest drop that would hurt the fighter. The distance is at most `feet`."""
    least, toward_x, toward_y = feet, 0.0, 0.0
    for way in range(4 if areas_near(book, fighter.x, fighter.y, fighter.x, fighter.y, feet) != 0 else 0):
        dx, dy = compass(way)
        far = drop_ahead(book, fighter, dx, dy, least)
        if far < least:
            least, toward_x, toward_y = far, dx, dy
    return least, toward_x, toward_y
