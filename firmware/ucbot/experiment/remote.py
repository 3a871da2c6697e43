"""The commands with which a host copies an experiment's log. upkeep.py has those that change it."""

from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.experiment import Experiment


def commands(experiment: "Experiment") -> "dict[str, Any]":
    segments = experiment.journal.segments

    def read(segment: int, offset: int, size: int = 8192) -> "dict[str, Any]":
        """Part of a segment, with checksums of that part and of all before it."""
        try:
            before = 0
            for start in range(0, offset, size):
                before = crc32(segments.read(segment, start, min(size, offset - start)), before)
            data = segments.read(segment, offset, size)
        except MemoryError:
            if size <= 512:
                raise
            return read(segment, offset, size // 4)
        return {"before": before, "crc": crc32(data), "data": data}

    return {"list": lambda: {"segments": segments.sizes()}, "read": read}
