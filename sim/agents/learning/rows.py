"""The layout of the network. Its weights are rows, and each input and each output has a row of its own.

Rows come in blocks. There is one general block, and one for each kit, skill, condition and resource, which is
found by its id. So one network plays any line-up. The constants here are places within a block.

A fighter is described twice, as it is to itself and as others see it. So such an input has two rows, one for each Role.
"""

from enum import auto

from sim.engine.choices.choice_list import Manner
from sim.engine.state.codes import Decision, Occasion
from sim.game import limits
from sim.jit.records import Code

# A gauge describes a number from 0 to 1: as it is, and shared between the two nearest of its evenly spaced marks.
COARSE, FINE = 6, 12  # a gauge's marks
ROUNDS, STACKS, TURNS, USES, POINTS = 10, 6, 3, 3, 6  # higher counts are described as these are


class Role(Code):
    OWN = 0
    SEEN = auto()


class Block:
    """Hands out the places in one kind of block."""

    def __init__(self) -> None:
        self.size = 0

    def take(self, count: int = 1) -> int:
        self.size += count
        return self.size - count

    def gauge(self, marks: int) -> int:
        return self.take(marks + 3)

    def of_fighter(self, count: int = 1) -> int:
        return self.take(len(Role) * count)

    def gauge_of_fighter(self, marks: int) -> int:
        return self.of_fighter(marks + 3)


GENERAL, BUILD, SKILL, OWN_SKILL, CONDITION, RESOURCE = (Block() for _ in range(6))

# A fighter
ANYONE = GENERAL.of_fighter()
LEVEL = GENERAL.gauge_of_fighter(COARSE)
MAX_HEALTH = GENERAL.gauge_of_fighter(FINE)
HEALTH = GENERAL.gauge_of_fighter(FINE)
STAMINA = GENERAL.gauge_of_fighter(FINE)
ENEMY_DISTANCE = GENERAL.gauge_of_fighter(FINE)
MORALE = GENERAL.of_fighter()
NEAR_DROP = GENERAL.of_fighter()
NEAR_BOUNDS = GENERAL.of_fighter()
SUSTAINING = GENERAL.of_fighter()
ATTRIBUTES = GENERAL.of_fighter(limits.ATTRIBUTES)
IS_BUILD = BUILD.of_fighter()
KNOWS = SKILL.of_fighter()
USED = SKILL.of_fighter(USES)
COOLING = SKILL.of_fighter(TURNS)
PERFORMING = SKILL.of_fighter()
STACKED = CONDITION.of_fighter(STACKS + 1)  # the last is for how far the stacks go past the others
TURNS_LEFT = CONDITION.of_fighter(TURNS + 1)
WARD = CONDITION.of_fighter()
HOLDS = RESOURCE.gauge_of_fighter(COARSE)
HOLDS_POINTS = RESOURCE.of_fighter(POINTS)

# The decision
DECISION = GENERAL.take(2 * len(Decision))  # idle, and busy
OWN_TIME_LEFT = GENERAL.gauge(FINE)
OTHERS_TIME_LEFT = GENERAL.take()
ROUND = GENERAL.take(ROUNDS + 1)
LATENESS = GENERAL.take()
OCCASION = GENERAL.take(len(Occasion))
PROVOKED_BY = SKILL.take()
ALLIES, ALLIES_WOUNDS, OTHER_ENEMIES, ENEMIES_WOUNDS, ENEMIES_IN_MELEE = (GENERAL.take() for _ in range(5))
ZONE_NEARBY = CONDITION.take(2)  # a zone of it that would affect the chooser, and one that would affect its enemies

# How the chooser stands to the fighter that a choice is about
IS_ALLY, IS_FALLEN, ACTS_EARLIER, IS_ITS_TURN, IS_NOT_NEAREST, IS_FACED, FACES_ME = (GENERAL.take() for _ in range(7))
DISTANCE = GENERAL.gauge(FINE)
HEIGHT, DROP_BEHIND = GENERAL.take(), GENERAL.take()
IS_OUT_OF_SIGHT, HAS_COVER, HAVE_COVER, HIT_MARGIN = (GENERAL.take() for _ in range(4))
ZONE_BEHIND = CONDITION.take()
INPUTS_END = GENERAL.size

# Outputs: how much a choice is liked
MANNER = GENERAL.take(len(Manner))
BUILDS_MANNER = BUILD.take(len(Manner))
PASSING = GENERAL.take(2 * len(Decision))
STOPPING_AT = GENERAL.gauge(COARSE)
USING = SKILL.take()
BUILD_USING = OWN_SKILL.take()  # the same for one build, with one weapon
ON_SELF = SKILL.take()
ENEMIES_CAUGHT, ALLIES_CAUGHT = SKILL.take(), SKILL.take()
MISSILE = GENERAL.take(5)  # by Thing, and last an ally
MISSILE_WEIGHT, KEEPING = GENERAL.take(), GENERAL.take()
CROSSING, ENTERING, LEAVING = (CONDITION.take() for _ in range(3))  # a zone of it, by a Move

# Outputs: the critic's estimate of the reward to come
VALUE, FIGHTER_VALUE = GENERAL.take(), GENERAL.take()
