"""What a detector returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray, IndexArray


@dataclass(frozen=True, eq=False)
class Detections:
    """One row for each finished window. ``pandas.DataFrame(vars(detections))`` makes a table.

    Attributes
    ----------
    statistic : ndarray of float
        For "omnibus", roughly ``-log(pvalue)``. For "length", the tree's length on the unit cube.
        Infinite if a point is outside the reference's support.
    pvalue : ndarray of float
    alarm : ndarray of bool
        ``pvalue <= false_alarm_rate``.
    cause : ndarray of str
        "" with no alarm, else the simplest account of the change: "shift", "spread",
        "correlation", "clump", "hole", "structure" (none of those), "support" or "missing".
    stop : ndarray of int
        The points seen up to the window's end, so the window is ``stream[stop - window:stop]``.
    column : ndarray of object
        The label of the column most to blame, or else its position. None with no alarm.
    onset : ndarray of int
        The row of the stream at which the change probably began. -1 with no alarm.
    time : ndarray
        The time of the window's last row. NaT if the data has no times.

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
    column: NDArray[np.object_]
    onset: IndexArray
    time: NDArray[Any]

    def __len__(self) -> int:
        return len(self.stop)

    def __repr__(self) -> str:
        return f"Detections(windows={len(self)}, alarms={self.alarm.sum()})"


# Most calls that add one point finish no window, and share this.
NO_DETECTIONS = Detections(
    *(np.empty(0, kind) for kind in ("f8", "f8", "?", "U11", "i8", "O", "i8", "M8[ns]"))
)
