"""Starting and stopping a home's processes. `down` imports this, so heavy imports wait until they are needed."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fieldlore_infra.detached import detach, run_detached
from fieldlore_infra.errors import AlreadyRunning, StackError
from fieldlore_infra.home import SUPERVISOR, Home, Process, Running
from fieldlore_infra.lifetime import Progress, claim, down, on_stop_signals, supervise
from fieldlore_infra.ports import LOOPBACK, Ports, answers, choose_ports
from fieldlore_infra.supervisor import Child

if TYPE_CHECKING:
    from fieldlore_infra.settings import Settings

__all__ = ["AlreadyRunning", "StackError", "down", "up", "up_detached"]

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def up(home: Home, progress: Progress, on_ready: Callable[[Running], None]) -> None:
    """Run the system in the foreground, until SIGINT, SIGTERM or SIGHUP."""
    os.environ.update(NO_TELEMETRY, FIELDLORE_HOME=str(home.path.absolute()))
    settings = _settings(home)
    # Until there are children to stop in order, a signal may simply interrupt a download.
    with (
        suppress(KeyboardInterrupt),
        on_stop_signals(signal.default_int_handler),
        claim(home) as lock,
        home.announcing() as announce,
    ):
        ports = choose_ports(home, settings.host, settings.port)
        kafka = settings.kafka or f"{LOOPBACK}:{ports.broker}"
        running = Running(_url(settings.host, ports.api), kafka, (Process(SUPERVISOR, os.getpid()),))
        home.forget_ready(SUPERVISOR)
        announce(running)
        home.token()
        children = [*_broker(home, settings, ports, progress), *_python_children(settings, kafka, ports)]
        _fetch_models(progress)
        progress(f"Starting {', '.join(child.name for child in children)}")
        supervise(home, children, lock, running, announce, progress, on_ready)


def up_detached(home: Home, progress: Progress) -> Running:
    """Start the system in the background, and return once it is healthy."""
    return detach(home, _python(__name__), progress)


def _settings(home: Home) -> Settings:
    from pydantic import ValidationError

    from fieldlore_infra.settings import Settings

    try:
        settings = Settings()
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise StackError(f"Bad settings ({faults}). Mend {home.settings_file} or the FIELDLORE_* variables.") from None
    except (ValueError, OSError) as error:
        raise StackError(f"Cannot read {home.settings_file} ({error}). Mend or remove it.") from None
    if settings.base_model and settings.run_ray and not (find_spec("torch") and find_spec("peft")):
        raise StackError('base_model needs the extra `torch`: run pip install ".[torch]" in fieldlore\'s folder.')
    return settings


def _broker(home: Home, settings: Settings, ports: Ports, progress: Progress) -> list[Child]:
    from fieldlore_infra.kafka_server import kafka_child

    if not settings.kafka:
        return [kafka_child(home, ports, settings.java, progress)]
    addresses = [address.strip().rpartition(":") for address in settings.kafka.split(",")]
    if not all(host and port.isdecimal() and int(port) < 2**16 for host, _, port in addresses):
        raise StackError(f"Bad settings (kafka: {settings.kafka!r}). Give HOST:PORT, or several with commas between.")
    if not any(answers(host.strip("[]"), int(port), timeout=5) for host, _, port in addresses):
        raise StackError(f"No Kafka answers at {settings.kafka}. Start it, or unset FIELDLORE_KAFKA for a local one.")
    return []


def _python_children(settings: Settings, kafka: str, ports: Ports) -> Iterator[Child]:
    from fieldlore_infra.ray_cluster import LOCAL_ONLY

    environment = {
        "FIELDLORE_KAFKA": kafka,
        "FIELDLORE_PORT": str(ports.api),
        "FIELDLORE_URL": _url(settings.host, ports.api),
        "FIELDLORE_MODEL_URL": settings.model_url or _url(LOOPBACK, ports.model),
        "PYTHONUNBUFFERED": "1",
    }
    environment |= {"FIELDLORE_TOKEN": ""}  # one meant for another machine; the children read this home's
    if settings.run_faust:
        yield Child("faust", _python("fieldlore_streams.processors"), environment)
    if settings.run_ray:
        local = {} if settings.ray_address else LOCAL_ONLY
        # Bulk extraction must not slow down answers.
        yield Child("ray", ["nice", "-n", "10", *_python("fieldlore_workers")], environment | local)
    yield Child("api", _python("fieldlore.api"), environment)


def _python(module: str) -> list[str]:
    # -P keeps the working folder, which may hold anyone's files, off the import path.
    return [sys.executable, "-P", "-m", module]


def _fetch_models(progress: Progress) -> None:
    progress("Checking the models (fetched once)")
    try:
        # In a process of its own, since the supervisor would keep the memory for good.
        subprocess.run(_python("fieldlore_workers.fetch"), check=True, stderr=subprocess.PIPE, text=True)
    except subprocess.CalledProcessError as error:
        cause = "".join(error.stderr.strip().splitlines()[-1:])
        raise StackError(f"Could not fetch the models ({cause}). Check the network and try again.") from error


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


if __name__ == "__main__":
    run_detached(up, int(sys.argv[1]))
