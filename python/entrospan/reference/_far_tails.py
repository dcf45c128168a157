"""Tells a CDF that has reached the end of its support from one that has only rounded to 0 or 1.

Just before it rounds, a tail holds some least mass t. It held the root of t at some width from
there. Over the last quarter of that width, a tail that falls like an exponential or a Gaussian is
down to about t^(7/8), but one that ends like a power k of the distance has t^(1/2) / 4^k.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.reference._scores import EDGE_SCORE, LARGEST_SCORE

# A value that is inside the support at an unknown depth scores above any float64 probability.
SATURATED_SCORE = 40.0

_ENDING_EXPONENT = 0.75  # between those two, for k up to 6 in an upper tail in float64
_JUMP = 1e-6  # a least mass that no rounding explains: float32's is 6e-8
_BULK = _JUMP**0.5
_SIGN = np.int64(-(2**63))


def far_scores(tail: Callable[[FloatArray], FloatArray], values: FloatArray) -> FloatArray:
    """Score values at which the upper `tail` reads 0.

    Where the support ends, a value is on its edge or outside. Where the tail has only rounded, the
    score grows from `SATURATED_SCORE`, so that distinct values stay distinct.
    """

    def at_most(level: FloatArray | float, positions: FloatArray) -> NDArray[np.bool_]:
        return tail(positions) <= level  # False for NaN, which a CDF may give far from its use

    reach = 1e-9 * np.maximum(np.abs(values), 1)
    while (short := at_most(_BULK, values - reach) & np.isfinite(reach)).any():
        reach[short] *= 4
    inner = values - reach
    last = _bisect(lambda position: ~at_most(0, position), inner, values, 64)
    least = tail(last)
    # The width needs only its exponent and a few more bits.
    width = _bisect(lambda gap: at_most(least**0.5, last - gap), 0 * values, last - inner, 16)
    distance = (values - last) / width
    is_jump = ~((least > 0) & (least <= _JUMP))
    ends = is_jump | (tail(last - width / 4) > least**_ENDING_EXPONENT)
    # Even a tail that ends reads 0 a little early, but by less than a quarter of the width.
    is_adjacent = (least > 0) & (values == np.nextafter(last, np.inf))
    on_edge = np.where(is_jump, is_adjacent, distance < 0.25)
    saturated = np.fmin(SATURATED_SCORE + distance, LARGEST_SCORE)
    return np.where(ends, np.where(on_edge, EDGE_SCORE, np.inf), saturated)


def _bisect(
    holds: Callable[[FloatArray], NDArray[np.bool_]], low: FloatArray, high: FloatArray, steps: int
) -> FloatArray:
    """Return about the last float at which `holds`. Halving counts of floats suits any scale."""
    start, stop = _mirror_negatives(low.view(np.int64)), _mirror_negatives(high.view(np.int64))
    for _ in range(steps):
        middle = (start >> 1) + (stop >> 1) + (start & stop & 1)
        is_low = holds(_mirror_negatives(middle).view(np.float64))
        start, stop = np.where(is_low, middle, start), np.where(is_low, stop, middle)
    return _mirror_negatives(start).view(np.float64)


def _mirror_negatives(bits: IndexArray) -> IndexArray:
    """Turn floats' bits into integers of the same order, or back."""
    return np.where(bits < 0, _SIGN - bits, bits)
