"""Writes the log, and keeps its History in step with what reached the flash."""

import os
from binascii import hexlify
from random import getrandbits

from ucbot.experiment.log import LogFull, records
from ucbot.experiment.log.history import History
from ucbot.experiment.log.segments import Segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SEGMENT_BYTES = 16_314  # four flash blocks, less littlefs's pointers and one more trial
_RESERVE_BYTES = 32 * 1024  # trials leave this for notes, voids, erasing and reflashing
_FULL = "there is no room for the log; `ucbot erase` copies it and frees its space"
_NO_SPACE = 28  # ENOSPC, which MicroPython's errno module lacks


def _random_id() -> str:
    """Twelve hex digits. `random` is the last resort, as a program may have seeded it."""
    if hasattr(os, "urandom"):
        return hexlify(os.urandom(6)).decode()
    return f"{getrandbits(24):06x}{getrandbits(24):06x}"


class Journal:
    """The log's writer. Before a change, hold the folder's lock and `catch_up` with any others."""

    _last_writer = 0  # the id of the one that wrote last in this program, to any folder

    def __init__(self, segments: Segments, robot_id: str) -> None:
        self.segments = segments
        self._robot_id = robot_id
        self.appendable = False  # whether the newest segment is sound, and so can take more
        self._free = 0  # in bytes
        self._recover()

    def _recover(self) -> None:
        """Rebuild the history from the flash. The newest segment is enough, unless damaged."""
        numbers = self.segments.numbers()
        self.appendable = False
        history = History()
        for first in range(len(numbers) - 1, -1, -1):
            history = History()
            for number in numbers[first:]:
                history.fold(self.segments.scan(number))
            if history.anchored:
                break
        sound = history.intact and history.settings and not history.void
        self.appendable = bool(sound) and history.format == records.FORMAT
        if history.void:
            from ucbot.experiment.log.relearn import finish_void

            finish_void(self.segments, history)
        self.history: History = history
        self._number = numbers[-1] if numbers else 0
        self._size = self.segments.size(self._number) if numbers else 0
        self._opening_size = self.segments.opening_size(self._number) if self.appendable else 0
        self.count_free()

    def catch_up(self) -> None:
        """Take in the notes and voids that others have written. Anything more is refused."""
        segments = self.segments
        if Journal._last_writer == id(self) and not segments.shared:
            return  # nothing else can have written, and a board is slow to look
        size = segments.size(self._number) if segments.exists(self._number) else 0
        if size == self._size and not segments.exists(self._number + 1):
            return
        from ucbot.experiment.misuse import require_one_writer

        require_one_writer(self.history, Journal(segments, self._robot_id).history)
        self._recover()

    def __enter__(self) -> None:
        """Begins a change that must be made whole or not at all."""

    def __exit__(self, _: object, error: "Any", __: object) -> None:
        """After any failure, Ctrl-C included, go back to whatever did reach the flash."""
        if error:
            self.history.knowledge = None  # frees its memory for the one that is read back
            if self.segments.exists(self._number) and not self.segments.size(self._number):
                self.segments.remove(self._number)
            self._recover()
            if isinstance(error, OSError) and error.errno == _NO_SPACE:
                raise LogFull(_FULL)

    def room(self) -> int:
        """Roughly how many more trials fit."""
        segment_bytes = self._segment_limit()
        trials_pct = (segment_bytes - self._opening_size) * 100 // segment_bytes - 1
        number_bytes = 2 + len(self.history.measures) * 9 // 5  # most numbers take two bytes
        trial_bytes = records.least_trial_bytes(records.FORMAT, number_bytes)
        return max(0, self._free - _RESERVE_BYTES) // trial_bytes * trials_pct // 100

    def record(self, kind: int, content: "Any") -> None:
        """Save a trial or an event. It takes effect only once it is on flash."""
        data = records.pack(kind, content)
        if kind == records.EXPERIMENT:  # it opens a segment, so that damage cannot hide it
            with self:
                self.history.apply(kind, content)
                self.open_segment(data)
        else:
            self.make_room()
            with self:
                self.write(data)
                self.history.apply(kind, content)

    def configure(self, settings: "dict[str, Any]", measures: list[str], reach: bool) -> None:
        """Take new settings. With `reach`, arms that come back are learnt again from the log.

        This opens a segment, so that damage within one can never hide a change of arms.
        """
        history = self.history
        before = history.design if reach else None  # holding the old design would keep its memory
        with self:
            history.apply(records.SETTINGS, settings)
            history.measures = measures
            change = {}
            if before:
                from ucbot.experiment.log.relearn import bring_back

                change = bring_back(self.segments, history, before)
            self.open_segment(b"", change)

    def count_free(self) -> None:
        """Ask the file system again how much room there is, which is slow."""
        self._free = self.segments.free_bytes()

    def open_segment(self, event: bytes = b"", change: "Any" = None) -> None:
        """Begin a segment that stands alone. Its checkpoint comes twice, well apart."""
        history: History = self.history
        if not history.knowledge:  # there was no room for the first settings
            raise LogFull(_FULL)
        self.appendable = False
        if self._size or not self._number:  # a power cut can leave an empty file to reuse
            self._number += 1
        self._size = 0
        history.log_id = history.log_id or _random_id()
        history.format = records.FORMAT
        self.write(*self._opening(event, change))
        self.appendable = True
        self._opening_size = self._size
        self.segments.put_away(self._number)
        self.count_free()

    def _opening(self, event: bytes, change: "Any") -> "tuple[bytes, ...]":
        """The records that begin a segment: its header, any event, the settings, a checkpoint."""
        checkpoint, settings = self.history.checkpoint(), self.history.settings
        checkpoint.update(change or {})
        header = dict(checkpoint, format=records.FORMAT, segment=self._number, robot=self._robot_id)
        # The settings are packed last, as their parts are small enough for any gaps that are left.
        first = records.pack_in_parts(records.SEGMENT, header) + (event,)
        last = records.pack_in_parts(records.CHECKPOINT, checkpoint)
        if not settings:
            return first + last
        return first + records.pack_in_parts(records.SETTINGS, settings) + last

    def _segment_limit(self) -> int:
        """The size at which a segment is full. A boot must learn all of the newest one's trials."""
        knowledge = self.history.knowledge
        if knowledge and knowledge.is_slow:
            return self._opening_size + _SEGMENT_BYTES * 3 // 10
        # With many arms the opening is long, and must not crowd the trials out.
        return max(_SEGMENT_BYTES, self._opening_size + _SEGMENT_BYTES * 3 // 4)

    def make_room(self) -> None:
        """Open a new segment if the newest is full or damaged. Raises LogFull if the flash is."""
        if self._free < _RESERVE_BYTES // 2:  # the other half is for erasing and reflashing
            self.count_free()  # other files may have gone meanwhile
            if self._free < _RESERVE_BYTES // 2:
                raise LogFull(_FULL)
        if not self.appendable or self._size >= self._segment_limit():
            with self:
                self.open_segment()

    def write(self, *parts: bytes) -> None:
        """Append packed records. Call `make_room` first, and this inside `with journal`."""
        Journal._last_writer = id(self)
        self.segments.append(self._number, *parts)
        size = sum(map(len, parts))
        self._size += size
        self._free -= size
