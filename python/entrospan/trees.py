"""Exact Euclidean minimal spanning trees, whole or pruned to k points."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.options import as_integer, as_number, one_of, worker_count
from entrospan._data.tables import as_points, as_windows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["PruningPath", "SpanningTree", "emst", "kmst", "pruning_path", "tree_lengths"]


@dataclass(frozen=True, eq=False, repr=False)
class SpanningTree:
    """A tree on k of the input's points.

    Attributes
    ----------
    vertices : ndarray of shape (k,)
        The rows of the input that the tree spans, ascending.
    edges : ndarray of shape (k - 1, 2)
        Pairs of rows of the input, shortest edge first, each with its lower row first.
    lengths : ndarray of shape (k - 1,)
        The edges' Euclidean lengths, ascending.
    n_points : int
        The number of rows in the input.
    """

    vertices: IndexArray
    edges: IndexArray
    lengths: FloatArray
    n_points: int

    def total_length(self, power: float = 1.0) -> float:
        """Return the sum of the edge lengths, each raised to `power` > 0."""
        return _core.total_length(self.lengths, as_number("power", power))

    def to_sparse(self) -> csr_array[np.float64]:
        """Return the tree as an upper-triangular sparse matrix over all the input's rows.

        Edges of length 0 are stored explicitly, so ``scipy.sparse.csgraph`` sees them.
        """
        from scipy.sparse import csr_array

        first, second = self.edges.T.astype(np.int32)
        return csr_array((self.lengths, (first, second)), shape=(self.n_points, self.n_points))

    def to_linkage(self) -> FloatArray:
        """Return the single-linkage clustering of the vertices, for ``scipy.cluster.hierarchy``.

        Observation i of the linkage matrix is row ``vertices[i]`` of the input.
        """
        positions = np.zeros(self.n_points, dtype=np.int64)
        positions[self.vertices] = np.arange(len(self.vertices))
        return _core.single_linkage(np.ascontiguousarray(positions[self.edges]), self.lengths)

    def __repr__(self) -> str:
        return (
            f"SpanningTree({len(self.vertices)} of {self.n_points} points, "
            f"total_length={self.total_length():.6g})"
        )


@dataclass(frozen=True, eq=False, repr=False)
class PruningPath:
    """Nested subtrees of the minimal spanning tree, one for every k.

    Attributes
    ----------
    order : ndarray of shape (n,)
        The rows, core first: ``tree(k)`` spans ``order[:k]``.
    ranks : ndarray of shape (n,)
        Each row's position in `order`.
    total_lengths : ndarray of shape (n,)
        Entry k - 1 is ``tree(k).total_length(power)``.
    full_tree : SpanningTree
        The tree on all n points.
    """

    order: IndexArray
    ranks: IndexArray
    total_lengths: FloatArray
    full_tree: SpanningTree

    def tree(self, k: int) -> SpanningTree:
        """Return the tree on the first `k` points of the order."""
        full = self.full_tree
        _core.require_kept_count(as_integer("k", k), full.n_points)
        kept = self.ranks < k
        inside = kept[full.edges[:, 0]] & kept[full.edges[:, 1]]
        return SpanningTree(
            full.vertices[kept], full.edges[inside], full.lengths[inside], full.n_points
        )

    def __repr__(self) -> str:
        return f"PruningPath({len(self.order)} points)"


def emst(x: ArrayLike, *, workers: int | None = None) -> SpanningTree:
    """Build the exact Euclidean minimal spanning tree.

    Parameters
    ----------
    x : array_like of shape (n, d) or (n,)
        Finite points, one to a row. Copies of a point are joined by edges of length 0.
    workers : int, optional
        The most threads to use. By default, every core that the process may use, when the input is
        large enough to gain. The edges never depend on it.

    Returns
    -------
    SpanningTree

    Examples
    --------
    >>> import entrospan as es
    >>> tree = es.emst([[0, 0], [3, 4], [3, 5]])
    >>> tree.edges.tolist(), tree.lengths.tolist()
    ([[1, 2], [0, 1]], [1.0, 5.0])
    """
    points = as_points(x)
    return SpanningTree(*_core.emst(points, worker_count(workers)), len(points))


def kmst(
    x: ArrayLike,
    k: int,
    *,
    power: float = 1.0,
    method: Literal["shortest", "cells"] = "shortest",
    workers: int | None = None,
) -> SpanningTree:
    """Build a short tree on k of the points (one tree, not k stacked ones).

    Parameters
    ----------
    x : array_like of shape (n, d) or (n,)
        Finite points, one to a row.
    k : int
        How many points to keep, from 1 to n.
    power : float
        Edges count as ``length ** power``.
    method : {"shortest", "cells"}
        "shortest" prunes the full tree, and is never longer than ``pruning_path(x).tree(k)``. (The
        very shortest tree is NP-hard to find.) "cells" spans the k points where the density is
        highest. Its tree is longer, but does not favour lucky clumps, so the estimators use it.
    workers : int, optional
        As for `emst`.

    Returns
    -------
    SpanningTree

    Examples
    --------
    >>> import entrospan as es
    >>> es.kmst([0.0, 10.0, 11.0, 13.0, 40.0], 3).vertices.tolist()
    [1, 2, 3]
    """
    points = as_points(x)
    arrays = _core.kmst(
        points,
        as_integer("k", k),
        as_number("power", power),
        _by_cells(method),
        worker_count(workers),
    )
    return SpanningTree(*arrays, len(points))


def pruning_path(x: ArrayLike, *, power: float = 1.0, workers: int | None = None) -> PruningPath:
    """Order the points from the core outwards, so that the tree is short at every size.

    The tree grows from its densest part, always by the branch of least mean edge length. This takes
    O(n log n) time.

    Parameters
    ----------
    x : array_like of shape (n, d) or (n,)
        Finite points, one to a row.
    power : float
        Edges count as ``length ** power``.
    workers : int, optional
        As for `emst`.

    Returns
    -------
    PruningPath

    Examples
    --------
    >>> import entrospan as es
    >>> es.pruning_path([0.0, 10.0, 11.0, 13.0, 40.0]).total_lengths.tolist()
    [0.0, 1.0, 3.0, 13.0, 40.0]
    """
    points = as_points(x)
    order, ranks, total_lengths, arrays = _core.pruning_path(
        points, as_number("power", power), worker_count(workers)
    )
    return PruningPath(order, ranks, total_lengths, SpanningTree(*arrays, len(points)))


def tree_lengths(
    windows: ArrayLike,
    *,
    k: int | None = None,
    power: float = 1.0,
    method: Literal["shortest", "cells"] = "shortest",
    workers: int | None = None,
) -> FloatArray:
    """Measure the trees of many equally large sets of points at once.

    Parameters
    ----------
    windows : array_like of shape (b, n, d)
        b sets of n finite points.
    k : int, optional
        Prune each tree to k points, as `kmst` does with the same `power` and `method`.
    power : float
        Edges count as ``length ** power``.
    method : {"shortest", "cells"}
        As for `kmst`.
    workers : int, optional
        As for `emst`.

    Returns
    -------
    ndarray of shape (b,)
        Each tree's ``total_length(power)``.

    Examples
    --------
    >>> import entrospan as es
    >>> es.tree_lengths([[[0, 0], [3, 4]], [[1, 1], [1, 3]]]).tolist()
    [5.0, 2.0]
    """
    batch = as_windows(windows)[0]
    kept = batch.shape[1] if k is None else as_integer("k", k)
    return _core.tree_lengths(
        batch, kept, as_number("power", power), _by_cells(method), worker_count(workers)
    )


def _by_cells(method: str) -> bool:
    return one_of("method", method, ("shortest", "cells")) == "cells"
