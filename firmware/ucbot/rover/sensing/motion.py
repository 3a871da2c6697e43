"""The control loop of a robot that feels its wheels, and tells a stall from a dead encoder."""

from ucbot.rover import code, faults
from ucbot.rover.motion import Motion
from ucbot.rover.sensing.body import MeasuredBody
from ucbot.rover.sensing.odometer import GyroOdometer, Odometer
from ucbot.rover.sensing.wheels import HeldWheels
from ucbot.rover.summary import TIME_UP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ucbot.rover.behaviours import Steps
    from ucbot.rover.hardware import Hardware
    from ucbot.rover.pacer import Pacer
    from ucbot.rover.sensing.wheel import Wheel
    from ucbot.rover.summary import Summary

_STALLED_UM = 12_000  # the strain of a wheel that has been held for 600 ms
_DOUBTFUL_UM = 4000  # and for 200 ms
_PROBE_MS = 240  # so that the motors are off for good within a second
_ZERO_LASTS_S = 60
_GYRO_WAKES_MS = 100
_KEEP_STILL_MS = 5000


class MeasuredMotion(Motion):
    wheels: HeldWheels
    body: MeasuredBody

    def __init__(
        self,
        hardware: "Hardware",
        clock: "Any",
        pacer: "Pacer",
        camera: "Any",
        settings: "dict[str, Any]",
    ) -> None:
        super().__init__(hardware, clock, pacer, camera, settings)
        self.wheels = wheels = HeldWheels(hardware, settings)
        self.body = MeasuredBody(camera, wheels, hardware, self.measures.set, self._wait)
        self._gyro = gyro = hardware.wheel_sensors.gyro(settings["camera"])
        if gyro:
            self.odometer: Any = GyroOdometer(wheels.left, wheels.right, gyro)
        else:
            self.odometer = Odometer(wheels.left, wheels.right, wheels.track_mm)
        self.body._odometer = self.odometer
        self._zero_until_s = 0

    def perform(
        self,
        steps: "Steps",
        limit_ms: int,
        suspect: int,
        summary: "Summary | None" = None,
        blind: bool = False,
        each_step: "Callable[[], None] | None" = None,
    ) -> None:
        is_later_step = summary and summary.duration_ms  # of a sequence, which carries on
        if not is_later_step:
            if self._gyro and (summary or not blind):  # in a check, someone may be holding it
                self._ready_gyro(blind)
            self.odometer.clear()
        self._set_off()
        try:
            Motion.perform(self, steps, limit_ms, suspect, summary, blind, each_step)
        except faults.Halt as halt:
            if halt.args[0] in (faults.STUCK, faults.GAVE_UP):
                self._test_encoders(blind)
            raise
        finally:
            if summary:
                self.odometer.in_trial = self.odometer.distance_um, self.odometer.heading_mdeg
        if summary:
            self._test_encoders(blind)

    def step(self, limit_ms: int, summary: "Summary | None", blind: bool) -> bool:
        self.wheels.hold()
        going = Motion.step(self, limit_ms, summary, blind)
        self._feel()
        return going

    def _feel(self) -> None:
        wheels = self.wheels
        self.odometer.feel(self._step_ms)
        if wheels.holding:
            if wheels.left.strain_um >= _STALLED_UM or wheels.right.strain_um >= _STALLED_UM:
                raise faults.Halt(faults.STUCK, "")
            self.body.go_on()

    def start_clock(self) -> None:
        Motion.start_clock(self)
        self.wheels.holding = False
        self.wheels.left.asked_mm_s = self.wheels.right.asked_mm_s = 0

    def _set_off(self) -> None:
        self.wheels.left.reset()
        self.wheels.right.reset()
        self.body.drive(0, 0)  # which forgets any move that was cut short

    def _ready_gyro(self, blind: bool) -> None:
        """Stand still, once a minute, to find the gyro's zero, which drifts as it warms."""
        odometer = self.odometer
        if not odometer.started:
            self._zero_until_s = 0
        try:
            self._gyro.start()
            odometer.started = True
        except OSError:
            odometer.started = False
            raise faults.Halt(faults.GYRO_LOST, "it does not answer")
        if self._pacer.uptime_s() < self._zero_until_s:
            return
        self.start_clock()
        while self.step(_GYRO_WAKES_MS, None, blind):
            odometer.still_steps, odometer.zeroed = 0, False
        while not odometer.zeroed:
            if not self.step(_KEEP_STILL_MS, None, blind):
                raise faults.Halt(faults.GYRO_LOST, "the robot did not keep still")
        self._zero_until_s = self._pacer.uptime_s() + _ZERO_LASTS_S

    def _test_encoders(self, blind: bool) -> None:
        """Raises Halt if a wheel that seemed to stand still has in truth lost its encoder."""
        wheels = self.wheels
        ending = (self.ended, self.body.elapsed_ms)
        side, wheel = "left", wheels.left
        if wheels.right.strain_um > wheel.strain_um:
            side, wheel = "right", wheels.right
        if wheel.strain_um < _DOUBTFUL_UM:
            return
        if wheel.strain_um >= _STALLED_UM and wheel.moved_um * wheel.way < -wheel.least_um:
            raise faults.Halt(faults.ENCODER_LOST, "the " + side + " one counts backwards")
        Motion.perform(self, self._ease_back(wheel), _PROBE_MS, code.IN_FIRMWARE, None, blind)
        answered = self.ended != TIME_UP
        self.ended, self.body.elapsed_ms = ending
        if not answered:
            if 0 < self._hardware.battery_mv() < self._settings["unpowered_mv"]:
                raise faults.Halt(faults.MOTORS_UNPOWERED, "")
            raise faults.Halt(faults.ENCODER_LOST, "the " + side + " one gives no counts")

    def _ease_back(self, wheel: "Wheel") -> "Steps":
        """Work a wheel until its encoder answers. Even in a jam, play in the gears gives counts."""
        began_um, way = wheel.travel_um, -wheel.way
        self.wheels.push_one(wheel, way)
        while (wheel.travel_um - began_um) * way <= wheel.least_um:
            yield
