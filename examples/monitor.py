"""Fit a detector to a pump's recording, save it, and watch the next three days.

It writes pump.json, readings.txt and pump.png. Build examples/embed, and C++ gives the same alarms:

    monitor pump.json < readings.txt
"""

import numpy as np
import pandas as pd
from scipy import signal

import entrospan as es
from entrospan import plot

rng = np.random.default_rng(0)
times = pd.date_range("2026-03-01", periods=17 * 288, freq="5min")


def sluggish(memory: float) -> np.ndarray:
    return signal.lfilter([1], [1, -memory], rng.normal(size=len(times)))


# A simulated pump: demand follows the day, the pressure follows the flow, and the casing drifts.
flow = 30 + 4 * np.sin(2 * np.pi * np.arange(len(times)) / 288) + 0.5 * sluggish(0.6)
sensors = {
    "flow": flow.round(1),
    "pressure": (5 - 0.05 * flow + 0.02 * sluggish(0.8)).round(2),
    "vibration": (1 + 0.04 * sluggish(0.3)).round(3),
    "casing": (60 + 0.05 * sluggish(1)).round(2),
}
recording = pd.DataFrame(sensors, index=times)
history, live = recording[:"2026-03-14"], recording["2026-03-15":].copy()
live.iloc[200:330, 1] = live.iloc[200, 1]  # a gauge sticks
live.iloc[450:500, 3] = np.nan  # a cable comes loose
live.iloc[700:, 2] += 0.12  # a bearing wears

detector = es.Detector(history, window=36, run_length=30 * 288)  # one false alarm a month
print("Levels that are not judged:", *detector.wandering)
detector.save("pump.json")
np.savetxt("readings.txt", live)

found = detector.update(live)
table = pd.DataFrame(vars(found))
print(table.loc[found.alarm, ["time", "stop", "cause", "column", "onset", "pvalue"]].to_string())
plot.trace(found, detector.false_alarm_rate, stream=live).figure.savefig("pump.png", dpi=100)
