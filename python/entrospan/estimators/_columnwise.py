"""Mutual information between many single columns, each of which is ranked once."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.mixed import read_mixed
from entrospan._data.options import Seed, as_number
from entrospan._progress import progress_bar
from entrospan.estimators._information import Variable, mutual_information
from entrospan.estimators._means import exponential_mean, one_minus
from entrospan.estimators._request import Request
from entrospan.estimators._rows import distinct_rows, read_pair

_ROWS_IN_TASK = 50_000  # summed over its pairs: long enough to outweigh handing it to a thread


def mutual_information_scores(
    X: ArrayLike, y: ArrayLike, *, order: float = 1, rng: Seed = 0, workers: int | None = None
) -> FloatArray:
    """Estimate the mutual information of each column with a target.

    It serves as the `score_func` of scikit-learn's `SelectKBest`, for classes or a number alike.

    Parameters
    ----------
    X : array-like of shape (n, d)
        Numbers, flags or categories. Nothing need say which.
    y : array-like of shape (n,)
        Numbers, or class labels of any type.
    order, rng, workers
        As for `renyi_mutual_information`, with a single order.

    Returns
    -------
    ndarray of shape (d,)
        In nats. A score near 0 can dip below it.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> X = np.random.default_rng(0).normal(size=(5000, 3))
    >>> scores = es.mutual_information_scores(X, np.where(X[:, 1] > 0, "up", "down"))
    >>> abs(scores).round(1)
    array([0. , 0.7, 0. ])
    """
    request = Request(as_number("order", order), rng, workers)
    features, target = (table.points for table in read_pair(X, y, "X", None))
    if target.shape[1] != 1:
        raise ValueError(f"y must be one column, got shape {target.shape}")
    d = features.shape[1]
    points = distinct_rows(np.hstack([features, target]), "X", False, request.rng, d=2).points
    return _between_columns(points, [(j, d) for j in range(d)], request)


def pairwise_mutual_information(
    X: ArrayLike, *, order: float = 1, rng: Seed = 0, workers: int | None = None
) -> Any:
    """Estimate the mutual information of every two columns.

    Parameters
    ----------
    X : array-like of shape (n, d)
        Numbers, flags or categories.
    order, rng, workers
        As for `renyi_mutual_information`, with a single order.

    Returns
    -------
    ndarray or data frame of shape (d, d)
        Symmetric, in nats. A data frame gives one of its own kind, with its labels. The diagonal
        holds each column's information about itself: the entropy of categories, and for a
        continuous column ln n, the most that n rows can show.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> X = np.random.default_rng(0).normal(size=(5000, 3))
    >>> X[:, 2] = X[:, 0] ** 2 + X[:, 2]
    >>> abs(es.pairwise_mutual_information(X)[0, 1:]).round(1)
    array([0. , 0.4])
    """
    request = Request(as_number("order", order), rng, workers)
    table = read_mixed(X, "X")
    _core.require_finite(table.points, "X")
    points = distinct_rows(table.points, "X", False, request.rng, d=2).points
    matrix = np.diag([_self_information(column, request.orders[0]) for column in points.T])
    first, second = np.triu_indices(len(matrix), 1)
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    matrix[first, second] = matrix[second, first] = _between_columns(points, pairs, request)
    return _labelled_like(X, matrix)


def _between_columns(
    points: FloatArray, pairs: Sequence[tuple[int, int]], request: Request
) -> FloatArray:
    variables = [Variable(column[np.newaxis], request.rng) for column in points.T]
    threads, request.workers = request.workers or _core.usable_cores(), 1
    size = max(_ROWS_IN_TASK // len(points), 1)

    def estimate(start: int) -> list[float]:
        some = ((variables[i], variables[j]) for i, j in pairs[start : start + size])
        return [mutual_information(x, y, request)[0].value for x, y in some]

    starts = range(0, len(pairs), size)
    values: list[float] = []
    with ThreadPoolExecutor(threads) as pool, progress_bar("mutual information") as report:
        for some in pool.map(estimate, starts):
            values += some
            report(len(values) / len(pairs))
    return np.array(values)


def _self_information(column: FloatArray, order: float) -> float:
    shares = np.unique(column, return_counts=True)[1] / len(column)
    return 0.0 - exponential_mean(np.log(shares), one_minus(order), shares)


def _labelled_like(table: Any, matrix: FloatArray) -> Any:
    if nw.dependencies.is_pandas_like_dataframe(table):
        return type(table)(matrix, index=table.columns, columns=table.columns)
    frame = nw.from_native(table, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return matrix
    return nw.from_numpy(matrix, frame.columns, backend=frame.implementation).to_native()
