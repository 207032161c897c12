"""Runs the benchmarks named, or all, and ends with a line of JSON for each figure."""

import json
import sys
from dataclasses import asdict
from importlib import import_module

from tests.benchmarks.figure import progress

BENCHMARKS = (
    "forecast",
    "stream",
    "live",
    "replay",
    "records",
    "embed",
    "extract",
    "compare",
    "search",
    "applies",
    "fields",
    "ask",
    "operators",
    "dpo",
    "learning",
    "reviews",
    "console",
    "interfaces",
    "memory",
    "arms",
    "corpus",
)


def main(names):
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
    figures = []
    try:
        for name in names or BENCHMARKS:
            progress(f"Benchmark: {name}")
            for figure in import_module(f"tests.benchmarks.{name}").figures():
                figures.append(figure)
                progress(f"{figure.name}: {figure.value}")
    finally:  # a late failure does not lose what was measured before it
        for figure in figures:
            print(json.dumps(asdict(figure), default=lambda scalar: scalar.item()))


if __name__ == "__main__":
    main(sys.argv[1:])
