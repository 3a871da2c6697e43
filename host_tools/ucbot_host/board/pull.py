"""Copies a robot's log to the host. Only verified bytes are written, so a rerun just carries on."""

import contextlib
import os
from binascii import crc32
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ucbot.experiment.log import records
from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.board.link import Link, RobotFault
from ucbot_host.logs.folders import OWNER_FILE, claim_folder
from ucbot_host.logs.reader import (
    PULLED_FILE,
    SEGMENTS_FOLDER,
    UNFINISHED_FILE,
    Log,
    load_log,
    segments_of,
)
from ucbot_host.logs.table import CSV_NAME, write_csv

_CODE_FOLDER = "code"
_STAY_MS = 1500  # a running robot waits this long for each next request
_TRIES = 3


@dataclass(frozen=True)
class Pulled:
    log: Log
    csv: Path  # or the log's folder, if the table could not be replaced
    new_bytes: int


class Copied(NamedTuple):
    folder: Path
    new_bytes: int
    end: list[int]  # where the robot's log ended as the copy began: a segment, and its size


def pull(
    link: Link, out: Path, progress: Callable[[int, int], None] = lambda done, total: None
) -> Pulled:
    folder, new_bytes, _ = copy_segments(link, out, progress)
    link.post("carry_on")
    link.port.close()
    log = load_log(folder)
    return Pulled(log, write_out(log), new_bytes)


def write_out(log: Log) -> Path:
    """Writes the table, and each custom.py under the number of the first trial that it ran for."""
    firsts: dict[str, int] = {}
    for row in log.rows:
        firsts.setdefault(log.source(row.setting), row.trial.number)
    for source, trial in firsts.items():
        path = log.folder / _CODE_FOLDER / f"custom-from-trial-{trial}.py"
        if source and not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(source.encode())
    try:
        return write_csv(log)
    except PermissionError:  # Windows replaces no file that Excel has open
        output.complain(
            f"warning: {log.folder / CSV_NAME} is open in another program, or read-only, so it "
            "lacks the latest trials. `ucbot report` has them; close it, and `ucbot pull` again."
        )
        return log.folder


def pull_and_erase(
    link: Link, out: Path, progress: Callable[[int, int], None], may_split: bool = True
) -> Pulled:
    """Pulls the log, and then frees its space on the robot.

    A segment goes only once it is closed, and its copy is whole, checked and on the disk.
    """
    folder, new_bytes, _ = copy_segments(link, out, progress)  # a bad folder changes nothing
    erased_last = link.call("list", _STAY_MS)["segments"][0][0] - 1
    if erased_last and not may_split and erased_last not in segments_of(folder).numbers():
        raise UserError(
            f"nothing was erased, since this robot's last erase did not go to {folder.resolve()}, "
            "and its log would be split between two places. Go to the folder that has the rest, "
            f"or confirm this one with `ucbot erase --out {out}`."
        )
    link.call("seal", _STAY_MS)
    closed = link.call("list", _STAY_MS)["segments"][:-1]
    folder, newer_bytes, _ = copy_segments(link, out, progress)
    for done, (number, size) in enumerate(closed):
        with _unless_erased(link, number):
            path = Path(segments_of(folder).path(number))
            before, rest = read_verified(link, number, size)
            if (before, rest) != (crc32(path.read_bytes()), b""):
                _reconcile(link, number, path, path.read_bytes())
            _sync(path, path.parent, folder / OWNER_FILE, folder, out)
            link.call("erase", _STAY_MS, segment=number)
        progress(done + 1, len(closed))
    link.call("carry_on")
    log = load_log(folder)
    return Pulled(log, write_out(log), new_bytes + newer_bytes)


def copy_segments(link: Link, out: Path, progress: Callable[[int, int], None]) -> Copied:
    """Copies what is new in the robot's log."""
    bulletin = link.bulletin()
    if not bulletin["log"]:
        raise UserError("the robot has no log, as its flash is full; remove other files from it.")
    folder = claim_folder(out, bulletin["robot"]["name"], bulletin["log"], bulletin["id"])
    (folder / SEGMENTS_FOLDER).mkdir(exist_ok=True)
    segments = segments_of(folder)
    sizes = dict(link.call("list", _STAY_MS)["segments"])
    held = dict(segments.sizes())
    total = sum(max(0, size - held.get(number, 0)) for number, size in sizes.items())
    done = 0
    (folder / UNFINISHED_FILE).touch()
    for number, size in sizes.items():
        with _unless_erased(link, number):
            for count in _copy_segment(link, number, size, Path(segments.path(number))):
                done += count
                progress(min(done, total), total)
    (folder / PULLED_FILE).write_text(datetime.now(UTC).isoformat(timespec="seconds"))
    (folder / UNFINISHED_FILE).unlink(missing_ok=True)
    return Copied(folder, done, list(max(sizes.items())))


def _copy_segment(link: Link, number: int, size: int, path: Path) -> Iterator[int]:
    """Brings our copy of one segment up to date, and yields the length of each new piece."""
    copy = path.read_bytes() if path.exists() else b""
    if len(copy) > size or (len(copy) == size and not _intact(copy)):
        copy = _reconcile(link, number, path, copy)
    while len(copy) < size:
        before, data = read_verified(link, number, len(copy))
        if before != crc32(copy):
            had, copy = len(copy), _reconcile(link, number, path, copy)
            yield max(0, len(copy) - had)
            return
        if not data:
            raise UserError("the robot's log changed during the pull; run it again.")
        _write_at(path, len(copy), data)
        copy += data
        yield len(data)


@contextlib.contextmanager
def _unless_erased(link: Link, number: int) -> Iterator[None]:
    """Ignores a fault if the segment has gone: another command may have erased it."""
    try:
        yield
    except RobotFault:
        if number in dict(link.call("list", _STAY_MS)["segments"]):
            raise


def _sync(*paths: Path) -> None:
    """Forces files and folders onto the disk.

    A file survives a power cut only if the folders that name it do. Windows cannot sync a folder.
    """
    for path in paths:
        if os.name == "posix" or path.is_file():
            file = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
            try:
                os.fsync(file)
            finally:
                os.close(file)


def read_verified(link: Link, number: int, offset: int) -> tuple[int, bytes]:
    """The robot's CRC-32 of a segment up to `offset`, and some bytes from there on."""
    for _ in range(_TRIES):
        answer = link.call("read", _STAY_MS, segment=number, offset=offset)
        if crc32(answer["data"]) == answer["crc"]:
            return answer["before"], answer["data"]
    raise UserError("the log keeps arriving damaged; try another cable, then pull again.")


def _intact(data: bytes) -> bool:
    return all(kind != records.DAMAGE for kind, _ in records.split(data))


def _reconcile(link: Link, number: int, path: Path, ours: bytes) -> bytes:
    """Our copy is damaged or differs from the robot's. Keep the better one, and lose neither."""
    theirs = b""
    while data := read_verified(link, number, len(theirs))[1]:
        theirs += data
    if theirs.startswith(ours):
        best = theirs
    elif not _intact(ours):
        best = theirs
        path.with_suffix(f".{crc32(ours):08x}.damaged").write_bytes(ours)
    elif not _intact(theirs) or ours.startswith(theirs):
        best = ours + theirs[len(ours) :]
    else:
        raise UserError(
            f"{path} and the robot tell different stories, as when one board is a copy of "
            "another; pull to a new folder with --out."
        )
    _write_at(path, 0, best)
    if len(best) < len(ours):  # never otherwise: another pull may have added to it
        os.truncate(path, len(best))
    return best


def _write_at(path: Path, offset: int, data: bytes) -> None:
    """Writes at a position, and never appends, so that two pulls at once do no harm."""
    path.touch()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)
