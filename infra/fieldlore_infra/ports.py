"""Which ports a home listens on."""

import errno
import json
import random
import socket
from collections.abc import Collection
from dataclasses import asdict, dataclass

from fieldlore_infra.errors import StackError
from fieldlore_infra.home import Home

LOOPBACK = "127.0.0.1"
# Below the range that kernels lend to outgoing connections, which could take a port while its server restarts.
CANDIDATES = range(20_000, 32_000)


@dataclass(frozen=True)
class Ports:
    api: int
    broker: int
    controller: int
    model: int


def choose_ports(home: Home, host: str = LOOPBACK, api: int | None = None) -> Ports:
    """Keep the home's earlier ports where they are free, so that its addresses stay the same."""
    file = home.folder("run") / "ports.json"
    earlier = json.loads(file.read_text()) if file.exists() else {}
    if api and not is_free(host, api):
        raise StackError(f"Port {api} on {host} is taken. Stop what listens there, or change or unset FIELDLORE_PORT.")
    api = api or _free_port(host, earlier.get("api"), ())
    broker = _free_port(LOOPBACK, earlier.get("broker"), [api])
    controller = _free_port(LOOPBACK, earlier.get("controller"), [api, broker])
    ports = Ports(api, broker, controller, _free_port(LOOPBACK, earlier.get("model"), [api, broker, controller]))
    draft = file.with_suffix(".draft")
    draft.write_text(json.dumps(asdict(ports)))
    draft.replace(file)
    return ports


def is_free(host: str, port: int) -> bool:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            return False
        raise StackError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check FIELDLORE_HOST and FIELDLORE_PORT."
        ) from error
    return True


def answers(host: str, port: int, timeout: float = 1) -> bool:
    try:
        socket.create_connection((host, port), timeout).close()
    except OSError:
        return False
    return True


def _free_port(host: str, preferred: int | None, reserved: Collection[int]) -> int:
    for port in [preferred, *random.SystemRandom().sample(CANDIDATES, 200)]:
        if port and port not in reserved and is_free(host, port):
            return port
    raise StackError(f"No free port on {host} from {CANDIDATES.start} to {CANDIDATES.stop}. Free some and try again.")
