"""Starting a Ray that listens on loopback and calls nowhere, or joining an outside one.

Left alone, Ray listens on every interface and probes cloud metadata addresses. Every variable and argument
that prevents this is here, and holds for the pinned version.
"""

import atexit
import logging
import os
import secrets
import shutil
import site
import sys
import threading
import time
from pathlib import Path

import platformdirs
import psutil

from fieldlore_infra.home import Home
from fieldlore_infra.settings import Settings
from fieldlore_infra.supervisor import is_alive

# Ray reads these as it is imported.
LOCAL_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_MODE": "token",
}
SMALL = {
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_num_workers_soft_limit": "1",
    "RAY_ROTATION_MAX_BYTES": str(5 * 2**20),
    "RAY_ROTATION_BACKUP_COUNT": "1",
    # Workers stay in this process's group, which is what the supervisor kills.
    "RAY_process_group_cleanup_enabled": "0",
}
OBJECT_STORE_BYTES = 200 * 2**20


def start_ray(home: Home, settings: Settings) -> None:
    """Call this before importing Ray. A local start changes this process's HOME."""
    if settings.ray_address:
        _join(settings.ray_address)
    else:
        _start_local(home)


def _join(address: str) -> None:
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_UV_RUN_RUNTIME_ENV="0")
    import ray

    ray.init(address=address, log_to_driver=False)


def _start_local(home: Home) -> None:
    if "ray" in sys.modules and not LOCAL_ONLY.items() <= os.environ.items():
        raise RuntimeError("Ray was imported before start_ray, so it would listen on the network. Import it after.")
    os.environ.update(_real_folders() | dict(os.environ) | LOCAL_ONLY | SMALL)
    os.environ.update(FIELDLORE_HOME=str(home.path), HOME=str(_private_home(home)))
    temp = _short_temp(home)
    import ray

    ray.init(
        address="local",
        include_dashboard=False,
        # Counting TPUs would ask a cloud metadata address.
        resources={"TPU": 0},
        object_store_memory=OBJECT_STORE_BYTES,
        log_to_driver=False,
        _temp_dir=str(temp),
    )
    parts = [each for each in psutil.Process().children() if each.name() in ("raylet", "gcs_server")]
    threading.Thread(target=_end_with, args=(parts,), daemon=True).start()


def _end_with(parts: list[psutil.Process]) -> None:
    """Without its raylet or its GCS, Ray's calls wait for ever. The supervisor starts it all again."""
    while all(is_alive(part.pid) for part in parts):
        time.sleep(0.5)
    logging.getLogger(__name__).critical("a part of Ray has died")
    os._exit(1)


def _real_folders() -> dict[str, str]:
    """What libraries would look for under the user's own HOME."""
    user = Path.home()
    return {
        "HF_HOME": str(Path(os.environ.get("XDG_CACHE_HOME", user / ".cache"), "huggingface")),
        "XDG_CACHE_HOME": platformdirs.user_cache_dir(),
        "XDG_CONFIG_HOME": platformdirs.user_config_dir(),
        "PYTHONUSERBASE": site.getuserbase(),
        "AWS_CONFIG_FILE": str(user / ".aws" / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(user / ".aws" / "credentials"),
    }


def _private_home(home: Home) -> Path:
    """Holds Ray's token, and an empty cluster file that stops Ray from asking which cloud it is on."""
    folder = home.folder("ray/home")
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    return folder


def _short_temp(home: Home) -> Path:
    """A short link to an emptied folder in the home, since a socket's path holds only about 100 bytes."""
    folder, note = home.folder("ray/temp"), home.folder("ray") / "link"
    if note.exists() and (earlier := Path(note.read_text())).is_symlink() and earlier.readlink() == folder:
        earlier.unlink()
    shutil.rmtree(folder)
    link = Path("/tmp", f"fieldlore-{secrets.token_hex(4)}")
    link.symlink_to(home.folder("ray/temp"))
    note.write_text(str(link))
    atexit.register(link.unlink, missing_ok=True)
    return link
