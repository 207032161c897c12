"""A supervisor in the background, which reports its start through a pipe to the command that asked for it."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from fieldlore_infra.child_logs import log_file, tail
from fieldlore_infra.errors import AlreadyRunning, StackError
from fieldlore_infra.home import SUPERVISOR, Home, Running
from fieldlore_infra.lifetime import Progress, home_errors


def detach(home: Home, command: Sequence[str], progress: Progress) -> Running:
    """Run `command`, which ends in `run_detached`, in a session of its own, and return once it is ready."""
    with home_errors(home):
        log = log_file(home, SUPERVISOR)
    reading, writing = os.pipe()
    with os.fdopen(reading) as news:
        with log.open("ab") as output, os.fdopen(writing, "w"):
            supervisor = subprocess.Popen(
                [*command, str(writing)],
                env=os.environ | {"FIELDLORE_HOME": str(home.path.absolute())},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[writing],
                start_new_session=True,
            )
        try:
            if not (_relay(news, progress) and (running := home.running())):
                raise StackError(f"The start was cut short. Try again; {log} ends with:\n{tail(log)}")
        except BaseException:
            supervisor.terminate()
            supervisor.wait()
            raise
    # A caller that lives on would otherwise be left with a zombie after `down`.
    threading.Thread(target=supervisor.wait, daemon=True).start()
    return running


def _relay(news: IO[str], progress: Progress) -> bool:
    """Pass on what a detached supervisor says of its start. True once it is ready."""
    for kind, text in map(json.loads, news):
        if kind == "ready":
            return True
        if kind != "progress":
            raise (AlreadyRunning if kind == AlreadyRunning.__name__ else StackError)(text)
        progress(text)
    return False


def run_detached(up: Callable[[Home, Progress, Callable[[Running], None]], None], pipe: int) -> None:
    def tell(kind: str, text: str) -> None:
        print(time.strftime("%F %T"), text, flush=True)
        # The command that started this process leaves once it is ready.
        with suppress(BrokenPipeError):
            os.write(pipe, f"{json.dumps([kind, text])}\n".encode())

    try:
        up(Home.locate(), lambda line: tell("progress", line), lambda running: tell("ready", f"Up at {running.url}"))
    except StackError as error:
        tell(type(error).__name__, str(error))
