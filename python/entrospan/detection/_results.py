"""What a test returns."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class HypothesisResult:
    """The outcome of one test.

    Attributes
    ----------
    statistic : float
    pvalue : float
        It is 0 only for a point outside the reference's support.
    cause : str
        From `goodness_of_fit` with a p-value of 0.05 or less, a word of `Detections.cause`.
        Otherwise "".

    Examples
    --------
    >>> import entrospan as es
    >>> es.goodness_of_fit([0.2, 0.4, 0.6, 1.5], es.reference.Uniform(0, 1))
    HypothesisResult(statistic=inf, pvalue=0, cause='support')
    """

    statistic: float
    pvalue: float
    cause: str = ""

    def __repr__(self) -> str:
        cause = f", cause={self.cause!r}" if self.cause else ""
        return f"HypothesisResult(statistic={self.statistic:.4g}, pvalue={self.pvalue:.3g}{cause})"
