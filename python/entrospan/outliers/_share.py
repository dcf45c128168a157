"""How many points to keep when nobody says: ``contamination="auto"``."""

from __future__ import annotations

import numpy as np

from entrospan._data.arrays import FloatArray

# Both tests scan many thresholds over dependent points, so their z-scores run high on clean data.
_SIGNIFICANT = 5.0

_TAIL_SHARE = 0.03  # the most that a merely long tail may lose


def signal_cutoff(volumes: FloatArray, probe_volumes: FloatArray) -> float:
    """Return the log volume up to which points are more likely signal than known clutter.

    A probe is a random draw from the background, measured like a point of the data. So the probes
    show how the clutter's volumes are distributed, the effects of edges and of nearby signal
    included. Returns -inf if the data are no denser than the probes.
    """
    volumes = np.sort(volumes)
    count, probe_count = len(volumes), len(probe_volumes)
    data_below = np.arange(1, count + 1) / count
    clutter_below = np.searchsorted(np.sort(probe_volumes), volumes) / probe_count
    noise = np.sqrt(1 / count + 1 / probe_count)
    excess = 2 * (np.arcsin(np.sqrt(data_below)) - np.arcsin(np.sqrt(clutter_below)))
    if excess.max() < _SIGNIFICANT * noise:
        return -np.inf

    # Whatever the clutter's share, this is proportional to the correlation between being kept and
    # being signal.
    correlation = (data_below - clutter_below) / np.sqrt(data_below * (1 - data_below) + 1 / count)
    return float(volumes[np.argmax(correlation)])


def clutter_cutoff(volumes: FloatArray, outer_volumes: FloatArray, dim: int) -> float | None:
    """Return the log volume beyond which a second, sparser population begins, if there is one.

    `outer_volumes` are the same points' volumes at their furthest neighbour.
    """
    cutoff = _knee(volumes)
    if cutoff is None:
        return None
    is_sparse = volumes > cutoff
    if not is_sparse.any():
        return None
    # Sparse points that neither lie evenly nor stand apart are a tail, or a looser cluster.
    lies_evenly = np.ptp(np.quantile(outer_volumes[is_sparse], [0.7, 0.95])) < np.sqrt(dim + 1) / 2
    stands_apart = np.median(volumes[is_sparse]) > stray_cutoff(volumes[~is_sparse]) + 1
    return cutoff if lies_evenly or (stands_apart and is_sparse.mean() < 1 / 3) else None


def stray_cutoff(volumes: FloatArray) -> float:
    """Return the log volume beyond which a point does not belong to a single population."""
    median, quartile, tail = np.quantile(volumes, [0.5, 0.75, 1 - _TAIL_SHARE])
    # Log volumes have an exponential tail at worst: each such step halves it. Allow down to 1%.
    reach = np.log2(25) * max(quartile - median, 0.2)
    return float(np.clip(tail, quartile + reach, quartile + 2 * reach))


def _knee(values: FloatArray) -> float | None:
    """Return where the histogram sags between two populations, or None if it does not.

    One population has a log-concave histogram, or nearly. A second need not make a peak of its
    own: a shoulder is enough.
    """
    centres, counts = _smooth_histogram(values)
    bins = np.arange(len(counts))
    left, middle, right = np.nonzero((bins[:, None, None] < bins[:, None]) & (bins[:, None] < bins))
    along = (middle - left) / (right - left)

    def sag(heights: FloatArray) -> FloatArray:
        return np.asarray((1 - along) * heights[left] + along * heights[right] - heights[middle])

    log_sag = sag(np.log(counts))
    variance = (
        (1 - along) ** 2 / counts[left]
        + along**2 / counts[right]
        + np.exp(-log_sag / 2) / counts[middle]
        + 0.01  # a sag of a tenth is only shape, however many points show it
    )
    z_scores = log_sag / np.sqrt(variance)
    if not (z_scores > _SIGNIFICANT).any():
        return None
    best = np.argmax(z_scores)
    between = (left == left[best]) & (right == right[best])
    # Square roots give every bin the same noise, so the deepest is not just the emptiest.
    return float(centres[middle[between][np.argmax(sag(np.sqrt(counts))[between])]])


def _smooth_histogram(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return at most 67 bin centres, and smoothed counts whose variance equals their mean."""
    low, high = np.quantile(values, [0.01, 0.998])
    spread = min(values.std(), (high - low) / 4)
    width = max(0.15, (high - low) / 32, 0.9 * spread * len(values) ** -0.2) / 2
    bins = int((high - low) / width) + 3
    counts, edges = np.histogram(values, bins, range=(low, low + bins * width))
    kernel = np.exp(-(np.arange(-8, 9) ** 2) / 8)
    kernel *= kernel.sum() / (kernel @ kernel)
    return edges[:-1] + width / 2, np.convolve(counts, kernel)[8:-8] + 1
