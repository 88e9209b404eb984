"""Distance and facing."""

import math

from sim.engine.state.codes import NOBODY, SLACK
from sim.engine.state.fight import Fight, Fighter
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit


@inlined
def squared_to(fighter: Fighter, x: float, y: float, z: float) -> float:
    dx, dy, dz = x - fighter.x, y - fighter.y, z - fighter.z
    return dx * dx + dy * dy + dz * dz


@inlined
def distance(one: Fighter, other: Fighter) -> float:
    return math.sqrt(squared_to(one, other.x, other.y, other.z))


@inlined
def reaches(fighter: Fighter, x: float, y: float, z: float, feet: float) -> bool:
    return squared_to(fighter, x, y, z) <= (feet + SLACK) * (feet + SLACK)


@inlined
def within(one: Fighter, other: Fighter, feet: float) -> bool:
    return reaches(one, other.x, other.y, other.z, feet)


@inlined
def nearest_among(fight: Fight, fighter: Fighter, others: int) -> int:
    """The nearest of the fighters with these bits, or NOBODY. Rank settles ties, and not the order of their names."""
    nearest, least = NOBODY, math.inf
    while others != 0:
        other, others = lowest_bit(others), others & (others - 1)
        it = fight.fighters[other]
        order = squared_to(fighter, it.x, it.y, it.z) + SLACK * it.rank
        if order < least:
            nearest, least = other, order
    return nearest


@inlined
def nearest_enemy(fight: Fight, who: int) -> int:
    """It is the fighter itself if no enemy is standing."""
    nearest = nearest_among(fight, fight.fighters[who], fight.upright[1 - fight.fighters[who].side])
    return who if nearest == NOBODY else nearest


@inlined
def length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@inlined
def ground_to_close(apart: float, rise: float, reach: float) -> float:
    """The feet to walk toward something `apart` along the ground and `rise` above, to have it within reach."""
    if abs(rise) > reach:
        return apart
    return max(0.0, apart - math.sqrt(reach * reach - rise * rise))


@compiled
def facing(fight: Fight, fighter: Fighter) -> tuple[float, float]:
    if fighter.facing != NOBODY:
        target = fight.fighters[fighter.facing]
        apart = length(target.x - fighter.x, target.y - fighter.y)
        if apart > SLACK:
            return (target.x - fighter.x) / apart, (target.y - fighter.y) / apart
    return fighter.face_x, fighter.face_y


@inlined
def put_at(fight: Fight, fighter: Fighter, x: float, y: float, z: float) -> None:
    """The only way to change a fighter's position. Counting the move makes `Fighter.near` out of date for everyone."""
    fighter.x, fighter.y, fighter.z = x, y, z
    fight.moves += 1


@inlined
def face(fighter: Fighter, dx: float, dy: float) -> None:
    fighter.facing, fighter.face_x, fighter.face_y = NOBODY, dx, dy


@compiled
def faces(fight: Fight, fighter: Fighter, other: Fighter) -> bool:
    dx, dy = facing(fight, fighter)
    return dx * (other.x - fighter.x) + dy * (other.y - fighter.y) >= -SLACK


@compiled
def direction(fight: Fight, user: Fighter, x: float, y: float) -> tuple[float, float]:
    """The unit vector from the user toward a spot, or the user's facing if it stands on that spot."""
    apart = length(x - user.x, y - user.y)
    if apart <= SLACK:
        return facing(fight, user)
    return (x - user.x) / apart, (y - user.y) / apart
