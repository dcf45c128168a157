"""From the rows that users hold to distinct points with a density, or to a clear refusal."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.labels import Labels
from entrospan._data.options import as_written
from entrospan._rounding import Resolution, grid_steps, spread
from entrospan.estimators._cloud import Warped, bounded, thinned
from entrospan.reference import Reference

MAX_COLUMNS = 256
_LEAST_POINTS = 8
_DEPENDENT = 1e-12  # the least eigenvalue of a correlation matrix; float32 noise is 1e-14
_RARE_TIE = 0.02  # where a cell expects fewer points than this, a repeat is a copy
_TIE_NEIGHBOURS = 4
_ATOM = 5  # rows that share a value which no grid explains
_MOST_IN_ATOMS = 0.1

Draw = Callable[[int | tuple[int, ...]], FloatArray]  # uniform numbers of a given shape


@dataclass(frozen=True)
class Sample:
    """Rows without copies, and each column's grid step (0 if it is continuous)."""

    points: FloatArray
    steps: FloatArray

    def continuous(self, draw: Draw) -> FloatArray:
        """Return the points, with rounded values spread over their cells."""
        if not self.steps.any():
            return self.points
        return spread(self.points, self.steps, draw(self.points.shape))

    def normal_scores(self, reference: Reference, draw: Draw) -> FloatArray:
        """The same after the reference's transform."""
        if not self.steps.any():
            return reference.unchecked_scores(self.points)
        return reference.spread_scores(self.points, self.steps, draw(self.points.shape))


def least_points(d: int) -> int:
    """Return the fewest points from which we estimate anything in `d` dimensions."""
    return max(_LEAST_POINTS, d + 3)


def require_enough(n: int, d: int, name: str, which: str = "") -> None:
    """Refuse `n` points, described by `which`, if they are too few."""
    if n < least_points(d):
        hint = "; rows are points, so it may be transposed" if d >= n and not which else ""
        raise ValueError(
            f"{name} has {n} point(s){which} in {d} dimension(s), "
            f"but at least {least_points(d)} are needed{hint}"
        )


def clean(points: FloatArray, resolution: Resolution, name: str, labels: Labels) -> Sample:
    """Return finite `points` as a sample with a density."""
    sample = without_repeats(points, resolution, name, labels)
    require_full_rank(sample.points, name, labels)
    return sample


def without_repeats(
    points: FloatArray, resolution: Resolution, name: str, labels: Labels
) -> Sample:
    """Find the grid of finite `points`, and drop the repeated rows that it does not explain."""
    n, d = points.shape
    require_enough(n, d, name)
    columns = np.sort(points.T)
    with np.errstate(over="ignore"):
        gaps = columns[:, 1:] - columns[:, :-1]
    if isinstance(resolution, str) and resolution == "auto" and _are_continuous(gaps):
        return Sample(points, np.zeros(d))
    ties = (gaps == 0).sum(axis=1)
    for column in np.flatnonzero(ties == n - 1):
        raise ValueError(
            f"column {_label(column, labels)} of {name} is constant, "
            f"so there is no density in {d} dimension(s)"
        )
    steps = grid_steps(points, resolution)
    if ties.all():
        points = points[_original_rows(points, steps)]
        if len(points) < n / 2:
            raise ValueError(
                f"{name} is mostly repeated rows ({n - len(points)} of {n}) that no rounding "
                f"explains, so there is no density in {d} dimension(s). Drop the copies, or "
                "state the grid's step as `resolution`"
            )
        require_enough(len(points), d, name, " that are distinct")
    for column in np.flatnonzero((ties > 0) & (steps == 0)):
        points = _without_atoms(points, column, f"column {_label(column, labels)} of {name}")
    return Sample(points, steps)


def standardise(points: FloatArray) -> Warped:
    """Return the points as a cloud with robust unit scales."""
    cloud = np.ascontiguousarray(points.T)
    ordered = np.sort(thinned(cloud, 1024))
    count = ordered.shape[1]
    centres = ordered[:, count // 2, np.newaxis]
    scales = ordered[:, -1 - count // 6] / 2 - ordered[:, count // 6] / 2
    if not scales.all():
        scales = np.where(scales > 0, scales, cloud.max(axis=1) / 2 - cloud.min(axis=1) / 2)
        scales[scales == 0] = 1

    def apply(others: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return bounded((others - centres) / scales[:, np.newaxis])

    return Warped(apply(cloud), np.full(len(points), np.log(scales).sum()), maps=(apply,))


def require_full_rank(points: FloatArray, name: str, labels: Labels = None) -> None:
    """Refuse points that lie in a hyperplane."""
    n, d = points.shape
    if d == 1:
        return
    for stride in (1 + n // 2048, 1):
        cloud = standardise(points[::stride]).cloud
        # Seen from a central point, a far one is only a direction, and cannot pass for a line.
        sizes = np.abs(cloud).max(axis=0)
        rays = (cloud - cloud[:, sizes.argmin(), np.newaxis]) / np.maximum(sizes, 1)
        variances, directions = np.linalg.eigh(rays @ rays.T)
        if variances[0] > _DEPENDENT * variances[-1]:
            return
    involved = np.flatnonzero(np.abs(directions[:, 0]) > 1e-4)
    raise ValueError(
        f"columns {', '.join(_label(column, labels) for column in involved)} of {name} are "
        f"linearly dependent, so there is no density in {d} dimensions"
    )


def _without_atoms(points: FloatArray, column: np.intp, label: str) -> FloatArray:
    """Drop the few rows in which a continuous column is stuck, clipped or filled in."""
    values, inverse, counts = np.unique(points[:, column], return_inverse=True, return_counts=True)
    in_atom = counts[inverse] >= _ATOM
    if in_atom.mean() > _MOST_IN_ATOMS:
        raise ValueError(
            f"{label} has repeated values on no grid ({as_written(values[counts.argmax()])} "
            f"appears {counts.max()} times in {len(points)}), so there is no density in "
            f"{points.shape[1]} dimension(s). Drop those rows or, if it was rounded, state the "
            "step as `resolution`"
        )
    return points[~in_atom]


def _are_continuous(gaps: FloatArray) -> bool:
    """Say whether no column has ties, or a grid that is coarse enough to matter."""
    middle = gaps.shape[1] // 2
    least, usual = gaps.min(axis=1), np.partition(gaps, middle)[:, middle]
    return bool(((least < usual / 10) & (least > 1e-9 * usual)).all())


def _label(column: int | np.intp, labels: Labels) -> str:
    return str(column) if labels is None else repr(labels[column])


def _original_rows(points: FloatArray, steps: FloatArray) -> IndexArray:
    """Return the rows to keep, ascending: all but the copies that rounding did not make."""
    n = len(points)
    order = np.lexsort(points.T)
    ordered = points[order]
    starts = np.flatnonzero(np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)])
    counts = np.diff(starts, append=n)
    keep = np.zeros(n, dtype=bool)
    if steps.all() and len(starts) < n:
        explained = _ties_are_likely(ordered[starts] / steps, counts > 1)
        keep[order] = np.repeat(explained, counts)
    keep[order[starts]] = True
    return np.flatnonzero(keep)


def _ties_are_likely(cells: FloatArray, repeated: np.ndarray) -> np.ndarray:
    """Say which `repeated` ones of the occupied `cells` have enough others around them."""
    d = cells.shape[1]
    k = min(_TIE_NEIGHBOURS, len(cells) - 1)
    radii = _core.NeighbourIndex(cells).query(cells[repeated], k + 1, 1)[0][:, -1]
    log_ball = d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
    crowded = math.log(k) - log_ball - d * np.log(np.maximum(radii, 1)) > math.log(_RARE_TIE)
    likely = np.zeros(len(cells), dtype=bool)
    # If most repeats are the grid's doing, so are the rest: sparse tails must not be thinned.
    likely[repeated] = crowded | (crowded.mean() > 0.5)
    return likely
