"""What every reference distribution offers."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.labels import Labels
from entrospan._data.tables import Table, read_table
from entrospan._data.ties import Cells
from entrospan.reference._dequantising import points_in_cells
from entrospan.reference._scores import score_between


class Reference(ABC):
    """A continuous distribution, known through its conditional CDFs.

    Sending each column through its CDF given the columns before it (the Rosenblatt transform)
    makes the distribution's own samples uniform on the unit cube.

    `transform` and `normal_scores` take any array-like. The other methods are for loops: they
    check nothing, and take what `read` returns.

    Attributes
    ----------
    dim : int
        The number of columns.
    columns : tuple or None
        Their labels, if the parameters had any. Data frames are matched to them by name.
    low, high : ndarray of shape (dim,)
        A box that holds the support; infinite where no bound is known.

    Examples
    --------
    >>> from entrospan.reference import Gaussian
    >>> reference = Gaussian(mean=[0, 0], cov=[4, 1])
    >>> reference.transform([[0, 40]])
    array([[0.5, 1. ]])
    >>> reference.normal_scores([[0, 40]])
    array([[ 0., 40.]])
    """

    def __init__(self, dim: int, columns: Labels = None) -> None:
        self.dim = dim
        self.columns = columns
        self.low: FloatArray = np.full(dim, -np.inf)
        self.high: FloatArray = np.full(dim, np.inf)

    def __repr__(self) -> str:
        labels = "" if self.columns is None else f", columns={list(self.columns)}"
        return f"{type(self).__name__}(dim={self.dim}{labels})"

    def transform(self, x: ArrayLike) -> FloatArray:
        """Send the points `x` to the unit cube. Those beyond the support land on its faces."""
        return self.unchecked_transform(self.read(x))

    def normal_scores(self, x: ArrayLike) -> FloatArray:
        """Return the standard normal quantiles of the transform, without its saturation.

        A score is infinite exactly when the point is outside the support. The support's edge
        is inside, and scores -8.2 or 8.2.
        """
        return self.unchecked_scores(self.read(x))

    def read(self, x: ArrayLike, name: str = "x", *, allow_empty: bool = False) -> FloatArray:
        """Validate `x`, and return it as float64 of shape (n, dim) in our order of columns."""
        return matched_to(self, read_table(x, name, allow_empty=allow_empty), name).points

    def unchecked_transform(self, points: FloatArray) -> FloatArray:
        """`transform` for validated points."""
        return special.ndtr(self.unchecked_scores(points))

    def unchecked_scores(self, points: FloatArray) -> FloatArray:
        """`normal_scores` for validated points."""
        return self.conditional_scores(points, points)

    @abstractmethod
    def conditional_scores(self, values: FloatArray, given: FloatArray) -> FloatArray:
        """Return, in column j, the normal score of ``values[:, j]`` given ``given[:, :j]``."""

    def spread(self, points: FloatArray, steps: FloatArray, offsets: FloatArray) -> FloatArray:
        """Spread rounded values evenly over the part of their cell that is in the support.

        `steps` holds each column's grid step (0 leaves it alone), and `offsets` a uniform number
        in [0, 1) for each value. A value whose whole cell is outside the support stays outside.
        """
        start, stop = self._supported_cells(points, steps)
        inside = np.minimum(start + offsets * (stop - start), stop)
        return np.where(start <= stop, inside, points)

    def spread_scores(
        self, points: FloatArray, steps: FloatArray, offsets: FloatArray
    ) -> FloatArray:
        """Return normal scores drawn between F(x - step / 2) and F(x + step / 2).

        Unlike `spread`, this follows the reference's density within each cell, so its own
        rounded samples stay uniform however coarse the grid (exactly, for independent columns).
        """
        given = self.spread(points, steps, offsets)
        start = self.conditional_scores(points - steps / 2, given)
        stop = self.conditional_scores(points + steps / 2, given)
        return score_between(start, stop, offsets)

    def dequantise(self, points: FloatArray, cells: Cells, rng: np.random.Generator) -> FloatArray:
        """Move each rounded row within its cells, to a place drawn from our own density there.

        With correlated columns most of a cell may be nearly empty, which an even draw ignores.
        """
        return points_in_cells(self, points, cells, lambda rows: rng.random((len(rows), self.dim)))

    def _log_density(self, points: FloatArray, steps: FloatArray) -> FloatArray:
        """Return the log density up to a constant, from differences far smaller than `steps`."""
        scores = self.conditional_scores(points, points)
        with np.errstate(invalid="ignore", divide="ignore"):
            slopes = self.conditional_scores(points + 1e-4 * steps, points) - scores
            logs = np.where(steps > 0, np.log(slopes), 0) - scores**2 / 2
        return np.where(np.isfinite(logs).all(axis=1), np.nan_to_num(logs).sum(axis=1), -np.inf)

    def _is_independent(self) -> bool:
        return self.dim == 1

    def _on_edge(self, points: FloatArray, scores: FloatArray) -> NDArray[np.bool_]:
        """Mark the values that lie exactly on the edge of the support."""
        return np.asarray((points == self.low) | (points == self.high))

    def _saturated_rows(self, scores: FloatArray) -> NDArray[np.bool_]:
        """Given the scores of distinct points, mark the rows that rounding has made unreliable."""
        return np.zeros(len(scores), dtype=bool)

    def _supported_cells(
        self, points: FloatArray, steps: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        return np.maximum(points - steps / 2, self.low), np.minimum(points + steps / 2, self.high)


def matched_to(reference: Reference, table: Table, name: str) -> Table:
    """Return the table in the reference's order of columns."""
    points, columns, given = table.matched(reference.columns, name)
    if points.shape[1] != reference.dim and len(points):
        raise ValueError(
            f"the reference has {reference.dim} column(s), but {name} has {points.shape[1]}: "
            f"its shape is {points.shape}, with one row for each point"
        )
    return Table(points.reshape(-1, reference.dim), columns, given)
