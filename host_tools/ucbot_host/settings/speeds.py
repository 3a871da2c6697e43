"""Finds parameters that ask for more than the speed cap lets a robot do."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ucbot.experiment.result import text_of
from ucbot.rover.wheels import top_speed
from ucbot_host.base.names import table_of

_MOST_NAMED = 4
_LIMITS = {"_mm_s": "top speed of {} mm/s", "_deg_s": "fastest turn of {} deg/s"}


def fastest(settings: dict[str, Any]) -> dict[str, int]:
    """The most that a robot can do, by the unit that ends a parameter's name."""
    top_mm_s = top_speed(settings)
    top_deg_s = round(math.degrees(2 * top_mm_s / settings["robot"]["track_mm"]))
    return {"_mm_s": top_mm_s, "_deg_s": top_deg_s}


def beyond_the_cap(settings: dict[str, Any]) -> Iterator[str]:
    """Warnings about one robot's settings, its calibration included."""
    for ending, top in fastest(settings).items():
        what = _LIMITS[ending].format(top)
        too_fast = defaultdict(set)
        for name, _, parameters, _ in settings["arms"]:
            for key, value in parameters.items():
                if key.endswith(ending) and not isinstance(value, str) and abs(value) > top:
                    too_fast[f"{table_of(name)}.{key}"].add(value)
        named = [
            f"{key} = {', '.join(map(text_of, sorted(each)))}" for key, each in too_fast.items()
        ]
        if named:
            more = " and others" if len(named) > _MOST_NAMED else ""
            yield (
                f"this robot has a {what}, and goes no faster for {'; '.join(named[:_MOST_NAMED])}"
                f"{more}, so arms may differ in name only. Ask for less, or raise max_duty_pct."
            )
