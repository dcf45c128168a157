"""Outlier rejection and robust clustering. Needs scikit-learn."""

from entrospan._extras import needs_extra

with needs_extra("sklearn", "entrospan.outliers"):
    from entrospan.outliers._detector import KMSTOutlierDetector

__all__ = ["KMSTOutlierDetector"]
