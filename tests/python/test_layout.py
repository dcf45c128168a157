"""No folder of the core includes from one above it."""

import re
from pathlib import Path

LAYERS = [
    {"entrospan", "kernels", "support"},
    {"neighbours"},
    {"emst"},
    {"kmst", "transform"},
    {"detect", "estimators", "outliers", "two_sample"},
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}


def test_includes_point_downwards():
    sources = list(Path(__file__).parents[2].glob("cpp/src/*/*"))
    assert sources
    for source in sources:
        for folder in re.findall(r'#include "(\w+)/', source.read_text(encoding="utf-8")):
            assert HEIGHTS[folder] <= HEIGHTS[source.parent.name], source
