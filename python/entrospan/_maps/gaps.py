"""Divides a cloud at the long edges of its spanning tree, into any number of clusters."""

from __future__ import annotations

import numpy as np

from entrospan import _core
from entrospan._data.arrays import IndexArray
from entrospan._maps.cloud import Cloud
from entrospan._maps.mixture import least_size, total_cost

# A gap is longer than the next edge between large parts by both factors: in volume, and in length.
# They were chosen on the `tasks` table of bench/accuracy.py.
_VOLUME_RATIO, _LENGTH_RATIO = 16, 1.1


def split_at_gaps(cloud: Cloud, workers: int) -> list[tuple[IndexArray, Cloud]]:
    """Return the rows and the points of each cluster that stands apart, or of the whole."""
    whole = [(np.arange(cloud.size), cloud)]
    if cloud.looks_gaussian or not (labels := _gap_labels(cloud, workers)).any():
        return whole
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    parts = [cloud.subset(rows) for rows in members]
    if total_cost(parts) > total_cost([cloud]):
        return whole
    return [
        (rows[own], cluster)
        for rows, part in zip(members, parts, strict=True)
        for own, cluster in split_at_gaps(part, workers)
    ]


def _gap_labels(cloud: Cloud, workers: int) -> IndexArray:
    d = len(cloud.values)
    _, edges, lengths = _core.emst(np.ascontiguousarray(cloud.values.T), workers)
    ratio = max(_VOLUME_RATIO ** (1 / d), _LENGTH_RATIO)
    return _core.gap_labels(edges, lengths, least_size(d), ratio)
