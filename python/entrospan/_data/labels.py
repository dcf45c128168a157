"""Matching columns by name."""

from __future__ import annotations

import keyword
import re
from typing import Any, TypeAlias

from numpy.typing import NDArray

Labels: TypeAlias = tuple[object, ...] | None


class Numbering(tuple[object, ...]):
    """The 0, 1, ... of a pandas series with no index of its own. It names only numbered columns."""


def own_labels(labels: Labels) -> Labels:
    """Return the labels if the user chose them."""
    return None if isinstance(labels, Numbering) else labels


def arranged(values: NDArray[Any], found: Labels, expected: Labels, name: str) -> NDArray[Any]:
    """Put the last axis, labelled `found`, in the order `expected`. Either may be unlabelled."""
    if found is None or expected is None or found == expected:
        return values
    if isinstance(found, Numbering) and set(found) != set(expected):
        return values
    return values.take(_positions(found, expected, name), axis=-1)


def _positions(found: tuple[object, ...], expected: tuple[object, ...], name: str) -> list[int]:
    places = {label: place for place, label in enumerate(found)}
    missing = [label for label in expected if label not in places]
    stand_ins = [label for label in set(found) - set(expected) if _is_stand_in(label)]
    if len(missing) == len(stand_ins) == 1 and not _is_field_name(missing[0]):
        places[missing[0]] = places.pop(stand_ins[0])
    if places.keys() != set(expected) or not len(found) == len(expected) == len(places):
        hint = ". A named tuple has lost some of the names: pass a dict, or a plain tuple in order"
        raise ValueError(
            f"{name} has the columns {list(found)}, but {list(expected)} are expected"
            + (hint if stand_ins else "")
        )
    return [places[label] for label in expected]


def _is_stand_in(label: object) -> bool:
    """A named tuple calls a field "_2" if the column's name cannot be a field's."""
    return isinstance(label, str) and re.fullmatch(r"_\d+", label) is not None


def _is_field_name(label: object) -> bool:
    text = str(label)
    return text.isidentifier() and not keyword.iskeyword(text) and not text.startswith("_")
