"""Which folder on this computer holds which robot's log."""

import contextlib
import itertools
import os
import re
import shutil
import uuid
from pathlib import Path

from ucbot_host.base.errors import UserError

OWNER_FILE = "log-id"  # holds the log's id and the board's
_TRIES = 3


def claim_folder(out: Path, name: str, log_id: str, board_id: str) -> Path:
    """The folder for this log, which is made if it is new.

    A folder holds one log for ever: a namesake, a clone or a wiped robot gets its own.
    """
    if not (name.replace("-", "").replace("_", "").isalnum() and log_id.isalnum()):
        raise UserError(
            f"the robot's name {name!r} cannot name a folder; use `ucbot flash --name`."
        )
    owner, qualified = f"{log_id} {board_id}".encode(), f"{name}-{log_id[:6]}"
    out.mkdir(parents=True, exist_ok=True)
    for _ in range(_TRIES - 1):
        with contextlib.suppress(OSError):  # another pull may have got there first
            return _try_claim(out, name, qualified, owner)
    return _try_claim(out, name, qualified, owner)


def _try_claim(out: Path, name: str, qualified: str, owner: bytes) -> Path:
    """Finds the owner's folder, or makes one. `qualified` is the name to use if `name` is taken."""
    entries = sorted(path for path in out.iterdir() if not path.name.startswith("."))
    ours = [path for path in entries if _owner_of(path) == owner]
    # Letter case aside, since the logs may be copied to a disk that ignores it.
    taken = {path.name.casefold() for path in entries if path not in ours and not _empty(path)}
    names = itertools.chain([name, qualified], (f"{qualified}-{n}" for n in itertools.count(2)))
    folder = out / next(each for each in names if each.casefold() not in taken)
    for path in ours:
        if path.name == name or path.name.startswith(qualified):
            return path
    if _empty(folder):
        folder.rmdir()
    if ours:  # the robot has been renamed
        return ours[0].rename(folder)
    # A rename never replaces a folder that has a file in it, so only one claim can win.
    draft = out / f".{uuid.uuid4().hex}"
    draft.mkdir()
    try:
        (draft / OWNER_FILE).write_bytes(owner)
        return draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def board_of(folder: Path) -> str:
    """The id of the board that a log was pulled from. Empty if it was not pulled."""
    return _owner_of(folder).partition(b" ")[2].decode(errors="replace")


def unqualified(folder_name: str) -> str:
    """The name that a folder would have, had no namesake been pulled first."""
    return re.sub(r"-[0-9a-f]{6}(-\d+)?$", "", folder_name)


def _owner_of(folder: Path) -> bytes:
    try:
        return (folder / OWNER_FILE).read_bytes().strip()
    except OSError:
        return b""


def _empty(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_dir() and not any(path.iterdir())
