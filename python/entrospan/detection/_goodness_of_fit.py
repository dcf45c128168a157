"""The test of one sample against a reference."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.options import Seed, worker_count
from entrospan._data.precision import at_common_precision
from entrospan._data.resolution import Resolution, stated_steps
from entrospan._data.serial import TimeSeries, memory_of, row_order
from entrospan._data.tables import read_table, read_two_tables
from entrospan.detection._calibration import Plan, core_seed, uniform_calibration
from entrospan.detection._distribution import PythonStep, stages_of
from entrospan.detection._independent import rank_transform
from entrospan.detection._results import LEVEL_FOR_CAUSE, HypothesisResult
from entrospan.detection._two_sample import against_sample
from entrospan.reference import Independent, as_reference, is_sample
from entrospan.reference._base import matched_to

_THINNING = 1.5  # correlation times between rows: AR(1) then keeps a correlation of 0.05


def goodness_of_fit(
    x: ArrayLike,
    reference: Any,
    *,
    statistic: Literal["omnibus", "length"] = "omnibus",
    order: float = 0.5,
    trim: float = 0.0,
    resolution: Resolution = "auto",
    time_series: TimeSeries = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> HypothesisResult:
    """Test whether the points `x` come from `reference`, and say how they differ.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
        At least 4 points.
    reference : distribution, or array-like of shape (m, d)
        A distribution is taken as exactly true: one fitted to `x`, or to a small sample, makes the
        p-value wrong. Give that sample instead, of any size, and the test is that of
        `two_sample_test`.
    time_series : "auto" or bool
        Whether each row depends on those before it. "auto" looks, and the p-value allows for it.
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
    seed, threads = core_seed(rng), worker_count(workers)

    def plan_for(n: int, dim: int) -> Plan:
        return Plan(n, dim, statistic, order, trim, LEVEL_FOR_CAUSE, seed, threads)

    limit = _core.MAX_DETECTOR_COLUMNS
    if is_sample(reference) and statistic != "length":
        plan_for(_core.MIN_WINDOW, 1)
        return against_sample(
            x, reference, resolution=resolution, time_series=time_series, rng=rng, workers=workers
        )
    if is_sample(reference):
        known, table = read_two_tables(reference, x, ("reference", "x"), limit)
    else:
        known, table = None, read_table(x, most_columns=limit)
        reference = as_reference(reference)
        table = matched_to(reference, table, "x")
    dim = plan_for(*table.points.shape).dim
    steps = stated_steps(resolution, dim, table.columns, table.given)

    if known is None:
        windows = _thinned(table.points, time_series)
        plan = plan_for(*windows.shape[1:])
        calibration = uniform_calibration(plan, _core.Purpose.ONE_TEST)
        # For one test, tabulating a CDF would take longer than calling it.
        stages = [] if isinstance(reference, Independent) else stages_of(reference, steps)
        transform = _core.Transform(stages, seed)
        windows = windows if stages else PythonStep(reference, steps, seed).to_cube(windows)
    else:
        generator = np.random.default_rng(seed)
        samples = at_common_precision(known.points, table.points, generator, steps)
        others, windows = (_thinned(each, time_series) for each in samples)
        plan = plan_for(*windows.shape[1:])
        # Fitted to both samples alike, the transform cannot tell which points are whose.
        pooled = generator.permutation(np.vstack([windows[0], others[0]]))
        transform = rank_transform(pooled, None, plan)
        calibration = plan.calibrate(_core.Purpose.ONE_TEST, pooled, transform)
        windows = windows[:1]

    hypothesis = _core.Hypothesis(transform, calibration, [])
    detector = _core.Detector(_core.Model([hypothesis], plan.rate, plan.window, False, []))
    values, pvalues, _, causes, _, columns, _ = detector.score(windows, threads)
    # Simes's rule holds for tests that agree with each other, as these do.
    pvalue = (np.sort(pvalues) * len(pvalues) / np.arange(1, len(pvalues) + 1)).min()
    best = pvalues.argmin()
    if pvalue > LEVEL_FOR_CAUSE:
        return HypothesisResult(float(values[best]), float(pvalue))
    column = (table.columns or range(dim))[columns[best]]
    return HypothesisResult(float(values[best]), float(pvalue), str(causes[best]), (column,))


def _thinned(points: FloatArray, time_series: TimeSeries) -> FloatArray:
    """Deal the rows out to subsamples of one size, within which they are nearly independent."""
    memory, is_ambiguous = row_order(points, time_series)
    if memory > 1 and is_ambiguous:
        # A change within the sample looks like memory too, but not in most of its quarters.
        memory = sorted(map(memory_of, np.array_split(points, 4)))[1]
    if memory == 1:
        return points[np.newaxis]
    apart = min(math.ceil(_THINNING * memory), len(points) // _core.MIN_WINDOW)
    rows = np.arange(len(points) // apart) * apart
    return points[np.arange(len(points) - rows[-1])[:, np.newaxis] + rows]
