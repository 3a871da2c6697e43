"""Measures how a robot drives, turns and veers, with a ruler or by timing it past a target."""

import math
from collections.abc import Callable
from itertools import pairwise
from statistics import linear_regression
from typing import Any

from ucbot.rover.wheels import FULL, dead_band, top_duty
from ucbot_host.base.errors import UserError

Test = Callable[..., dict[str, Any]]  # runs one of the firmware's motor tests, given its name
AskNumber = Callable[..., float]  # given a question, and whether the answer may be `signed`

_DRIVE_MM_S, _DRIVE_MS = (70, 190), 2000
_SPIN_DEG_S = (70, 170)  # any faster, and a slow camera could miss a pass
_TURN_DEG_S, _TURN_MS = 120, 3000
_DEGREES_PER_X = 0.024
_TRIES = 8


class Measuring:
    """Two ways to measure a robot, each giving changes to its calibration.

    Duties are in thousandths.
    """

    def __init__(self, bulletin: dict[str, Any], test: Test, ask_number: AskNumber) -> None:
        self._test, self._ask_number = test, ask_number
        self._robot = robot = bulletin["robot"]
        self._top_duty = top_duty(bulletin)
        self._has_encoders = robot.get("encoders", False)  # which keep it straight
        # To make up for a sagging battery, a robot needs the voltage at which its figures hold.
        # One that has none yet takes the present voltage.
        can_make_up = robot["from_profile"]["reference_mv"]
        self._reference_mv = robot["reference_mv"]
        if can_make_up and not self._reference_mv:
            self._reference_mv = bulletin["battery_mv"]

    def with_ruler(self) -> dict[str, int]:
        idle, per_duty = self._find_line(self._drive, *_DRIVE_MM_S)
        wanted_mm_s = _wheel_mm_s(_TURN_DEG_S, self._robot["track_mm"])
        duty = self._duty_for(wanted_mm_s, idle, per_duty)
        time_s = self._test("push", left=duty, right=-duty, time_ms=_TURN_MS)["time_ms"] / 1000
        degrees = self._ask_number("How far did it turn, in degrees? One whole turn is 360.")
        if not degrees:
            raise UserError("it drives but does not turn; run `ucbot check wheels`.")
        track_mm = (duty - idle) * per_duty / _wheel_mm_s(degrees / time_s, 1)
        veer = 0.0
        if not self._has_encoders:
            veer = self._veer_on_the_floor(self._duty_for(_DRIVE_MM_S[1], idle, per_duty), track_mm)
        return self._changes(idle, per_duty, track_mm, veer)

    def with_target(self, size: int, track_mm: float) -> dict[str, int]:
        """Measures by spinning past a target of this `size`. The track turns spin into speed."""
        slow, fast = (_wheel_mm_s(deg_s, track_mm) for deg_s in _SPIN_DEG_S)
        spins: dict[int, float] = {}

        def spin_mm_s(duty: int) -> float:
            spins[duty] = self._spin(duty, -duty, size)
            return _wheel_mm_s(spins[duty], track_mm)

        idle, per_duty = self._find_line(spin_mm_s, slow, fast)
        veer = 0.0
        if not self._has_encoders:
            # Both wheels add to a spin, so the left one alone shows what share of it is its own.
            duty = max(spins)
            if left_deg_s := self._spin(duty, 0, size):
                veer = 4 * left_deg_s / spins[duty] - 2
        return self._changes(idle, per_duty, track_mm, veer)

    def _duty_for(self, speed_mm_s: float, idle: float, per_duty: float) -> int:
        return min(round(idle + speed_mm_s / per_duty), self._top_duty)

    def _veer_on_the_floor(self, duty: int, track_mm: float) -> float:
        """Drives ahead, and finds by how much the left wheel is the faster.

        A circle's curvature is twice the sideways part of a chord, over the chord squared.
        """
        chord_mm = self._drive(duty) * _DRIVE_MS / 1000
        aside_mm = self._ask_number(
            "How far to the right of straight ahead did it end, in mm? Left is negative.",
            signed=True,
        )
        if abs(aside_mm) >= chord_mm:
            raise UserError("it cannot end further aside than it went; measure it again.")
        return 2 * aside_mm / chord_mm**2 * track_mm

    def _drive(self, duty: int) -> float:
        time_ms = self._test("push", left=duty, right=duty, time_ms=_DRIVE_MS)["time_ms"]
        if time_ms < _DRIVE_MS:
            raise UserError("something was in its way; give it a metre of clear floor.")
        return self._ask_number("How far did it go this time, in mm?") * 1000 / time_ms

    def _spin(self, left: int, right: int, size: int) -> float:
        """Spins the robot, and gives its rate in degrees a second; 0 if it is too slow to tell."""
        passes = self._test("spin", left=left, right=right, least_size=size * 3 // 5)["passes"]
        if len(passes) < 3:
            return 0
        first, second = (
            (360 + (x - next_x) * _DEGREES_PER_X) * 1000 / (next_ms - time_ms)
            for (time_ms, x), (next_ms, next_x) in pairwise(passes)
        )
        if not math.isclose(first, second, rel_tol=0.1):
            raise UserError(
                "two turns took different times; leave only one thing of the target's colour "
                "near the robot, and keep its cable slack."
            )
        return (first + second) / 2

    def _find_line(
        self, measure: Callable[[int], float], slow: float, fast: float
    ) -> tuple[float, float]:
        """The dead band, and the mm/s for each unit of duty above it, from two unlike speeds."""
        idle, too_weak = dead_band(self._robot), 0
        duty = idle + round(slow * (FULL - idle) / self._robot["full_speed_mm_s"])
        speeds: dict[int, float] = {}
        for _ in range(_TRIES):
            duty = min(duty, self._top_duty)
            speed = measure(duty)
            if speed > slow / 4:
                speeds[duty] = speed
            elif duty == self._top_duty:
                raise UserError(
                    "it hardly moved, even at the speed cap; run `ucbot check wheels`, and if "
                    "both turn, raise run.max_duty_pct."
                )
            else:
                too_weak = max(too_weak, duty)
            if not speeds:  # it has not moved yet
                duty += self._top_duty // 4
                continue
            least, most = min(speeds), max(speeds)
            if speeds[most] >= 1.5 * speeds[least]:  # far enough apart to draw a line through
                per_duty, at_zero = linear_regression(list(speeds), list(speeds.values()))
                return (-at_zero / per_duty, per_duty) if at_zero < 0 else (0, speeds[most] / most)
            if speeds[most] < fast / 1.5 and most < self._top_duty:  # aim for the fast speed
                above_idle = max(most - max(idle, too_weak), 10)
                duty = round(most + above_idle * (fast / speeds[most] - 1))
            else:  # try slower
                duty = (too_weak + least) // 2
        raise UserError("its speed hardly rose with the duty; check the figures, and try again.")

    def _changes(
        self, idle: float, per_duty: float, track_mm: float, veer: float
    ) -> dict[str, int]:
        """The calibration that these measurements call for.

        `veer` is by how much the left wheel is the faster, as a share of the two's mean.
        """
        percent, slower = round(idle / 10), 1 - abs(veer) / 2
        trim = {} if self._has_encoders else {"trim_pct": round(-100 * veer / (2 - slower))}
        # The trim slows the faster wheel to match, so the full speed is the slower one's.
        return trim | {
            "dead_band_pct": percent,
            "dead_band_tenths": round(idle - 10 * percent),
            "full_speed_mm_s": round(per_duty * (FULL - idle) * slower),
            "track_mm": round(track_mm),
            "reference_mv": self._reference_mv,
        }


def _wheel_mm_s(turn_deg_s: float, track_mm: float) -> float:
    return math.radians(turn_deg_s) * track_mm / 2
