"""Fetches that wait long while nothing comes, and briefly while a partition is being handled.

aiokafka leaves such a partition out of its next fetch, behind which it then waits. So waits are short under load,
but kept short they cost an idle system a quarter of a core. This overrides a private method, so aiokafka is pinned.
"""

import time
from typing import Any

from aiokafka.consumer.fetcher import Fetcher

IDLE_MILLISECONDS = 200
UNWANTED_SECONDS = 10  # Faust never takes what comes on its changelogs after recovery

_actions = Fetcher._get_actions_per_node


def _patiently(fetcher: Any, assignment: Any) -> Any:
    states, brief = map(assignment.state_value, assignment.tps), fetcher._fetch_max_wait_ms
    is_handling = any(each._created > time.monotonic() - UNWANTED_SECONDS for each in fetcher._records.values())
    if not is_handling and all(each.has_valid_position and not each.paused for each in states):
        fetcher._fetch_max_wait_ms = max(brief, IDLE_MILLISECONDS)
    try:
        return _actions(fetcher, assignment)
    finally:
        fetcher._fetch_max_wait_ms = brief


def poll_patiently() -> None:
    """For every aiokafka consumer in this process."""
    Fetcher._get_actions_per_node = _patiently
