"""Runs `ucbot` in forks of a process that has done its imports, which halves the suite's time."""

import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

IMPORTS = (
    *("cli", "board.flash", "board.install", "board.probe", "board.pull", "settings.template"),
    *("guides.keep", "guides.picture", "report.write"),
)
_turn = threading.Lock()


def run(lab, arguments, typing):
    """The exit code and all that was printed, or None if another command is using the process."""
    if not _turn.acquire(blocking=False):
        return None
    try:
        with tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("in", "out", "error")]
            streams[0].write_text(typing)
            job = [[*map(str, arguments)], str(lab.folder), lab.env, [*map(str, streams)]]
            print(json.dumps(job), file=_parent().stdin, flush=True)
            code = int(_parent().stdout.readline())
            return code, streams[1].read_text() + streams[2].read_text()
    except BaseException:  # such as a test's timeout: its answer must not go to the next test
        _parent().kill()
        _parent.cache_clear()
        raise
    finally:
        _turn.release()


@cache
def _parent():
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-P", __file__], stdin=pipe, stdout=pipe, text=True)


def _serve():
    for name in IMPORTS:
        importlib.import_module(f"ucbot_host.{name}")
    gc.freeze()  # or each fork's collections would copy all of its memory
    while line := sys.stdin.readline():
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        sys.argv[1:], folder, environment, streams = json.loads(line)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        for number, path in enumerate(streams):
            os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
        sys.modules["ucbot_host.cli"].main()


if __name__ == "__main__":
    _serve()
