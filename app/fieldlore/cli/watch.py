"""A live table of standings, with a sparkline of each one's recent confidence."""

import sys
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import TYPE_CHECKING

from fieldlore.cli.output import console, plain, table
from fieldlore.connection import Json

if TYPE_CHECKING:
    from rich.table import Table

BARS = "▁▂▃▄▅▆▇█"
RECENT = 12
WIDE = 130


def sparkline(shares: Sequence[float]) -> str:
    return "".join(BARS[min(int(share * len(BARS)), len(BARS) - 1)] for share in shares)


class Board:
    def __init__(self) -> None:
        self.latest: dict[tuple[str, str], Json] = {}
        self.recent: dict[tuple[str, str], deque[float]] = {}
        self.turn = threading.Lock()  # rich draws from a thread of its own

    def add(self, step: Json) -> None:
        with self.turn:
            key = step["agent"], step["field"]
            self.latest[key] = step
            self.recent.setdefault(key, deque(maxlen=RECENT)).append(step["confidence"])

    def __rich__(self) -> Table:
        """Closed gates come first, and what does not fit the screen is counted."""
        wide = console().width >= WIDE
        with self.turn:
            shown = nsmallest(max(1, console().height - 5), self.latest, lambda key: (self.latest[key]["gate"], key))
            rows = [
                self.latest[key]
                | {"recent": sparkline(self.recent[key]), "floor": self.latest[key]["confidence_floor"]}
                for key in shown
            ]
            total = len(self.latest)
        drawn = table(rows, "agent field count confidence floor recent gate" + " forecast reason" * wide)
        for column in drawn.columns:
            column.no_wrap, column.overflow = column.header != "reason", "ellipsis"
            if column.header in ("agent", "field"):
                column.max_width = 24 if wide else max(8, (console().width - 62) // 2)
        drawn.caption = (
            f"{len(rows):,} of {total:,}, closed gates first. Ctrl-C ends." if total else "Waiting for scores."
        )
        return drawn


def watch_live(steps: Iterable[Json]) -> None:
    from rich.live import Live

    if not sys.stdout.isatty():
        for step in steps:
            line = "{agent} {field} count={count} confidence={confidence:.3f} {gate}: {reason}".format(**step)
            print(plain(line).plain, flush=True)
        return
    board = Board()
    with Live(board, console=console(), refresh_per_second=8):
        for step in steps:
            board.add(step)
