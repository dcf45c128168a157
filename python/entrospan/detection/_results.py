"""What a test returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

_COLUMNS_SHOWN = 3

LEVEL_FOR_CAUSE = 0.05  # a test names a cause at this p-value or less


@dataclass(frozen=True)
class HypothesisResult:
    """The outcome of one test.

    Attributes
    ----------
    statistic : float
    pvalue : float
        It is 0 only for a point outside the reference's support.
    cause : str
        With a p-value of 0.05 or less, a word of `Detections.cause`. Otherwise "".
    columns : tuple
        The columns' labels, or else their positions, the most changed first. It is a ranking, not
        a set of changed columns, and means little unless the p-value is small.

    Examples
    --------
    >>> import entrospan as es
    >>> es.goodness_of_fit([0.2, 0.4, 0.6, 1.5], es.reference.Uniform(0, 1))
    HypothesisResult(statistic=inf, pvalue=0, cause='support')
    """

    statistic: float
    pvalue: float
    cause: str = ""
    columns: tuple[Any, ...] = ()

    def __repr__(self) -> str:
        cause = f", cause={self.cause!r}" if self.cause else ""
        if self.cause and len(self.columns) > 1:
            first = ", ".join(map(repr, self.columns[:_COLUMNS_SHOWN]))
            cause += f", columns=({first}{', ...' if len(self.columns) > _COLUMNS_SHOWN else ''})"
        return f"HypothesisResult(statistic={self.statistic:.4g}, pvalue={self.pvalue:.3g}{cause})"
