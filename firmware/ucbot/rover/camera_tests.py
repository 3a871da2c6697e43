"""The looks behind `ucbot check` and `ucbot teach`. Loaded only when the host asks for one."""

from ucbot import STEP_MS
from ucbot.rover import cameras
from ucbot.rover.summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.rover.rover import Rover

_NEVER_NEAR = 1001  # larger than any size, so that no arrival ends the look


def look(
    rover: "Rover", time_ms: int, near: int, far: int, target: "str | None" = None
) -> "dict[str, Any]":
    """The mean view with the motors off, and the reward that a trial which saw it would earn."""
    rover.camera.look_for(target)
    rover.wake_camera()
    motion, view = rover.motion, rover.camera.view
    summary = Summary(_NEVER_NEAR, rover.settings["measures"])
    motion.start_clock()
    x = y = size = sightings = 0
    for _ in range(time_ms // STEP_MS):
        motion.step(time_ms, summary, False)
        x += view.x
        y += view.y
        size += view.size
        sightings += view.seen
    summary.arrived = int(summary.closest_size >= near)
    summary.duration_ms = 0  # as if it had got here at once
    seen = 2 * summary.frames_seen > summary.frames
    share = max(sightings, 1)
    return {
        "frames": summary.frames,
        "view": seen and (x // share, y // share, size // share),
        "reward": None if "score" in rover.settings["options"] else rover.score(summary, near, far),
    }


def teach(rover: "Rover", target: str) -> "dict[str, Any]":
    """What is taught holds until the next run, which goes by the saved settings."""
    rover.camera.look_for(target)
    try:
        return rover.camera.teach()
    except cameras.CameraFault as fault:
        raise rover.camera_halt(fault)


def target_names(rover: "Rover") -> "dict[str, Any]":
    return {"names": list(rover.camera.settings["targets"])}
