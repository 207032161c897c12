"""Peers, each in an environment of its own."""

import subprocess
import sys

import platformdirs

from tests.benchmarks.figure import progress


def python_with(name, *requirements, python=sys.executable):
    from uv import find_uv_bin

    folder, uv = platformdirs.user_cache_path("fieldlore") / "peers" / name, [find_uv_bin(), "--quiet"]
    own = folder / "bin" / "python"
    if not own.exists():
        progress(f"Installing {requirements[0]} in {folder}")
        subprocess.run([*uv, "venv", "--clear", "--no-project", "--python", python, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", own, *requirements], check=True)
    return own
