"""A reference given by the user's own conditional CDFs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from entrospan._validation import FloatArray
from entrospan.reference._base import Reference
from entrospan.reference._scores import EDGE_SCORE

ConditionalCdf: TypeAlias = Callable[[FloatArray, FloatArray], ArrayLike]

_ROUNDING = 1e-9  # how far a CDF may stray from [0, 1], and a value from the support's edge


class Conditional(Reference):
    """Any distribution whose conditional CDFs you can write down.

    Parameters
    ----------
    cdfs : sequence or dict of callables
        ``cdfs[j](values, before)`` is the CDF of column j at `values`, of shape (n,), given the
        columns before it, of shape (n, j). A dict's keys name the columns.

    Notes
    -----
    The CDFs are all that is known, so a value around which one stays at exactly 0 or 1 is outside
    the support. The reference pickles if the functions do.

    Examples
    --------
    Uniform on the triangle 0 < y < x < 1:

    >>> from entrospan.reference import Conditional
    >>> triangle = Conditional([
    ...     lambda x, before: x.clip(0, 1) ** 2,
    ...     lambda y, before: (y / before[:, 0]).clip(0, 1),
    ... ])
    >>> triangle.transform([[0.5, 0.1]])
    array([[0.25, 0.2 ]])
    """

    def __init__(self, cdfs: Iterable[ConditionalCdf] | Mapping[Any, ConditionalCdf]) -> None:
        if not isinstance(cdfs, Iterable):
            raise TypeError(f"cdfs must be a list or a dict, got {type(cdfs).__name__}")
        self.cdfs = tuple(cdfs.values() if isinstance(cdfs, Mapping) else cdfs)
        if not self.cdfs:
            raise ValueError("cdfs is empty: give one function for each column")
        for column, cdf in enumerate(self.cdfs):
            if not callable(cdf):
                raise TypeError(f"cdfs[{column}] must be a function, got {type(cdf).__name__}")
        super().__init__(len(self.cdfs), tuple(cdfs) if isinstance(cdfs, Mapping) else None)

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        scores = np.empty_like(values)
        for column in range(self.dim):
            scores[:, column] = self._column_scores(column, values[:, column], given)
            # Given a value that cannot occur, or only just, later CDFs may well be undefined.
            undefined = np.flatnonzero(np.isnan(scores[:, column]))
            for row in undefined[(np.abs(scores[undefined, :column]) < EDGE_SCORE).all(axis=1)]:
                raise ValueError(f"cdfs[{column}] returned NaN for the value {values[row, column]}")
            scores[undefined, column] = 0
        return scores

    def _supported_cells(
        self, points: FloatArray, steps: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        # The edge is unknown, so a cell that crosses it keeps only its inner half.
        start, stop = points - steps / 2, points + steps / 2
        for ends in (start, stop):
            np.copyto(ends, points, where=np.isinf(self.conditional_scores(ends, points)))
        return start, stop

    def _column_scores(self, column: int, values: FloatArray, given: FloatArray) -> FloatArray:
        scores = special.ndtri(self._cdf(column, values, given))
        rows = np.flatnonzero(np.isinf(scores))
        if len(rows):
            side = np.sign(scores[rows])
            inward = values[rows] - side * _ROUNDING * np.maximum(np.abs(values[rows]), 1)
            on_edge = special.ndtri(self._cdf(column, inward, given[rows])) != scores[rows]
            scores[rows[on_edge]] = side[on_edge] * EDGE_SCORE
        return scores

    def _cdf(self, column: int, values: FloatArray, given: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):  # copies, as the function may write to its arguments
            answer = self.cdfs[column](values.copy(), given[:, :column].copy())
        probabilities = np.asarray(answer, dtype=np.float64)
        if probabilities.shape != values.shape:
            raise ValueError(
                f"cdfs[{column}] must return shape {values.shape}, got {probabilities.shape}"
            )
        for row in np.flatnonzero(np.abs(probabilities - 0.5) > 0.5 + _ROUNDING):
            raise ValueError(
                f"cdfs[{column}] returned {probabilities[row]:g} for the value {values[row]:g}, "
                "but a CDF lies in [0, 1], even outside the support"
            )
        return np.clip(probabilities, 0, 1)
