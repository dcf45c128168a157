"""The hypothesis that a window's rows are independent draws, like those of a table."""

from __future__ import annotations

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.detection._calibration import Plan
from entrospan.detection._stages import (
    Fitted,
    applied,
    dequantising,
    empirical_marginals,
    symmetric_whitening,
)
from entrospan.detection._stretches import Stretches, folds_of

_FITTED_SHARE = 0.25  # of the rows; the rest calibrate
_TRIAL_WINDOWS = 32


def fit_table(rows: FloatArray, steps: FloatArray | None, plan: Plan) -> Fitted:
    """The transform need only be rough, since rows that it has not seen calibrate it."""
    shuffled = np.random.default_rng(plan.seed).permutation(rows[~np.isnan(rows).all(axis=1)])
    fitted, held_out = np.split(shuffled, [int(_FITTED_SHARE * len(shuffled))])
    if len(held_out) >= _core.least_sample_size(plan.window, plan.rate):
        transform = rank_transform(fitted, steps, plan)
        return Fitted(
            transform, plan.calibrate(_core.Purpose.MANY_WINDOWS, held_out, transform), []
        )

    # Subsets of so few rows would be too alike, so tails are fitted to its disjoint parts.
    others = (np.delete(shuffled, fold, axis=0) for fold in folds_of(shuffled))
    stretches = Stretches(shuffled, [rank_transform(each, steps, plan) for each in others], 0, plan)
    charts = [stretches.chart(name) for name in ("innovation_mean", "innovation_log_power")]
    return Fitted(rank_transform(shuffled, steps, plan), stretches.calibration, charts)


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
