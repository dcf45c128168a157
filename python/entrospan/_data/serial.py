"""Serial dependence: does a row depend on those before it, and is that memory or mere sorting?"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy import polynomial
from numpy.typing import NDArray
from scipy import fft, special

from entrospan._data.arrays import FloatArray

TimeSeries: TypeAlias = bool | Literal["auto"]

_LEVEL = 0.005  # the chance of seeing dependence among independent rows
_LEAST_ROWS = 24
_MOST_ROWS = 2**17  # are looked at, in one stretch
_MOST_COLUMNS = 64  # are looked at, evenly spaced
_MOST_KURTOSIS = 50  # two rare values that happen to be close are no sign of memory
_MOST_GROUPS = 16
_SORTED_SHARE = 0.93  # of a column's changes go one way, if it is a key
_JAGGED = 0.8  # AR(1) with a coefficient of 0.36; see the `order` table of bench/streams.py
_SHARP = 2  # standard deviations, in the largest step between groups
_EXPLAINED = 5  # groups must shorten the memory by this factor


class RowOrder(NamedTuple):
    """What the order of the rows shows.

    `memory` is the number of rows that are worth one independent row. It is 1 for a table that was
    only sorted or grouped. `is_ambiguous` says that the rows might be read the other way: such a
    table as a recording, or a recording as a table.
    """

    memory: float
    is_ambiguous: bool = False


def memory_of(points: FloatArray, time_series: TimeSeries = "auto") -> float:
    """Return how many consecutive rows count as one independent row. Values may be NaN."""
    return row_order(points, time_series).memory


def require_time_series(time_series: object) -> None:
    if not isinstance(time_series, bool | np.bool_) and not (
        isinstance(time_series, str) and time_series == "auto"
    ):
        raise ValueError(f"time_series must be 'auto', True or False, got {time_series!r}")


def row_order(points: FloatArray, time_series: TimeSeries = "auto") -> RowOrder:
    """Look for dependence in each column's level and in its spread."""
    require_time_series(time_series)
    if not time_series or len(points) < _LEAST_ROWS:
        return RowOrder(1.0)
    columns = np.ascontiguousarray(points[:_MOST_ROWS, :: -(-points.shape[1] // _MOST_COLUMNS)].T)
    levels, sizes = _levels_and_sizes(columns)
    series = np.vstack([levels, sizes])
    if time_series != "auto":
        return RowOrder(_memory(series))
    if not _is_dependent(series):
        return RowOrder(1.0)
    is_key = _keys_among(columns)
    if is_key.any():
        # The other columns may follow the key, so only their closeness row by row is memory.
        rest = _levels_and_sizes(columns[~is_key])[0]
        keys = _levels_and_sizes(columns[is_key])[0]
        travel = 2 * np.abs(np.diff(keys)).sum(axis=1).max(initial=0)
        return RowOrder(1.0 if (_jaggedness(rest, travel) > _JAGGED).all() else _memory(rest), True)
    if (_jaggedness(levels) < _JAGGED).any():
        return RowOrder(_memory(series))
    return RowOrder(1.0 if _is_grouped(series) else _memory(series), True)


def correlation_times(values: FloatArray) -> FloatArray:
    """Return each column's integrated autocorrelation time, by Geyer's initial positive sequence.

    The variance of a long mean is so many times that of independent values. It is at least 1.
    """
    n = len(values)
    if n < 4:
        return np.ones(values.shape[1])
    size = fft.next_fast_len(2 * n, real=True)
    spectrum = fft.rfft(_standardised(values.T), size)
    correlations = fft.irfft(spectrum.real**2 + spectrum.imag**2, size)[:, : n - n % 2] / n
    pairs = correlations[:, ::2] + correlations[:, 1::2]
    is_initial = np.logical_and.accumulate(pairs > 0, axis=1)
    times = np.maximum(2 * (pairs * is_initial).sum(axis=1) - 1, 1)
    # Removing the mean takes about time / n from each correlation that was summed.
    lags = 4 * is_initial.sum(axis=1)
    return np.asarray(times / np.maximum(1 - lags / n, 0.25))


def _levels_and_sizes(columns: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return a row for the level of each column and for its size, both with tamed tails."""
    is_present = ~np.isnan(columns)
    if not is_present.any():
        return columns[:0], columns[:0]
    columns, is_present = columns[is_present.any(axis=1)], is_present[is_present.any(axis=1)]
    if not is_present.any(axis=0).all():
        columns = columns[:, is_present.any(axis=0)]
    ordered = np.sort(columns, axis=1)
    shares = np.array([[0.01], [0.5], [0.99]])
    places = (shares * (is_present.sum(axis=1) - 1)).round().astype(np.intp).T
    low, median, high = np.take_along_axis(ordered, places, axis=1).T[..., np.newaxis]
    levels = np.clip(columns, low, high) / 2 - median / 2
    levels /= np.maximum(np.maximum(high / 2 - median / 2, median / 2 - low / 2), 1e-300)
    return _without_rare(_standardised(levels)), _without_rare(_standardised(np.abs(levels)))


def _without_rare(series: FloatArray) -> FloatArray:
    squares = series * series
    kurtosis = np.einsum("ij,ij->i", squares, squares) / series.shape[1]
    return np.asarray(series[(kurtosis > 0) & (kurtosis < _MOST_KURTOSIS)])


def _standardised(rows: FloatArray) -> FloatArray:
    """Give each row a mean of 0 and a variance of 1, or 0 if it is constant. A gap becomes 0."""
    is_present = ~np.isnan(rows)
    rows = np.where(is_present, rows, 0)
    means = rows.sum(axis=1, keepdims=True) / np.maximum(is_present.sum(axis=1, keepdims=True), 1)
    centred = (rows - means) * is_present
    deviations = np.sqrt(np.einsum("ij,ij->i", centred, centred) / rows.shape[1])[:, np.newaxis]
    return np.asarray(centred / np.where(deviations > 1e-12 * np.abs(means), deviations, np.inf))


def _memory(series: FloatArray) -> float:
    return float(correlation_times(series.T).max()) if len(series) else 1.0


def _is_dependent(series: FloatArray) -> bool:
    """Test the correlations at lag 1, and the variance of block means at every length of block."""
    count, n = series.shape
    if count == 0:
        return False
    lagged = np.abs(series[:, 1:] @ series[:, :-1].T) / np.sqrt(n)
    # Products of two skewed values have long tails, which their own spread allows for.
    squares = series * series
    lagged /= np.sqrt(np.maximum(squares[:, 1:] @ squares[:, :-1].T / n, 1))
    pvalues = [
        2 * special.ndtr(-np.diag(lagged).max()) * count,
        2 * special.ndtr(-lagged.max()) * count**2,
    ]
    skewness = np.abs(np.einsum("ij,ij->i", squares, series)) / n
    sums, block, tests = series, 1, []
    while (blocks := sums.shape[1] // 2) >= 4:
        sums, block = sums[:, : 2 * blocks : 2] + sums[:, 1 : 2 * blocks : 2], 2 * block
        is_normal = block >= 4 * skewness**2  # nearly, for a sum of so many
        variation = np.einsum("ij,ij->i", sums, sums) / block
        tests.append(special.chdtrc(blocks - 1, variation[is_normal].max(initial=0)))
    pvalues.append(min(tests) * len(tests) * count)
    return bool(min(pvalues) * len(pvalues) < _LEVEL)


def _keys_among(columns: FloatArray) -> NDArray[np.bool_]:
    """Mark the columns that the rows were sorted or grouped by, each within the keys before it."""
    rises, falls = columns[:, 1:] > columns[:, :-1], columns[:, 1:] < columns[:, :-1]
    changes = (rises | falls).sum(axis=1)
    is_key = np.zeros(len(columns), bool)
    for j in np.flatnonzero((changes > 0) & (4 * changes < columns.shape[1])):
        # Each label is in one run. So is a reading that is held, but that is no whole number.
        labels = np.unique(columns[j])
        is_key[j] = len(labels) > changes[j] and not (labels > np.floor(labels)).any()
    while True:
        is_within = ~(rises | falls)[is_key].any(axis=0)
        up, down = (rises & is_within).sum(axis=1), (falls & is_within).sum(axis=1)
        is_new = (np.maximum(up, down) >= _SORTED_SHARE * (up + down)) & (2 * (up + down) > changes)
        if not (is_new & ~is_key).any():
            return is_key
        is_key |= is_new


def _jaggedness(series: FloatArray, travel: float = 0) -> FloatArray:
    """Return how far each series moves in one row, over how far it moves in a few.

    It is near 1 for independent noise around a level that seldom moves: the variogram is flat.
    That level may `travel` so far in all.
    """
    lag = 3 if series.shape[1] < 400 else 6
    near, far = (np.abs(series[:, k:] - series[:, :-k]).mean(axis=1) for k in (1, lag))
    far -= travel * lag / series.shape[1]
    return np.asarray(near / np.maximum(far, near) + 1 / np.sqrt(series.shape[1]))


def _is_grouped(series: FloatArray) -> bool:
    """Say whether a few sharp steps to new levels explain the dependence (binary segmentation)."""
    count, n = series.shape
    significant = special.chdtri(count, _LEVEL / n)
    pieces = [series]
    groups: list[FloatArray] = []
    while pieces:
        if len(pieces) + len(groups) > _MOST_GROUPS:
            return False
        piece = pieces.pop()
        centred = piece - piece.mean(axis=1, keepdims=True)
        before = np.arange(1, piece.shape[1])
        sums = centred.cumsum(axis=1)[:, :-1]
        gains = np.square(sums).sum(axis=0) * piece.shape[1] / (before * before[::-1])
        if gains.max(initial=0) <= significant * np.square(centred).mean() + 1e-9:
            groups.append(piece)
        else:
            pieces += np.hsplit(piece, [int(gains.argmax()) + 1])[::-1]
    groups = [group for group in groups if group.shape[1] > 2]  # else a cut that just missed
    if len(groups) < 2:
        return False
    means = np.array([group.mean(axis=1) for group in groups])
    sizes = np.array([group.shape[1] for group in groups])
    within = np.hstack([group - group.mean(axis=1, keepdims=True) for group in groups])
    noise = np.maximum(within.std(axis=1), 1e-9)
    steps = (means[:, np.newaxis] - means) / noise
    distances = np.square(steps).sum(axis=2) / (1 / sizes + 1 / sizes[:, np.newaxis])
    # A machine returns to its operating points, and a slow drift under noise takes small steps.
    returns = (distances[np.triu_indices(len(groups), 2)] < special.chdtri(count, _LEVEL)).any()
    # A ramp can be fitted by steps too, but a polynomial fits it better.
    smooth = polynomial.legendre.legvander(np.linspace(-1, 1, n), 2 * len(groups) - 1)
    unexplained = np.linalg.lstsq(smooth, series.T, rcond=None)[1].sum()
    is_sharp = np.abs(np.diagonal(steps, 1)).max() > _SHARP
    is_sharp &= np.square(within).sum() + significant * np.square(within).mean() / 2 < unexplained
    return bool(is_sharp and not returns and _EXPLAINED * _memory(within) < _memory(series))
