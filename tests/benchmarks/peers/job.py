"""What the Python peers share. Each runs in an environment of its own, from an empty folder that takes its state."""

import json
import os
import sys
import time
from io import BytesIO

from ema import START, stepped
from fastavro import parse_schema, schemaless_reader

# librdkafka would otherwise rest for a second whenever its queue is full.
CONSUMER = {"fetch.queue.backoff.ms": "10", "enable.metrics.push": "false"}


class Job:
    def __init__(self):
        self.broker, self.topic, count, schema = sys.argv[1:]
        self.left, self.schema, self.began = int(count), parse_schema(json.loads(schema)), None

    def step(self, confidence, message):
        """The confidence after this score. The last score ends the process, with no wait for a checkpoint."""
        self.began = self.began or time.perf_counter()
        score = schemaless_reader(BytesIO(message[5:]), self.schema)
        before = START if confidence is None else confidence
        confidence = stepped(before, score["pass_rate"], score["contradiction_penalty"])
        self.left -= 1
        if not self.left:
            key = f"{score['agent']}/{score['field']}"
            print(json.dumps({"seconds": time.perf_counter() - self.began, "key": key, "confidence": confidence}))
            sys.stdout.flush()
            os._exit(0)
        return confidence
