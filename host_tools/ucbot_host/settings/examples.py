"""Copies a worked example into a new experiment's folder."""

import re
from pathlib import Path

from ucbot_host.base import shipped
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import DEFAULT_BOARD, ROBOT_FILE
from ucbot_host.settings.board_schema import LINE_NAMES
from ucbot_host.settings.boards import Board, board_names, load_board
from ucbot_host.settings.custom import USER_FILE
from ucbot_host.settings.reading import choose

_RACE = shipped.EXAMPLES / "line" / "race"
_RACE_PROFILE = "racer.toml"
_FASTEST_MM_S = 700  # as far as the README's range of speeds goes
_HEAP_KIB = 210  # its tuning holds 192 KiB on the Pico image, and needs gaps besides
_FIVE_EYES = tuple(zip(LINE_NAMES, (-30, -10, 0, 10, 30), strict=True))


def copy_example(folder: Path, name: str, board: str = DEFAULT_BOARD) -> Path:
    names = sorted(path.parent.name for path in shipped.EXAMPLES.glob(f"*/{ROBOT_FILE}"))
    name = choose("example", name, names)
    if board.lower() == DEFAULT_BOARD:
        files = _files_in(shipped.EXAMPLES / name)
    elif name == "line":
        files = _race_for(board)
    else:
        raise UserError(f"the {name} example has its own board; leave --board out.")
    for file in files:
        if (folder / file).exists():
            raise UserError(f"{folder / file} already exists; name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    return folder / ROBOT_FILE


def _files_in(example: Path) -> dict[str, str]:
    files = [path for path in sorted(example.iterdir()) if path.is_file()]
    return {path.name: path.read_text(encoding="utf-8") for path in files}


def _race_for(name: str) -> dict[str, str]:
    """The race's files for this board.

    They are written for an XRP, and another robot needs its own profile, cap and sensors.
    """
    racers = [each for each in board_names() if _can_race(load_board(each))]
    if name.lower() not in racers:
        raise UserError(
            "the line race needs encoders, floor sensors and more memory than a Pico W's; choose "
            f"from {', '.join(racers)}, or leave --board out for a simpler follower."
        )
    board, files = load_board(name), _files_in(_RACE)
    files[_RACE_PROFILE] = _with_value(files[_RACE_PROFILE], "extends", f'"{name.lower()}"')
    files[ROBOT_FILE] = _with_value(files[ROBOT_FILE], "max_duty_pct", str(_cap_pct(board)))
    if board.line_sensors:
        eyes = repr(_FIVE_EYES).replace("'", '"')
        files[USER_FILE] = _with_value(files[USER_FILE], "EYES", eyes)
    return files


def _can_race(board: Board) -> bool:
    sees_the_floor = board.line_sensors or "left_line" in board.inputs
    return bool(board.encoders and sees_the_floor and board.heap_kib >= _HEAP_KIB)


def _cap_pct(board: Board) -> int:
    idle_pct = board.wheels.dead_band_pct
    above_pct = _FASTEST_MM_S * (100 - idle_pct) // board.wheels.full_speed_mm_s + 1
    return min(100, idle_pct + above_pct)


def _with_value(text: str, key: str, value: str) -> str:
    return re.sub(rf"(?m)^{key} = .*$", f"{key} = {value}", text)
