"""Writes package.json, with which `mpremote mip install` puts all but the rover on a board."""

import argparse
import json
import tomllib
from pathlib import Path

from ucbot_host.board.bundle import without_viper

ROOT = Path(__file__).parents[1]
FIRMWARE = ROOT / "firmware"


def modules() -> list[str]:
    """The learners, the tuner and Experiment. Only our own robot's link needs remote.py."""
    layers = [FIRMWARE / "ucbot" / name for name in ("bandit", "tuner", "experiment")]
    paths = [path for layer in layers for path in sorted(layer.rglob("*.py"))]
    names = [path.relative_to(FIRMWARE).as_posix() for path in paths if path.stem != "remote"]
    return ["ucbot/__init__.py", "ucbot/viper.py", "ucbot/heap.py", "ucbot/duel.py", *names]


def manifest() -> str:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    urls = ",\n".join(f"    {json.dumps([name, f'firmware/{name}'])}" for name in modules())
    return f'{{\n  "version": "{version}",\n  "urls": [\n{urls}\n  ]\n}}\n'


def copy_without_viper(folder: Path) -> None:
    for name in modules():
        copy = folder / "firmware" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(without_viper((FIRMWARE / name).read_bytes()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--without-viper",
        type=Path,
        metavar="DIR",
        help="write a whole package there instead, for a port with no native emitter",
    )
    folder = parser.parse_args().without_viper
    if folder:
        if folder.resolve() == ROOT.resolve():
            parser.error("that would rewrite the firmware itself; name another folder")
        copy_without_viper(folder)
    ((folder or ROOT) / "package.json").write_text(manifest(), encoding="utf-8")


if __name__ == "__main__":
    main()
