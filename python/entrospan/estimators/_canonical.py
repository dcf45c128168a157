"""Nonlinear canonical correlation: the few functions of two vectors that say most of each other.

Functions of x and y never share more information than x and y do, so a poor choice reads low.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import TINY, log_deviations
from entrospan.estimators._ranks import Ranked, additive_features, product_features, whitened

_MOST_VARIATES = 8
_MOST_INTERACTING = 12
_MOST_SELECTED = 64
_MOST_MULTIPLIED = 40  # columns

# These were chosen on the `tasks` and `real` tables of bench/accuracy.py.
_WAVES = 192  # shared between a variable's columns
_EVIDENCE = 6.0  # in chi-squared, beyond the most that chance gives among all pairs of features
_LEFT_OVER = 0.05  # a direction with less of its variance is taken as used up


def canonical_variates(x: FloatArray, y: FloatArray) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Given normal scores, yield the best function of each, then the best two, and so on.

    A scalar is its own best function.
    """
    chosen = _select_both(_features(x), _features(y))
    if all(map(len, chosen)):
        chosen = _select_both(_interactions(chosen[0], x), _interactions(chosen[1], y))
    bases = [whitened(each) if len(each) else each for each in chosen]
    found = [x[:0], y[:0]]
    for _ in range(min(_MOST_VARIATES, max(len(x), len(y)))):
        if not all(map(len, bases)):
            return
        for side, (scores, variate) in enumerate(zip((x, y), _best_pair(*bases), strict=True)):
            if len(scores) == 1:
                found[side] = scores
            elif len(found[side]) < len(scores):
                found[side] = np.vstack([found[side], variate])
                bases[side] = _without_functions_of(variate, bases[side])
        yield found[0], found[1]


def _best_pair(first: FloatArray, second: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the most correlated combinations of two white bases, each of shape (1, n)."""
    v = np.linalg.svd(first @ second.T, full_matrices=False)[2][:1] @ second
    # A correlation can rest on a few extreme rows, so refit each to the other's normal scores.
    for _ in range(2):
        u = Ranked.of(v).scores @ first.T @ first / v.size
        v = Ranked.of(u).scores @ second.T @ second / u.size
    return u / (u.std() + TINY), v / (v.std() + TINY)


def _features(scores: FloatArray) -> FloatArray:
    """Return functions of one column, of two, and of a column and the radius."""
    d = len(scores)
    parts = [scores, additive_features(scores, min(max(_WAVES // d, 2), 16))]
    if d > 1:
        squares = (scores * scores).sum(axis=0, keepdims=True)
        radius = Ranked.of(squares).scores
        bumps = additive_features(radius, 3)[:4]
        parts += [radius, bumps, *(scores * each for each in (radius, *bumps))]
    if d <= _MOST_MULTIPLIED:
        parts.append(product_features(special.ndtr(scores) - 0.5))
    return np.vstack(parts)


def _interactions(chosen: FloatArray, scores: FloatArray) -> FloatArray:
    """Return the chosen features, and the first ones' products with each other and each column."""
    if len(scores) == 1:
        return chosen
    first = chosen[:_MOST_INTERACTING]
    factors = np.vstack([first, special.ndtr(scores) - 0.5])
    return np.vstack([chosen, *(each * factors[i:] for i, each in enumerate(first))])


def _select_both(first: FloatArray, second: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Standardise two sets of features in place, and return those of each that are chosen."""
    for features in (first, second):
        features -= features.mean(axis=1, keepdims=True)
        features *= np.exp(-log_deviations(features))[:, np.newaxis].clip(None, 1e6)
    correlations = first @ second.T / first.shape[1]
    # Two rare features can agree by chance in a row or two, so each product's own variance counts.
    variances = np.maximum(first**2 @ second.T**2 / first.shape[1], 1)
    return _select(first, correlations, variances), _select(second, correlations.T, variances.T)


def _select(features: FloatArray, correlations: FloatArray, variances: FloatArray) -> FloatArray:
    """Pick standardised features by forward selection, while one says more of any target."""
    count, n = features.shape
    threshold = (2 * math.log(correlations.size) + _EVIDENCE) / n
    covariances = correlations.copy()  # these three are partial, given the chosen features
    own, targets = np.ones(count), np.ones(correlations.shape[1])
    factor, chosen = np.empty((0, count)), list[int]()
    while len(chosen) < min(_MOST_SELECTED, n // 10):
        of_targets = covariances**2 / variances / np.maximum(targets, 1e-3)
        gains = of_targets.max(axis=1) / np.maximum(own, 1e-3)
        if gains[best := int(gains.argmax())] < threshold:
            break
        deviation = math.sqrt(own[best])
        row = (features @ features[best] / n - factor[:, best] @ factor) / deviation
        explained = covariances[best] / deviation
        covariances -= np.outer(row, explained)
        own, targets = own - row**2, targets - explained**2
        factor = np.vstack([factor, row])
        chosen.append(best)
    return features[chosen]


def _without_functions_of(variate: FloatArray, basis: FloatArray) -> FloatArray:
    """Regress them out, or the next variate would be this one's square."""
    scores = Ranked.of(variate).scores
    known = whitened(np.vstack([variate, scores, additive_features(scores, 8)]))
    return whitened(basis - (basis @ known.T / basis.shape[1]) @ known, _LEFT_OVER)
