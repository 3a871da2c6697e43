"""The log's numbered files, on a robot's flash or in a folder on the host."""

import os

from ucbot.experiment.log import lock, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

SUFFIX = ".seg"
CLOSED = "/closed"  # on a board, the folder for all but the newest
ON_COMPUTER = hasattr(os, "fsync")
_WINDOW_BYTES = 2048


def make_folder(folder: str) -> None:
    """Make the folder, unless it is there.

    It tries even then, as any write makes littlefs finish a move that a power cut broke off.
    """
    try:
        os.mkdir(folder)
    except OSError:
        os.stat(folder)  # it is enough that it exists


def _numbers_in(folder: str) -> "set[int]":
    try:
        names = os.listdir(folder)
    except OSError:
        if not folder.endswith(CLOSED):
            raise
        return set()
    return {int(name[:6]) for name in names if name[6:] == SUFFIX and name[:6].isdigit()}


class Segments:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.shared = lock.is_shared(folder)
        self._closed = _numbers_in(folder + CLOSED)

    def path(self, number: int) -> str:
        return f"{self.folder}{CLOSED if number in self._closed else ''}/{number:06d}{SUFFIX}"

    def numbers(self) -> list[int]:
        """Oldest first."""
        self._closed = _numbers_in(self.folder + CLOSED)
        return sorted(self._closed | _numbers_in(self.folder))

    def put_away(self, newest: int) -> None:
        """Move older segments to CLOSED, since on littlefs each file slows its folder's writes."""
        if ON_COMPUTER:
            return
        try:
            make_folder(self.folder + CLOSED)
            for number in _numbers_in(self.folder) - {newest}:
                os.rename(self.path(number), f"{self.folder}{CLOSED}/{number:06d}{SUFFIX}")
                self._closed.add(number)
        except OSError:
            pass  # a full flash, on which they can stay where they are

    def size(self, number: int) -> int:
        return os.stat(self.path(number))[6]

    def sizes(self) -> "list[tuple[int, int]]":
        """Each segment's number and size, oldest first."""
        numbers, listed, sizes = self.numbers(), {}, []
        if self._closed and hasattr(os, "ilistdir"):
            # One listing gives every size, where each `stat` would search the folder again.
            for entry in os.ilistdir(self.folder + CLOSED):
                listed[entry[0]] = entry[3]  # type: ignore[misc]
        for number in numbers:
            name = self.path(number).rpartition("/")[2]
            sizes.append((number, listed.get(name) or self.size(number)))
        return sizes

    def exists(self, number: int) -> bool:
        try:
            return self.size(number) >= 0
        except OSError:
            return False

    def read(self, number: int, offset: int = 0, count: int = -1) -> bytes:
        with open(self.path(number), "rb") as file:
            file.seek(offset)
            return file.read(self.size(number) if count < 0 else count)

    def scan(self, number: int, unwanted: "Sequence[int]" = ()) -> "Iterator[tuple[int, Any]]":
        """Each record of a segment, as `records.scan` gives it, but read a little at a time.

        To save time, it may leave out records of the `unwanted` kinds.
        """
        return records.decode(self._split(number, unwanted))

    def opening_size(self, number: int) -> int:
        """How many of a segment's bytes come before anything has happened in it."""
        size = 0
        for kind, payload in self._split(number, ()):
            size += records.FRAME_BYTES + len(payload)
            if kind == records.CHECKPOINT:
                break
        return size

    def _split(self, number: int, unwanted: "Sequence[int]") -> "Iterator[tuple[int, bytes]]":
        offset, size = 0, self.size(number)
        while offset < size:
            began = offset
            data = self.read(number, offset, _WINDOW_BYTES)
            first_bytes = records.FRAME_BYTES + int.from_bytes(data[2:4], "little")
            if len(data) < first_bytes <= size - offset:
                data = self.read(number, offset, first_bytes)
            for kind, payload in records.split(data):
                if kind == records.DAMAGE:  # or just the edge of the window
                    break
                offset += records.FRAME_BYTES + len(payload)
                if kind not in unwanted:
                    yield kind, payload
            if offset == began:  # only all the rest can show where real damage ends
                yield from records.split(self.read(number, offset, size - offset))
                return

    def append(self, number: int, *parts: bytes) -> None:
        """Add bytes to a segment. On littlefs, a power cut leaves every part there or none."""
        with open(self.path(number), "ab") as file:
            for part in parts:
                file.write(part)
            self.sync(file, sum(map(len, parts)))

    def sync(self, file: "Any", written: int) -> None:
        """Make sure that the bytes just `written` would outlast a power cut."""
        if ON_COMPUTER:
            from ucbot.experiment.log import computer

            computer.sync(file, self.folder, is_new=file.tell() == written)

    def remove(self, number: int) -> None:
        os.remove(self.path(number))
        self._closed.discard(number)

    def free_bytes(self) -> int:
        """The room that is left. littlefs is slow to say, and near the end its figure wraps."""
        if not hasattr(os, "statvfs"):  # Windows
            return __import__("shutil").disk_usage(self.folder).free
        usage = os.statvfs(self.folder)
        return usage[1] * usage[4] if 0 <= usage[4] <= usage[2] else 0
