"""How large a formula may be."""

TOKENS = 400
STEPS = 20_000  # parts of a formula once every name in it is written out
NUMBER = 1_000_000_000
DICE = 1_000  # in one roll
SIDES = 1_000_000
ADVANTAGE = 100
