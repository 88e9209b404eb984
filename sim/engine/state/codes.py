"""The engine's enumerations."""

from enum import auto

from sim.jit.records import Code

NOBODY = -1
NOTHING = -1
SLACK = 1e-6  # feet; without it, fighters that stop exactly at reach would never swing


class Outcome(Code):
    WIN = 0
    LOSS = auto()
    DRAW = auto()
    TIMEOUT = auto()
    UNDECIDED = auto()
    FAULT = auto()


class Fault(Code):
    """Why a fight could not be played on."""

    NONE = 0
    DIVISION_BY_ZERO = auto()
    NEGATIVE_DICE = auto()
    TOO_MANY_DICE = auto()
    BAD_SIDES = auto()
    TOO_LARGE = auto()
    ENDLESS_DIE = auto()
    FLOOR_ABOVE_CAP = auto()
    TOO_MUCH_ADVANTAGE = auto()
    TOO_MANY_TIMES = auto()
    TOO_MANY_CONDITIONS = auto()
    TOO_MANY_ZONES = auto()
    TOO_MANY_SKILLS = auto()
    TOO_MANY_LISTS = auto()
    SKILL_RUNS_TOO_LONG = auto()
    CONDITION_RUNS_TOO_LONG = auto()
    ILLEGAL_CHOICE = auto()


class Phase(Code):
    BETWEEN_TURNS = 0
    STARTING = auto()
    ACTING = auto()
    FINISHING = auto()  # the fighter has ended its turn, and skills still running finish
    ENDED = auto()  # end-of-turn effects, and reactions to them


class Decision(Code):
    TURN = 0
    REACTION = auto()
    ANYTIME = auto()


class Ending(Code):
    """Why a fighter did nothing more in its turn."""

    CHOICE = 0
    STAMINA = auto()
    TIME = auto()


class Refusal(Code):
    NONE = 0
    UNAVAILABLE = auto()
    BUSY = auto()
    TARGET = auto()
    TIME = auto()
    STAMINA = auto()


class Trigger(Code):
    """What a reaction can answer. These are bits, since one activation can be several triggers at once."""

    TARGETED = 1
    ALLY_TARGETED = 2
    ENEMY_ACTIVATES = 4
    ENEMY_LEAVES = 8
    DAMAGED = 16
    ALLY_DOWN = 32
    HELP_REQUESTED = 64
    HIT = 128


class Occasion(Code):
    """The kind of event that fighters are being offered a reaction to."""

    ACTIVATION = 0
    DAMAGED = auto()
    ALLY_DOWN = auto()
    HELP_REQUESTED = auto()
    ANYTIME = auto()
    HIT = auto()


class Aim(Code):
    ENEMY = 0
    ALLY = auto()
    OTHER_ALLY = auto()
    SELF = auto()
    FALLEN_ALLY = auto()
    NOBODY = auto()


class Around(Code):
    TARGET = 0
    SELF = auto()
    PREVIOUS = auto()


class Shape(Code):
    SPHERE = 0
    CONE = auto()
    LINE = auto()


class Hits(Code):
    """Who is affected by an area. Enemies and allies are those of the skill's user."""

    TARGETS_SIDE = 0
    ENEMIES = auto()
    ALLIES = auto()
    ALL = auto()


class Travel(Code):
    NONE = 0
    MOVE = auto()
    JUMP = auto()


class Drops(Code):
    """Which edges a mover steps off."""

    NONE = 0
    HARMLESS = auto()
    ANY = auto()


class Thing(Code):
    """What is thrown, or pushed in place of a fighter."""

    NONE = 0
    ITEM = auto()
    OBJECT = auto()
    CREATURE = auto()


class EffectKind(Code):
    """The kinds of effect, named as in game files. Their order matters: `resolver.py` picks a handler by ranges."""

    DAMAGE = 0
    EXTRA_DAMAGE = auto()
    HEAL = auto()
    STAMINA = auto()
    MORALE = auto()
    GAIN = auto()
    SECONDS = auto()
    APPLY = auto()
    REMOVE = auto()
    CHECK = auto()
    CLASH = auto()
    SAVE = auto()
    FOIL = auto()
    REDIRECT = auto()
    INTERRUPT = auto()
    PUSH = auto()
    DASH = auto()
    TELEPORT = auto()
    LIFT = auto()
    MOVE = auto()
    JUMP = auto()
    SUMMON = auto()  # the kinds from here on work on a fallen fighter too
    REVIVE = auto()
    ZONE = auto()


class To(Code):
    TARGET = 0
    SELF = auto()
    THROWN = auto()
    AIMED = auto()  # the target alone, even if the skill has an area


class Until(Code):
    FIGHT_ENDS = 0
    TURNS = auto()
    TURN_START = auto()
    TURN_END = auto()
    USED = auto()


class Moment(Code):
    """When a condition's effect list runs."""

    COMBAT_START = 0
    TURN_START = auto()
    TURN_END = auto()
    ON_HIT = auto()
    ON_DAMAGED = auto()
    ON_HEALTH = auto()
    ON_DOWN = auto()
    ON_MISS = auto()
    ON_KILL = auto()
    ON_ENTER = auto()


class Refill(Code):
    """When a resource goes back to its starting amount. Rests are outside a fight."""

    TURN = 0
    ROUND = auto()
    FIGHT = auto()
    SHORT_REST = auto()
    LONG_REST = auto()


class Channel(Code):
    """A value that conditions can modify. From ATTRIBUTE on come the attributes, and then derived values."""

    ARMOR = 0
    DEFENSE = auto()
    PENETRATION = auto()
    DAMAGE = auto()
    TURN_SECONDS = auto()
    CHECK_ADVANTAGE = auto()
    DAMAGE_ADVANTAGE = auto()
    INITIATIVE_ADVANTAGE = auto()
    CHECK = auto()
    STAMINA_COST = auto()
    SAVE = auto()
    SAVE_ADVANTAGE = auto()
    AGAINST_ME_ADVANTAGE = auto()
    MOVE_FEET = auto()
    ATTRIBUTE = auto()


class Fact(Code):
    """What a formula can read from a build. From ATTRIBUTE on come the attributes, and then each resource's max."""

    BUILD = 0
    LEVEL = auto()
    HEIGHT = auto()
    BODY_WEIGHT = auto()
    MAX_HEALTH = auto()
    MAX_STAMINA = auto()
    DEFENSE = auto()
    MORALE = auto()  # as the fight starts
    ATTRIBUTE = auto()


class Given(Code):
    """Values that the engine supplies to a formula through `Fight.given`, such as `margin` and `dealt`."""

    MARGIN = 0
    DAMAGE = auto()
    FEET = auto()
    WEIGHT = auto()
    PUSH_DC = auto()
    NTH = auto()
    DEALT = auto()
    AMOUNT = auto()


class Purpose(Code):
    """What a roll is for. A fighter has a random stream for each, so a change to one kind of roll leaves the rest."""

    INITIATIVE = 0
    CHECK = auto()
    DAMAGE = auto()
    OTHER = auto()
    CHOICE = auto()


class ToHit(Code):
    AUTOMATIC = 0
    CHECK = auto()
    CLASH = auto()


class ClashTie(Code):
    FAILS = 0
    SUCCEEDS = auto()
    REROLL = auto()


class Ignores(Code):
    NOTHING = 0
    ARMOR = auto()
    DEFENSE = auto()


class Harm(Code):
    """The kind of damage, which decides how defense applies to it."""

    HIT = 0
    OVER_TIME = auto()
    SELF = auto()
    FALL = auto()


class Test(Code):
    """What a check or clash is for."""

    EFFECT = 0
    TO_HIT = auto()
    FOCUS = auto()
    GRAB = auto()
    SAVE = auto()
    NATURAL = auto()  # attacks always hit, and the roll is made only because a formula reads `natural`


class Miss(Code):
    """Why a skill missed."""

    FALLEN = 0
    RANGE = auto()
    FOILED = auto()
    ROLL = auto()
    RISEN = auto()
    FLED = auto()
    SIGHT = auto()


class Loss(Code):
    """Why an active skill was lost."""

    DOWN = 0
    INTERRUPTED = auto()
    FOCUS_BROKEN = auto()
    FELL = auto()
    FLED = auto()
    DISMISSED = auto()


class Change(Code):
    """Why the amount of a resource changed."""

    PAID = 0
    GAINED = auto()
    REGAINED = auto()
    REFILLED = auto()


class Way(Code):
    """How a fighter came to be somewhere else."""

    MOVED = 0
    CLIMBED = auto()
    JUMPED = auto()
    PUSHED = auto()
    DASHED = auto()
    LIFTED = auto()
    THROWN = auto()
    TELEPORTED = auto()


class Gone(Code):
    """Why a condition or a zone ended."""

    REMOVED = 0
    EXPIRED = auto()
    USED = auto()
    SPENT = auto()
    LAPSED = auto()
    LEFT_ZONE = auto()
    UNSUSTAINED = auto()


class Log(Code):
    """The kinds of event. Those before INITIATIVE give details, such as dice, of the event that follows them."""

    THROW = 0
    OWN_FACES = auto()
    CLAMP = auto()
    DIE = auto()
    REROLL = auto()
    ROLL = auto()
    NATURAL = auto()
    DEFENSE = auto()
    HALVE = auto()
    RESIST = auto()
    ABSORB = auto()
    INITIATIVE = auto()
    ORDER = auto()
    TURN = auto()
    ACTIVATE = auto()
    TANDEM = auto()
    THING = auto()
    FINISH = auto()
    MISS = auto()
    CHECK = auto()
    CLASH = auto()
    DAMAGE = auto()
    HEAL = auto()
    STAMINA = auto()
    MORALE = auto()
    SECONDS = auto()
    APPLY = auto()
    REMOVE = auto()
    WARD = auto()
    FOIL = auto()
    REDIRECT = auto()
    SUMMON = auto()
    REVIVE = auto()
    LOST = auto()
    MOVE = auto()
    MOVE_OBJECT = auto()
    FALL = auto()
    DOWN = auto()
    FLEE = auto()
    REQUEST = auto()
    DROP_BAG = auto()
    RESOURCE = auto()
    IMMUNE = auto()
    ZONE = auto()
    ZONE_END = auto()
    ENTER = auto()
    SUSTAIN = auto()
    DISMISS = auto()
    AWAIT_REACTION = auto()
    LIMIT = auto()
    END_TURN = auto()
    END = auto()
