"""References whose columns are independent."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.options import as_written
from entrospan.reference._base import Reference
from entrospan.reference._marginal import Marginal
from entrospan.reference._parameters import as_vector, labels_of
from entrospan.reference._scores import EDGE_PROBABILITY


class Uniform(Reference):
    """The uniform distribution on a box, edges included.

    Parameters
    ----------
    low, high : array-like of shape (d,), or a number
        Opposite corners. A number stands for every column of the other corner.

    Examples
    --------
    >>> from entrospan.reference import Uniform
    >>> Uniform(0, [10, 4]).transform([[1, 1]])
    array([[0.1 , 0.25]])
    """

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        columns = labels_of("low", low) or labels_of("high", high)
        start, stop = as_vector(low, "low", columns), as_vector(high, "high", columns)
        if len(start) != len(stop) and min(len(start), len(stop)) > 1:
            raise ValueError(f"low has {len(start)} columns, but high has {len(stop)}")
        super().__init__(max(len(start), len(stop)), columns)
        self.low[:], self.high[:] = start, stop
        with np.errstate(over="ignore"):
            self._widths = self.high - self.low
        for column in np.flatnonzero((self._widths <= 0) | np.isinf(self._widths)):
            raise ValueError(
                f"high must be above low by a finite width, but column {column} runs "
                f"from {as_written(self.low[column])} to {as_written(self.high[column])}"
            )

    def unchecked_transform(self, points: FloatArray) -> FloatArray:
        return (np.clip(points, self.low, self.high) - self.low) / self._widths

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        below, above = values - self.low, self.high - values
        nearest = np.minimum(below, above)
        tails = np.maximum(nearest, 0) / self._widths
        tails[(tails == 0) & (nearest >= 0)] = EDGE_PROBABILITY
        return np.copysign(special.ndtri(tails), np.where(below < above, -1.0, 1.0))


class Independent(Reference):
    """Independent columns, each with its own distribution.

    Parameters
    ----------
    marginals : sequence or dict of continuous SciPy distributions
        Frozen or new style, one for each column. A dict's keys name the columns. A distribution
        whose parameters are vectors stands for that many columns.

    Examples
    --------
    >>> from scipy import stats
    >>> from entrospan.reference import Independent
    >>> Independent([stats.norm(5, 2), stats.expon()]).normal_scores([[7, -1]])
    array([[  1., -inf]])
    """

    def __init__(self, marginals: Iterable[Any] | Mapping[Any, Any]) -> None:
        if not isinstance(marginals, Iterable):
            raise TypeError(f"marginals must be a list or a dict, got {type(marginals).__name__}")
        named = dict(marginals if isinstance(marginals, Mapping) else enumerate(marginals))
        if not named:
            raise ValueError("marginals is empty: give one distribution for each column")
        self._marginals = [
            Marginal(distribution, f"the distribution of column {label!r}")
            for label, distribution in named.items()
        ]
        stops = np.cumsum([marginal.width for marginal in self._marginals]).tolist()
        self._blocks = [slice(*ends) for ends in zip([0, *stops], stops, strict=False)]
        super().__init__(stops[-1], tuple(named) if isinstance(marginals, Mapping) else None)
        if self.columns is not None and len(self.columns) != self.dim:
            raise ValueError("a named marginal must be one column, but one has vector parameters")
        for block, marginal in zip(self._blocks, self._marginals, strict=True):
            self.low[block], self.high[block] = marginal.low, marginal.high
        self._has_gaps = any(marginal.has_gaps for marginal in self._marginals)

    def unchecked_transform(self, points: FloatArray) -> FloatArray:
        return self._by_column(Marginal.cdf, points)

    def unchecked_scores(self, points: FloatArray) -> FloatArray:
        scores = super().unchecked_scores(points)
        if self._has_gaps:
            scores[self._by_column(Marginal.in_gap, points)] = np.inf
        return scores

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        return self._by_column(Marginal.scores, values)

    def spread(self, points: FloatArray, steps: FloatArray, offsets: FloatArray) -> FloatArray:
        spread = super().spread(points, steps, offsets)
        if not self._has_gaps:
            return spread
        # Half of a cell may hang over a gap: fold it onto the half that does not.
        return np.where(self._by_column(Marginal.in_gap, spread), 2 * points - spread, spread)

    def spread_scores(
        self, points: FloatArray, steps: FloatArray, offsets: FloatArray
    ) -> FloatArray:
        scores = super().spread_scores(points, steps, offsets)
        if self._has_gaps:
            start, stop = (self.unchecked_transform(points + half * steps) for half in (-0.5, 0.5))
            scores[(start == stop) & self._by_column(Marginal.in_gap, points)] = np.inf
        return scores

    def _is_independent(self) -> bool:
        return True

    def _by_column(
        self, method: Callable[[Marginal, FloatArray], NDArray[Any]], points: FloatArray
    ) -> NDArray[Any]:
        pairs = zip(self._marginals, self._blocks, strict=True)
        return np.hstack([method(marginal, points[:, block]) for marginal, block in pairs])
