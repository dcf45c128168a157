"""Score a chunked array of windows on a Dask cluster, with one calibration for all workers."""

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

import entrospan as es


def pvalues(windows: da.Array, detector: es.Detector) -> da.Array:
    """Take an array of shape (b, window, d), chunked along its first axis."""
    return windows.map_blocks(
        lambda block: detector.score(block).pvalue, drop_axis=[1, 2], meta=np.empty(0)
    )


if __name__ == "__main__":
    detector = es.Detector(es.reference.Gaussian([0, 0], 1), window=256)
    noise = da.random.default_rng(0).standard_normal((4000, 256, 2), chunks=(500, 256, 2))
    windows = noise + 0.3 * (np.arange(4000) >= 3000)[:, None, None]

    # For a real cluster, pass its scheduler's address to Client instead.
    with LocalCluster(n_workers=2, dashboard_address=None) as cluster, Client(cluster):
        alarms = pvalues(windows, detector).compute() <= detector.false_alarm_rate
    print(f"Alarms: {alarms[:3000].mean():.1%} before the shift, {alarms[3000:].mean():.1%} after")
