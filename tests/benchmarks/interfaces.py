"""Every feature through the command line, the client, HTTP and MCP, on a small system and on a large one.

The large one has ten times the usual 13,000 assets. BENCH_ASSETS shrinks it.
"""

import os
import tempfile
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from statistics import median
from unittest.mock import patch

import httpx2
import mcp
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from tests.benchmarks.corpus import EXAMPLES
from tests.benchmarks.costs import megabytes_resident, megabytes_stored
from tests.benchmarks.figure import Figure, progress, seconds_of
from tests.benchmarks.large_library import LargeLibrary
from tests.benchmarks.operations import operations
from tests.benchmarks.replay import add_scores
from tests.conftest import SHARED
from tests.system.running import Running

TURNS, LONG = 3, 2  # what takes more seconds than this is timed once, and only through the client


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        Running(Path(folder, "home")) as system,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_session(system)) as session,
    ):
        system.client.publish(EXAMPLES, field="software_engineering", wait=True)
        system.client.review("approve", all=True)
        yield from _timings(system, lambda *call: portal.call(session.call_tool, *call), "small")
        yield _costs(system, "at first")
        LargeLibrary(system).grow_to(assets := int(os.environ.get("BENCH_ASSETS", 130_000)))
        yield _costs(system, f"with {assets:,} assets")
        add_scores(system, Path(folder, "scores.csv"), 1_000_000)
        yield _costs(system, "with a million scores as well")
        yield from _timings(system, lambda *call: portal.call(session.call_tool, *call), f"{assets:,} assets")


def _costs(system, when):
    stored, resident = megabytes_stored(system), megabytes_resident(system)
    return Figure(f"interfaces: MB on disk {when}, {stored}, and {resident} MB in memory", sum(stored.values()))


@asynccontextmanager
async def _session(system):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {system.token}"}, trust_env=False, timeout=600)
    async with http, mcp.Client(streamable_http_client(f"{system.url}/mcp", http_client=http)) as session:
        yield session


def _timings(system, call_tool, size):
    numbers = (f"{size[0]}{n}" for n in count())
    for name, operation in operations(system.client).items():
        ways = _ways(system, call_tool, operation, numbers)
        first = seconds_of(ways["client"])
        times = {way: median(seconds_of(go) for _ in range(TURNS)) for way, go in ways.items() if first < LONG}
        for way, seconds in (times or {"client": first}).items():
            yield Figure(f"interfaces: ms for {name}, {size}, by {way}", round(1000 * seconds, 1))


def _ways(system, call_tool, operation, numbers):
    def by_http():
        """The request that the client would make."""
        with patch.object(system.client.connection, "stream", side_effect=InterruptedError) as sending:
            try:
                operation(next(numbers)).call()
            except InterruptedError:
                method, path, query, content, headers = (*sending.call_args.args, None, None)[:5]
        given = {name: value for name, value in query.items() if value is not None}
        system.http.request(method, f"/v1{path}", params=given, content=content, headers=headers).raise_for_status()

    def by_command():
        words, stdin = (own := operation(next(numbers))).words, own.stdin
        done = system.run(*words, "--json", stdin=stdin, check=False)
        assert not done.returncode or not done.stderr, done.stderr

    def by_mcp():
        result = call_tool(*operation(next(numbers)).tool)
        assert not result.is_error, result

    ways = {"client": lambda: operation(next(numbers)).call(), "HTTP": by_http, "command": by_command}
    return ways | ({"MCP": by_mcp} if operation("").tool else {})
