"""The components of the test: the scores that each gives the rows, and how it reads their sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from entrospan._data.arrays import IndexArray
from entrospan.detection._permutation.pool import Pool, by_rank, runs
from entrospan.detection._permutation.regression import Floats, covariances

_COMMON_VALUES, _COMMON_LEVELS, _MOST_VALUES = 24, 256, 2048  # in a column, a category, and all
_PAIRS = 120
_LANDMARKS = 48
_CLUSTER_COUNTS, _CLUSTERED_ROWS, _LLOYD_STEPS = (3, 5, 8, 13), 4096, 3


class Scores(NamedTuple):
    """Lines of one score for each row, and the column or columns that each line speaks of."""

    lines: NDArray[Any]
    columns: IndexArray | None = None


def _whitened(pool: Pool) -> Iterator[Scores]:
    """For Hotelling's statistic, with a ridge: selecting rows moves them along the main axes."""
    for part in pool.blocks:
        yield Scores(_whiten(pool.scores[part], covariances(pool.scores[part]), ridge=0.3))


def _levels(pool: Pool) -> Iterator[Scores]:
    yield Scores(pool.scores, pool.owners)


def _residual_levels(pool: Pool) -> Iterator[Scores]:
    yield Scores(pool.residuals, np.tile(pool.owners, 2))


def _spreads(pool: Pool) -> Iterator[Scores]:
    yield Scores(pool.scores**2, pool.owners)


def _residual_spreads(pool: Pool) -> Iterator[Scores]:
    yield Scores(pool.residuals**2, np.tile(pool.owners, 2))


def _residual_tails(pool: Pool) -> Iterator[Scores]:
    for side in (1, -1):
        yield Scores(np.maximum(side * pool.residuals - 1, 0) ** 2, np.tile(pool.owners, 2))


def _products(pool: Pool) -> Iterator[Scores]:
    """For the pairs of variables that are most correlated in the pool."""
    for part in pool.blocks:
        strengths = np.abs(covariances(pool.scores[part]))
        pairs = np.array(np.triu_indices(len(strengths), 1))
        pairs = part.start + pairs[:, np.argsort(-strengths[tuple(pairs)])[:_PAIRS]]
        yield Scores(pool.scores[pairs[0]] * pool.scores[pairs[1]], pool.owners[pairs])


def _bands(pool: Pool) -> Iterator[Scores]:
    """Overlapping fifths of each variable."""
    tenths = (10 * pool.quantiles).astype(np.uint8)
    lows = np.arange(9, dtype=np.uint8)[:, np.newaxis, np.newaxis]
    is_inside = tenths - lows < 2  # below its band, a difference wraps around
    yield Scores(is_inside.reshape(-1, pool.n), np.tile(pool.owners, len(lows)))


def _values(pool: Pool) -> Iterator[Scores]:
    """Each column's commonest values, and how rare a category's level is, as a new one will be."""
    for j in pool.categorical:
        _, levels, counts = np.unique(pool.columns[j], return_inverse=True, return_counts=True)
        rarities = np.where(np.isnan(pool.columns[j]), 0, counts[levels] ** -0.5)
        yield Scores(rarities[np.newaxis].astype(np.float32), np.array([j]))
    ordered = np.sort(pool.columns)
    starts, lengths = runs(ordered)
    starts, lengths = starts[lengths >= 3], lengths[lengths >= 3]
    starts = starts[np.lexsort((-lengths, starts // pool.n))]
    columns = starts // pool.n
    places = np.arange(len(starts)) - np.searchsorted(columns, columns)
    most = np.full(len(pool.columns), _COMMON_VALUES)
    most[pool.categorical] = _COMMON_LEVELS
    is_common = places < most.clip(max=max(_MOST_VALUES // len(most), 2))[columns]
    columns, values = columns[is_common], ordered.take(starts[is_common])
    lines = np.empty((len(columns), pool.n), bool)
    bounds = np.flatnonzero(np.diff(columns, prepend=-1, append=-1))
    for begin, end in pairwise(bounds):
        lines[begin:end] = pool.columns[columns[begin]] == values[begin:end, np.newaxis]
    yield Scores(lines, columns)


def _gaps(pool: Pool) -> Iterator[Scores]:
    is_missing = np.isnan(pool.columns)
    columns = np.flatnonzero(is_missing.any(axis=1))
    if len(columns):
        yield Scores(is_missing[columns], columns)
        yield Scores(is_missing.sum(axis=0, keepdims=True, dtype=np.float32))


def _kernel_features(pool: Pool) -> Iterator[Scores]:
    """Nyström's features, with which the squared sums add up to a Gaussian kernel's MMD."""
    points = pool.quantiles - np.float32(0.5)
    chosen = pool.rng.choice(pool.n, min(_LANDMARKS, pool.n), replace=False)
    norms = np.einsum("ij,ij->j", points, points)
    kernel = 2 * points[:, chosen].T @ points - norms - norms[chosen, np.newaxis]
    kernel /= norms.mean()  # half of the mean squared distance
    np.exp(kernel.clip(-30, 0, out=kernel), out=kernel)
    yield Scores(_whiten(kernel, kernel[:, chosen], ridge=0.01))


def _whiten(lines: Floats, gram: NDArray[np.floating], ridge: float) -> Floats:
    factor = np.linalg.cholesky(gram + ridge * np.eye(len(gram)))
    return np.asarray(np.linalg.inv(factor).astype(np.float32) @ lines)


def _clusters(pool: Pool) -> Iterator[Scores]:
    """The cells of k-means on the ranks, for several k."""

    def cells(centres: Floats, points: Floats) -> NDArray[np.bool_]:
        nearness = points.T @ centres.T - np.einsum("ij,ij->i", centres, centres) / 2
        return np.asarray(nearness.argmax(axis=1) == np.arange(len(centres))[:, np.newaxis])

    sample = pool.quantiles[:, :_CLUSTERED_ROWS]
    for k in _CLUSTER_COUNTS:
        centres = sample.T[pool.rng.integers(sample.shape[1], size=k)]
        for _ in range(_LLOYD_STEPS):
            members = cells(centres, sample).astype(np.float32)
            centres = members @ sample.T / np.maximum(members.sum(axis=1, keepdims=True), 1)
        yield Scores(cells(centres, pool.quantiles))


def _isolation(pool: Pool) -> Iterator[Scores]:
    """How far a row's neighbours are, outright and as a local outlier factor."""
    rows, distances = pool.neighbours
    radii = distances[:, :5].mean(axis=1)
    places = by_rank(-np.stack([radii, radii / radii[rows].mean(axis=1)]), np.arange(pool.n) + 0.5)
    yield Scores(np.log(places / pool.n) ** 2)
    # A handful of gross rows would be lost in that sum.
    yield Scores(places[0] < np.arange(2, 32)[:, np.newaxis])


def neighbour_graph(pool: Pool, unit_size: int) -> sparse.csr_array:
    """Link units by their rows' neighbours. Near-copies, far closer than the rest, weigh most."""
    rows, distances = pool.neighbours
    units = pool.n // unit_size
    ends = (rows // unit_size).reshape(units, -1)
    weights = (34.5 - 32 * distances / distances[:, -1:]).astype(np.int64).reshape(units, -1)
    weights[ends == np.arange(units)[:, np.newaxis]] = 0
    starts = np.arange(units + 1) * ends.shape[1]
    graph = sparse.csr_array((weights.ravel(), ends.ravel(), starts), shape=(units, units))
    graph.sum_duplicates()
    return graph


class Component(NamedTuple):
    """One way to differ.

    `reading` turns the sums of its lines into a statistic: their largest deviance, their total
    deviance, or their squared norm, in which lines count by their variance. "edges" reads the
    neighbour graph instead. The cause "share" is a clump or a hole, by its sign. A change of the
    columns themselves disturbs all that is built on them, so among significant components those of
    the least `depth` give the cause.
    """

    scores: Callable[[Pool], Iterator[Scores]]
    reading: Literal["largest", "total", "norm", "edges"]
    weight: float
    cause: str
    depth: int


# The weights share out the false alarms. They were chosen on `power` in bench/drift.py, as were the
# sizes and ridges above, and halving or doubling any one moves the mean power by under 0.01.
COMPONENTS = (
    Component(_gaps, "largest", 2, "missing", 0),
    Component(_whitened, "norm", 4, "shift", 1),
    Component(_levels, "largest", 1, "shift", 1),
    Component(_spreads, "largest", 2, "spread", 1),
    Component(_values, "largest", 2, "share", 1),
    Component(_values, "total", 1, "share", 2),
    Component(_bands, "largest", 2, "share", 1),
    Component(_residual_levels, "largest", 2, "shift", 2),
    Component(_residual_spreads, "largest", 2, "correlation", 2),
    Component(_residual_spreads, "total", 1, "correlation", 2),
    Component(_residual_tails, "largest", 3, "correlation", 2),
    Component(_products, "largest", 1, "correlation", 2),
    Component(_isolation, "edges", 2, "clump", 3),
    Component(_isolation, "largest", 2, "spread", 4),
    Component(_clusters, "largest", 2, "share", 5),
    Component(_kernel_features, "norm", 6, "structure", 6),
)
