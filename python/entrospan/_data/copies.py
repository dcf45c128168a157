"""Tells copies of a row from rows that are identical only because their columns have ties."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray

_NEIGHBOURS = 4
_RARE_TIE = 0.02  # where fewer of the cells around a row are occupied, a repeat is a copy
_EXCESS, _FULL = 2.5, 0.9  # with so many times too many repeats, only a full grid explains one
_FOLLOWING = 0.3  # the share of two labels' rows, and of all rows, in which they agree
_MOST_SAMPLED = 4096
_ATOM_SHARE, _ATOM_EXCESS = 0.01, 10  # of the rows; times the usual count of a repeated row
_LEAST_LEVELS = 8  # fewer values than this, or than the root of n, are categories
_LABEL_ROWS = 8  # with fewer rows to each, whole numbers are more likely identifiers than labels


def copy_groups(points: FloatArray) -> IndexArray:
    """Return each row's group, from 0 up. Only copies share one. NaN is a value like any other.

    Identical rows are no copies if rounding or categories explain them, or if they are an atom.
    """
    n = len(points)
    ordered = np.sort(points.T)
    if not ((ordered[:, 1:] == ordered[:, :-1]) | np.isnan(ordered[:, :-1])).any(axis=1).all():
        return np.arange(n)
    levels, codes = zip(*(np.unique(each, return_inverse=True) for each in points.T), strict=True)
    cells = np.column_stack(codes)
    order = np.lexsort(codes)
    is_first = np.r_[True, np.diff(cells[order], axis=0).any(axis=1)]
    counts = np.diff(np.flatnonzero(is_first), append=n)
    is_copied = counts > 1
    if is_copied.any():
        is_copied &= ~_are_ties(cells[order[is_first]], counts, list(levels))
        is_copied &= ~_are_atoms(counts)
    groups = np.empty(n, dtype=np.int64)
    groups[order] = np.cumsum(is_first | ~is_copied.repeat(counts)) - 1
    return groups


def _are_atoms(counts: IndexArray) -> NDArray[np.bool_]:
    usual = np.quantile(counts, 0.9, method="lower")
    return np.asarray(counts > max(_ATOM_SHARE * counts.sum(), _ATOM_EXCESS * usual))


def _are_ties(cells: IndexArray, counts: IndexArray, levels: list[FloatArray]) -> NDArray[np.bool_]:
    """Mark the distinct rows, given as indices into `levels`, that chance could have repeated."""
    n, is_repeated = counts.sum(), counts > 1
    sizes = np.array([len(each) for each in levels])
    with np.errstate(all="ignore"):
        log_gaps = [np.log(np.diff(each)).clip(None, 1e3) for each in levels]
    is_few = sizes < max(_LEAST_LEVELS, math.sqrt(n))
    is_full = is_few | np.array([_recurring(each, 1, 0.1) > len(each) / 2 for each in log_gaps])
    if is_full.all() and np.log(sizes).sum() <= math.log(n):
        return is_repeated
    # On a grid that is mostly empty, gaps still recur exactly.
    is_grid = is_full | [_recurring(each, 8, 1e-3) > 1 + len(each) / 50 for each in log_gaps]
    if len(levels) > 1:
        is_grid &= sizes < len(cells)  # else it identifies the rows
    is_tie = is_repeated.copy()
    # A continuous value does not recur by chance. One that other rows share is an atom or a cell.
    for column in cells.T[~is_grid]:
        is_tie &= np.bincount(column)[column] > 1
    if is_tie.any():
        is_tie[is_tie] = _are_crowded(cells, counts, is_tie)
    if len(levels) > 1 and is_full.all() and sizes.max() * _LABEL_ROWS < n:
        # Labels that mostly follow from one another leave most cells empty, and tie all the same.
        totals = np.sort([np.bincount(column, counts)[column] for column in cells.T], axis=0)
        follows = counts > _FOLLOWING * totals[1]
        is_tie |= follows & (counts @ follows > _FOLLOWING * n)
    return is_tie


def _are_crowded(
    cells: IndexArray, counts: IndexArray, chosen: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Say which chosen rows have enough occupied cells around them for a tie to be likely."""
    places = cells.astype(np.float64)
    index, k = _core.NeighbourIndex(places), min(_NEIGHBOURS + 1, len(cells))
    sides = np.ptp(places[index.query(places[chosen], k, 1)[1]], axis=1) + 1
    log_occupancies = math.log(k) - np.log(sides).sum(axis=1)
    if _are_too_many(cells, counts, index):
        return np.asarray(log_occupancies > math.log(_FULL))
    is_crowded = log_occupancies > math.log(_RARE_TIE)
    # If the grid explains most repeats it explains the rest: sparse tails have ties too.
    return np.asarray(is_crowded | (is_crowded.sum() > np.sum(counts > 1) / 2))


def _are_too_many(cells: IndexArray, counts: IndexArray, index: _core.NeighbourIndex) -> bool:
    """Say whether far more pairs of rows are identical than a grid explains.

    On a true grid, about as many pairs share a cell as are one step apart in the likeliest
    direction. Heaps add to the first, but no more than they would in independent columns.
    """
    n, d = counts.sum(), cells.shape[1]
    usual = np.flatnonzero(counts <= _LABEL_ROWS * np.median(counts))
    usual = usual[:: 1 + len(usual) // _MOST_SAMPLED]
    chances = np.prod(
        [(np.bincount(each, counts)[each[usual]] - 1) / n for each in cells.T], axis=0
    )
    rows = index.query(cells[usual].astype(np.float64), min(2 * _NEIGHBOURS + 1, len(cells)), 1)[1][
        :, 1:
    ]
    steps = (cells[rows] - cells[usual, np.newaxis]).reshape(-1, d)
    directions = np.unique(steps @ np.random.default_rng(0).random(d), return_inverse=True)[1]
    apart = np.bincount(directions, (counts[rows] * counts[usual, np.newaxis]).ravel()).max(
        initial=0
    )
    expected = max(apart, n * counts[usual] @ chances)
    return bool(counts[usual] @ (counts[usual] - 1) > _EXCESS * expected + 20)


def _recurring(log_gaps: FloatArray, reach: int, tolerance: float) -> int:
    """Count the gaps that equal one of the next few. Chance gives reach * tolerance / 2 of them."""
    is_equal = np.zeros(len(log_gaps), dtype=bool)
    for lag in range(1, reach + 1):
        is_equal[:-lag] |= np.abs(log_gaps[lag:] - log_gaps[:-lag]) < tolerance
    return int(is_equal.sum())
