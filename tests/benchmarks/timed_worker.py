"""The product's worker, unchanged, with a stopwatch. Its arguments are the offsets at which the partitions end."""

import json
import os
import re
import sys
import time
from pathlib import Path

from fieldlore_schemas.topics import SCORES
from fieldlore_streams.processors.__main__ import main
from fieldlore_streams.processors.agent import Agent
from fieldlore_streams.processors.partition import Partition


class Stopwatch:
    def __init__(self, ends):
        self.ends, self.began, self.delivered, self.unsaved = ends, None, {}, set(range(len(ends)))

    def attach(self):
        arrive, apply, checkpoint = Agent._apply, Partition.apply, Partition.checkpoint

        async def arriving(agent, event):
            self.began = self.began or time.perf_counter()
            await arrive(agent, event)

        async def applying(partition, batch):
            await apply(partition, batch)
            if self.is_drained(partition):
                await partition.delivered()
                self.delivered.setdefault(partition.number, time.perf_counter() - self.began)

        async def checkpointing(partition, *cleared):
            last = self.is_drained(partition)
            written = await checkpoint(partition, *cleared)
            if last:
                self.saved(partition.number)
            return written

        Agent._apply, Partition.apply, Partition.checkpoint = arriving, applying, checkpointing

    def is_drained(self, partition):
        return partition.processor.source == SCORES and partition.position >= self.ends[partition.number]

    def saved(self, number):
        self.unsaved.discard(number)
        if not self.unsaved:
            times = {"seconds": max(self.delivered.values()), "seconds_to_checkpoint": time.perf_counter() - self.began}
            print(json.dumps(times | {"megabytes": _peak_megabytes()}), file=sys.__stdout__, flush=True)
            os._exit(0)


def _peak_megabytes():
    """Linux only. `getrusage` would count the benchmark's own memory too, which a child inherits as its peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


if __name__ == "__main__":
    Stopwatch([int(end) for end in sys.argv[1:]]).attach()
    del sys.argv[1:]
    main()
