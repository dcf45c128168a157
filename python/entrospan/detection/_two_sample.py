"""The test of one sample against another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.mixed import read_two_mixed
from entrospan._data.options import Seed, child_generator, integer_in, one_of, worker_count
from entrospan._data.precision import at_common_precision
from entrospan._data.resolution import Resolution, stated_steps
from entrospan._data.scaling import ColumnScaling
from entrospan._data.serial import TimeSeries, require_time_series
from entrospan.detection._permutation.omnibus import cause_of, ranked_columns, sequential_test
from entrospan.detection._permutation.pool import Pool, as_variables, untied
from entrospan.detection._permutation.relabelling import Relabeller
from entrospan.detection._permutation.units import exchangeable_units, merged
from entrospan.detection._results import LEVEL_FOR_CAUSE, HypothesisResult

_RESAMPLES = 9999


class _Samples(NamedTuple):
    """The rows of the old sample, and from `split` on those of the new, at one precision."""

    points: FloatArray
    split: int
    categorical: list[int]
    labels: Sequence[object]


def two_sample_test(
    x: Any,
    y: Any,
    *,
    statistic: Literal["omnibus", "edges"] = "omnibus",
    time_series: TimeSeries = "auto",
    n_resamples: int = _RESAMPLES,
    rng: Seed = 0,
    workers: int | None = None,
) -> HypothesisResult:
    """Test whether `x` and `y` come from one distribution, and say how and where `y` differs.

    The p-value is by permutation, so it holds for any columns, ties and sizes.

    Parameters
    ----------
    x, y : array-like or frame of shape (n, d) and (m, d)
        At least 2 rows each. Columns may hold numbers in any units, flags, text or categories, and
        values may be missing. Coarser rounding or storage of one sample is no difference, and
        neither are copies of rows that both samples have.
    statistic : {"omnibus", "edges"}
        "omnibus" looks for any change in the columns, their relations and the mix of rows. "edges"
        only counts the edges within each sample, in the tree that spans both; it gives no `cause`
        and no `columns`.
    time_series : "auto" or bool
        Whether the samples are recordings, whose rows depend on those before them. They are then
        permuted in blocks. "auto" looks at the rows as given, and is not misled by sorting.
    n_resamples : int
        The most permutations to draw. The least p-value is ``1 / (1 + n_resamples)``. "omnibus"
        stops early once the p-value is plainly above 0.05.
    rng : int or numpy.random.Generator
        Seeds the permutations and the breaking of ties.
    workers : int, optional
        The most threads to use. Results never depend on it.

    Returns
    -------
    HypothesisResult
        The omnibus statistic is minus the log of a weighted harmonic mean of p-values.

    Notes
    -----
    "edges" is the count of Friedman and Rafsky, with the second term of Chen and Friedman, which
    sees a change of scale. It adds the squares of both, in standard deviations.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x, y = np.random.default_rng(1).normal(size=(2, 200, 10))
    >>> y[:, 7] *= 2
    >>> result = es.two_sample_test(x, y)
    >>> result.pvalue, result.cause, result.columns[0]
    (0.0001, 'spread', 7)
    """
    one_of("statistic", statistic, ["omnibus", "edges"])
    require_time_series(time_series)
    count = integer_in("n_resamples", n_resamples, 1, _core.MAX_POINTS)
    threads, generator = worker_count(workers), child_generator(rng)
    samples = _read(x, y, ("x", "y"), generator)
    test = _omnibus if statistic == "omnibus" else _edge_counts
    return test(samples, time_series, count, generator, threads)


def against_sample(
    x: Any,
    reference: Any,
    *,
    resolution: Resolution,
    time_series: TimeSeries,
    rng: Seed,
    workers: int | None,
) -> HypothesisResult:
    """The omnibus test, as `goodness_of_fit` offers it for a `reference` that is a sample."""
    require_time_series(time_series)
    threads, generator = worker_count(workers), child_generator(rng)
    names = "reference", "x"
    samples = _read(reference, x, names, generator, resolution, _core.MAX_DETECTOR_COLUMNS)
    return _omnibus(samples, time_series, _RESAMPLES, generator, threads)


def _read(
    x: Any,
    y: Any,
    names: tuple[str, str],
    rng: np.random.Generator,
    resolution: Resolution = "auto",
    most_columns: int | None = None,
) -> _Samples:
    old, new = tables = read_two_mixed(x, y, names, most_columns)
    for table, name in zip(tables, names, strict=True):
        if len(table.points) < 2:
            raise ValueError(f"each sample needs at least 2 points, but {name} has 1")
    split, dim = old.points.shape
    stated = stated_steps(resolution, dim, new.columns, new.given)
    steps = np.full(dim, np.nan if stated is None else stated)
    steps[list(old.levels)] = 0  # codes are not rounded
    points = np.vstack(at_common_precision(old.points, new.points, rng, steps))
    labels = new.columns or new.given or old.given or range(dim)
    return _Samples(points, split, list(old.levels), labels)


def _omnibus(
    samples: _Samples, time_series: TimeSeries, count: int, rng: np.random.Generator, workers: int
) -> HypothesisResult:
    points, split, categorical, labels = samples
    before, after = merged(exchangeable_units(points, split, time_series, rng), rng)
    order = rng.permutation(len(before) + len(after))  # so that no tie is broken by its sample
    pool = Pool(points[np.vstack([before, after])[order].ravel()], categorical, rng, workers)
    if len(pool.variables) == 0:
        return HypothesisResult(0.0, 1.0, "", tuple(labels))
    counts_new = len(after) <= len(before)
    observed = np.flatnonzero((order >= len(before)) == counts_new)
    relabeller = Relabeller(pool, before.shape[1], observed, workers)
    value, pvalue, minus_log_p = sequential_test(relabeller, count)
    cause = cause_of(relabeller, minus_log_p, counts_new) if pvalue <= LEVEL_FOR_CAUSE else ""
    columns = tuple(labels[j] for j in ranked_columns(relabeller, len(labels)))
    return HypothesisResult(value, pvalue, cause, columns)


def _edge_counts(
    samples: _Samples, time_series: TimeSeries, count: int, rng: np.random.Generator, workers: int
) -> HypothesisResult:
    points, split, categorical, _ = samples
    before, after = exchangeable_units(points, split, time_series, rng, single_rows=True)
    variables = as_variables(points[np.vstack([before, after]).ravel()].T, categorical)[0].T
    if variables.size == 0 or min(len(before), len(after)) < 2:
        return HypothesisResult(0.0, 1.0)
    scaled = untied(ColumnScaling.robust(variables).apply(variables), rng)
    first, second, seed = scaled[: len(before)], scaled[len(before) :], int(rng.integers(2**63))
    return HypothesisResult(*_core.two_sample_test(first, second, count, seed, workers))
