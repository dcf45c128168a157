"""A progress bar for long work."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], object]]:
    """Yield a function of the share done, which draws on a terminal once a second has passed."""
    if not getattr(sys.stderr, "isatty", bool)():
        yield lambda share: None
        return
    from tqdm import tqdm  # slow to import, and starts a thread even when it draws nothing

    layout = title + " {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, bar_format=layout, delay=1, leave=False) as bar:
        yield lambda share: bar.update(share - bar.n)
