"""Lists what a profile does with each pin, so that its wiring can be checked."""

from collections.abc import Iterator
from typing import NamedTuple

from ucbot_host.settings.board_schema import Profile


class Wire(NamedTuple):
    pin: int | str
    key: str  # in the profile
    output: bool
    link: str = ""  # a camera uses one link, so the others' pins may have other uses


def wires(board: Profile) -> list[Wire]:
    groups = _motors, _wheel_sensors, _panel, _obstacle, _line_sensors, _parts, _camera
    return [wire for group in groups for wire in group(board)]


def _motors(board: Profile) -> Iterator[Wire]:
    for side, motor in ("left", board.motors.left), ("right", board.motors.right):
        for role in "pwm", "high_forward", "high_reverse":
            for pin in getattr(motor, role):
                yield Wire(pin, f"motors.{side}.{role}", output=True)
    for pin in board.motors.enable:
        yield Wire(pin, "motors.enable", output=True)


def _wheel_sensors(board: Profile) -> Iterator[Wire]:
    if encoders := board.encoders:
        for side, pins in ("left", encoders.left), ("right", encoders.right):
            for pin in pins:
                yield Wire(pin, f"encoders.{side}", output=False)
    if gyro := board.gyro:
        yield Wire(gyro.sda, "gyro.sda", output=True)
        yield Wire(gyro.scl, "gyro.scl", output=True)


def _panel(board: Profile) -> Iterator[Wire]:
    yield Wire(board.button, "button", output=False)
    if board.led:
        yield Wire(board.led.pin, "led.pin", output=True)
    if board.battery:
        yield Wire(board.battery.pin, "battery.pin", output=False)


def _obstacle(board: Profile) -> Iterator[Wire]:
    for pin in board.obstacle.bumpers:
        yield Wire(pin, "obstacle.bumpers", output=False)
    if infrared := board.obstacle.infrared:
        yield Wire(infrared.emitter, "obstacle.infrared.emitter", output=True)
        for pin in infrared.pins:
            yield Wire(pin, "obstacle.infrared.pins", output=True)
    if sonar := board.obstacle.sonar:
        yield Wire(sonar.trigger, "obstacle.sonar.trigger", output=True)
        yield Wire(sonar.echo, "obstacle.sonar.echo", output=False)


def _line_sensors(board: Profile) -> Iterator[Wire]:
    if sensors := board.line_sensors:
        yield Wire(sensors.emitter, "line_sensors.emitter", output=True)
        for pin in sensors.pins:
            yield Wire(pin, "line_sensors.pins", output=True)


def _parts(board: Profile) -> Iterator[Wire]:
    for name, each in board.inputs.items():
        yield Wire(each.pin, f"inputs.{name}", output=False)
    for name, servo in board.servos.items():
        yield Wire(servo.pin, f"servos.{name}", output=True)


def _camera(board: Profile) -> Iterator[Wire]:
    for link, signals in board.camera.model_dump(exclude_none=True).items():
        del signals["id"]
        for signal, pin in signals.items():
            output = signal not in ("rx", "miso")
            yield Wire(pin, f"camera.{link}.{signal}", output, link)
