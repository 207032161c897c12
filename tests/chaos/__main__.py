"""A seeded run. The seed fixes the load and the order of the faults, though not how they interleave."""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from fieldlore import FieldloreError
from tests.benchmarks.figure import progress
from tests.chaos.history import History
from tests.chaos.judge import violations
from tests.chaos.load import Load, observe
from tests.chaos.nemesis import Nemesis
from tests.system.running import Running, eventually

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def run(folder, seed, faults, small_disk):
    history, stopping = History(), threading.Event()
    with Running(folder / "home") as system, ThreadPoolExecutor(4) as pool:
        load = Load(system.client, history, seed, stopping)
        clients = [pool.submit(each) for each in (load.scores, load.records, load.questions, load.reviews)]
        try:
            time.sleep(4)
            Nemesis(system, history, seed, small_disk).inject(faults, lambda line: _report(line, history, clients))
            last = time.monotonic()
            stopping.set()
            eventually(lambda: all(each.done() for each in clients) and _is_drained(system), seconds=120, pause=0.25)
            history.drained_in = time.monotonic() - last
        except BaseException:
            progress(f"{system.run('status', '--json', check=False).stdout}\nThe clients: {clients}")
            progress(str(Counter((each.kind, each.error) for each in history.sendings)))
            for log in (system.home / "logs").glob("*.log"):
                progress(f"{log.name}:\n{log.read_text(errors='replace')[-3000:]}")
            raise
        finally:
            stopping.set()
        for each in clients:
            each.result()
        observe(system.client, history)
    return history


def _report(line, history, clients):
    progress(f"{line}, after {dict(Counter(each.kind for each in history.sendings if each.acknowledged))}")
    for each in filter(Future.done, clients):
        each.result()  # a client that has stopped would leave its kind untested


def _is_drained(system):
    with suppress(FieldloreError):
        return (status := system.client.status())["healthy"] and not status["lag"]


def main():
    parser = argparse.ArgumentParser(prog="infra/just chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=210)
    parser.add_argument("--history", type=Path, help="Write the history here, as JSON.")
    parser.add_argument("--mounted", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # The disk to fill is a small one in memory, in a mount namespace that only this run sees.
        mounting = [*OWN_MOUNTS, "sh", "-c", 'mount -t tmpfs -o size=2g chaos "$0" && exec "$@"', folder]
        if not options.mounted and subprocess.run([*mounting, "true"]).returncode == 0:
            again = [sys.executable, "-m", "tests.chaos", *sys.argv[1:], "--mounted", folder]
            sys.exit(subprocess.run([*mounting, *again]).returncode)
        if not options.mounted:
            progress("This user cannot make a mount namespace, so no disk is filled.")
        history = run(options.mounted or Path(folder), options.seed, options.faults, bool(options.mounted))
    if options.history:
        options.history.write_text(json.dumps(asdict(history)))
    found = list(violations(history))
    summary = {
        "faults": Counter(f"{each.kind} {each.target}" for each in history.faults),
        "acknowledged": Counter(each.kind for each in history.sendings if each.acknowledged for _ in each.ids),
        "failed": Counter(each.error[:40] for each in history.sendings if each.error),
        "drained_in": round(history.drained_in, 1),
    }
    print(json.dumps(summary | {"violations": found}))
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
