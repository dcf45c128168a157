"""Rényi entropy, drift detection and outlier rejection from pruned minimal spanning trees."""

from entrospan import reference
from entrospan._core import instruction_set
from entrospan.trees import PruningPath, SpanningTree, emst, kmst, pruning_path, tree_lengths

__all__ = [
    "PruningPath",
    "SpanningTree",
    "emst",
    "instruction_set",
    "kmst",
    "pruning_path",
    "reference",
    "tree_lengths",
]
