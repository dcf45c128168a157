"""Mutual information from neighbour counts (Kraskov, Stögbauer and Grassberger), at any order.

The ball that reaches a pair's k-th neighbour holds n_x points of x and n_y of y, so the density is
about n k / (n_x n_y) times the product of its margins. All three counts belong to one ball, so for
independent variables they cancel, whatever their shapes.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.estimators._means import exponential_row_means, influence_variance, one_minus
from entrospan.estimators._uncertainty import Estimate, shrinkage

_WORK = 4e8  # rows times balls times columns, where a search may read every row
_LEAST_BALLS = 2000

# These were chosen on the `tasks` table of bench/accuracy.py.
_NULL_VARIANCE = 1.6  # of the estimate between independent variables, times k n
_SLOWEST_DECAY = 0.6  # or the noise of many dimensions would be extrapolated too
_CURVATURE, _MOST_CURVATURE = 0.015, 0.03  # the bias of a ball on a ridge: relative, and in nats
_SECOND_LOOK = 1.5  # standard deviations that the noisier middle ball must add
_HIDDEN = 0.05  # of the estimate, for each of the third and fourth dimensions
_SATURATED = 0.25  # nats gained by the last step


@dataclass(frozen=True, eq=False)
class NeighbourCounts:
    """`counts[variable, ball]` holds a count for each centre, and `ranks` the k of each ball."""

    counts: IndexArray
    ranks: list[int]
    n: int
    dimensions: tuple[int, int]

    @classmethod
    def of(
        cls, x: _core.Margin, y: _core.Margin, n: int, dimensions: tuple[int, int], workers: int
    ) -> NeighbourCounts:
        d = sum(dimensions)
        ranks = [min(12, n // 2), min(3, n // 4), 1]
        stride = 1 if d <= 4 else max(1, int(n / max(_WORK / (n * d), _LEAST_BALLS, n / 64)))
        counts = _core.marginal_counts(x, y, ranks, stride, workers)
        return cls(counts.reshape(2, -1, len(ranks)).transpose(0, 2, 1), ranks, n, dimensions)

    @functools.cached_property
    def shannon(self) -> tuple[list[float], float]:
        """The estimates at order 1, from the largest ball to the least, and a local variance."""
        return self._at(0)

    def noise(self, ball: int) -> float:
        """Return by how much a ball's estimate may exceed a right one from the same rows."""
        (values, variance), centres = self.shannon, self.counts.shape[2]
        chance = _NULL_VARIANCE / (self.ranks[ball] * centres)
        subsampling = variance * (1 / centres - 1 / self.n)
        curvature = min(_CURVATURE * values[ball], _MOST_CURVATURE)
        return math.sqrt(chance + subsampling + curvature**2)

    def evidence_above(self, shannon: float) -> float:
        """Return by how many standard deviations the counts exceed another estimate at order 1."""
        coarse, middle, _ = self.shannon[0]
        by_middle = (middle - shannon) / self.noise(1) - _SECOND_LOOK
        return max((coarse - shannon) / self.noise(0), by_middle, 0)

    def estimate(self, order: float) -> Estimate:
        """Extrapolate the drift with k towards balls of no size."""
        t = one_minus(order)
        (coarse, middle, fine), variance = self._at(t) if t else self.shannon
        sampling = math.sqrt(variance / self.counts.shape[2] + self.noise(1) ** 2)
        first, second = middle - coarse, fine - middle
        # If ever smaller balls find ever more, one variable may fix the other.
        if second > max(0.6 * first, _SATURATED, 4 * self.noise(2)):
            return Estimate(fine, math.hypot(sampling, self.noise(2)), order, bounded=False)
        # The largest balls have the least noise, so the next count fully only if they differ.
        value = coarse + first * (1 + shrinkage(first, self.noise(1) / 2)) / 2
        blurred, unseen = self._blurred(max(first, 0), second)
        # Below order 1, balls also miss the sparse regions that count most, and read high.
        tails = max(coarse - fine + min(self.shannon[0][2] - self.shannon[0][0], 0), 0)
        tails *= shrinkage(tails, order * self.noise(1))
        # With many dimensions on both sides even the least ball blurs, and no drift shows it.
        unseen = max(unseen, _HIDDEN * min(max(min(self.dimensions) - 2, 0), 2) * value)
        return Estimate(value + blurred - tails, math.hypot(sampling, unseen, 0.7 * tails), order)

    def _blurred(self, first: float, second: float) -> tuple[float, float]:
        """From the gains of two steps in k, return what the middle ball blurs, and its error."""
        first *= shrinkage(first, self.noise(1))
        # If the bias goes with the squared radius, each step gains this share of the last.
        decay = min(4 ** (-2 / sum(self.dimensions)), _SLOWEST_DECAY)
        surplus = second - decay * first
        blurred = max(decay * first + surplus * shrinkage(surplus, 2.5 * self.noise(2)), 0) / (
            1 - decay
        )
        # At a sharp edge it goes with the radius itself, and more is left.
        ongoing = min(first, 2 * (max(second, 0) + self.noise(2)))
        return blurred, max(blurred, (sum(self.dimensions) - 1) * ongoing) / 2

    def _at(self, t: float) -> tuple[list[float], float]:
        logs = _digammas(self.n, t)
        local = logs.take(self.counts[0]) + logs.take(self.counts[1])
        values = logs[self.ranks] + logs[-1] - exponential_row_means(local, t)
        return values.tolist(), influence_variance(local[1], t)


@functools.lru_cache(maxsize=8)
def _digammas(n: int, t: float) -> FloatArray:
    """Return the exponential mean of the log of a Gamma(m) variable, for each m up to n."""
    counts = np.maximum(np.arange(n + 1.0), 1)
    return np.asarray(np.log(special.poch(counts, t)) / t if t else special.digamma(counts))
