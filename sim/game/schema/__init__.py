"""The keys that a game file may have, and the values that each takes."""
