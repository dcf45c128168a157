"""Points with a density: rounded values are dequantised, and points without one are refused."""

from __future__ import annotations

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan._data.labels import Labels
from entrospan._data.options import as_written
from entrospan._data.scaling import ColumnScaling
from entrospan._data.ties import Cells, dequantise, local_cells
from entrospan._maps.cloud import Cloud, thinned
from entrospan.estimators._gross import MOST_LEFT_OUT
from entrospan.reference import Gaussian

_LEAST_POINTS = 8
_COARSE = 0.4  # standard deviations: an even draw in such a cell adds 0.007 nats
_DEPENDENT = 1e-12  # the least eigenvalue of a correlation matrix; float32 noise is 1e-14


class NoDensityError(ValueError):
    """The points have no density in as many dimensions as they have columns."""


def least_points(d: int) -> int:
    """Return the fewest points from which we estimate anything in `d` dimensions."""
    return max(_LEAST_POINTS, d + 3)


def require_enough(n: int, d: int, name: str, which: str = "") -> None:
    """Refuse `n` points, described by `which`, if they are too few."""
    if n < least_points(d):
        hint = "; rows are points, so it may be transposed" if d >= n and not which else ""
        raise NoDensityError(
            f"{name} has {n} point(s){which} in {d} dimension(s), "
            f"but at least {least_points(d)} are needed{hint}"
        )


def continuous(
    points: FloatArray,
    steps: FloatArray | None,
    rng: np.random.Generator,
    name: str,
    labels: Labels,
) -> FloatArray:
    """Return distinct `points` dequantised and without their few atoms, or refuse them."""
    require_density(points, name, labels)
    cells = local_cells(points, steps)
    if cells.is_atom.any():
        is_atom = np.asarray(cells.is_atom.any(axis=1))
        if is_atom.mean() > MOST_LEFT_OUT:
            column = cells.is_atom.sum(axis=0).argmax()
            values, counts = np.unique(points[cells.is_atom[:, column], column], return_counts=True)
            raise NoDensityError(
                f"column {_label(column, labels)} of {name} has repeated values on no grid "
                f"({as_written(values[counts.argmax()])} appears {counts.max()} times, in "
                f"{counts.max() / len(points):.1%} of the rows), so there is no density in "
                f"{points.shape[1]} dimension(s). Drop those rows or, if it was rounded, state the "
                "step as `resolution`"
            )
        points, cells = points[~is_atom], cells.of_rows(~is_atom)
    return _dequantised(points, cells, rng) if cells.above.any() else points


def _dequantised(points: FloatArray, cells: Cells, rng: np.random.Generator) -> FloatArray:
    """Draw each value within its cell: evenly, unless the density changes much across a cell."""
    scaling = ColumnScaling.robust(points)
    scaled = scaling.apply(points)
    below, above = (np.minimum(each / scaling.scales, 1e9) for each in (cells.below, cells.above))
    widths = np.sqrt(np.mean((below + above) ** 2, axis=0)) + 1e-6
    # In units of a cell, rounding has added 1/12 to each variance (Sheppard's correction).
    variances, axes = np.linalg.eigh(
        np.atleast_2d(np.cov(scaled.clip(-1e3, 1e3) / widths, rowvar=False))
    )
    if variances[0] > _COARSE**-2:
        return dequantise(points, cells, rng)
    root = widths[:, np.newaxis] * axes * np.sqrt(np.maximum(variances - 1 / 12, 1 / 100))
    gaussian = Gaussian(scaled.clip(-1e3, 1e3).mean(axis=0), root @ root.T)
    moved = gaussian.dequantise(scaled, Cells(below, above, cells.is_atom), rng)
    return np.asarray(points + (moved - scaled) * scaling.scales)


def require_density(points: FloatArray, name: str, labels: Labels) -> None:
    """Refuse points that are too few, or that lie in a hyperplane."""
    n, d = points.shape
    require_enough(n, d, name, " that are distinct")
    for column in (j for j in range(d) if (points[:, j] == points[0, j]).all()):
        raise NoDensityError(
            f"column {_label(column, labels)} of {name} is constant "
            f"({as_written(points[0, column])}), so there is no density in {d} dimension(s)"
        )
    if d == 1:
        return
    for most in (max(256, 8 * d), n):
        values = Cloud.standardised(thinned(points.T, most).T).values
        # Seen from a central point, a far one is only a direction, and cannot pass for a line.
        sizes = np.abs(values).max(axis=0)
        rays = (values - values[:, sizes.argmin(), np.newaxis]) / np.maximum(sizes, 1)
        variances, directions = np.linalg.eigh(rays @ rays.T)
        if variances[0] > _DEPENDENT * variances[-1]:
            return
    involved = np.flatnonzero(np.abs(directions[:, 0]) > 1e-4)
    raise NoDensityError(
        f"columns {', '.join(_label(column, labels) for column in involved)} of {name} are "
        f"linearly dependent, so there is no density in {d} dimensions"
    )


def _label(column: int | np.intp, labels: Labels) -> str:
    return str(column) if labels is None else repr(labels[column])
