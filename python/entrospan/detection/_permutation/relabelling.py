"""The components' statistics, for the samples as they are and for random relabellings."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from entrospan import _core
from entrospan._data.arrays import IndexArray
from entrospan.detection._permutation.components import COMPONENTS, Component, neighbour_graph
from entrospan.detection._permutation.pool import Pool
from entrospan.detection._permutation.regression import Floats

_BATCH = 1024
_READINGS = ("largest", "total", "norm")  # in the core's order


class Relabeller:
    """Sums every score over subsets of the pool's units, which are runs of `unit_size` rows.

    `observed` lists the units of the smaller sample.
    """

    def __init__(self, pool: Pool, unit_size: int, observed: IndexArray, workers: int) -> None:
        self._units, self._observed = pool.n // unit_size, observed[np.newaxis]
        self._rng, self._workers = pool.rng, workers
        self._graph = _centred(neighbour_graph(pool, unit_size), len(observed))
        self._tables, self._columns = {}, {}
        for source in dict.fromkeys(component.scores for component in COMPONENTS):
            table = _core.ScoreTable(self._units, unit_size, len(observed))
            columns = [np.empty((2, 0), np.int64)]
            for lines, owners in source(pool):
                table.add(lines)
                columns.append(np.full((2, len(lines)), -1 if owners is None else owners))
            self._tables[source], self._columns[source] = table, np.hstack(columns)

    def observed_statistics(self) -> Floats:
        """Return a column of one statistic for each component."""
        return self._statistics(self._observed)

    def random_statistics(self, count: int) -> Floats:
        """Return such a column for each of `count` new relabellings."""
        batches = []
        for done in range(0, count, _BATCH):
            size, seed = self._observed.size, int(self._rng.integers(2**63))
            subsets = _core.draw_subsets(self._units, size, min(_BATCH, count - done), seed)
            batches.append(self._statistics(subsets))
        return np.hstack(batches)

    def deviances(self, component: Component) -> tuple[Floats, IndexArray]:
        """Return each line's observed deviance, signed, and its two columns (-1 for none)."""
        source = component.scores
        return self._tables[source].signed_deviances(self._observed), self._columns[source]

    def _statistics(self, subsets: IndexArray) -> Floats:
        read = {source: each.read(subsets, self._workers) for source, each in self._tables.items()}
        lines = [
            _core.weigh_edges_within(*self._graph, subsets)
            if component.reading == "edges"
            else read[component.scores][:, _READINGS.index(component.reading)]
            for component in COMPONENTS
        ]
        return np.array(lines, np.float32)


def _centred(graph: sparse.csr_array, n: int) -> tuple[IndexArray, IndexArray, IndexArray]:
    """Add loops that take out what a subset's degrees explain of the edges within it.

    What is left is the same, but for a constant, whichever sample is counted.
    """
    units = np.arange(graph.shape[0])
    degrees = graph.sum(axis=0) + graph.sum(axis=1)
    graph = graph * (len(units) - 2) - sparse.csr_array(((n - 1) * degrees, (units, units)))
    return graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data
