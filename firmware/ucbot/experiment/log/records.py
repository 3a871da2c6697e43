"""The bytes of the trial log, as laid out in docs/formats.md. Every later release must read them.

A record is SYNC, a kind, a 16-bit length, the payload, and a CRC-32 of all that. A trial's
payload is packed; every other is a JSON object.
"""

import json
import struct
from binascii import crc32

from ucbot.experiment.decision import BY_COIN, TRIED, Decision
from ucbot.experiment.units import mend_fractions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

FORMAT = 3  # rises only when an older reader would misread a log, not for new kinds or keys

DAMAGE = 0  # never written: it stands for bytes that belong to no intact record
SEGMENT = 1  # has every key of a checkpoint, and can stand in for the one that follows it
SETTINGS = 2
CHECKPOINT = 3  # after a void, it repeats that record's "first" and "last"
RUN = 5
END = 6
VOID = 7
NOTE = 8
EXPERIMENT = 9
SOURCE = 11
TRIAL = 12
OLD_TRIALS = (4, 10)  # those of formats 1 and 2, which are read as a TRIAL
CHECKPOINTS = (SEGMENT, CHECKPOINT)

NO_REWARD = 255  # the fault of a trial that has no score, and gives no reason

FRAME_BYTES = 8  # round each payload
_SYNC = b"\xfb"  # never occurs in UTF-8, so no note can pass for a record
_HEAD = "<IBBB"  # the number, the fault, and two bytes of small fields
_HEAD_BYTES = 7
_FAILED_BIT = 0x80

_FORMAT_1_BYTES = 36  # of a trial's payload, before its plan


class Trial(Decision):
    """One trial as logged: what was decided, and how it ended.

    It was scored, or it failed through its choice's doing, or something else spoilt it. Each
    measure is an attribute too, and None if it was not taken.
    """

    def __init__(
        self,
        number: int,
        decision: Decision,
        score: "int | None",
        fault: int = 0,
        failed: bool = False,
        names: "Sequence[str]" = (),
        readings: "Any" = (),
    ) -> None:
        """`readings` go with `names`. They may still be packed: learning has no use for them."""
        self.copy(decision)
        self.number = number
        self.score = score  # its code, or None if there is none
        self.fault = fault  # why there is none, or else 0
        self.failed = failed
        self._names, self._readings = names, readings

    @property
    def spoilt(self) -> bool:
        return self.score is None and not self.failed

    @property
    def reward(self) -> int:
        """In an experiment that names no score, what the trial earned, from 0 to ONE."""
        return self.score or 0

    @property
    def measures(self) -> "dict[str, int]":
        pairs = zip(self._names, self._unpacked())
        return {name: reading for name, reading in pairs if reading is not None}

    def __getattr__(self, name: str) -> "Any":
        if name.startswith("_") or name not in self._names:
            raise AttributeError("the trial has no measure " + name)
        return self._unpacked()[self._names.index(name)]

    def end(self, score: "int | None", failed: bool) -> None:
        """Take the ending that a correction gives."""
        self.score, self.failed = score, failed
        self.fault = NO_REWARD if score is None else 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trial) and self._payload() == other._payload()

    def _unpacked(self) -> "Sequence[int | None]":
        if isinstance(self._readings, bytes):
            self._readings = _unpack_numbers(self._readings, 0, len(self._names))[0]
        return self._readings

    def _payload(self) -> bytes:
        """The trial's bytes. `shape` and `sizes` each hold several small fields."""
        shape = self.chooser | self.stage << 2 | len(self.plan) << 4
        if self.failed:
            shape |= _FAILED_BIT
        sizes = self.context | len(self.values) << 4
        payload = struct.pack(_HEAD, self.number, self.fault, shape, sizes) + self.plan
        if self.chooser == BY_COIN:
            payload += bytes([len(self.among)]) + self.among
        return payload + _pack_numbers(self.values + (self.score,) + tuple(self._unpacked()))


def teaches(trial: Trial) -> bool:
    """Whether the learner takes this trial, scored or failed, unless it is voided later."""
    return not trial.spoilt and trial.chooser != TRIED


def least_trial_bytes(log_format: int, measures: int) -> int:
    """The size of the shortest trial's record: one arm, and a byte for each number."""
    if log_format == 1:
        return FRAME_BYTES + _FORMAT_1_BYTES + 1
    return FRAME_BYTES + _HEAD_BYTES + 2 + measures


def pack(kind: int, content: "Any") -> bytes:
    """One record, from a Trial or a dict."""
    return b"".join(pack_in_parts(kind, content))


def pack_in_parts(kind: int, content: "Any") -> "tuple[bytes, ...]":
    """One record as several short pieces, which fit the gaps in a board's heap."""
    payload = [content._payload()] if kind == TRIAL else json_in_parts(content)
    head = _SYNC + struct.pack("<BH", kind, sum(map(len, payload)))
    crc = crc32(head)
    for part in payload:
        crc = crc32(part, crc)
    return tuple([head] + payload + [struct.pack("<I", crc)])


def json_in_parts(content: "dict[str, Any]") -> "list[bytes]":
    """Compact JSON, with a long list of arms or of a learner's figures cut into short parts."""
    key = "arms" if "arms" in content else "learner"
    items = content.get(key)
    if not isinstance(items, list) or len(items) < 8:
        return [_json(content)]
    step = max(1, 200 // max(8, len(_json(items[-1]))))
    parts = [_json({name: content[name] for name in content if name != key})[:-1]]
    for at in range(0, len(items), step):
        opening = b"," if at else b',"' + key.encode() + b'":['
        parts.append(opening + _json(items[at : at + step])[1:-1])
    return parts + [b"]}"]


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def split(data: bytes) -> "Iterator[tuple[int, bytes]]":
    """Each intact record's kind and payload. The bytes between such records come as DAMAGE."""
    view = memoryview(data)  # so that a false start of any length costs no copy
    start = intact_until = 0
    while 0 <= start <= len(data) - 8:
        sync, kind, length = struct.unpack_from("<BBH", data, start)
        end = start + 4 + length
        if (
            sync != 0xFB
            or end + 4 > len(data)
            or crc32(view[start:end]) != struct.unpack_from("<I", data, end)[0]
        ):
            start = data.find(_SYNC, start + 1)
            continue
        if start > intact_until:
            yield DAMAGE, data[intact_until:start]
        yield kind, data[start + 4 : end]
        start = intact_until = end + 4
    if intact_until < len(data):
        yield DAMAGE, data[intact_until:]


def scan(data: bytes) -> "Iterator[tuple[int, Any]]":
    """Each record of a segment: its kind and content, which for DAMAGE is a count of bytes."""
    return decode(split(data))


def decode(
    parts: "Iterator[tuple[int, bytes]]", names: "Sequence[str]" = ()
) -> "Iterator[tuple[int, Any]]":
    """Turn each payload into its content, and skip the kinds that only a later release knows.

    `names` are those of the measures, until a checkpoint gives others.
    """
    for kind, payload in parts:
        if kind == TRIAL:
            yield kind, _unpack_trial(payload, names)
        elif kind in OLD_TRIALS:
            from ucbot.experiment.log.old_formats import read_trial

            yield TRIAL, Trial(*read_trial(kind, payload, names, _unpack_numbers))
        elif kind == DAMAGE:
            yield kind, len(payload)
        elif kind <= SOURCE:
            content = json.loads(payload)
            if kind == SETTINGS:
                mend_fractions(content.get("options", ()))
            elif kind in CHECKPOINTS:
                mend_fractions(content.get("design", ()))
            if kind in CHECKPOINTS and "measures" in content:
                names = content["measures"]
            yield kind, content


def _unpack_trial(payload: bytes, names: "Sequence[str]") -> Trial:
    """The reverse of `Trial._payload`."""
    number, fault, shape, sizes = struct.unpack_from(_HEAD, payload)
    at = _HEAD_BYTES + (shape >> 4 & 7)
    decision = Decision(payload[_HEAD_BYTES:at], sizes & 15, shape & 3, shape >> 2 & 3)
    if decision.chooser == BY_COIN:
        decision.among = payload[at + 1 : at + 1 + payload[at]]
        at += 1 + payload[at]
    numbers, at = _unpack_numbers(payload, at, (sizes >> 4) + 1)
    decision.values = numbers[:-1]
    failed = bool(shape & _FAILED_BIT)
    return Trial(number, decision, numbers[-1], fault, failed, names, payload[at:])


def _pack_numbers(numbers: "Sequence[int | None]") -> bytes:
    """None, 0, -1, 1, -2 ... are coded 0, 1, 2, 3, 4 ..., and written seven bits to a byte."""
    packed = bytearray()
    for number in numbers:
        if number is None:
            code = 0
        elif number >= 0:
            code = 2 * number + 1
        else:
            code = -2 * number
        while code > 0x7F:
            packed.append(code & 0x7F | 0x80)  # the top bit says that more follows
            code >>= 7
        packed.append(code)
    return bytes(packed)


def _unpack_numbers(data: bytes, start: int, count: int) -> "tuple[Any, int]":
    """`count` numbers, with None for any that the data lacks, and the place where they end."""
    numbers: list[int | None] = []
    code = shift = 0
    while start < len(data) and len(numbers) < count:
        byte = data[start]
        start += 1
        code |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            if not code:
                numbers.append(None)
            elif code & 1:
                numbers.append(code >> 1)
            else:
                numbers.append(-(code >> 1))
            code = shift = 0
    return tuple(numbers) + (None,) * (count - len(numbers)), start
