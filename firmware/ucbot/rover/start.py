"""Builds the robot from the files that `ucbot flash` wrote, and runs it."""

import builtins
import json

from ucbot.rover.hardware import Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.rover.robot import Robot


def build(root: str, clock: "Any", console: "Any") -> "Robot":
    """`root` is the folder with board.json and settings.json: "" on a board."""
    with open(root + "/board.json") as file:
        hardware = Hardware(json.load(file), clock)
    # Only now that the motor pins are low: some resets leave them driving, and this is slow.
    from ucbot import heap

    heap.collect_early()
    from ucbot.rover.robot import Robot

    robot = Robot(hardware, clock, console, root)
    robot.boot()
    return robot


def build_for_board() -> "Robot":
    import time

    from ucbot.link.console import Console

    return build("", time, Console())


def serve(robot: "Robot") -> None:
    """Run until Ctrl-C, then leave a still robot and a usable REPL."""
    from ucbot.rover.trace import prints

    usual_print = builtins.print
    try:
        try:
            builtins.print = prints  # type: ignore[assignment]
            while True:
                robot.idle()
        finally:
            robot.hardware.motors.off()
            robot.hardware.watchdog.release()
    finally:  # a second Ctrl-C may have cut that short
        robot.hardware.motors.off()
        robot.hardware.watchdog.release()
        robot.hardware.led.set(0)
        builtins.print = usual_print
