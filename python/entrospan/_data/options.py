"""Checks on options. Each error quotes the value as it was given."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

Seed: TypeAlias = (
    int
    | Sequence[int]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | None
)


def as_written(number: float) -> str:
    """Return the fewest digits that give `number` back, for messages."""
    return str(number).removesuffix(".0")


def as_number(name: str, value: object) -> float:
    """Return `value` as a float, whatever its range."""
    if isinstance(value, bool) or not isinstance(value, float | numbers.Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    return float(value)


def number_in(name: str, value: object, low: float, high: float, ends: str = "[]") -> float:
    """Return `value` if it lies between `low` and `high`; `ends` is "[]", "[)", "(]" or "()"."""
    number = as_number(name, value)
    above = number >= low if ends[0] == "[" else number > low
    below = number <= high if ends[1] == "]" else number < high
    if not (above and below):
        raise ValueError(f"{name} must be in {ends[0]}{low:g}, {high:g}{ends[1]}, got {value!s}")
    return number


def as_integer(name: str, value: object) -> int:
    """Return `value` as an int that fits the core's 64 bits. Its range is the core's to check."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if abs(int(value)) >= 2**63:
        raise ValueError(f"{name} is out of range: got {value}")
    return int(value)


def integer_in(name: str, value: object, low: int, high: int) -> int:
    """Return `value` if it is an integer from `low` to `high`."""
    integer = as_integer(name, value)
    if not low <= integer <= high:
        raise ValueError(f"{name} must be in [{low}, {high}], got {value}")
    return integer


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def worker_count(workers: object) -> int:
    """Translate `workers` for the core, where 0 stands for every core that we may use."""
    if workers is None:
        return 0
    count = as_integer("workers", workers)
    if count < 1 and count != -1:
        raise ValueError(f"workers must be at least 1, or None or -1 for all cores, got {count}")
    return max(count, 0)


def checked_seed(rng: Seed) -> Seed:
    """Return `rng` in a form that ``default_rng`` takes. A plain seed costs no generator."""
    if isinstance(rng, int) and rng >= 0:
        return rng
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        message = f"rng must be a seed from 0 up or a numpy.random.Generator, got {rng!r}"
        raise type(error)(message) from None


def child_generator(rng: Seed) -> np.random.Generator:
    """Return a stream independent of ``default_rng(rng)``, from which the data may have come."""
    entropy = np.random.default_rng(checked_seed(rng)).integers(2**63, size=2)
    return np.random.default_rng(np.random.SeedSequence(entropy.tolist()).spawn(1)[0])
