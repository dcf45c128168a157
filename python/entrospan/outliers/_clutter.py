"""Scores against a background: how much denser the data is around a row than the clutter."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.outliers._backgrounds import KnownBackground, SampledBackground
from entrospan.outliers._cloud import distinct_rows, find_neighbours
from entrospan.outliers._local import LocalCosts
from entrospan.outliers._share import signal_cutoff


class ClutterScores:
    """The log of the local density over the background's.

    A point's level is the least cost at which a subtree of several points, none costlier, runs
    through it. Chance clumps of clutter are cheap but join no such subtree. The score is minus the
    mean of the cost and the level.

    `flattened` holds the rows in the unit cube, if the background is a distribution.
    """

    def __init__(
        self,
        background: KnownBackground | SampledBackground,
        points: FloatArray,
        k: int,
        workers: int,
    ) -> None:
        self._background = background
        is_known = isinstance(background, KnownBackground)
        embedded = background.embed(points)
        self.flattened = embedded if is_known else None
        distinct = distinct_rows(embedded)
        # A few repeats are an accident of recording, not a signal. Very many are a cluster in
        # themselves, unless a sampled background may hold them too.
        counts = np.where((distinct.counts > k) & is_known, distinct.counts, 1)
        cloud, own = find_neighbours(replace(distinct, counts=counts), k, workers)
        self._cloud = cloud
        self._local = LocalCosts(cloud, own, points.shape[1], background.clutter_volumes)
        outer, _, costs = self._local.fitted
        self._links = max(1, cloud.k * 3 // 8)
        subtree_size = max(2, cloud.k * 3 // 4)
        levels = _core.subtree_levels(costs, np.argsort(costs), own.rows, self._links, subtree_size)
        # Its whole neighbourhood is always a subtree that a point can join.
        self._levels = np.minimum(levels, np.maximum(costs, outer))
        self._fitted = -(costs + self._levels) / 2
        self.scores = self._fitted[cloud.inverse]

    def of(self, points: FloatArray) -> FloatArray:
        """Return the scores of new points. A rounded value stands at the middle of its cell."""
        new = self._cloud.around(self._background.embed(points))
        outer, _, costs = self._local.of(new)
        joined = np.minimum(self._levels[new.rows[:, : self._links]].min(axis=1), outer)
        return new.unless_fitted(-(costs + np.maximum(costs, joined)) / 2, self._fitted)

    def count_kept(self, rng: np.random.Generator) -> int:
        """Return how many rows "auto" keeps."""
        costs = self._local.fitted.own
        probes = self._cloud.around(self._background.probes(rng))
        is_signal = costs <= signal_cutoff(costs, self._local.of(probes).own)
        return int(np.sum((is_signal | (self._cloud.counts > 1))[self._cloud.inverse]))
