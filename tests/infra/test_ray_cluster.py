import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from huggingface_hub.constants import HF_HOME
from platformdirs import user_cache_dir

from fieldlore_infra.ray_cluster import LOCAL_ONLY
from fieldlore_infra.supervisor import Child, supervising
from tests.infra.processes import listening_hosts, ready, survivors, tree

DRIVER = """
import json, time
from fieldlore_infra.home import Home
from fieldlore_infra.ray_cluster import start_ray
from fieldlore_infra.settings import Settings
home = Home.locate()
start_ray(home, Settings())
import ray

@ray.remote
class Worker:
    def caches(self):
        import huggingface_hub.constants, platformdirs
        return huggingface_hub.constants.HF_HOME, platformdirs.user_cache_dir()

worker = Worker.remote()
(home.path / "caches").write_text(json.dumps(ray.get(worker.caches.remote())))
home.mark_ready("ray")
time.sleep(600)
"""


def test_a_local_ray_stays_on_loopback_and_dies_whole_with_its_driver(home):
    with supervising(home, [Child("ray", [sys.executable, "-c", DRIVER])]) as family:
        first = tree(ready(family).pid)
        first_link = temp_link(home)
        assert listening_hosts(first) == {"127.0.0.1"}
        # The reaper of a killed supervisor knows only this group.
        assert len(first) > 3
        assert {os.getpgid(pid) for pid in survivors(first)} == {first[0]}
        assert json.loads((home.path / "caches").read_text()) == [HF_HOME, user_cache_dir()]

        os.kill(first[0], signal.SIGKILL)
        second = tree(ready(family, restarts=1).pid)
        assert survivors(first) == []
        assert not first_link.is_symlink()
        assert len(list(home.folder("ray/temp").glob("session_2*"))) == 1
    assert survivors(second) == []


def test_a_ray_that_was_imported_too_early_is_not_started(home):
    # A stand-in with no `init`, so that a broken guard could start nothing.
    script = f"import sys, types; sys.modules['ray'] = types.ModuleType('ray')\n{DRIVER}"
    environment = {name: value for name, value in os.environ.items() if name not in LOCAL_ONLY}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "imported before start_ray" in result.stderr


def temp_link(home):
    return Path((home.path / "ray" / "link").read_text())
