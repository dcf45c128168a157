"""A reference given by the user's own conditional CDFs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.options import as_written
from entrospan.reference._base import Reference
from entrospan.reference._far_tails import SATURATED_SCORE, far_scores
from entrospan.reference._scores import EDGE_SCORE, ROUNDED_SCORE, require_probabilities

ConditionalCdf: TypeAlias = Callable[[FloatArray, FloatArray], ArrayLike]

# A mixture's CDF levels off at the sum of its weights, which may miss 1 by a few roundings.
_SUM_ERROR = 2.0**-50


class Conditional(Reference):
    """Any distribution whose conditional CDFs you can write down.

    Parameters
    ----------
    cdfs : sequence or dict of callables
        ``cdfs[j](values, before)`` is the CDF of column j at `values`, of shape (n,), given the
        columns before it, of shape (n, j). A dict's keys name the columns.

    Notes
    -----
    A value is outside the support if its CDF has come to an end before it. If the CDF has only
    rounded to 0 or 1, as a Gaussian's does 8 standard deviations up, the value is inside at an
    unknown depth: a detector takes it as far out, `normal_scores` refuses it, and so does a
    divergence that it could change. The reference pickles if the functions do.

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

    def normal_scores(self, x: ArrayLike) -> FloatArray:
        points = self.read(x)
        scores = self.unchecked_scores(points)
        for row, column in np.argwhere(_is_saturated(scores)):
            raise ValueError(
                f"cdfs[{column}] has saturated at the value {as_written(points[row, column])}: it "
                f"rounds to {int(scores[row, column] > 0)}, and so does not say how far out that is"
            )
        return scores

    def unchecked_transform(self, points: FloatArray) -> FloatArray:
        return special.ndtr(self.conditional_scores(points, points))

    def unchecked_scores(self, points: FloatArray) -> FloatArray:
        return self._with_far_tails(self.conditional_scores(points, points), points, points)

    def spread_scores(
        self, points: FloatArray, steps: FloatArray, offsets: FloatArray
    ) -> FloatArray:
        scores = super().spread_scores(points, steps, offsets)
        if np.isfinite(scores).all():
            return scores
        return self._with_far_tails(scores, points, self.spread(points, steps, offsets))

    def _on_edge(self, points: FloatArray, scores: FloatArray) -> NDArray[np.bool_]:
        return np.asarray(np.abs(scores) == EDGE_SCORE)

    def _saturated_rows(self, scores: FloatArray) -> NDArray[np.bool_]:
        lost = _is_saturated(scores)
        # Shortly before it rounds, a CDF has so few values left that points come to share them.
        sizes = np.abs(scores)
        is_far = (sizes > ROUNDED_SCORE) & (sizes != EDGE_SCORE)
        for column in np.flatnonzero(is_far.any(axis=0)):
            rows = np.flatnonzero(is_far[:, column])
            _, kinds, counts = np.unique(
                scores[rows, column], return_inverse=True, return_counts=True
            )
            lost[rows, column] |= counts[kinds] > 1
        return np.asarray(lost.any(axis=1) & np.isfinite(scores).all(axis=1))

    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        scores = np.empty_like(values)
        for column in range(self.dim):
            scores[:, column] = special.ndtri(self._cdf(column, values[:, column], given))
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
            just_inside = ends + (points - ends) * 1e-6
            np.copyto(ends, points, where=np.isinf(self.conditional_scores(just_inside, points)))
        return start, stop

    def _with_far_tails(
        self, scores: FloatArray, points: FloatArray, given: FloatArray
    ) -> FloatArray:
        """Look closer at the infinite scores. It takes about a hundred calls of their CDFs."""
        for column in np.flatnonzero(np.isinf(scores).any(axis=0)).tolist():
            is_possible = np.isfinite(scores[:, :column]).all(axis=1)
            rows = np.flatnonzero(np.isinf(scores[:, column]) & is_possible)
            if len(rows):
                side = np.sign(scores[rows, column])
                tail = partial(self._tail, column, side, given[rows])
                with np.errstate(all="ignore"):
                    scores[rows, column] = side * far_scores(tail, side * points[rows, column])
        return scores

    def _tail(
        self, column: int, side: FloatArray, given: FloatArray, mirrored: FloatArray
    ) -> FloatArray:
        """Return the mass beyond ``side * mirrored``: above it for a side of 1, below for -1."""
        probabilities = self._call(column, side * mirrored, given)
        return np.where(side > 0, 1 - probabilities, probabilities)

    def _cdf(self, column: int, values: FloatArray, given: FloatArray) -> FloatArray:
        probabilities = self._call(column, values, given)
        require_probabilities(probabilities, values, f"cdfs[{column}]")
        return np.clip(probabilities, 0, 1)

    def _call(self, column: int, values: FloatArray, given: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):  # copies, as the function may write to its arguments
            answer = self.cdfs[column](values.copy(), given[:, :column].copy())
        probabilities = np.asarray(answer, dtype=np.float64)
        if probabilities.shape != values.shape:
            raise ValueError(
                f"cdfs[{column}] must return shape {values.shape}, got {probabilities.shape}"
            )
        return np.where(np.abs(probabilities - 1) < _SUM_ERROR, 1.0, probabilities)


def _is_saturated(scores: FloatArray) -> NDArray[np.bool_]:
    return np.isfinite(scores) & (np.abs(scores) >= SATURATED_SCORE)
