"""Finds the wiring that a chip cannot have, before a profile reaches a robot."""

from collections.abc import Collection, Iterator
from itertools import combinations, groupby

from ucbot_host.settings import chips
from ucbot_host.settings.board_schema import Profile
from ucbot_host.settings.wiring import Wire, wires

_NAMED_LED_PIN = 25  # on a Pico; a Pico W's radio takes the same pin
_LAST_PIO_PIN = 31
_PULLED = ("button", "obstacle.bumpers")
_MAY_SHARE = (
    ("battery.pin", "line_sensors.emitter"),  # the emitter is lit only for a moment, as on a 3pi+
    ("gyro.sda", "camera.i2c.sda"),
    ("gyro.scl", "camera.i2c.scl"),
)


def problems(board: Profile) -> Iterator[str]:
    """Yields each fault in a profile's wiring, with its key, its cause and the way out."""
    if board.gpio_count == 48 and board.chip != "rp2350":
        yield "gpio_count: only an RP2350B has 48 pins; remove this line"
    used = wires(board)
    for wire in used:
        for problem in _pin_problems(board, wire):
            yield f"{wire.key}: {problem}"
    yield from _clashes([wire for wire in used if not wire.link])
    for link in board.camera.model_dump(exclude_none=True):
        yield from _clashes([wire for wire in used if wire.link == link])
    yield from _motor_problems(board)
    yield from _input_problems(board)
    yield from _servo_problems(board)
    yield from _bus_problems(board)
    yield from _wheel_sensor_problems(board)
    yield from _line_sensor_problems(board)
    yield from _battery_problems(board)
    if board.chip == "rp2350":
        sticks = "an RP2350's input can stick high unless it is pulled up (erratum E9)"
        if board.button_to != "ground":
            yield f"button_to: {sticks}; wire the button to ground and remove this line"
        if board.obstacle.infrared:
            yield f"obstacle.infrared: {sticks}; use switches, as obstacle.bumpers"


def link_problems(board: Profile, link: str) -> Iterator[str]:
    """Yields the pins that clash when the camera uses this link. Other links' are free."""
    return _clashes([wire for wire in wires(board) if wire.link in ("", link)])


def _pin_problems(board: Profile, wire: Wire) -> Iterator[str]:
    pin, chip = wire.pin, board.chip
    if isinstance(pin, str):
        if chip == "esp32" or (board.led and board.led.ws2812):
            yield "only an RP2 board's plain LED has a name; give the GPIO number"
        return
    existing = chips.pins(chip, board.gpio_count)
    if pin not in existing:
        larger = ", or set gpio_count = 48 for an RP2350B" if chip == "rp2350" and pin < 48 else ""
        yield f"this {chip.upper()} has no GPIO {pin}; choose from {_spans(existing)}{larger}"
    if pin in board.reserved:
        yield f"GPIO {pin} is listed in `reserved` as the board's own; choose another pin"
    if chip != "esp32":
        return
    if pin in chips.ESP32_RESERVED:
        yield f"an ESP32 needs GPIO {pin} for {chips.ESP32_RESERVED[pin]}; choose another pin"
    if pin in chips.ESP32_INPUT_ONLY and wire.output:
        yield f"an ESP32's GPIO {pin} is only an input; choose a pin below 34"
    if pin in chips.ESP32_INPUT_ONLY and wire.key in _PULLED:
        yield f"an ESP32's GPIO {pin} has no pull resistor for a switch; choose a pin below 34"
    if pin == 0 and wire.key in _PULLED:
        yield "closing the serial port pulls GPIO 0 low, which reads as a press; choose another pin"
    if pin in chips.ESP32_STRAPS and wire.key.startswith("motors"):
        yield (
            f"GPIO {pin} is a boot strap, so a motor on it may twitch or stop the ESP32 from "
            f"starting; avoid {_spans(chips.ESP32_STRAPS)}"
        )


def _clashes(used: list[Wire]) -> Iterator[str]:
    taken: dict[int, list[Wire]] = {}
    for wire in used:
        pin = _NAMED_LED_PIN if isinstance(wire.pin, str) else wire.pin
        for other in taken.setdefault(pin, []):
            if (other.key, wire.key) not in _MAY_SHARE:
                yield f"{wire.key}: GPIO {pin} is already {other.key}; give each a pin of its own"
        taken[pin].append(wire)


def _motor_problems(board: Profile) -> Iterator[str]:
    left, right = board.motors.left, board.motors.right
    for side, motor in ("left", left), ("right", right):
        directed = motor.high_forward or motor.high_reverse
        if len(motor.pwm) == 1 and not directed:
            yield (
                f"motors.{side}: this motor has no way to reverse; add a second pwm pin, or a "
                "direction pin as high_forward or high_reverse"
            )
        if len(motor.pwm) == 2 and directed:
            yield (
                f"motors.{side}: two pwm pins set the direction by themselves; keep one, or move "
                "the other pins to motors.enable"
            )
    if board.motors.decay == "slow":
        # Between pulses both inputs are high, so one that falls alone drives at full speed.
        if len(left.pwm + right.pwm) < 4:
            yield "motors.decay: with one pwm pin the driver decides this; remove this line"
        elif not board.motors.enable or board.chip == "esp32":
            yield (
                "motors.decay: slow decay needs an RP2 and an enable pin, or a reset could leave "
                "the motors at full speed; remove this line"
            )
    for first, second in combinations(left.pwm + right.pwm, 2):
        if chips.pwm_channel(board.chip, first) == chips.pwm_channel(board.chip, second):
            yield (
                f"motors: GPIO {first} and {second} share a PWM channel, so they would always have "
                "the same duty; move one of them"
            )


def _input_problems(board: Profile) -> Iterator[str]:
    able = chips.adc_pins(board.chip, board.gpio_count)
    for name, each in board.inputs.items():
        key = f"inputs.{name}"
        if name in board.obstacle.input_names():
            yield f"{key}: a sensor under [obstacle] has this name already; choose another"
        if each.analogue and each.pin not in able:
            yield f"{key}: GPIO {each.pin} cannot measure volts; choose from {_spans(able)}"
        if each.analogue and each.active_low:
            yield f"{key}: active_low is for a digital input; remove it"
        if board.chip == "esp32" and each.active_low and each.pin in chips.ESP32_INPUT_ONLY:
            yield f"{key}: GPIO {each.pin} has no pull resistor for a switch; choose one below 34"


def _servo_problems(board: Profile) -> Iterator[str]:
    motor_pins = board.motors.left.pwm + board.motors.right.pwm
    taken = {chips.pwm_channel(board.chip, pin): pin for pin in motor_pins}
    # Both outputs of a slice have one frequency, and a servo's is 50 Hz.
    if board.motors.hertz != 50:
        taken = {(number, 1 - output): pin for (number, output), pin in taken.items()} | taken
    for name, servo in board.servos.items():
        channel = chips.pwm_channel(board.chip, servo.pin)
        if channel in taken:
            yield f"servos.{name}: GPIO {servo.pin} shares its PWM with {taken[channel]}; move it"
        taken[channel] = servo.pin
        if servo.pulse_us[0] == servo.pulse_us[1]:
            yield f"servos.{name}.pulse_us: give unlike pulses for 0 and for 180 degrees"


def _bus_problems(board: Profile) -> Iterator[str]:
    links = board.camera.model_dump(exclude_none=True)
    users = [(f"camera.{link}", link, signals) for link, signals in links.items()]
    if board.gyro:
        users.append(("gyro", "i2c", board.gyro.model_dump(include={"id", "sda", "scl"})))
    for key, link, signals in users:
        bus, ids = signals.pop("id"), chips.bus_ids(board.chip, link)
        name = f"{link.upper()} {bus}"
        if bus not in ids:
            yield f"{key}.id: this chip has no free {name}; choose from {_spans(ids)}"
            continue
        for signal, pin in signals.items():
            able = chips.signal_pins(board.chip, board.gpio_count, bus, signal)
            if pin not in able:
                yield (
                    f"{key}.{signal}: GPIO {pin} cannot be {signal.upper()} of {name}; "
                    f"choose from {_spans(able)}"
                )


def _wheel_sensor_problems(board: Profile) -> Iterator[str]:
    encoders, gyro, camera = board.encoders, board.gyro, board.camera.i2c
    if encoders and board.chip == "esp32":
        yield "encoders: they are counted by an RP2's PIO, which an ESP32 lacks; remove this table"
    elif encoders and max(encoders.left + encoders.right) > _LAST_PIO_PIN:
        yield f"encoders: the PIO reads only GPIO 0 to {_LAST_PIO_PIN}; choose among those"
    if gyro and not encoders:
        yield "gyro: only encoders can tell when to find its zero; add them, or remove this table"
    same_pins = gyro and camera and (gyro.sda, gyro.scl) == (camera.sda, camera.scl)
    if gyro and board.gyro_shares_bus and not same_pins:
        yield f"gyro: camera.i2c has I2C {gyro.id} on other pins; share its pins, or use another id"


def _line_sensor_problems(board: Profile) -> Iterator[str]:
    if not (sensors := board.line_sensors):
        return
    if board.chip != "rp2040":
        yield (
            "line_sensors: these need an RP2040, since an ESP32 has no PIO and an RP2350's input "
            "can stick high (erratum E9); use analogue sensors, as inputs"
        )
    if max(sensors.pins) - min(sensors.pins) >= len(sensors.pins):
        yield "line_sensors.pins: the PIO reads only neighbours; use five GPIO numbers in a row"


def _battery_problems(board: Profile) -> Iterator[str]:
    if not (battery := board.battery):
        return
    able = chips.adc_pins(board.chip, board.gpio_count)
    if battery.pin not in able:
        yield f"battery.pin: GPIO {battery.pin} cannot measure volts; choose from {_spans(able)}"
    if battery.unpowered_v >= battery.cutoff_v:
        yield "battery.unpowered_v: this must be below cutoff_v; lower it"
    most_v = chips.ADC_LIMIT_V[board.chip] * battery.ratio
    if battery.cutoff_v >= most_v:
        yield (
            f"battery.cutoff_v: a ratio of {battery.ratio:g} measures only up to {most_v:.1f} V; "
            "fit a divider with a larger ratio"
        )


def _spans(numbers: Collection[int]) -> str:
    """Numbers in short, such as "0, 2, 26 to 29"."""
    parts: list[str] = []
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return ", ".join(parts)
