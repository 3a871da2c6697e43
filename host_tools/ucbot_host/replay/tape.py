"""A log's segments as the robot had them at each moment, so that voids can be redone."""

from collections.abc import Iterator, Sequence
from typing import Any

from ucbot import bandit
from ucbot.experiment.log import Refused, records
from ucbot.experiment.log.history import Progress
from ucbot.experiment.log.relearn import relearn
from ucbot_host.base import project
from ucbot_host.logs.reader import Log, Setting, segments_of

# A void is learnt again from before its first trial, so many that reach far back would take
# quadratic time. They share an allowance of reads, and one that overdraws it is left unchecked.
_READS_AT_FIRST = 400
_READS_PER_SEGMENT = 8
_READS_PER_VOID = 6


class Tape:
    """Plays a log's segments in turn, and stands in for `Segments` as they were at that point."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._played: dict[int, bytes] = {}  # by number
        self._latest = 0
        self._checkpoints: Iterator[int] = iter(())
        self._offset = 0  # in the latest segment
        self._last_flaw = -1  # a segment's number, like the next
        self._earliest_read = 0
        self._allowance = _READS_AT_FIRST

    def play(self) -> Iterator[tuple[bytes, bool]]:
        """Each segment, and whether it is the one that follows the last."""
        segments, previous = segments_of(self._log.folder), None
        for number in self._log.segment_numbers:
            segment = segments.read(number)
            self._played[number], self._latest = segment, number
            self._checkpoints, self._offset = _checkpoint_offsets(segment), 0
            self._allowance += _READS_PER_SEGMENT
            yield segment, previous in (None, number - 1)
            previous = number

    def reach_checkpoint(self) -> None:
        self._offset = next(self._checkpoints)

    def mark_flaw(self) -> None:
        """Notes that from this segment back, the robot may have had records that we lack."""
        self._last_flaw = self._latest

    def relearn(self, now: Progress, change: dict[str, int]) -> tuple[Any, bool]:
        """The knowledge just after a change, or None, and whether it rests on flawless segments."""
        self._allowance += _READS_PER_VOID
        self._earliest_read = self._latest
        as_segments: Any = self
        try:
            knowledge = relearn(as_segments, now, change)
        except Refused:
            return None, False
        return knowledge, self._earliest_read > self._last_flaw

    # These are all that learning again asks of `Segments`.

    def numbers(self) -> list[int]:
        return list(self._played)

    def scan(self, number: int, unwanted: Sequence[int] = ()) -> Iterator[tuple[int, Any]]:
        if not self._allowance:
            raise Refused
        self._allowance -= 1
        self._earliest_read = min(self._earliest_read, number)
        segment = self._played[number]
        return records.scan(segment[: self._offset] if number == self._latest else segment)


def _checkpoint_offsets(segment: bytes) -> Iterator[int]:
    offset = 0
    for kind, payload in records.split(segment):
        if kind in records.CHECKPOINTS:
            yield offset
        offset += len(payload) + (0 if kind == records.DAMAGE else records.FRAME_BYTES)


def can_follow(log: Log, setting: Setting) -> bool:
    """Whether this computer has the policy of these settings.

    A policy of the user's is loaded from custom.py, if that still has it as it was.
    """
    policy = setting.settings.get("policy", "")
    if not policy.startswith(bandit.CUSTOM):
        return True
    from ucbot_host.settings.custom import read_custom
    from ucbot_host.settings.policies import provide

    return provide(policy, read_custom(project.root()).source, log.source(setting))
