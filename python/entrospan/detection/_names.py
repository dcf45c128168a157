"""Column labels in a detector's file: as text for any reader, and with their types for Python."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from entrospan._data.labels import Labels, Numbering


def encoded(of_reference: Labels, of_stream: Labels) -> tuple[list[str], str]:
    """The stream has labels of its own only if the reference has none."""
    if of_stream is None:
        return [], ""
    typed = {
        "labels": of_stream,
        "from_stream": of_reference is None,
        "numbering": isinstance(of_stream, Numbering),
    }
    text = [str(label).encode(errors="backslashreplace").decode() for label in of_stream]
    return text, json.dumps(typed, default=_plain)


def decoded(names: tuple[list[str], str]) -> tuple[Labels, Labels]:
    """Return the labels of the reference and of the stream."""
    text, typed = names
    if not typed:
        return tuple(text) or None, tuple(text) or None
    try:
        held = json.loads(typed)
        labels = (Numbering if held["numbering"] else tuple)(map(_hashable, held["labels"]))
        if len(labels) != len(text):
            raise ValueError
        return None if held["from_stream"] else labels, labels
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ValueError("the detector file is damaged: its labels cannot be read") from None


def _plain(label: object) -> object:
    if isinstance(label, np.number | np.bool_):
        return label.item()
    raise ValueError(
        f"the column label {label!r} cannot be saved: use text, numbers or tuples of them"
    )


def _hashable(label: Any) -> object:
    hash(label := tuple(map(_hashable, label)) if isinstance(label, list) else label)
    return label
