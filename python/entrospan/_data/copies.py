"""Tells copies of a row from rows that are identical only because their columns have ties."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray

_NEIGHBOURS = 4
_RARE_TIE = 0.02  # where fewer of the cells around a row are occupied, a repeat is a copy
_ATOM_SHARE, _ATOM_EXCESS = 0.01, 10  # of the rows; times the usual count of a repeated row
_LEAST_LEVELS = 8  # fewer values than this, or than the root of n, are categories
_LABEL_ROWS = 8  # with fewer rows to each, whole numbers are more likely identifiers than labels
_SAME_GAP = 0.1  # in logs; a twentieth of a continuous column's gaps are so close to the next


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
    is_repeated = counts > 1
    sizes = np.array([len(each) for each in levels])
    regularity = np.array([_regularity(each, counts.sum()) for each in levels])
    is_grid = regularity > _SAME_GAP / 2 + 4 * np.sqrt(_SAME_GAP / 2 / sizes)
    is_grid |= regularity > 0.5
    # Labels that follow from one another leave most cells empty, and are ties all the same.
    if len(cells) <= 2 * sizes.max() and counts.mean() > _LABEL_ROWS and regularity.min() > 0.5:
        return is_repeated
    if len(levels) > 1:
        is_grid &= sizes < len(cells)  # else it identifies the rows
    is_tie = is_repeated.copy()
    # A continuous value does not recur by chance. One that other rows share is an atom or a cell.
    for column in cells.T[~is_grid]:
        is_tie &= np.bincount(column)[column] > 1
    if is_tie.any():
        is_crowded = _log_occupancies(cells, is_tie) > math.log(_RARE_TIE)
        # If the grid explains most repeats it explains the rest: sparse tails have ties too.
        is_tie[is_tie] = is_crowded | (is_crowded.sum() > is_repeated.sum() / 2)
    return is_tie


def _regularity(levels: FloatArray, n: int) -> float:
    """Return the share of gaps between the sorted `levels` that are as wide as the next."""
    if len(levels) < max(_LEAST_LEVELS, math.sqrt(n)):
        return 1.0
    with np.errstate(all="ignore"):
        return float(np.mean(np.abs(np.diff(np.log(np.diff(levels)))) < _SAME_GAP))


def _log_occupancies(cells: IndexArray, chosen: NDArray[np.bool_]) -> FloatArray:
    """Return the share of occupied cells in the box that holds each chosen row's neighbours."""
    places = cells.astype(np.float64)
    k = min(_NEIGHBOURS + 1, len(cells))
    around = places[_core.NeighbourIndex(places).query(places[chosen], k, 1)[1]]
    return np.asarray(math.log(k) - np.log1p(np.ptp(around, axis=1)).sum(axis=1))
