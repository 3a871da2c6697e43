"""Frees a board's heap of the code that new settings do not need."""

import gc
import sys

from ucbot import heap

# How the modules' names begin.
_LEARNING = (
    "ucbot.bandit.",
    "ucbot.duel",
    "ucbot.tuner",
    "ucbot.experiment.units.parameters",
    "ucbot.experiment.planners.",
)
_CHECKS = (
    "ucbot.rover.checks",
    "ucbot.rover.camera_tests",
    "ucbot.rover.motor_tests",
    "ucbot.rover.cameras.sampling",
    "ucbot.rover.sensing.survey",
)
_ALWAYS_NEEDED = ("fixed", "learner", "lookup", "ucb1", "planner", "single")


def make_room(new_policy: bool) -> None:
    """Unload the checks, and the old policy if there is a new one."""
    if not heap.ON_BOARD:
        return
    if new_policy:
        _unload(_LEARNING)
    _unload(_CHECKS)
    gc.collect()
    heap.collect_early(gc.mem_free() // 10)  # what is made next will last, so keep it together


def _unload(beginnings: "tuple[str, ...]") -> None:
    """Let these modules be collected, once the last of their objects is gone."""
    for name in sorted(sys.modules, reverse=True):
        package, _, module = name.rpartition(".")
        if any(map(name.startswith, beginnings)) and module not in _ALWAYS_NEEDED:
            del sys.modules[name]
            delattr(sys.modules[package], module)
