"""The transform of a reference distribution: stages for the core, or else one step in Python."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.ties import Cells, window_cells
from entrospan.detection._stages import dequantising
from entrospan.detection._tabulating import tabulated
from entrospan.reference import Conditional, Gaussian, Independent, Reference, Uniform
from entrospan.reference._dequantising import scores_in_cells

_VALUES_PER_BLOCK = 2**18  # bounds NumPy's temporaries, and the wait for Ctrl-C


def stages_of(reference: Reference, steps: FloatArray | None) -> list[_core.Stage]:
    """Return the stages that take raw values to the cube, or none if that needs Python code."""
    first = dequantising(steps, [0] * reference.dim)
    if type(reference) is Gaussian:
        return [first, _core.Whitening(reference.mean, reference.whitening.T), _core.NormalCdf()]
    if type(reference) is Uniform:
        sides = np.column_stack([reference.low, reference.high])
        columns = [_core.Marginal(_core.Table(side, [0, 1]), [], side.tolist()) for side in sides]
        return [first, _core.Marginals(columns)]
    if type(reference) is Independent:
        tables = itertools.chain.from_iterable(map(tabulated, reference._marginals))
        return [first, _core.Marginals(list(tables))]
    return []


@dataclass(frozen=True)
class PythonStep:
    """Takes windows to the cube through a reference's own methods."""

    reference: Reference
    steps: FloatArray | None
    seed: int

    def windows_per_block(self, window: int) -> int:
        return max(1, _VALUES_PER_BLOCK // (window * self.reference.dim))

    def try_out(self, points: FloatArray) -> None:
        """Raise now if these finite points would make a later window fail."""
        if isinstance(self.reference, Conditional) and len(points):
            self.reference.unchecked_transform(points)

    def to_cube(self, windows: FloatArray) -> FloatArray:
        """Transform valid windows, each without regard to the others."""
        cubes = np.empty_like(windows)
        size = self.windows_per_block(windows.shape[1])
        for start in range(0, len(windows), size):
            block = windows[start : start + size]
            cubes[start : start + size] = self._block_to_cube(block).reshape(block.shape)
        return cubes

    def _block_to_cube(self, windows: FloatArray) -> FloatArray:
        _, n, dim = windows.shape
        points = windows.reshape(-1, dim)
        below, above, is_atom = window_cells(windows, self.steps)
        cells = Cells(below.reshape(-1, dim), above.reshape(-1, dim), is_atom.reshape(-1, dim))
        if cells.above.any():
            seeds = _core.window_seeds(windows, self.seed)[:, np.newaxis]
            row_seeds = np.add(seeds, np.arange(n, dtype=np.uint64)).astype(np.uint64).ravel()
            draws = itertools.count()

            def uniforms(rows: IndexArray) -> FloatArray:
                return _core.seeded_uniforms(row_seeds[rows], next(draws), dim)

            scores = scores_in_cells(self.reference, points, cells, uniforms, n)
        else:
            scores = self.reference.unchecked_scores(points)
        cube = special.ndtr(scores)
        # The support's edge is no sign of a change, so it stands where the outermost value would.
        on_edge = self.reference._on_edge(points, scores) & (cells.above == 0)
        cube[on_edge] = np.clip(cube[on_edge], 0.5 / n, 1 - 0.5 / n)
        return np.where(np.isinf(scores), cube + np.sign(scores), cube)
