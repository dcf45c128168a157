"""The test of one sample against another."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.options import Seed, child_generator, integer_in, worker_count
from entrospan._data.scaling import ColumnScaling
from entrospan._data.tables import read_two_tables
from entrospan._rounding import grid_steps, spread
from entrospan.detection._calibration import draw_seed
from entrospan.detection._results import HypothesisResult

_JITTER = 1e-7  # of a column's scale: above rounding errors, and below any real distance


def two_sample_test(
    x: ArrayLike,
    y: ArrayLike,
    *,
    n_resamples: int = 9999,
    rng: Seed = 0,
    workers: int | None = None,
) -> HypothesisResult:
    """Test whether `x` and `y` come from one distribution, from the tree that spans them both.

    If they differ, too many edges stay within a sample (Friedman and Rafsky), or one sample has
    too many and the other too few, as after a change of scale (Chen and Friedman). The statistic
    adds the squares of both, in standard deviations, and the p-value is by permutation.

    Parameters
    ----------
    x, y : array-like of shape (n, d) and (m, d)
        At least 2 points each. Columns may have any units, and values may be tied.
    n_resamples : int
        The number of permutations. The least p-value is ``1 / (1 + n_resamples)``.
    rng : int or numpy.random.Generator
        Seeds the permutations and the breaking of ties.
    workers : int, optional
        The most threads to use. Results never depend on it.

    Returns
    -------
    HypothesisResult

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x, y = np.random.default_rng(1).normal(size=(2, 100, 10))
    >>> es.two_sample_test(x, 1.5 * y).pvalue
    0.0001
    """
    count = integer_in("n_resamples", n_resamples, 1, _core.MAX_POINTS)
    threads = worker_count(workers)
    generator = child_generator(rng)
    tables = read_two_tables(x, y, ("x", "y"))
    first, second = _rounded_alike(tables[0].points, tables[1].points, generator)
    pooled = np.vstack([first, second])
    pooled = ColumnScaling.robust(pooled).apply(pooled)
    # Copies of a point would all hang from one of them, and such a hub drowns the other edges.
    pooled += _JITTER * generator.random(pooled.shape)
    statistic, pvalue = _core.two_sample_test(
        pooled[: len(first)], pooled[len(first) :], count, draw_seed(generator), threads
    )
    return HypothesisResult(statistic, pvalue)


def _rounded_alike(
    first: FloatArray, second: FloatArray, generator: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Return both samples without unequal rounding."""
    # A shared grid is left alone, so that the test stays exact.
    steps = grid_steps(first), grid_steps(second)
    unequal = _is_coarser(first, second, *steps) | _is_coarser(second, first, *steps[::-1])
    if unequal.any():
        first = spread(first, steps[0] * unequal, generator.random(first.shape))
        second = spread(second, steps[1] * unequal, generator.random(second.shape))
    return first, second


def _is_coarser(
    points: FloatArray, others: FloatArray, steps: FloatArray, other_steps: FloatArray
) -> np.typing.NDArray[np.bool_]:
    """Say for each column whether `points` lie on a grid that many of the `others` are off."""
    coarser = steps > 1.5 * other_steps
    for column in np.flatnonzero(coarser):
        cells = (others[:, column] - points[0, column]) / steps[column]
        coarser[column] = np.mean(np.abs(cells - np.rint(cells)) > 0.15) > 0.25
    return coarser
