"""Tests of one sample, against a reference or against another sample."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.options import Seed, child_generator, integer_in, worker_count
from entrospan._data.tables import Table, read_table, read_two_tables
from entrospan._rounding import Resolution, grid_steps, in_column_order, spread, stated_steps
from entrospan._scaling import ColumnScaling
from entrospan.detection._calibration import Plan, calibrate, draw_seed, uniform_calibration
from entrospan.detection._flattening import DistributionFlattening
from entrospan.detection._results import HypothesisResult
from entrospan.detection._sample import SampleFlattening
from entrospan.detection._scoring import Scoring
from entrospan.reference import as_reference, is_sample
from entrospan.reference._base import matched_to

_LEVEL_FOR_CAUSE = 0.05
_JITTER = 1e-7  # of a column's scale: above rounding errors, and below any real distance


def goodness_of_fit(
    x: ArrayLike,
    reference: Any,
    *,
    statistic: Literal["omnibus", "length"] = "omnibus",
    order: float = 0.5,
    trim: float = 0.0,
    resolution: Resolution = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> HypothesisResult:
    """Test whether independent points `x` come from `reference`, and say how they differ.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
        At least 4 points.
    reference : distribution, or array-like of shape (m, d)
        A distribution is taken as exactly true: one fitted to `x`, or to a small sample, makes the
        p-value wrong. Give that sample instead, of any size, and the test is by permutation.
    statistic, order, trim, resolution, rng, workers
        As for `Detector`. A list of steps follows the columns of `x`.

    Returns
    -------
    HypothesisResult

    Notes
    -----
    The null distribution of a reference distribution is simulated once for each shape of `x`, so
    later calls cost about one tree.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x = np.random.default_rng(1).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], size=200)
    >>> result = es.goodness_of_fit(x, es.reference.Gaussian([0, 0], 1))
    >>> result.pvalue < 0.001, result.cause
    (True, 'correlation')
    """
    generator = child_generator(rng)
    seed = draw_seed(generator)
    threads = worker_count(workers)

    def plan_for(points: FloatArray) -> Plan:
        n, dim = points.shape
        return Plan(n, dim, statistic, order, trim, _LEVEL_FOR_CAUSE, True, seed, threads)

    def steps_for(table: Table) -> FloatArray | None:
        dim = table.points.shape[1]
        return stated_steps(in_column_order(resolution, dim, table.columns, table.given), dim)

    if is_sample(reference):
        known, table = read_two_tables(reference, x, ("reference", "x"), _core.MAX_DETECTOR_COLUMNS)
        plan = plan_for(table.points)
        steps = steps_for(table)
        sample, points = _rounded_alike(known.points, table.points, generator)
        # Fitted to both samples alike, the transform cannot tell which points are whose.
        pooled = np.vstack([points, sample])
        fitted = SampleFlattening(pooled, steps, None, seed)
        cube = fitted.to_cube(pooled[np.newaxis], fitted.sample_steps)
        scorer = _core.Scorer(calibrate(plan, cube[0]))
        value, pvalue, _, cause, _ = scorer.score(cube[:, : plan.window], 0, None, threads)
    else:
        table = read_table(x, most_columns=_core.MAX_DETECTOR_COLUMNS)
        plan = plan_for(table.points)
        distribution = as_reference(reference)
        table = matched_to(distribution, table, "x")
        exact = DistributionFlattening(distribution, steps_for(table), seed)
        scoring = Scoring(
            _core.Scorer(uniform_calibration(plan)), exact, exact.known_steps, threads
        )
        value, pvalue, _, cause = scoring.score(table.points[np.newaxis])
    return HypothesisResult(float(value[0]), float(pvalue[0]), str(cause[0]))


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
