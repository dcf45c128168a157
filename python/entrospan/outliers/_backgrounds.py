"""The clutter, known by a distribution or by a sample, as the scores need it.

A background gives coordinates in which to measure the points, the log volume that one point would
have to itself there if all of them were clutter, and probes: points drawn as the clutter is.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.copies import copy_groups
from entrospan._data.scaling import LARGEST_COORDINATE, ColumnScaling
from entrospan._data.ties import Cells, dequantise, local_cells
from entrospan._density import NeighbourDensity
from entrospan.outliers._cloud import distinct_rows
from entrospan.reference import Reference

_FAR_POINTS_EXPECTED = 0.05  # in a whole sample of pure clutter
_FAR_DENSITY = 0.01  # the clutter's peak density times this is what a far cluster has to beat
_SHEET_GAP = 2.0

_LEAST_SAMPLE = 32


class KnownBackground:
    """Flattens a distribution to the unit cube, without piling far points on the cube's faces.

    Points where it has next to no mass keep their own geometry, on parallel sheets. One extra
    coordinate names the sheet: 0 for the cube, positive for the far tails (measured in normal
    scores), negative for the outside of the support (measured in scaled columns).
    """

    def __init__(self, reference: Reference, points: FloatArray) -> None:
        self._reference = reference
        self.dequantise = reference.dequantise
        self._count = len(points)
        self._scaling = ColumnScaling.robust(points)
        self._far_score = -special.ndtri(_FAR_POINTS_EXPECTED / (2 * points.size))
        self._far_slope = _FAR_DENSITY ** (1 / reference.dim) / np.sqrt(2 * np.pi)

    def embed(self, points: FloatArray) -> FloatArray:
        reference = self._reference
        scores = reference.unchecked_scores(points)
        flat = _on_cube_sheet(special.ndtr(scores))
        off_edge = (points != reference.low) & (points != reference.high)
        far = ((np.abs(scores) > self._far_score) & off_edge).any(axis=1)
        flat[far, :-1] = self._far_slope * scores[far].clip(-LARGEST_COORDINATE, LARGEST_COORDINATE)
        flat[far, -1] = _SHEET_GAP
        outside = np.isinf(scores).any(axis=1)
        flat[outside, :-1] = self._far_slope * self._scaling.apply(points[outside])
        flat[outside, -1] = -_SHEET_GAP
        return flat

    def clutter_volumes(self, embedded: FloatArray, volumes: FloatArray) -> FloatArray:
        # A far cluster cannot be clutter, so it must outrank the chance clumps in the cube.
        in_far_cluster = (embedded[:, -1] != 0) & (volumes < -np.log(self._count))
        return np.asarray(-np.log(self._count * np.where(in_far_cluster, _FAR_DENSITY, 1)))

    def probes(self, rng: np.random.Generator) -> FloatArray:
        count = max(self._count, min(8 * self._count, 2**15))
        probes = rng.random((count, self._reference.dim))
        probes[:, 0].sort()  # so that successive queries visit the same part of the index
        return _on_cube_sheet(probes)


class SampledBackground:
    """Reads the clutter's density off the neighbours in a sample of it."""

    def __init__(
        self,
        sample: FloatArray,
        points: FloatArray,
        steps: FloatArray | None,
        rng: np.random.Generator,
        workers: int,
    ) -> None:
        if sample.shape[1] != points.shape[1]:
            raise ValueError(
                f"the background has {sample.shape[1]} column(s), but X has {points.shape[1]}"
            )
        self.dequantise = dequantise
        self._scaling = ColumnScaling.robust(sample)
        self._sample = distinct_rows(self.embed(continuous(sample, steps, dequantise, rng))).points
        if len(self._sample) < _LEAST_SAMPLE:
            raise ValueError(
                f"a background sample needs at least {_LEAST_SAMPLE} distinct points, "
                f"got {len(self._sample)}"
            )
        neighbours = min(64, int(np.sqrt(len(self._sample))))
        self._density = NeighbourDensity(self._sample, neighbours, workers)
        self._log_size_ratio = np.log(len(self._sample) / len(points))
        # Beyond the sample's reach the clutter is taken to be as dense as in its sparsest part,
        # or any stray point out there would count as signal.
        self._largest_volume = np.quantile(self._density.log_volumes(), 0.98)

    def embed(self, points: FloatArray) -> FloatArray:
        return self._scaling.apply(points)

    def clutter_volumes(self, embedded: FloatArray, volumes: FloatArray) -> FloatArray:
        capped = np.minimum(self._density.log_volumes(embedded), self._largest_volume)
        return np.asarray(capped + self._log_size_ratio)

    def probes(self, rng: np.random.Generator) -> FloatArray:
        return self._sample


def continuous(
    points: FloatArray,
    steps: FloatArray | None,
    move: Callable[[FloatArray, Cells, np.random.Generator], FloatArray],
    rng: np.random.Generator,
) -> FloatArray:
    """Dequantise rounded values with `move`. Copies of a row stay together, and atoms stay put."""
    _, firsts, groups = np.unique(copy_groups(points), return_index=True, return_inverse=True)
    below, above, is_atom = local_cells(points[firsts], steps)
    if steps is None:
        below[is_atom] = above[is_atom] = 0
    if not above.any():
        return points
    return move(points[firsts], Cells(below, above, is_atom), rng)[groups]


def _on_cube_sheet(cube_points: FloatArray) -> FloatArray:
    return np.column_stack([cube_points, np.zeros(len(cube_points))])
