"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, module: str) -> Iterator[None]:
    """Make a failed import say which extra `module` needs."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{module} needs an extra ({error}): pip install 'entrospan[{extra}]'"
        ) from error
