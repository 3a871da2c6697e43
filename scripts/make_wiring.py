"""Rewrites the tables and pictures of docs/boards.md from the profiles.

Run it as: python -m scripts.make_wiring
"""

import re
from pathlib import Path

from scripts.wiring_picture import picture
from ucbot.rover.wheels import top_speed
from ucbot_host.settings.boards import Board, board_names, load_board
from ucbot_host.settings.calibration import Calibration

PAGE = Path(__file__).parents[1] / "docs" / "boards.md"
DO_IT_YOURSELF = ("pico-drv8833", "pico-tb6612", "esp32-devkit")
SIGNALS = {"uart": ("tx", "rx"), "i2c": ("sda", "scl"), "spi": ("sck", "mosi", "miso", "cs")}


def figures() -> str:
    """Profiles whose figures are alike share a row."""
    lines = [
        "| Profile | Full speed | Dead band | Track | Cut-off | Cap | Top speed | Drive |",
        "|---|---|---|---|---|---|---|---|",
    ]
    alike: dict[str, list[str]] = {}
    for name in board_names():
        board = load_board(name)
        wheels, motors = board.wheels, board.motors
        assert board.battery
        settings = {
            "robot": Calibration(name="any").on(board).model_dump(),
            "max_duty": wheels.max_duty_pct * 10,
            "cutoff_mv": board.reference_mv,
        }
        coasts = len(motors.left.pwm) == 2 and motors.decay == "fast"
        cells = (
            f"{wheels.full_speed_mm_s} mm/s | "
            f"{wheels.dead_band_pct}% | {wheels.track_mm} mm | {board.battery.cutoff_v:g} V | "
            f"{wheels.max_duty_pct}% | {top_speed(settings)} mm/s | "
            f"{'fast' if coasts else 'slow'} decay, {motors.hertz} Hz"
        )
        alike.setdefault(cells, []).append(f"`{name}`")
    lines += [f"| {', '.join(names)} | {cells} |" for cells, names in alike.items()]
    return "\n".join(lines)


def camera_pins(board: Board, link: str) -> str:
    pins = getattr(board.camera, link)
    return ", ".join(str(getattr(pins, signal)) for signal in SIGNALS[link]) if pins else "none"


def pins() -> str:
    """Profiles that are wired alike share a row."""
    lines = [
        "| Profile | The camera's RX, TX | SDA, SCL | SCK, MOSI, MISO, SS | Notes |",
        "|---|---|---|---|---|",
    ]
    alike: dict[str, list[str]] = {}
    for name in board_names():
        board = load_board(name)
        cells = [camera_pins(board, link) for link in SIGNALS] + [" ".join(board.notes.split())]
        alike.setdefault(" | ".join(cells), []).append(f"`{name}`")
    lines += [f"| {', '.join(names)} | {cells} |" for cells, names in alike.items()]
    return "\n".join(lines)


def updated(page: str) -> str:
    written = {"figures": figures, "pins": pins}
    return re.sub(
        r"(<!-- scripts/make_wiring.py writes the (\w+) -->\n).*?(<!-- to here -->)",
        lambda found: f"{found[1]}\n{written[found[2]]()}\n\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


def files() -> dict[Path, str]:
    pictures = {
        PAGE.with_name(f"wiring-{name}.svg"): picture(load_board(name)) for name in DO_IT_YOURSELF
    }
    return pictures | {PAGE: updated(PAGE.read_text(encoding="utf-8"))}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
