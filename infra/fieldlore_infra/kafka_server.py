"""A one-node Apache Kafka for a home, from jars that are fetched once."""

import os
import subprocess
import uuid
from base64 import urlsafe_b64encode
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from string import Template

import platformdirs
from filelock import FileLock

from fieldlore_infra.errors import StackError
from fieldlore_infra.home import Home
from fieldlore_infra.java import find_java
from fieldlore_infra.ports import LOOPBACK, Ports, answers
from fieldlore_infra.supervisor import Child

VERSION = "4.4.0"
COORDINATES = f"org.apache.kafka:kafka_2.13:{VERSION}+org.slf4j:slf4j-simple:1.7.36"
CONFIG = "server.properties"
JVM_OPTIONS = (
    "-Xms64m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    # The optimising compiler would take a quarter of a core for the first minutes, for little gain in a broker.
    "-XX:TieredStopAtLevel=1",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss",
)


def kafka_child(home: Home, ports: Ports, java: Path | None, progress: Callable[[str], None]) -> Child:
    """Fetch, configure and format whatever is missing, and say how to run the broker."""
    jvm = [str(find_java(java, progress)), *JVM_OPTIONS]
    environment = {"CLASSPATH": os.pathsep.join(fetch_jars(progress))}
    folder = home.folder("kafka")
    template = Template(files(__package__).joinpath("kafka.properties").read_text())
    (folder / CONFIG).write_text(template.substitute(broker=ports.broker, controller=ports.controller))
    if not (folder / "data" / "meta.properties").exists():
        progress("Preparing Kafka's storage")
        _format(jvm, environment, folder)
    return Child(
        "kafka",
        [*jvm, "kafka.Kafka", CONFIG],
        environment,
        folder=folder,
        probe=lambda: answers(LOOPBACK, ports.broker),
        stops_last=True,
    )


def fetch_jars(progress: Callable[[str], None]) -> list[str]:
    """The list of jars is written only after a whole download, and spares later starts the network."""
    listing = platformdirs.user_cache_path("fieldlore", ensure_exists=True) / f"kafka-{VERSION}.jars"
    with FileLock(f"{listing}.lock"):
        jars = listing.read_text().splitlines() if listing.exists() else []
        if not jars or not all(Path(jar).exists() for jar in jars):
            progress(f"Fetching Apache Kafka {VERSION} (45 MB, once)")
            jars = _download()
            listing.write_text("\n".join(jars))
    return jars


def _download() -> list[str]:
    import jgo

    try:
        return [str(jar) for jar in jgo.build(COORDINATES).all_jars]
    except (OSError, RuntimeError, ValueError) as error:
        raise StackError(
            f"Could not fetch Apache Kafka ({error}). Check the network, or set FIELDLORE_KAFKA to a running broker."
        ) from error


def _format(jvm: list[str], environment: dict[str, str], folder: Path) -> None:
    cluster_id = urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    arguments = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", f"--config={CONFIG}"]
    command = [*jvm, *arguments]
    result = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode:
        raise StackError(
            f"Kafka could not prepare {folder}. Check that it is writable and the disk has room.\n"
            f"{result.stdout}{result.stderr}"
        )
