"""The dimension of a cloud, from how its tree grows with the number of points."""

from __future__ import annotations

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.options import Seed, child_generator, worker_count
from entrospan._data.serial import TimeSeries, memory_of
from entrospan._data.tables import read_table
from entrospan.estimators._uncertainty import Estimate

# The first and the last were chosen on the `trees` table of bench/accuracy.py.
LEAST_ACROSS = 2.0  # the d-th root of n: with fewer points across, most of them are on the rim
_SUBSETS = 8
_RIM = 0.3  # the share of a cube's dimension that its rim hides, times the points across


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
    if n < 4 * _SUBSETS:
        raise ValueError(f"x has {n} distinct point(s), but at least {4 * _SUBSETS} are needed")

    def mean_log_length(parts: int) -> float:
        trees = (_core.emst(part, threads) for part in np.array_split(points, parts))
        return float(np.mean([np.log(lengths).mean() for _, _, lengths in trees]))

    whole, halves, small = (mean_log_length(parts) for parts in (1, 2, _SUBSETS))
    # On a full lattice the edges hardly shrink, but no surface has more dimensions than its space.
    value = 1 / max((small - whole) / math.log(_SUBSETS), 1 / d)
    finer = 1 / max((halves - whole) / math.log(2), 1 / d)
    across = n ** min(1 / value, 1)
    sampling = value / 2 * math.sqrt(memory * (1 + value / 4) / n)
    error = math.hypot(sampling, (finer - value) / 2, _RIM * value / across)
    if not (bounded := across >= LEAST_ACROSS):
        message = f"{value:.0f} or more dimensions are too many for {n} points: the estimate is low"
        warnings.warn(message, stacklevel=2)
    return Estimate(value, error, 1.0, bounded)
