"""The test of one sample against a reference."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.options import Seed, child_generator, worker_count
from entrospan._data.tables import Table, read_table, read_two_tables
from entrospan._rounding import Resolution, in_column_order, stated_steps
from entrospan.detection._calibration import Plan, calibrate, draw_seed, uniform_calibration
from entrospan.detection._flattening import DistributionFlattening
from entrospan.detection._results import HypothesisResult
from entrospan.detection._sample import SampleFlattening
from entrospan.detection._scoring import Scoring
from entrospan.detection._two_sample import _rounded_alike
from entrospan.reference import as_reference, is_sample
from entrospan.reference._base import matched_to

_LEVEL_FOR_CAUSE = 0.05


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
