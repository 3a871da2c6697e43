"""Reads the trials of formats 1 and 2, as the arguments that make a `records.Trial`.

Both begin with the number (u32), the fault (u8), a shape (u8), whose bits 0 and 1 say who chose,
the context (u8) and the reward (u16). They knew of no failures, so a trial with a fault was spoilt.

In format 1, FORMAT_1_MEASURES follow as _FORMAT_1_TAIL lays them out, and then the plan.

In format 2, the shape's bits 2 to 4 are the length of the plan, and 5 to 7 the number of tuned
values. The plan, the packed values and the packed measures follow.
"""

import struct

from ucbot.experiment.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

# Format 1 had these measures and no others, at fixed places.
FORMAT_1_MEASURES = (  # noqa: SIM905
    "battery_mv uptime_s duration_ms frames frames_seen first_seen_ms best_size best_offset "
    "closest_size mean_size final_size arrived bad_packets"
).split()
_HEAD = "<IBBBH"  # number, fault, shape, context, reward
_HEAD_BYTES = 9
_FORMAT_1_TAIL = "<HI9HBBB"  # the measures, and then how many arms the plan has
_FORMAT_1_KIND = 4


def read_trial(
    kind: int, payload: bytes, names: "Sequence[str]", unpack_numbers: "Callable[..., Any]"
) -> "tuple[Any, ...]":
    if kind == _FORMAT_1_KIND:
        return _format_1_trial(payload)
    return _format_2_trial(payload, names, unpack_numbers)


def _format_1_trial(payload: bytes) -> "tuple[Any, ...]":
    number, fault, shape, context, reward = struct.unpack_from(_HEAD, payload)
    tail = struct.unpack_from(_FORMAT_1_TAIL, payload, _HEAD_BYTES)
    at = _HEAD_BYTES + struct.calcsize(_FORMAT_1_TAIL)
    decision = Decision(payload[at : at + tail[-1]], context, shape & 3)
    return number, decision, None if fault else reward, fault, False, FORMAT_1_MEASURES, tail[:-1]


def _format_2_trial(
    payload: bytes, names: "Sequence[str]", unpack_numbers: "Callable[..., Any]"
) -> "tuple[Any, ...]":
    number, fault, shape, context, reward = struct.unpack_from(_HEAD, payload)
    at = _HEAD_BYTES + (shape >> 2 & 7)
    decision = Decision(payload[_HEAD_BYTES:at], context, shape & 3)
    tuned_values = shape >> 5
    if tuned_values:
        decision.values, at = unpack_numbers(payload, at, tuned_values)
        decision.stage, decision.context = context, 0  # a tuning kept its stage as the context
    return number, decision, None if fault else reward, fault, False, names, payload[at:]
