"""Compiled entry points."""

import pickle

from sim.challenges.sampling import walker
from sim.formulas.sampling.lanes import roller
from sim.simulation.fights.entry_point import engine


def test_each_goes_to_a_cluster_by_name():
    assert pickle.loads(pickle.dumps([engine, roller, walker])) == [engine, roller, walker]
