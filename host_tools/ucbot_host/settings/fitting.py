"""Matches profiles to what MicroPython calls a board: "Raspberry Pi Pico W with RP2040"."""

import re

from ucbot_host.base.errors import UserError
from ucbot_host.base.project import DEFAULT_BOARD
from ucbot_host.settings.boards import Board, board_names, load_board
from ucbot_host.settings.wiring import wires

_BARE_BOARDS = {"rp2040": DEFAULT_BOARD, "rp2350": "pico2-drv8833", "esp32": "esp32-devkit"}
_ROBOT = re.compile("Robot|XRP")


def chip_of(machine: str) -> str | None:
    """The chip in a board's name. None for one that ucbot does not run on, such as an ESP32-S3."""
    found = re.search(r"\b(rp2040|rp2350|esp32)(-(riscv|unicore|d2wd))?$", machine.lower())
    return found[1] if found else None


def profile_for(machine: str) -> str:
    """The built-in profile for a board. A bare one is taken to be wired as the manual says."""
    own, chip = _own_profiles(machine), chip_of(machine)
    if len(own) > 1:
        raise UserError(
            f"a {_name(machine)} cannot tell which edition it is; name it with --board: "
            + ", ".join(f"{name} for the {board.title}" for name, board in own.items())
            + "."
        )
    if own:
        return next(iter(own))
    if not chip or _ROBOT.search(machine):
        raise UserError(f"no built-in profile suits a {machine}; see docs/boards.md.")
    return _BARE_BOARDS[chip]


def require_fit(board: Board, machine: str) -> None:
    """Refuse to drive one robot with another's pins, which may be its sensors' outputs."""
    own = _own_profiles(machine)
    cure = f"set `board` to {' or '.join(own)}" if own else "correct `board`"
    if chip_of(machine) != board.chip:
        raise UserError(
            f"robot.toml names a {board.title}, which has an {board.chip.upper()}, but this is a "
            f"{machine}; {cure}."
        )
    if own:  # a copy of the robot's profile will do
        suited = [_motor_pins(each) for each in own.values()]
        fits = board.machine == _name(machine) or _motor_pins(board) in suited
    elif _ROBOT.search(machine):  # only its owner can know its pins
        fits = board.machine == _name(machine) or board not in map(load_board, board_names())
    else:
        fits = board.gpio_count == 30 or not machine.startswith("Raspberry Pi Pico")
    if not fits:
        raise UserError(
            f"robot.toml names a {board.title}, but this is a {_name(machine)}, whose pins differ; "
            f'{cure}. In a profile of your own for it, write machine = "{_name(machine)}".'
        )


def _name(machine: str) -> str:
    return machine.rpartition(" with ")[0]


def _own_profiles(machine: str) -> dict[str, Board]:
    """The built-in profiles of the bought robot that calls itself this, by their names."""
    if not (_ROBOT.search(machine) and _name(machine)):
        return {}
    boards = {name: load_board(name) for name in board_names()}
    return {name: each for name, each in boards.items() if each.machine == _name(machine)}


def _motor_pins(board: Board) -> set[int | str]:
    return {wire.pin for wire in wires(board) if wire.key.startswith("motors")}
