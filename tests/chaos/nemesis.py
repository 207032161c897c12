"""Injects faults, each only into a process that this run started."""

import random
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from fieldlore_infra.home import Home
from fieldlore_infra.supervisor import wait_until
from tests.chaos.history import Fault

KILLS = [("kill", target) for target in ("faust", "api", "kafka", "actor")]
PAUSES = [("pause", target) for target in ("faust", "api", "kafka", "actor")]
FAULTS = [*KILLS, *PAUSES, ("rebalance", "faust"), ("fill", "disk")]
PATIENCE = 40


class Nemesis:
    def __init__(self, system, history, seed, small_disk):
        self.system, self.history, self.dice = system, history, random.Random(f"{seed} faults")
        self.faults = [each for each in FAULTS if small_disk or each[0] != "fill"]
        self.second = None

    def inject(self, count, report):
        """Every kind comes once before any comes again. One in three strikes before the last has healed."""
        rounds = (each for _ in range(count) for each in self.dice.sample(self.faults, len(self.faults)))
        try:
            while len(self.history.faults) < count:
                kind, target = next(rounds)
                overlaps, seconds = self.dice.random() < 1 / 3, self.dice.choice([0.5, 1, 2, 3, 8])
                self._await_health(0.5 if overlaps else PATIENCE)
                with suppress(psutil.NoSuchProcess), getattr(self, f"_{kind}")(target):  # one that is down is spared
                    began = time.monotonic()
                    time.sleep(seconds if kind in ("pause", "fill") else 0.2)
                    self.history.faults.append(Fault(kind, target, began, time.monotonic()))
                    report(f"{len(self.history.faults)}: {kind} {target}")
        finally:
            if self.second:
                self.second.kill()
                self.second.wait()

    def _await_health(self, seconds):
        deadline = time.monotonic() + seconds
        while time.sleep(0.5) or time.monotonic() < deadline:
            if Home(self.system.home).running().ready:
                return

    def _process(self, target):
        running = Home(self.system.home).running()
        family = psutil.Process(running.process("supervisor").pid).children(recursive=True)
        if target == "actor":
            found = [each for each in family if each.name().startswith("ray::") and "IDLE" not in each.name()]
        else:
            found = [each for each in family if each.pid == running.process(target).pid]
        if not (alive := [each for each in found if each.status() != psutil.STATUS_ZOMBIE]):
            raise psutil.NoSuchProcess(0)
        return self.dice.choice(alive)

    @contextmanager
    def _kill(self, target):
        self._process(target).kill()
        yield

    @contextmanager
    def _pause(self, target):
        (process := self._process(target)).suspend()
        time.sleep(0.05)  # what it had already sent is on its way
        try:
            yield
        finally:
            process.resume()

    @contextmanager
    def _rebalance(self, _):
        """A second worker joins, or the one that joined is killed."""
        if self.second:
            self.second.kill()
            self.second.wait()
            self.second = None
        else:
            command = [sys.executable, "-P", "-m", "fieldlore_streams.processors"]
            own = {"FIELDLORE_KAFKA": self.system.kafka, "FIELDLORE_HOME": str(self.system.home.with_name("second"))}
            self.second = subprocess.Popen(
                command, env=self.system.environment | own, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            ready = Home(self.system.home.with_name("second")).is_ready
            wait_until(lambda: ready("faust", self.second.pid), PATIENCE)
        yield

    @contextmanager
    def _fill(self, _):
        ballast = self.system.home / "ballast"
        try:
            with suppress(OSError), ballast.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            yield
        finally:
            ballast.unlink()
