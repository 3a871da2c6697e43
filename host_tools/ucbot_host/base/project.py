"""The experiment's folder, and what a new one starts with.

It is found as git finds its root, so commands work from any folder inside it.
"""

from pathlib import Path

ROBOT_FILE = "robot.toml"
# These are here, and not in `settings`, because that is too slow to import for --help.
DEFAULT_BOARD, DEFAULT_CAMERA, DEFAULT_POLICY = "pico-drv8833", "cmucam2", "ucb1"
MAX_TRIALS = 1_000_000


def root() -> Path:
    """The nearest folder with a robot.toml, as a path from here; this folder if there is none."""
    here = Path.cwd()
    for steps_up, folder in enumerate([here, *here.parents]):
        if (folder / ROBOT_FILE).is_file():
            return Path(*[".."] * steps_up)
    return Path()


def exists() -> bool:
    return (root() / ROBOT_FILE).is_file()


def logs() -> Path:
    return root() / "logs"
