"""What all the pictures share."""

from __future__ import annotations

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

KEPT, REJECTED, GUIDE = "#1f6fb2", "#e08a1e", "#777777"
RASTERISED_FROM = 5000  # marks; more would bloat a vector file


def new_or_given(ax: Axes | None) -> Axes:
    """Return `ax`, or the Axes of a new figure."""
    return plt.subplots(layout="constrained")[1] if ax is None else ax
