"""Board profiles: one TOML file says which pin does what, and how the robot moves."""

import contextlib
import zlib
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from ucbot_host.base import shipped
from ucbot_host.base.errors import UserError
from ucbot_host.settings.board_checks import link_problems, problems
from ucbot_host.settings.board_schema import READINGS, EncodersTable, MotorTable, Profile
from ucbot_host.settings.chips import WATCHDOG_ADDRESS
from ucbot_host.settings.reading import check, choose, read_toml
from ucbot_host.settings.wiring import wires


class Board(Profile):
    """A profile whose wiring is possible."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        for problem in problems(self):
            raise ValueError(problem)
        return self

    @property
    def reference_mv(self) -> int:
        """The battery voltage at which `wheels` holds; 0 if sag cannot or need not be made up."""
        battery = self.battery
        return round(battery.cutoff_v * 1000) if battery and not battery.regulated else 0

    def for_firmware(self) -> dict[str, Any]:
        """The content of board.json."""
        wiring = self.model_dump(include={"button", "led", "motors", "camera", "inputs", "servos"})
        wiring["motors"]["pwm_hz"] = self.motors.hertz
        wiring["low_at_boot"] = [wire.pin for wire in wires(self) if wire.key.startswith("motors")]
        # Before 1.29, an interrupt on GPIO 30 or above overruns a table in an RP2's MicroPython.
        wiring["button_interrupts"] = self.chip == "esp32" or self.button < 30
        wiring["button_level"] = int(self.button_to != "ground")
        wiring["obstacle"] = self.obstacle.model_dump() if self.obstacle.fitted else None
        wiring["watchdog_address"] = WATCHDOG_ADDRESS[self.chip]
        if self.camera.i2c:
            # An ESP32 rounds this down to whole ticks of 10 ms, and the first may end at once.
            wiring["camera"]["i2c"]["timeout_us"] = 20_000 if self.chip == "esp32" else 8000
        if self.line_sensors:
            wiring["line_sensors"] = self.line_sensors.model_dump()
        if self.encoders:
            wiring |= self._wheel_sensors(self.encoders)
        wiring["battery"] = self.battery and {
            "pin": self.battery.pin,
            "full_scale_mv": round(3300 * self.battery.ratio),
            "calibrated": self.chip == "esp32",
        }
        return wiring

    @property
    def encoder_wiring(self) -> str:
        """A digest of all that `check encoders` confirms, so that a change calls for another."""
        sides = {"left", "right"}
        confirmed = self.model_dump_json(include={"motors": sides, "encoders": sides, "gyro": True})
        return f"{zlib.crc32(confirmed.encode()):08x}"

    def _wheel_sensors(self, encoders: EncodersTable) -> dict[str, Any]:
        counting = {
            "nm_per_count": round(encoders.mm_per_count * 1e6),
            "wiring": self.encoder_wiring,
            "readings": READINGS,  # which the profile's own inputs then replace
        }
        gyro = None
        if self.gyro:
            gyro = self.gyro.model_dump() | {
                "on_camera_bus": self.gyro_shares_bus,
                "timeout_us": 8000,
            }
        return {
            "encoders": {"left": encoders.left, "right": encoders.right} | counting,
            "gyro": gyro,
        }


def board_names() -> list[str]:
    return sorted(path.stem for path in shipped.BOARDS.glob("*.toml"))


def find_board(name: str, folder: Path = Path()) -> Path:
    """A built-in profile by name, or the user's own by its path from `folder`."""
    if name.lower().endswith(".toml"):
        return folder / name
    return shipped.BOARDS / f"{choose('board', name, board_names())}.toml"


def load_board(name: str, folder: Path = Path()) -> Board:
    path = find_board(name, folder)
    board = _checked(path)
    built_in = path.parent == shipped.BOARDS
    return board if built_in or "wheels" in board.model_fields_set else _as_its_original(board)


def _checked(path: Path) -> Board:
    """Reads and checks a profile.

    A profile that extends another may have its own uses for the pins of a sensor that it inherits.
    So it is tried with all of those sensors, then without each one, and so on until it passes.
    """
    values, own = read_profile(path), read_toml(path)
    inherited = [key for key in ("line_sensors", "gyro", "encoders") if key not in own]
    if "gyro" in own and "encoders" in inherited:  # which it needs
        inherited.remove("encoders")
    for count in range(len(inherited) + 1):
        for dropped in combinations(inherited, count):
            kept = {key: values[key] for key in values if key not in dropped}
            with contextlib.suppress(UserError):
                board = check(Board, kept, path)
                links = own.get("camera", ())
                clashes = " ".join(each for link in links for each in link_problems(board, link))
                if not any(key in clashes for key in inherited):
                    return board
    return check(Board, kept, path)


def _as_its_original(copy: Board) -> Board:
    """Gives a profile the wheels of the bought robot whose motor pins it has, if any."""
    for robot in map(load_board, board_names()):
        if robot.machine and robot.chip == copy.chip and _sides(robot) == _sides(copy):
            regulated = {"regulated": bool(robot.battery and robot.battery.regulated)}
            battery = copy.battery and copy.battery.model_copy(update=regulated)
            return copy.model_copy(update={"wheels": robot.wheels, "battery": battery})
    return copy


def _sides(board: Board) -> tuple[MotorTable, MotorTable]:
    return board.motors.left, board.motors.right


def read_profile(path: Path) -> dict[str, Any]:
    """The file's values, laid over those of any built-in profile that it extends."""
    own = read_toml(path).unwrap()
    if "extends" not in own:
        return own
    try:
        name = choose("built-in profile", str(own.pop("extends")), board_names())
    except UserError as error:
        raise UserError(f"{path}: extends: {error}") from None
    values = read_profile(find_board(name))
    for key, value in own.items():
        tables = isinstance(value, dict) and isinstance(values.get(key), dict)
        values[key] = values[key] | value if tables else value
    return values
