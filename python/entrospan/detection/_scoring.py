"""Takes raw windows through a reference's transform to the core's scorer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._rounding import grid_steps
from entrospan.detection._flattening import Flattening

_VALUES_PER_BLOCK = 2**18  # bounds NumPy's temporaries, and the wait for Ctrl-C


class Scoring:
    """Scores a run of windows, fixing each column's grid at the first in which the column varies.

    `steps` holds the grid so far, with NaN for a column that is still open.
    """

    def __init__(
        self, scorer: _core.Scorer, flattening: Flattening, steps: FloatArray, workers: int
    ) -> None:
        self._scorer = scorer
        self._flattening = flattening
        self._workers = workers
        self.steps = steps.copy()

    def score(self, windows: FloatArray) -> list[NDArray[Any]]:
        """Return the statistic, p-value, alarm and cause of each window."""
        self._scorer.require_valid(windows[:1])
        count = self._settle_grid(windows)
        if count == len(windows) and (in_core := self._in_core(windows)):
            return list(self._scorer.score(windows, 0, in_core, self._workers)[:-1])
        self._scorer.require_valid(windows)
        size = windows_per_block(*windows.shape[1:])
        return self.score_blocks(windows[i : i + size] for i in range(0, len(windows) or 1, size))

    def score_blocks(self, blocks: Iterable[FloatArray]) -> list[NDArray[Any]]:
        """As `score`, for one or more blocks of valid windows."""
        parts = []
        for block in blocks:
            while (count := self._settle_grid(block)) < len(block):
                parts.append(self._score_on_grid(block[:count]))
                block = block[count:]
            parts.append(self._score_on_grid(block))
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _settle_grid(self, windows: FloatArray) -> int:
        """Learn what the first window shows, and return how many windows that grid serves."""
        is_open = np.isnan(self.steps)
        if len(windows) and is_open.any():
            first = windows[0]
            shown = is_open & (first != first[0]).any(axis=0)
            self.steps[shown] = grid_steps(first[:, shown])
            is_open &= ~shown
        if not is_open.any():
            return len(windows)
        stuck = windows[:, :, is_open]
        varying = np.flatnonzero((stuck != stuck[:, :1]).any(axis=(1, 2)))
        return int(varying[0]) if len(varying) else len(windows)

    def _in_core(self, windows: FloatArray) -> _core.GaussianTransform | None:
        return self._flattening.in_core(windows.shape[1], self._steps_in_use())

    def _steps_in_use(self) -> FloatArray:
        return np.fmax(self.steps, 0)

    def _score_on_grid(self, windows: FloatArray) -> tuple[NDArray[Any], ...]:
        in_core = self._in_core(windows)
        if in_core is None and len(windows):
            windows = self._flattening.to_cube(windows, self._steps_in_use())
        return self._scorer.score(windows, 0, in_core, self._workers)[:-1]


def windows_per_block(window: int, dim: int) -> int:
    """Return how many windows to transform at once."""
    return max(1, _VALUES_PER_BLOCK // (window * dim))
