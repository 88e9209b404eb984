"""The limits on the size of a formula."""

TOKENS = 400
STEPS = 20_000  # parts of a formula once every name in it is written out
NUMBER = 1_000_000_000
DICE = 1_000  # in one roll
SIDES = 1_000_000
FACES = 100  # listed for one die. Each is at most SIDES from 0.
ADVANTAGE = 100
GOING_ON = 0.99  # the highest chance allowed that a die explodes or is rerolled

# For odds and tables
OUTCOMES = 1_000_000  # different results of one expression
EXACT_WORK = 3 * 10**9  # in multiplications or the equivalent; past it an answer is sampled
SAMPLES = 10**13
CELLS = 2_500  # expressions in one command, each value of --for counted
