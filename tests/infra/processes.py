"""Looking at, and waiting for, processes that a test started."""

import time
from contextlib import suppress
from ipaddress import ip_address

import psutil

from fieldlore_infra.supervisor import is_alive, wait_until, watch


def ready(family, restarts=0):
    """Tend a family of one until its child is ready after so many restarts."""
    deadline = time.monotonic() + 120
    for (process,) in watch(family, lambda: time.monotonic() > deadline or family[0].restarts > restarts):
        if process.ready and process.restarts == restarts:
            return process
    raise AssertionError(family[0].log.read_text())


def tree(pid):
    return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]


def survivors(pids):
    return [pid for pid in pids if is_alive(pid)]


def all_end(pids):
    return wait_until(lambda: not survivors(pids), 30)


def listening_hosts(pids):
    hosts = set()
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            hosts |= {ip_address(c.laddr.ip) for c in psutil.Process(pid).net_connections() if c.status == "LISTEN"}
    return {str(getattr(host, "ipv4_mapped", None) or host) for host in hosts}
