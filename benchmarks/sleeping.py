"""A job that takes time and no CPU. It has a module of its own, so that workers can import it."""

import time

import numpy as np

from sim.execution.jobs import Job

_EACH = 1e-5  # seconds, as for a duel
_ANSWER = 2_000  # numbers, as in a duel's counts


class Sleep(Job):
    key = kind = "sleep"
    needs, shared = (), (["a game"],)

    def __init__(self, seconds):
        self.size = round(seconds / _EACH)

    def open(self):
        return lambda _, length: time.sleep(length * _EACH) or np.full(_ANSWER, length)
