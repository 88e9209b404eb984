"""What a matrix says beyond its means: ratings against the Nash mixture, dominated builds and cycles."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from sim.result import Row
from sim.stats.intervals import Z
from sim.stats.nash import Array, mixture, mixtures
from sim.stats.policies import ByPolicy, policy_errors, rate_of

TOLERANCE = 0.02  # a build may trail by this much against a third, and still dominate
BAD_MATCHUP = 0.45  # a score below this
_RESAMPLES = 400
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Duels:
    """One level's matrix as played. With two agents, a pair's two cells are averaged whenever they are read."""

    level: int
    builds: list[str]
    cells: list[list[ByPolicy]]  # each build's score against each
    alike: bool  # one agent, so that each pair was played once
    _bounds: dict[float, tuple[Array, Array]] = field(default_factory=dict)

    @classmethod
    def of(cls, scores: Mapping[tuple[int, str, str], ByPolicy], level: int, builds: list[str], alike: bool) -> "Duels":
        return cls(level, builds, [[scores[level, party, foes] for foes in builds] for party in builds], alike)

    def among(self, builds: list[str]) -> "Duels":
        places = [self.builds.index(name) for name in builds]
        return Duels(self.level, builds, [[self.cells[one][other] for other in places] for one in places], self.alike)

    @cached_property
    def rates(self) -> Array:
        return np.array([[cell.mean for cell in row] for row in self.cells])

    @property
    def scores(self) -> Array:
        return _both_ways(self.rates)

    def bounds(self, z: float = Z) -> tuple[Array, Array]:
        """Each cell's interval, as sure as `z` standard errors. A build scores exactly half against itself."""
        if z not in self._bounds:
            figures = np.array([[rate_of(cell, z=z).figure for cell in row] for row in self.cells])
            low = np.clip((figures[:, :, 1] + 1 - figures[:, :, 2].T) / 2, 0, self.scores)
            np.fill_diagonal(low, 0.5)
            self._bounds[z] = low, 1 - low.T
        return self._bounds[z]

    def resampled(self, count: int, rng: np.random.Generator) -> Array:
        """Draws `count` matrices. The dice's part is each cell's Jeffreys posterior, so 0% or 100% still varies."""
        cells = [cell for row in self.cells for cell in row]
        won, fights = np.array([(cell.total, cell.count) for cell in cells], float).T
        rates = rng.beta(won + 0.5, fights - won + 0.5, (count, len(cells))) + policy_errors(cells, count, rng)
        rates = np.clip(rates, 0, 1).reshape(count, *self.rates.shape)
        if self.alike:
            rates = np.triu(rates, 1) + np.tril(1 - rates.swapaxes(1, 2), -1)
        return _both_ways(rates)

    def score_row(self, party: int, foes: int) -> Row:
        low, high = self.bounds()
        return {key: float(cells[party, foes]) for key, cells in (("rate", self.scores), ("low", low), ("high", high))}


def _both_ways(rates: Array) -> Array:
    return 0.5 + (rates - rates.swapaxes(-1, -2)) / 2


def joint_z(levels: Sequence[Duels]) -> float:
    """The standard errors at which all cells of all levels are within their bounds in 95% of runs (Bonferroni)."""
    cells = sum(len(duels.builds) * (len(duels.builds) - 1) // (2 if duels.alike else 1) for duels in levels)
    return NormalDist().inv_cdf(1 - 0.025 / max(1, cells))


def ratings(duels: Duels, seed: int, originals: Mapping[str, str] | None = None) -> list[Row]:
    """Each build's score against the mixture, best first. A copy in `originals` gets its original's score."""
    if len(duels.builds) < 2:
        return []
    sources = [(originals or {}).get(name, name) for name in duels.builds]
    distinct = duels.among(list(dict.fromkeys(sources)))
    weights = mixture(distinct.scores)
    rates = distinct.scores @ weights
    low, high = _rating_bounds(distinct, weights, seed)
    rows: list[Row] = []
    for name, source in zip(duels.builds, sources, strict=True):
        place = distinct.builds.index(source)
        figures = {"rate": rates[place], "low": low[place], "high": high[place]}
        # The solver is good to six places, and nothing beats the mixture.
        figures = {key: min(0.5, round(float(value), 6)) for key, value in figures.items()}
        weight = round(float(weights[place]) / sources.count(source), 6)
        rows.append({"level": duels.level, "build": name, **figures, "weight": weight})
    return sorted(rows, key=lambda row: (-row["rate"], -row["low"]))


def _rating_bounds(duels: Duels, weights: Array, seed: int) -> tuple[Array, Array]:
    """The wider of two intervals: a bootstrap, in which the mixture may shift, and the cells' own, which share dice."""
    rng, batch = np.random.default_rng([seed, duels.level]), max(1, _CELLS_AT_ONCE // duels.rates.size)
    found = []
    for done in range(0, _RESAMPLES, batch):
        tables = duels.resampled(min(batch, _RESAMPLES - done), rng)
        found.append(np.einsum("bij,bj->bi", tables, mixtures(tables)))
    least, most = np.quantile(np.concatenate(found), [0.025, 0.975], axis=0)
    low, high = duels.bounds()
    return np.minimum(least, low @ weights), np.maximum(most, high @ weights)


def dominated(duels: Duels, z: float) -> list[Row]:
    """Each build that another clearly beats, while doing as well against all the rest, to within the tolerance."""
    low, high = duels.bounds(z)
    rows = []
    for worse, name in enumerate(duels.builds):
        betters = [
            better
            for better in np.flatnonzero(low[:, worse] > 0.5).tolist()
            if (low[better] - high[worse]).min() >= -TOLERANCE
        ]
        betters.sort(key=lambda better: -duels.scores[better, worse])
        if betters:
            by = [duels.builds[better] for better in betters]
            rows.append({"level": duels.level, "build": name, "by": by, **duels.score_row(worse, betters[0])})
    return rows


def unbeaten(duels: Duels, z: float) -> list[Row]:
    """Each build that clearly has no bad matchup, with its closest duel."""
    low, _ = duels.bounds(z)
    rows = []
    for place, name in enumerate(duels.builds):
        others = [other for other in range(len(duels.builds)) if other != place]
        if others and (least := low[place, others].min()) >= BAD_MATCHUP:
            worst = others[int(duels.scores[place, others].argmin())]
            row = {"level": duels.level, "build": name, "beats_all": bool(least > 0.5), "foes": duels.builds[worst]}
            rows.append(row | duels.score_row(place, worst))
    return rows


def cycles(duels: Duels, z: float) -> list[Row]:
    """Every clear cycle of three, and the shortest cycle through each build that those miss. The clearest is first."""
    beats, scores, (low, high) = duels.bounds(z)[0] > 0.5, duels.scores, duels.bounds()
    found = list(_triangles(beats))
    covered = {place for cycle in found for place in cycle}
    for place in range(len(beats)):
        if place not in covered and (cycle := _shortest_cycle(beats, place)):
            found.append(cycle)
            covered.update(cycle)
    rows: list[Row] = []
    for cycle in found:
        link = min(zip(cycle, cycle[1:] + cycle[:1], strict=True), key=lambda link: scores[link])
        names = [duels.builds[place] for place in cycle]
        rows.append(
            {
                "level": duels.level,
                "builds": names,
                "cycle": " beats ".join(names + names[:1]),
                "closest": " against ".join(duels.builds[place] for place in link),
                "rate": float(scores[link]),
                "low": float(low[link]),
                "high": float(high[link]),
            }
        )
    return sorted(rows, key=lambda row: -row["rate"])


def _triangles(beats: NDArray[np.bool_]) -> Iterator[list[int]]:
    for first in range(len(beats)):
        for second, third in np.argwhere(beats[first][:, None] & beats & beats[:, first]).tolist():
            if first < min(second, third):
                yield [first, second, third]


def _shortest_cycle(beats: NDArray[np.bool_], start: int) -> list[int]:
    paths, seen = deque([[start]]), {start}
    while paths:
        path = paths.popleft()
        if beats[path[-1], start]:
            return path
        for place in np.flatnonzero(beats[path[-1]]).tolist():
            if place not in seen:
                seen.add(place)
                paths.append([*path, place])
    return []
