"""Two things that a spanning tree shows directly: how two classes overlap, and a dimension."""

from __future__ import annotations

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from entrospan import _core
from entrospan._data.options import Seed, child_generator, worker_count
from entrospan._data.scaling import ColumnScaling
from entrospan._data.serial import TimeSeries, memory_of
from entrospan._data.tables import read_table
from entrospan.estimators._classifier import density_ratio
from entrospan.estimators._rows import read_samples
from entrospan.estimators._uncertainty import Estimate

_LEAST_ACROSS = 2.0  # the d-th root of n: with fewer points across, most of them are on the rim
_ONE_SIDED = 1.645  # standard errors, for 95%
_JITTER = 1e-9
_SHRINKINGS = 8  # the smaller trees hold this many times fewer points
_RIM = 0.3  # the share of a cube's dimension that its rim hides, times the points across


def bayes_error_bounds(
    x: ArrayLike, y: ArrayLike, *, rng: Seed = 0, workers: int | None = None
) -> tuple[float, float]:
    """Bound the least error rate with which any classifier can tell two classes apart.

    The share of the pooled tree's edges that join the classes estimates their Henze-Penrose
    divergence, which bounds that rate on both sides.

    Parameters
    ----------
    x, y : array-like of shapes (n, d) and (m, d)
        A sample of each class. Their sizes stand for the classes' shares.
    rng, workers
        As for `renyi_entropy`.

    Returns
    -------
    (low, high)
        Each allows for sampling error, at about 95%.

    Warns
    -----
    UserWarning
        If there are too many columns for the sample. `low` is then 0, and `high` still holds.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x, y = np.random.default_rng(0).normal(size=(2, 5000, 2))
    >>> low, high = es.bayes_error_bounds(x, y + [2, 0])
    >>> 0.1 < low < 0.159 < high < 0.25
    True
    """
    generator, threads = child_generator(rng), worker_count(workers)
    first, second = (
        each.points for each in read_samples(x, y, ("x", "y"), "auto", False, generator)
    )
    pool = np.vstack([first, second])
    n, d = pool.shape
    # Among equal points the tree would follow the rows' order, and so their classes.
    points = ColumnScaling.robust(pool).apply(pool) + _JITTER * generator.random(pool.shape)
    is_first = _core.emst(points, threads)[1] < len(first)
    crossing = np.count_nonzero(is_first[:, 0] != is_first[:, 1])
    share, margin = crossing / n, _ONE_SIDED * math.sqrt((crossing + 1) * (1 - crossing / n)) / n
    guessing = min(len(first), len(second)) / n
    high = min(share + margin, guessing)
    low = min(_least_error(share - margin), guessing)

    # Twice any classifier's Brier score is at least the share that endless points would give.
    ratio, prior = (
        density_ratio(first, second, generator, threads),
        math.log(len(first) / len(second)),
    )
    wrong = special.expit(np.concatenate([-ratio.first - prior, ratio.second + prior]))
    if n ** (1 / d) < _LEAST_ACROSS or low > _least_error(2 * np.mean(wrong**2) + 3 * margin):
        message = f"{d} columns are too many for {n} rows: the lower bound is given as 0"
        warnings.warn(message, stacklevel=2)
        low = 0.0
    return float(low), float(high)


def _least_error(share: float) -> float:
    return (1 - math.sqrt(min(max(1 - 2 * share, 0), 1))) / 2


def intrinsic_dimension(
    x: ArrayLike, *, time_series: TimeSeries = "auto", rng: Seed = 0, workers: int | None = None
) -> Estimate:
    """Estimate the dimension of the surface that the points lie on.

    On m dimensions a tree's edges shrink like n^(-1/m), so we compare the tree of all the points
    with those of subsets. Distances are Euclidean, in the columns' own units.

    Parameters
    ----------
    x : array-like of shape (n, d)
        At least 32 distinct points.
    time_series, rng, workers
        As for `renyi_entropy`.

    Returns
    -------
    Estimate
        Its order is 1, since it rests on the mean log length.

    Warns
    -----
    UserWarning
        If the dimension is too high for the sample. It then reads low, and is not `bounded`.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x = np.random.default_rng(0).normal(size=(5000, 4))
    >>> sphere = x / np.linalg.norm(x, axis=1, keepdims=True)
    >>> round(es.intrinsic_dimension(sphere).value)
    3
    """
    generator, threads = child_generator(rng), worker_count(workers)
    given = read_table(x).points
    memory = memory_of(given, time_series)
    points = generator.permutation(np.unique(given, axis=0))
    n, d = points.shape
    if n < 4 * _SHRINKINGS:
        raise ValueError(f"x has {n} distinct point(s), but at least {4 * _SHRINKINGS} are needed")

    def mean_log_length(parts: int) -> float:
        trees = (_core.emst(part, threads) for part in np.array_split(points, parts))
        return float(np.mean([np.log(lengths).mean() for _, _, lengths in trees]))

    whole, halves, small = (mean_log_length(parts) for parts in (1, 2, _SHRINKINGS))
    # On a full lattice the edges hardly shrink, but no surface has more dimensions than its space.
    value = 1 / max((small - whole) / math.log(_SHRINKINGS), 1 / d)
    finer = 1 / max((halves - whole) / math.log(2), 1 / d)
    across = n ** (1 / value)
    error = math.hypot(
        0.5 * value * math.sqrt(memory * (1 + value / 4) / n),
        (finer - value) / 2,
        _RIM * value / across,
    )
    if not (bounded := across >= _LEAST_ACROSS):
        message = f"{value:.0f} or more dimensions are too many for {n} points: the estimate is low"
        warnings.warn(message, stacklevel=2)
    return Estimate(value, error, 1.0, bounded)
