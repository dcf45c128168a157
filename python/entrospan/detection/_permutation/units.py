"""Chooses the units that can be exchanged between two samples when nothing has changed.

A sample's units are an array of row numbers in the pool, with one unit on each line.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.copies import copy_groups
from entrospan._data.serial import TimeSeries, memory_of
from entrospan.detection._permutation.pool import runs

_ENOUGH_UNITS = 128  # in the smaller sample; relabelling more of them adds cost but no power
_LARGEST_RATIO, _ALWAYS_READ = 50, 50_000  # more rows in the larger sample add 1% to a z-score
_RARE_REPEATS = 16  # a row that recurs more often is a common value
# Chosen on `recordings` in bench/drift.py. A gap and a block are measured in memories.
_GAP, _BLOCK, _LEAST_BLOCKS = 0.85, 2, 6


def exchangeable_units(
    points: FloatArray,
    split: int,
    time_series: TimeSeries,
    rng: np.random.Generator,
    *,
    single_rows: bool = False,
) -> list[IndexArray]:
    """Return the units of the samples before and after row `split`.

    Recordings are cut into blocks, with gaps in which one block is forgotten before the next.
    """
    samples = _without_copies(points, split, rng)
    memory = _shared_memory([points[rows] for rows in samples], time_series)
    gap = math.ceil(_GAP * (memory - 1))
    room = (min(map(len, samples)) + gap) // _LEAST_BLOCKS - gap
    block = np.arange(1 if single_rows else np.clip(room, 1, math.ceil(_BLOCK * (memory - 1) + 1)))
    return [
        rows[np.arange(len(rows) - block[-1])[:: len(block) + gap, np.newaxis] + block]
        for rows in samples
    ]


def merged(samples: list[IndexArray], rng: np.random.Generator) -> list[IndexArray]:
    """Join the units of large samples at random, so that relabelling costs the same at any size."""
    fewest, length = min(units.shape for units in samples)
    size = max(fewest // _ENOUGH_UNITS, 1)
    most = max(_LARGEST_RATIO * fewest, _ALWAYS_READ // length)
    return [
        units[rng.permutation(len(units))[: min(len(units), most) // size * size]].reshape(
            -1, size * length
        )
        for units in samples
    ]


def _without_copies(points: FloatArray, split: int, rng: np.random.Generator) -> list[IndexArray]:
    """Return each sample's rows. If both have copies of rows, one stands for each group.

    It is chosen at random, so a row that is in both samples favours neither.
    """
    everything = np.split(np.arange(len(points)), [split])
    hashes = _hashed(points)
    if any(len(np.unique(hashes[rows])) == len(rows) for rows in everything):
        return everything
    groups = _with_confined_repeats(copy_groups(points), hashes, split)
    most = min(np.bincount(groups[rows]).max() for rows in everything)
    # A row that is repeated far more often than any in the other sample is a change.
    is_kept = np.bincount(groups)[groups] > 2 * most
    order = rng.permutation(len(points))
    is_kept[order[np.unique(groups[order], return_index=True)[1]]] = True
    kept = [rows[is_kept[rows]] for rows in everything]
    return kept if most > 1 and min(map(len, kept)) > 1 else everything


def _with_confined_repeats(
    groups: IndexArray, hashes: NDArray[np.uint64], split: int
) -> IndexArray:
    """Ties fall on both samples. If rare repeats keep to one, they too are copies, even where the
    columns are coarse enough to explain them."""
    _, kinds, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    is_rare = (sizes > 1) & (sizes <= _RARE_REPEATS)
    is_confined = np.bincount(kinds[:split], minlength=len(sizes)) % sizes == 0
    share = split / len(hashes)
    chances = share ** sizes[is_rare] + (1 - share) ** sizes[is_rare]
    if is_confined[is_rare].sum() <= chances.sum() + 2 * np.sqrt(chances @ (1 - chances)):
        return groups
    return np.where(is_rare[kinds], len(groups) + kinds, groups)


def _hashed(points: FloatArray) -> NDArray[np.uint64]:
    bits = (points + 0.0).view(np.uint64)  # -0.0 becomes 0.0
    multipliers = np.arange(3, 2 * points.shape[1] + 2, 2, dtype=np.uint64) ** 41
    return np.asarray((bits ^ bits >> np.uint64(32)) @ multipliers)


def _shared_memory(samples: list[FloatArray], time_series: TimeSeries) -> float:
    """Two stretches of one series both have its memory, though a short one may not show it.

    A change that begins within one sample also looks like memory, but only in that sample.
    """
    if time_series != "auto":
        return max(memory_of(sample, time_series) for sample in samples)
    short, long = sorted(samples, key=len)
    in_long = _memory_beyond_sorting(long)
    if 2 * len(short) < len(long):
        return in_long
    in_short = _memory_beyond_sorting(short)
    if (in_long > 1) == (in_short > 1):
        return (in_long + in_short) / 2
    return min(max(in_long, in_short), memory_of(short if in_long > 1 else long, True))


def _memory_beyond_sorting(points: FloatArray) -> float:
    """Sorting leaves the rows' own order only where all its keys tie, so look for memory there.

    A stream's rising column may be its clock. Here that would be a difference between the samples
    in any case, unless it only counts the rows.
    """
    while (memory := memory_of(points)) > 1:
        lines = (np.where(np.isnan(line), np.inf, line) for line in points.T)
        key = next(filter(_is_sort_key, lines), None)
        if key is None:
            break
        starts, lengths = runs(key[np.newaxis])
        points = points[starts[lengths.argmax()] :][: lengths.max()]
    return memory


def _is_sort_key(line: FloatArray) -> bool:
    changes = np.count_nonzero(line[1:] != line[:-1])
    if changes == 0 or changes >= len(np.unique(line)):
        return False
    if 4 * changes < len(line) and (line == np.rint(line)).all():
        return True  # labels, which may be grouped in any order
    steps = np.diff(line[np.isfinite(line)] / 2)
    is_monotone = (steps >= 0).all() or (steps <= 0).all()
    is_counter = changes == len(line) - 1 and np.allclose(steps, steps[:1], rtol=0.01, atol=0)
    return bool(is_monotone and not is_counter)
