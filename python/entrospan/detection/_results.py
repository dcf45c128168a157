"""What tests and detectors return."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray, IndexArray


@dataclass(frozen=True)
class HypothesisResult:
    """The outcome of one test.

    Attributes
    ----------
    statistic : float
    pvalue : float
        It is 0 only for a point outside the reference's support.
    cause : str
        From `goodness_of_fit` with a p-value of 0.05 or less, a word of `Detections.cause`.
        Otherwise "".

    Examples
    --------
    >>> import entrospan as es
    >>> es.goodness_of_fit([0.2, 0.4, 0.6, 1.5], es.reference.Uniform(0, 1))
    HypothesisResult(statistic=inf, pvalue=0, cause='support')
    """

    statistic: float
    pvalue: float
    cause: str = ""

    def __repr__(self) -> str:
        cause = f", cause={self.cause!r}" if self.cause else ""
        return f"HypothesisResult(statistic={self.statistic:.4g}, pvalue={self.pvalue:.3g}{cause})"


@dataclass(frozen=True, eq=False)
class Detections:
    """One row for each finished window. ``pandas.DataFrame(vars(detections))`` makes a table.

    Attributes
    ----------
    statistic : ndarray of float
        For "omnibus", the evidence of a change, roughly ``-log(pvalue)``. For "length", the tree's
        length on the unit cube. Infinite if a point is outside the reference's support.
    pvalue : ndarray of float
    alarm : ndarray of bool
        ``pvalue <= false_alarm_rate``.
    cause : ndarray of str
        "" with no alarm, else the simplest account of the change: "shift", "spread",
        "correlation", "clump", "hole", "structure" (none of those) or "support".
    stop : ndarray of int
        The points seen up to the window's end, so the window is ``stream[stop - window:stop]``.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> detector = es.Detector(es.reference.Gaussian(0, 1), window=50)
    >>> detections = detector.update(np.random.default_rng(1).normal(2, 1, size=120))
    >>> detections
    Detections(windows=2, alarms=2)
    >>> detections.stop.tolist()
    [50, 100]
    """

    statistic: FloatArray
    pvalue: FloatArray
    alarm: NDArray[np.bool_]
    cause: NDArray[np.str_]
    stop: IndexArray

    def __len__(self) -> int:
        return len(self.stop)

    def __repr__(self) -> str:
        return f"Detections(windows={len(self)}, alarms={self.alarm.sum()})"
