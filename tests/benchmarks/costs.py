"""What a running home takes of the machine."""

from collections import Counter
from contextlib import suppress

import psutil

from tests.infra.processes import tree


def megabytes_resident(system):
    total = 0
    for pid in tree(system.pid("supervisor")):
        with suppress(psutil.NoSuchProcess):
            total += psutil.Process(pid).memory_info().rss
    return total >> 20


def megabytes_stored(system):
    """ClickHouse's include the parts that it has merged and not yet removed."""
    stored = Counter()
    for name in ("kafka", "clickhouse", "vectors", "faust", "blobs"):
        for path in (system.home / name).rglob("*"):
            with suppress(FileNotFoundError):
                stored[name] += path.lstat().st_blocks * 512
    return {name: size // 10**6 for name, size in stored.items()}


def seconds_busy(system):
    used = Counter()
    for name in ("kafka", "faust", "api", "ray"):
        for pid in tree(system.pid(name)):
            with suppress(psutil.NoSuchProcess):
                used[name] += round(sum(psutil.Process(pid).cpu_times()[:2]))
    return dict(used)
