"""The `resolution` option: the steps to which a user says that columns were rounded."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from entrospan._data.arrays import FloatArray
from entrospan._data.containers import unwrap
from entrospan._data.labels import Labels, arranged, own_labels
from entrospan._data.options import number_in, one_of

Resolution: TypeAlias = Literal["auto"] | ArrayLike | Mapping[Any, float]


def stated_steps(
    resolution: Resolution, dim: int, columns: Labels = None, given: Labels = None
) -> FloatArray | None:
    """Return a step for each column, in the order `columns`, or None for "auto".

    Labelled steps are matched by name. Others follow the data's columns as they were `given`.
    """
    if isinstance(resolution, str):
        one_of("resolution", resolution, ["auto"])
        return None
    values, labels = unwrap(resolution, "resolution", axes=1)
    if (names := own_labels(labels)) is None:
        steps = _checked(values, dim)
        return steps if dim == 1 else arranged(steps, given, columns, "resolution")
    if (columns or given) is None:
        raise ValueError(
            f"resolution names the columns {list(names)}, but there are no names to match them "
            "to: label the data or the reference, or give the steps as a list"
        )
    return _checked(arranged(values, names, columns or given, "resolution").ravel(), dim)


def _checked(steps: np.typing.NDArray[Any], dim: int) -> FloatArray:
    if steps.shape not in {(), (dim,)}:
        raise ValueError(
            f"resolution must be 'auto', a number, or one number for each of the {dim} columns, "
            f"got shape {steps.shape}"
        )
    each = np.broadcast_to(steps, dim).tolist()
    return np.array([number_in("resolution", step, 0, math.inf, "[)") for step in each])
