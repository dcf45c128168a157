"""Sends windows to the unit cube, where the reference's own points are uniform."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.labels import Labels
from entrospan.reference import Conditional, Gaussian, Reference, Uniform
from entrospan.reference._scores import EDGE_SCORE

_OUTSIDE = -1.0  # any value off the cube tells the core that a point is outside the support
_COARSEST_WALKED = 16.0


class Flattening(ABC):
    """A reference's transform, with rounded values spread over their cells.

    `known_steps` holds each column's grid step, or NaN where the windows must show it.
    """

    def __init__(self, known_steps: FloatArray, columns: Labels, seed: int) -> None:
        self.known_steps = known_steps
        self.dim = len(known_steps)
        self.columns = columns
        self.seed = seed

    @abstractmethod
    def to_cube(self, windows: FloatArray, steps: FloatArray) -> FloatArray:
        """Transform finite windows of shape (b, n, d), each without regard to the others."""

    def in_core(self, window: int, steps: FloatArray) -> _core.GaussianTransform | None:
        """Return a transform that the core can run in place of `to_cube`, if there is one."""
        return None

    def try_out(self, points: FloatArray) -> None:  # noqa: B027
        """Raise now if these finite points would make a later window fail."""

    def offsets(self, windows: FloatArray) -> FloatArray:
        """Return a uniform number for each value, with one row for each point."""
        return _core.spreading_offsets(windows, self.seed).reshape(-1, self.dim)


class DistributionFlattening(Flattening):
    """The exact transform of a reference distribution."""

    def __init__(self, reference: Reference, steps: FloatArray | None, seed: int) -> None:
        known = np.full(reference.dim, np.nan) if steps is None else steps
        super().__init__(known, reference.columns, seed)
        self._reference = reference

    def to_cube(self, windows: FloatArray, steps: FloatArray) -> FloatArray:
        reference = self._reference
        points = windows.reshape(-1, self.dim)
        # A value on the support's edge is no sign of a change, so it stands where a window's
        # outermost value would.
        edge = 0.5 / windows.shape[1]
        if type(reference) is Uniform:
            if steps.any():
                points = reference.spread(points, steps, self.offsets(windows))
            cube = reference.unchecked_transform(points)
            cube[cube == 0], cube[cube == 1] = edge, 1 - edge
            cube[(points < reference.low) | (points > reference.high)] = _OUTSIDE
        else:
            if steps.any():
                scores = reference.spread_scores(points, steps, self.offsets(windows))
            else:
                scores = reference.unchecked_scores(points)
            cube = np.ascontiguousarray(special.ndtr(scores))
            cube[scores == -EDGE_SCORE], cube[scores == EDGE_SCORE] = edge, 1 - edge
            cube[np.isinf(scores)] = _OUTSIDE
        return cube.reshape(windows.shape)

    def try_out(self, points: FloatArray) -> None:
        # Only a user's own CDFs can fail on finite values.
        if isinstance(self._reference, Conditional) and len(points):
            self._reference.unchecked_transform(points)

    def in_core(self, window: int, steps: FloatArray) -> _core.GaussianTransform | None:
        gaussian = self._reference
        if type(gaussian) is not Gaussian:
            return None
        # The coarser the grid, in conditional standard deviations, the longer the walk that takes
        # values from an even spread in their cells to the density's. A window cannot tell the two
        # apart if the grid is fine enough.
        coarsest = float(np.linalg.norm(gaussian.whitening * steps, axis=0).max())
        if coarsest > _COARSEST_WALKED:
            return None
        is_fine = coarsest**2 * math.sqrt(window * self.dim) < 0.5
        return _core.GaussianTransform(
            gaussian.mean.tolist(),
            gaussian.whitening.ravel().tolist(),
            steps.tolist() if steps.any() else [],
            0 if is_fine else math.ceil(coarsest * (6 + coarsest)),
            self.seed,
        )
