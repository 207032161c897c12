"""Kills the supervisor's children if the supervisor dies without stopping them.

It runs as a script on the standard library alone, and reads `+GROUP` and `-GROUP` lines from a pipe. The
kernel closes that pipe however the supervisor ends, SIGKILL included.
"""

import os
import signal
import sys
import time
from contextlib import suppress


def signal_group(group: int, number: int) -> bool:
    """False if the group is gone. For a group of zombies macOS answers that it is not permitted."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
        return True
    return False


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    groups: set[int] = set()
    for group in map(int, sys.stdin):
        groups = groups | {group} if group > 0 else groups - {-group}
    # This process holds the home's lock, so lingering keeps the next start off files that are still open.
    deadline = time.monotonic() + 2
    while (groups := {g for g in groups if signal_group(g, signal.SIGKILL)}) and time.monotonic() < deadline:
        time.sleep(0.02)


if __name__ == "__main__":
    main()
