"""The slow part of a recorded column: a cycle that repeats, or a level that wanders."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft

from entrospan._data.arrays import FloatArray
from entrospan.detection._tails import markov_count

# These were chosen on the `generated` and `recorded` tables of bench/streams.py.
_PIECES = 100  # a column is judged by the means of so many stretches
_LEAST_LEVELS = 8  # if they are worth fewer independent ones, it wanders
_LEAST_CYCLES = 2.5
_HARMONICS = 3
_EXPLAINED = 0.75  # of their variance, by a cycle that counts


class Trend(NamedTuple):
    """`cycle` holds the repeating part's value at each row, if there is one."""

    wanders: bool
    cycle: FloatArray | None = None


def trend_of(column: FloatArray) -> Trend:
    """Look at a column that may have gaps."""
    size = max(len(column) // _PIECES, 1)
    pieces = column[: len(column) // size * size].reshape(-1, size)
    counts = (~np.isnan(pieces)).sum(axis=1)
    means = np.nansum(pieces / size, axis=1) * size / np.where(counts > 0, counts, np.nan)
    is_known = counts > 0
    if is_known.sum() < 2 * _HARMONICS + 2 or np.nanmin(means) == np.nanmax(means):
        return Trend(False)
    centred = np.where(is_known, means - np.nanmean(means), 0)
    unit = np.abs(centred).max()
    centred /= unit

    padded = 32 * len(means)
    peak = int(np.abs(fft.rfft(centred, padded)).argmax())
    if peak * len(means) >= _LEAST_CYCLES * padded:
        harmonics = _harmonics(np.arange(len(means)) * peak / padded)
        weights = np.linalg.lstsq(harmonics[is_known], centred[is_known], rcond=1e-3)[0]
        left = np.where(is_known, centred - harmonics @ weights, np.nan)
        if np.nansum(left**2) < (1 - _EXPLAINED) * np.sum(centred**2):
            places = (np.arange(len(column)) + 0.5) / size - 0.5
            cycle = unit * _harmonics(places * peak / padded) @ weights
            return Trend(markov_count(left) < _LEAST_LEVELS / 2, cycle)
    return Trend(markov_count(means) < _LEAST_LEVELS)


def _harmonics(turns: FloatArray) -> FloatArray:
    angles = 2 * np.pi * np.outer(turns, np.arange(1, _HARMONICS + 1))
    return np.column_stack([np.ones(len(turns)), np.cos(angles), np.sin(angles)])
