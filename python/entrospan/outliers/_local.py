"""How much room each point has, judged by its neighbours."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._density import SHORTEST_DISTANCE, log_volumes
from entrospan.outliers._cloud import Cloud, Neighbourhoods
from entrospan.outliers._shapes import needle_gains, thinness

# Given points and their log volumes, the log volumes against which those are measured.
Baseline: TypeAlias = Callable[[FloatArray, FloatArray], FloatArray]

_NEAREST_SHARE = 1 / 64  # of the neighbourhood's radius: one close twin is no proof of density


class Costs(NamedTuple):
    """The log of the volume that each point has to itself, less the baseline."""

    outer: FloatArray  # in the ball of its whole neighbourhood
    own: FloatArray  # from that neighbourhood alone, with its shape
    smoothed: FloatArray  # from its neighbours' too


class LocalCosts:
    """Estimates minus the log density at a cloud's points, and at new ones among them.

    `own` holds the cloud's own neighbourhoods, and `dim` says how many columns vary.
    """

    def __init__(
        self, cloud: Cloud, own: Neighbourhoods, dim: int, baseline: Baseline | None = None
    ) -> None:
        self._cloud = cloud
        self._has_copies = cloud.counts.max() > 1
        self._dim = dim
        self._baseline = baseline
        outer = self._outer_costs(own, cloud.counts)
        self._outer = outer.astype(np.float32)  # ample for logarithms, and faster to gather
        self._thinness = thinness(cloud.points, own.rows, outer, dim)
        self.fitted = self._costs(own, cloud.counts, outer)

    def of(self, new: Neighbourhoods) -> Costs:
        copies = np.ones(len(new.rows), dtype=np.int64)
        return self._costs(new, copies, self._outer_costs(new, copies))

    def _outer_costs(self, near: Neighbourhoods, copies: IndexArray) -> FloatArray:
        volumes = log_volumes(near.distances[:, -1], self._dim, self._cloud.k)
        if self._has_copies:
            volumes -= np.log(self._crowding(near, copies)[:, -1])
        return (
            volumes if self._baseline is None else volumes - self._baseline(near.centres, volumes)
        )

    def _costs(self, near: Neighbourhoods, copies: IndexArray, outer: FloatArray) -> Costs:
        """Thin shapes stand out along a needle. Solid ones gain from the neighbours' view too."""
        thin = self._thinness
        own = outer
        if thin:
            gains = needle_gains(self._cloud, near, self._dim)
            own = outer + thin * (self._inner_excess(near, copies) - gains)
        if thin == 1:
            return Costs(outer, own, own)
        neighbours_excess = _row_means(self._outer.take(near.rows)) - outer
        return Costs(outer, own, own + (1 - thin) * neighbours_excess / 2)

    def _inner_excess(self, near: Neighbourhoods, copies: IndexArray) -> FloatArray:
        """Return the mean cost in the balls out to each neighbour, less that in the largest."""
        radii = np.maximum(near.distances[:, -1:], SHORTEST_DISTANCE)
        shares = np.divide(near.distances, radii, out=np.empty(near.rows.shape, np.float32))
        logs = np.log(np.maximum(shares, _NEAREST_SHARE, out=shares), out=shares)
        digammas = special.digamma(np.arange(1, self._cloud.k + 1))
        excess = self._dim * _row_means(logs) + (digammas[-1] - digammas.mean())
        if self._has_copies:
            crowding = np.log(self._crowding(near, copies))
            excess -= _row_means(crowding) - crowding[:, -1]
        return np.asarray(excess)

    def _crowding(self, near: Neighbourhoods, copies: IndexArray) -> FloatArray:
        """Return the rows per distinct point in each ball, which holds all but its last point."""
        met = self._cloud.counts[near.rows]
        held = np.cumsum(met, axis=1) - met + copies[:, np.newaxis]
        return np.asarray(held / np.arange(1, self._cloud.k + 1))


def _row_means(values: NDArray[np.floating]) -> FloatArray:
    return np.asarray(np.einsum("ij->i", values) / values.shape[1])  # mean is slow on short rows
