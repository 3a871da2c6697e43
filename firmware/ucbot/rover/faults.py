"""Why a trial has no score, or why a run ended. Logs store these numbers, so they never change.

Codes 2 to 31 are camera faults, defined in `ucbot.rover.cameras`.
"""

import io
import sys

NONE = 0
STOPPED = 1  # by the button or the host
CODE_RAISED = 32  # in a behaviour, a reward or a policy
CODE_HUNG = 33
STUCK = 34
TARGET_NOT_FOUND = 35
BATTERY_LOW = 36
MOTORS_UNPOWERED = 37
FLASH_FULL = 38
FIRMWARE_ERROR = 39
ALL_RETIRED = 40
SLOW_STEP = 41
DEPLOYED_ARM_GONE = 42
GAVE_UP = 43  # robot.fail(), or a speed that is not a number
NOT_MEASURED = 44  # the trial did not get as far as giving the score's measure a value
ENCODER_LOST = 45
GYRO_LOST = 46
ENCODERS_UNCHECKED = 47  # a behaviour asked for a reading that needs them
NO_REWARD = 255  # the reward gave None, as it may for any Experiment

BUSY = "the robot is running; `ucbot stop` it first"  # why a command is refused


class Halt(Exception):
    """Ends whatever the robot is doing. Its arguments are a code and a line of detail."""


class Failure(Halt):
    """A halt that is the doing of the behaviour and its values, so that the learner counts it."""


class GivingUp(BaseException):
    """Leaves a behaviour, past any `except Exception` in it. Its argument is a line of detail."""


def recoverable(code: int) -> bool:
    """Whether the next trial may well succeed: a camera can be set up again, a robot freed."""
    return STOPPED < code < CODE_RAISED or code in (STUCK, GAVE_UP, NOT_MEASURED, NO_REWARD)


def describe(error: Exception) -> str:
    """An exception in one line, with its place in custom.py or else the firmware, if known."""
    if not hasattr(sys, "print_exception"):
        return repr(error)[:160]
    text = io.StringIO()
    sys.print_exception(error, text)
    lines = [line.strip() for line in text.getvalue().strip().split("\n")]
    places = [line for line in lines[:-1] if 'custom.py"' in line] or lines[:-1]
    return ": ".join(places[-1:] + lines[-1:])[:160]
