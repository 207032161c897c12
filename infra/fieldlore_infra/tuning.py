"""What the processes on the path of a score do once they have started."""

import gc
import sys

from fieldlore_infra.batches import unwrap_records
from fieldlore_infra.polling import poll_patiently


def tune_for_streaming() -> None:
    unwrap_records()
    poll_patiently()
    # Batches make many short-lived objects and no cycles, so the default collections find nothing.
    gc.freeze()
    gc.set_threshold(50_000)
    # A thread that gives up the interpreter's lock for a moment would wait 5 ms to get it back.
    sys.setswitchinterval(0.0002)
