"""Scores without a background: how far a row is from its neighbours, and from the bulk.

The table `parts` of bench/outliers.py shows what each term is worth.
"""

from __future__ import annotations

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._density import SHORTEST_DISTANCE, NeighbourDensity
from entrospan.outliers._cloud import Cloud, Neighbourhoods, find_neighbours, sample_rows
from entrospan.outliers._local import LocalCosts
from entrospan.outliers._relations import Relations
from entrospan.outliers._shapes import lopsidedness
from entrospan.outliers._share import outlier_cutoff
from entrospan.outliers._space import TableSpace

_BULK = 0.1  # of the rows: a smaller group that stands apart is a group of outliers
_BULK_SAMPLE = 320  # rows, from which the ball that holds a bulk is read
_FEW_COLUMNS = 3
_LOPSIDED_WEIGHT = 2.5
_ORDINARY = 0.75  # the share of the rows to which relations are fitted
_BREACH_WEIGHT = 2.5
_TELLING = 0.6  # of the strongest column's evidence


class TableScores:
    """Minus the log volume of a cube, whose side is a weighted geometric mean of three lengths.

    They are the side of the cube that a row has to itself; its join level, which is the longest
    edge of the minimal spanning tree that it needs to reach the bulk; and the radius of the ball
    around it that holds a bulk. In few columns their weights are 1, 1 and 0. In many, where near
    neighbours are hardly nearer than others, they approach 1, 3 and 2, and the side is longer for a
    row whose neighbours all lie one way. A broken relation between columns lengthens it too.
    """

    def __init__(self, points: FloatArray, k: int, workers: int) -> None:
        self._space = space = TableSpace()
        cloud, own = find_neighbours(space.fit(points), k, workers)
        self._cloud = cloud
        self._width = max(0, 1 - _FEW_COLUMNS / space.dim) if cloud.k > 1 else 0
        self._local = LocalCosts(cloud, own, space.dim)
        self._levels, self._shortest = _join_levels(cloud)
        few = cloud.points[sample_rows(cloud.counts, _BULK_SAMPLE)]
        self._bulk_balls = NeighbourDensity(few, round(_BULK * len(few)), workers)
        sides = self._log_sides(own, self._local.fitted.smoothed, self._levels)

        sample = sample_rows(cloud.counts, max(4096, 16 * space.dim))
        ordinary = sample[sides[sample] <= np.quantile(sides[sample], _ORDINARY)]
        self._relations = Relations(own, sample, ordinary, space.steps)
        self._fitted = -space.dim * sides - self._penalties(self._relations.fitted)
        self.scores = self._fitted[cloud.inverse]

    def of(self, points: FloatArray) -> FloatArray:
        """Return the scores of new points, each as if it alone were added to the tree."""
        return self._score(self._space.embed(points))

    def count_kept(self, rng: np.random.Generator) -> int:
        """Return how many rows "auto" keeps."""
        cutoff = outlier_cutoff(
            -self.scores, -self._fitted, lambda trim: -self._score(self._space.probes(trim, rng))
        )
        return int(np.sum(-self.scores <= cutoff))

    def explain(self, offset: float, new: FloatArray | None) -> dict[int, IndexArray]:
        """Return the telling columns of the fitted or `new` rows that score below `offset`."""
        cloud = self._cloud
        points = cloud.points[cloud.inverse] if new is None else self._space.embed(new)
        scores = self.scores if new is None else self._score(points)
        rejected = np.flatnonzero(scores < offset)
        if len(rejected) == 0:
            return {}
        points = points[rejected]
        evidence = _gaps(points, cloud.points[self._fitted >= offset], cloud)
        # Where a breach makes up most of what a row lacks, the residuals speak instead.
        penalties = self._penalties(self._relations.of(cloud.around(points)))
        is_breach = penalties > max(np.median(self._fitted), offset) - scores[rejected] - penalties
        evidence[is_breach] = 0
        residuals = self._relations.residuals(points[is_breach])
        evidence[np.ix_(is_breach, self._relations.related)] = residuals
        counts = np.sum(evidence >= _TELLING * evidence.max(axis=1, keepdims=True), axis=1)
        ranked = np.argsort(-evidence, axis=1, kind="stable")
        return {int(row): ranked[at, : counts[at]] for at, row in enumerate(rejected)}

    def _score(self, embedded: FloatArray) -> FloatArray:
        new = self._cloud.around(embedded)
        levels = np.maximum(new.distances, self._levels[new.rows]).min(axis=1)
        sides = self._log_sides(new, self._local.of(new).smoothed, levels)
        scores = -self._space.dim * sides - self._penalties(self._relations.of(new))
        return new.unless_fitted(scores, self._fitted)

    def _log_sides(self, near: Neighbourhoods, costs: FloatArray, levels: FloatArray) -> FloatArray:
        total = costs / self._space.dim + np.log(levels)
        if self._width:
            radii = np.maximum(self._bulk_balls.radii(near.centres), self._shortest)
            lopsided = _LOPSIDED_WEIGHT * lopsidedness(self._cloud, near)
            total += self._width * (2 * np.log(levels) + 2 * np.log(radii) + lopsided)
        return np.asarray(total / (2 + 4 * self._width))

    def _penalties(self, breaches: FloatArray) -> FloatArray:
        return self._space.dim * _BREACH_WEIGHT * np.log(breaches)


def _join_levels(cloud: Cloud) -> tuple[FloatArray, float]:
    """Return them with the shortest edge, which stands in for 0 where an atom is a bulk itself."""
    _, edges, lengths = _core.emst(cloud.points, cloud.workers)
    bulk = max(2, _BULK * cloud.counts.sum())
    levels = _core.join_levels(edges, lengths, cloud.counts.astype(np.float64), bulk)
    shortest = max(float(lengths[0]), SHORTEST_DISTANCE)
    return np.maximum(levels, shortest), shortest


def _gaps(points: FloatArray, kept: FloatArray, cloud: Cloud) -> FloatArray:
    """Return how far each value lies from the median of its row's nearest kept rows."""
    _, nearest = _core.NeighbourIndex(kept).query(points, min(cloud.k, len(kept)), cloud.workers)
    medians = np.transpose([np.median(column[nearest], axis=1) for column in kept.T])
    return np.asarray(np.abs(points - medians))
