"""The hypothesis that a window's rows are independent draws, like those of a table."""

from __future__ import annotations

import math

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.detection._calibration import Plan
from entrospan.detection._stages import (
    applied,
    dequantising,
    empirical_marginals,
    symmetric_whitening,
)

_FITTED_SHARE = 0.25  # of the rows; the rest calibrate
_TRIAL_WINDOWS = 32


def rows_needed(plan: Plan) -> int:
    """Return the fewest rows whose subsets can set the rate."""
    return math.ceil(_core.least_sample_size(plan.window, plan.rate) / (1 - _FITTED_SHARE))


def fit_independent(
    shuffled: FloatArray, steps: FloatArray | None, plan: Plan
) -> tuple[_core.Transform, _core.Calibration]:
    """Fit a transform to some rows. It need only be rough, since the others calibrate it."""
    fitted, held_out = np.split(shuffled, [int(_FITTED_SHARE * len(shuffled))])
    transform = rank_transform(fitted, steps, plan)
    return transform, plan.calibrate(_core.Purpose.MANY_WINDOWS, held_out, transform)


def rank_transform(shuffled: FloatArray, steps: FloatArray | None, plan: Plan) -> _core.Transform:
    """Rank each column, remove the correlation of the ranks' normal scores, and rank again."""
    ranks = empirical_marginals(shuffled, steps)
    scores = applied(_core.NormalScores(), applied(ranks, shuffled, plan.seed), plan.seed)
    whitening = symmetric_whitening(scores)
    stages: list[_core.Stage] = [
        dequantising(steps, _usual_repeats(shuffled, plan.window)),
        ranks,
        _core.NormalScores(),
        whitening,
        empirical_marginals(applied(whitening, scores, plan.seed), steps),
    ]
    return _core.Transform(stages, plan.seed)


def _usual_repeats(shuffled: FloatArray, window: int) -> list[int]:
    """A window with more repeats than these may be rounded more coarsely than the sample."""
    count = min(len(shuffled) // window, _TRIAL_WINDOWS)
    windows = np.sort(shuffled[: count * window].reshape(count, window, -1), axis=1)
    return [int(most) for most in (windows[:, 1:] == windows[:, :-1]).sum(axis=1).max(axis=0)]
