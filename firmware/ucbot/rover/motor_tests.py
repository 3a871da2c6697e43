"""The moves and readings behind `ucbot check`. Loaded only when the host asks for one."""

from ucbot.rover import code, manoeuvres

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.rover.behaviours import Body, Steps
    from ucbot.rover.rover import Rover
    from ucbot.rover.wheels import Wheels

_SPIN_MS = 25_000
_GONE_MS = 400  # unseen for longer than any dropped frames, the target has left the view
_STILL_MS = 4000  # with the target in view for all this time, the robot is not turning


def nudge(rover: "Rover", speed_mm_s: int, turn_deg_s: int, time_ms: int) -> "dict[str, Any]":
    rover.check_power()
    steps = manoeuvres.follow(rover.motion.body, ((speed_mm_s, turn_deg_s, manoeuvres.LIMIT_MS),))
    rover.motion.perform(steps, min(time_ms, 2000), code.IN_FIRMWARE, blind=True)
    return {}


def inputs(rover: "Rover") -> "dict[str, Any]":
    inputs = rover.hardware.inputs
    names = [name for name in inputs if not hasattr(inputs[name], "of_a_trial")]
    return {"values": {name: inputs[name].read() for name in names}}


def push(rover: "Rover", left: int, right: int, time_ms: int) -> "dict[str, Any]":
    """Drive at two duties, whatever the calibration says. A bumper may cut the time short."""
    rover.check_power()
    motion = rover.motion
    steps = _pushing(motion.wheels, left, right)
    motion.perform(steps, min(time_ms, 3000), code.IN_FIRMWARE, blind=True)
    return {"time_ms": motion.body.elapsed_ms}


def spin(rover: "Rover", left: int, right: int, least_size: int) -> "dict[str, Any]":
    """Turn at two duties until the target has gone by three times, or time is up.

    Gives the time and the x at which it was nearest the middle of the view in each pass.
    """
    rover.check_power()
    rover.wake_camera()
    motion = rover.motion
    passes = [[0, 0] for _ in range(3)]
    steps = _spinning(motion.body, _pushing(motion.wheels, left, right), least_size, passes)
    motion.perform(steps, _SPIN_MS, code.IN_FIRMWARE)
    return {"passes": [each for each in passes if each[0]]}


def _pushing(wheels: "Wheels", left: int, right: int) -> "Steps":
    wheels.push(left, right)
    while True:
        yield


def _spinning(robot: "Body", steps: "Steps", least_size: int, passes: "list[list[int]]") -> "Steps":
    view = robot.view
    seen_ms = 0
    number = -1  # the pass that it starts in does not count
    for _ in steps:
        gone = robot.elapsed_ms - seen_ms > _GONE_MS
        if view.size >= least_size:
            seen_ms = robot.elapsed_ms
            if gone:  # it has come round again
                number += 1
            if number < 0 and seen_ms > _STILL_MS:
                return
            if number >= 0 and (gone or abs(view.x) < abs(passes[number][1])):
                passes[number][0] = seen_ms
                passes[number][1] = view.x
        elif gone and number == len(passes) - 1:
            return
        yield


def encoders(rover: "Rover", left: int, right: int, time_ms: int) -> "dict[str, Any]":
    """Push, and give each encoder's mm and the gyro's degrees to the right, if it has one."""
    from ucbot.rover.sensing.survey import survey

    rover.check_power()
    return survey(rover, left, right, min(time_ms, 3000))
