"""What the benchmarks share: a stopwatch, Markdown tables, and the choice of which to print."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence

import entrospan as es

Table = Callable[[argparse.Namespace], None]


def least_time(call: Callable[[], object], repeats: int = 3) -> float:
    """Return the seconds that the quickest of several calls took."""

    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def print_header(corner: str, columns: Iterable[object]) -> None:
    cells = [corner, *map(str, columns)]
    print(f"\n| {' | '.join(cells)} |\n|---|{'--:|' * (len(cells) - 1)}")


def print_row(label: object, values: Iterable[float], digits: int = 1) -> list[float]:
    row = list(values)
    print(f"| {label} | {' | '.join(f'{value:.{digits}f}' for value in row)} |", flush=True)
    return row


def print_tables(tables: Sequence[Table], parser: argparse.ArgumentParser) -> None:
    """Run the tables that the command line names, or all. A docstring is a table's caption."""
    named = {table.__name__: table for table in tables}
    parser.add_argument("tables", nargs="*", default=named, help=", ".join(named))
    options = parser.parse_args()
    print(f"Instruction set: {es.instruction_set()}")
    for name in options.tables:
        print(f"\n## {name}\n\n{named[name].__doc__}")
        named[name](options)
