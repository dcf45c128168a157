"""How far two classes overlap, from the edges of their pooled tree that join them."""

from __future__ import annotations

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from entrospan import _core
from entrospan._data.options import Seed, child_generator, worker_count
from entrospan._data.scaling import ColumnScaling
from entrospan.estimators._classifier import density_ratio
from entrospan.estimators._dimension import LEAST_ACROSS
from entrospan.estimators._rows import read_samples

_ONE_SIDED = 1.645  # standard errors, for 95%
_JITTER = 1e-9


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
    ratio = density_ratio(first, second, generator, threads)
    prior = math.log(len(first) / len(second))
    wrong = special.expit(np.concatenate([-ratio.first - prior, ratio.second + prior]))
    if n ** (1 / d) < LEAST_ACROSS or low > _least_error(2 * np.mean(wrong**2) + 3 * margin):
        message = f"{d} columns are too many for {n} rows: the lower bound is given as 0"
        warnings.warn(message, stacklevel=2)
        low = 0.0
    return float(low), float(high)


def _least_error(share: float) -> float:
    return (1 - math.sqrt(min(max(1 - 2 * share, 0), 1))) / 2
