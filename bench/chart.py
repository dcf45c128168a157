"""Draws the README's chart from the times that speed.py measures."""

from pathlib import Path

import matplotlib.pyplot as plt

COLOURS = {"quitefastmst": "#1f6fb2", "mlpack": "#8db8dc", "SciPy": "#c4c4c4"}


def draw_chart(times: dict[str, dict[str, float]], path: Path) -> None:
    """`times` holds the seconds that each program took on each input."""
    figure, ax = plt.subplots(figsize=(8, 3.4), layout="constrained")
    width = 0.27
    for place, (peer, colour) in enumerate(COLOURS.items()):
        ratios = {
            i + (place - 1) * width: row[peer] / row["entrospan"]
            for i, row in enumerate(times.values())
            if peer in row
        }
        heights = [ratio - 1 for ratio in ratios.values()]
        bars = ax.bar(list(ratios), heights, width, bottom=1, color=colour, label=peer)
        labels = [f"{r:.1f}" if r < 10 else f"{r:.0f}" for r in ratios.values()]
        ax.bar_label(bars, labels, fontsize=9)
    ax.set_xticks(range(len(times)), times)
    ax.set(yscale="log", xlabel="points x dimensions", ylabel="peer's time / entrospan's")
    ax.margins(y=0.25)
    ax.set_ylim(bottom=1)
    ax.yaxis.set_major_formatter("{x:.0f}")
    ax.set_title("Speed-up on exact spanning trees, one thread", loc="left")
    ax.legend(ncols=3, frameon=False, loc="upper left")
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
