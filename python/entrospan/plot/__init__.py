"""Pictures of trees, pruning paths, ROC curves, alarms and drift. Needs matplotlib.

Each function draws on the Axes that it is given, or on a new figure, and returns the Axes.
"""

from entrospan._extras import needs_extra

with needs_extra("plot", "entrospan.plot"):
    from entrospan.plot._drift import drift
    from entrospan.plot._roc import roc
    from entrospan.plot._trace import trace
    from entrospan.plot._trees import pruning_path, tree

__all__ = ["drift", "pruning_path", "roc", "trace", "tree"]
