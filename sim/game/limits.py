"""How large a game and a fight may be. The engine's records are sized from these."""

FILE_BYTES = 10_000_000
ENTRIES = 10_000  # of each kind in a game: skills, weapons, characters and so on
ATTRIBUTES = 24
DERIVED = 200
RESOURCES = 40
SPENDING_CHOICES = 50  # the amounts in the range of one cost
LEVEL = 1_000
AMOUNT = 1_000_000  # health, stamina, feet, pounds and the like
SECONDS = 600
ROUNDS = 10_000
ACTIVATIONS = 10_000  # the most that rules.activation_limit may be
STACKS = 100
TIMES = 100
EFFECT_DEPTH = 8
EFFECT_RUNS = 100_000  # that one skill or one moment sets off, counting every repeat, target and stack
TANDEMS = 8  # on one activation
ITEM_KINDS = 16  # on one character
PARTY = 16  # in an adventure
ADVENTURE_STEPS = 500
CHALLENGE_FEET = 2_000

# In one fight
FIGHTERS = 64
TERRAIN = 32
OBJECTS = 64
FIXED_ZONES = 32  # that an encounter starts with
ZONES = 256  # at one time
MODIFIED_DERIVED = 16  # derived values that conditions modify
CONDITIONS = 256
CONDITIONS_BORNE = 48  # by one fighter at one time
SKILL_LISTS = 256  # different lists under against, hosts, forbid, grants and only
DAMAGE_TAGS = 60  # named under incoming and only
RESISTANCES = 2_048
KNOWN_SKILLS = 8_192  # of all fighters together
ACTIONS = 4_096  # a skill counts once for each build and weapon
EFFECTS = 16_384
PRIORITIES = 4_096
FORMULAS = 16_384
INSTRUCTIONS = 65_536
ACTIVE_SKILLS = 512
CHOICES = 2_048  # that an agent is offered at one decision; past that, each skill has only its nearest targets

FIGHTS = 10**12
PAIRED_FIGHTS = 10**7  # where each fight's result is kept
WORKERS = 256

POLICIES = 8  # that are learned apart. Fight number n is played by policy n % POLICIES.

TICKS_PER_SECOND = 20
