"""Brings two samples to one precision, since storage and rounding alone are no difference."""

from __future__ import annotations

from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan._data.arrays import FloatArray

# Relative gaps between two versions of one value: after arithmetic, and after printing 6 digits.
_ARITHMETIC_ERROR, _PRINTING_ERROR = 2.0**-46, 2.0**-17
_LEAST_ROWS, _LEAST_LEVELS = 10, 4  # fewer are no evidence of a grid
_MOST_MISFIT = 0.12  # in steps: lets through whole degrees Fahrenheit, in Celsius to one decimal
_LOG_CHANCE = np.log(1e-5)  # that the rows on a grid fall to one sample by luck


class _Grid(NamedTuple):
    """Multiples of `step` from `origin`, or else numbers of so many significant `digits`."""

    step: float = 0.0
    origin: float = 0.0
    digits: int = 0

    def steps(self, values: FloatArray) -> FloatArray | float:
        if not self.digits:
            return self.step
        decades = np.floor(np.log10(np.maximum(np.abs(values), 1e-290)))
        return np.asarray(10.0 ** (decades + 1 - self.digits))

    def phases(self, values: FloatArray) -> FloatArray:
        """Return how far each value is from the grid, in steps from -1/2 to 1/2."""
        cells = (values - self.origin) / self.steps(values)
        return np.asarray(cells - np.rint(cells))

    def holds(self, lines: FloatArray) -> NDArray[np.bool_]:
        return np.asarray(~(np.abs(self.phases(lines)) > 1e-3).any(axis=1))

    def nominal(self) -> _Grid:
        """Return the grid as it might be stated, for any column."""
        return _Grid(float(f"{self.step:.6g}"), 0, self.digits)

    def rounded(self, values: FloatArray, nudges: FloatArray | float = 0.0) -> FloatArray:
        steps = self.steps(values)
        return np.asarray(np.rint((values - self.origin) / steps + nudges) * steps + self.origin)


def at_common_precision(
    first: FloatArray,
    second: FloatArray,
    rng: np.random.Generator,
    steps: FloatArray | None = None,
) -> tuple[FloatArray, FloatArray]:
    """Return copies of two tables, with each column at the coarser of its two precisions.

    NaN stays, and so do columns that are rounded alike. `steps` states each column's grid, with 0
    for none and NaN where the values must show it.
    """
    pool = np.empty((first.shape[1], len(first) + len(second)))
    np.concatenate([first.T, second.T], axis=1, out=pool)
    samples = pool[:, : len(first)], pool[:, len(first) :]
    steps = np.full(len(pool), np.nan) if steps is None else steps
    with np.errstate(all="ignore"):
        for dtype in (np.float32, np.float16):
            for narrow, wide in permutations(samples):
                for j in _stored_as(dtype, narrow):
                    stored = wide[j].astype(dtype)
                    np.copyto(wide[j], stored, where=np.isfinite(stored))
        _align_ties(pool, len(first), np.isnan(steps), rng)
        for j in np.flatnonzero((steps > 0) & np.isfinite(pool).any(axis=1)):
            _round_as_stated(samples[0][j], samples[1][j], steps[j], rng)
    return np.ascontiguousarray(samples[0].T), np.ascontiguousarray(samples[1].T)


def _align_ties(
    pool: FloatArray, split: int, may_round: NDArray[np.bool_], rng: np.random.Generator
) -> None:
    """Precision shows only in ties, and the least gaps clear most tied columns at a glance."""
    ordered = np.sort(pool)
    tied = np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1))
    pooled = _least_gaps(ordered[tied])
    for j in tied[pooled[1] <= _PRINTING_ERROR]:
        _merge_versions(pool[j])
    for coarse, fine in permutations(np.hsplit(pool, [split])):
        ordered = np.sort(coarse[tied])
        has_ties = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
        is_sparser = (_least_gaps(ordered) > 1.5 * pooled).any(axis=0)
        found: Counter[_Grid] = Counter()
        for j in tied[has_ties & is_sparser & may_round[tied]]:
            for grid, misfit in _grids_through(_present(coarse[j])):
                if _is_coarser(grid, misfit, _present(coarse[j]), _present(fine[j])):
                    _round_both(coarse[j], fine[j], grid, rng)
                    found[grid.nominal()] += 1
        # A whole table is often rounded alike, which may leave a column too few values to show it.
        for grid in (grid for grid, columns in found.most_common(1) if columns > 1):
            for j in tied[grid.holds(coarse[tied]) & ~grid.holds(fine[tied]) & may_round[tied]]:
                _round_both(coarse[j], fine[j], grid, rng)


def _least_gaps(ordered: FloatArray) -> FloatArray:
    """Return each sorted line's least gap between two values: outright, and relative to them."""
    gaps = np.diff(ordered)
    gaps[~(gaps > 0)] = np.inf
    both = gaps, gaps / np.abs(ordered[:, 1:])
    return np.array([np.fmin.reduce(each, axis=1, initial=np.inf) for each in both])


def _present(values: FloatArray) -> FloatArray:
    return values[~np.isnan(values)]


def _stored_as(dtype: type[np.floating], columns: FloatArray) -> list[np.intp]:
    """Find the columns that fit a narrow type and use its last bits, as round numbers do not."""

    def fits(values: FloatArray) -> NDArray[np.bool_]:
        return np.asarray(((values.astype(dtype) == values) | np.isnan(values)).all(axis=1))

    bits = np.finfo(dtype).nmant + 1
    likely = np.flatnonzero(fits(columns[:, :8]))
    values = columns[likely]
    is_inexact = (values != np.rint(values)) | (np.abs(values) > 2**bits)
    likely, values = likely[is_inexact.any(axis=1)], values[is_inexact.any(axis=1)]
    shortened = np.ldexp(np.frexp(values)[0], bits - 3)
    likely = likely[fits(values) & (shortened > np.floor(shortened)).any(axis=1)]
    return [j for j in likely if len(np.unique(_present(columns[j]))) >= _LEAST_LEVELS]


def _merge_versions(column: FloatArray) -> None:
    """Make one value of 0.1 + 0.2 and 0.3, or of 1/3 and 0.333333, without regard to samples."""
    levels, rows, counts = np.unique(column, return_inverse=True, return_counts=True)
    gaps = np.diff(levels)
    around = np.r_[np.inf, gaps, np.inf]
    is_tied = (counts[:-1] + counts[1:] > 2) | (2 * len(levels) < len(column))
    is_lone = is_tied & (gaps < np.fmin(around[:-2], around[2:]) / 100)
    is_whole = levels == np.rint(levels)
    is_same = gaps <= np.where(is_lone, _PRINTING_ERROR, _ARITHMETIC_ERROR) * np.abs(levels[1:])
    starts = np.r_[True, ~is_same | (is_whole[1:] & is_whole[:-1])]
    column[:] = levels[starts][np.cumsum(starts) - 1][rows]


def _grids_through(values: FloatArray) -> list[tuple[_Grid, float]]:
    """Return the grids that the values lie on, each with its worst misfit in steps."""
    levels = np.unique(values)
    if len(values) < _LEAST_ROWS or len(levels) < _LEAST_LEVELS:
        return []
    gaps = np.diff(levels)
    cells = np.r_[0, np.cumsum(np.rint(gaps / gaps[gaps < 1.5 * gaps.min()].mean()))]
    step = (levels[-1] - levels[0]) / cells[-1]
    even = _Grid(step, np.mean(levels - step * cells))
    misfit = np.abs(even.phases(levels)).max()
    grids = [(even, misfit)] if misfit < _MOST_MISFIT else []
    mantissas = levels / _Grid(digits=1).steps(levels) * 10.0 ** np.arange(7)[:, np.newaxis]
    misfits = np.abs(mantissas - np.rint(mantissas)).max(axis=1)
    for place in np.flatnonzero(misfits < 1000 * _PRINTING_ERROR)[:1]:  # versions were merged
        grids.append((_Grid(digits=int(place) + 1), misfits[place]))
    # The widest cells come first, so that few values are rounded twice.
    return sorted(grids, key=lambda found: -np.max(found[0].nominal().steps(levels)))


def _is_coarser(grid: _Grid, misfit: float, coarse: FloatArray, fine: FloatArray) -> bool:
    """Say whether `fine` clearly divides the cells of a grid that `coarse` lies on."""
    tolerance, levels = 1e-3 + 1.5 * misfit, np.unique(fine)
    phases = np.sort(grid.phases(levels))
    if len(phases) < _LEAST_LEVELS:
        return False
    # A shifted copy of the grid is a change, and so is one imputed value off it.
    if np.mean(np.abs(phases - phases[len(phases) // 2]) <= tolerance) > 0.7:
        return False
    n, on_grid = len(coarse), np.count_nonzero(np.abs(grid.phases(fine)) <= tolerance)
    log_chance = special.betaln(n + 1, len(fine) + 1) - special.betaln(n + 1, on_grid + 1)
    if log_chance > _LOG_CHANCE:
        return False
    # Each may be off the other's grid.
    width = np.median(grid.steps(levels))
    return all(np.median(own.steps(levels)) <= width for own, _ in _grids_through(fine))


def _round_as_stated(
    first: FloatArray, second: FloatArray, step: float, rng: np.random.Generator
) -> None:
    """The grid passes through a value of the sample that fits it better."""

    def grid_of(values: FloatArray) -> _Grid:
        return _Grid(step, np.nanmin(values, initial=np.inf))

    def misfit(values: FloatArray) -> float:
        phases = np.abs(grid_of(values).phases(_present(values)))
        return float(phases.mean()) if len(phases) else np.inf

    coarse, fine = sorted((first, second), key=misfit)
    _round_both(coarse, fine, grid_of(coarse), rng)


def _round_both(
    coarse: FloatArray, fine: FloatArray, grid: _Grid, rng: np.random.Generator
) -> None:
    """Round in place. What `fine` held before its own rounding is lost, and so is the rule for
    halves, so take the reading that agrees best with `coarse`."""
    coarse[:] = grid.rounded(coarse)
    own_step = np.diff(np.unique(_present(fine))).min(initial=np.inf)
    widths = np.where(own_step < 0.75 * grid.steps(fine), own_step / grid.steps(fine), 0)
    readings = [grid.rounded(fine, (rng.random(len(fine)) - 0.5) * widths)]
    readings.append(grid.rounded(fine, 1e-6 * np.sign(fine)))  # halves away from 0
    if not grid.digits and abs(grid.phases(np.zeros(1))[0]) < 1e-6:  # to even, as NumPy does
        per_unit = float(f"{1 / grid.step:.9g}")
        readings.append(grid.rounded(np.rint(fine * per_unit) / per_unit))
    fine[:] = min(readings, key=lambda reading: _chi_squared(coarse, reading))
    # One number must not come out in two versions, as 1000 can from the decades on either side.
    both = np.r_[coarse, fine]
    _merge_versions(both)
    coarse[:], fine[:] = np.split(both, [len(coarse)])


def _chi_squared(first: FloatArray, second: FloatArray) -> float:
    cells = np.unique(np.r_[first, second], return_inverse=True)[1]
    totals = np.bincount(cells)
    counts = np.bincount(cells[: len(first)], minlength=len(totals))
    return float(np.sum((counts - totals * len(first) / len(cells)) ** 2 / totals))
