"""The [camera], [target] and [targets] tables: which camera is fitted, and what it looks for."""

import re
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Protocol, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ucbot.rover import cameras
from ucbot.rover.cameras.camera import Camera
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import DEFAULT_CAMERA
from ucbot_host.settings.board_checks import link_problems
from ucbot_host.settings.boards import Board
from ucbot_host.settings.reading import TomlTable, choose

# The firmware's drivers are found by looking, so that a new camera needs no table.
# Each is read before it is imported, since the buses' modules need a library meant for boards.
DRIVERS: dict[str, type[Camera]] = {
    path.stem: import_module(f"{cameras.__name__}.{path.stem}").Driver
    for path in sorted(Path(cameras.__file__).parent.glob("*.py"))
    if b"\nclass Driver(" in path.read_bytes()
}
CAMERAS = [name for name, driver in DRIVERS.items() if driver.sees]

# `ucbot teach` saves this share of the size it sees, so that noise cannot hide an arrival.
ARRIVAL_MARGIN = 0.9
CHANNELS = "red", "green", "blue"
MAX_TARGETS = 7  # as many as a Pixy has signatures

_CAMERA = """\
[camera]
model = "{camera}"  # {cameras}
"""
_TARGET = """
# `ucbot teach` measures all of these.
[target]
{colour}
# Sizes are the square root of the share of the view that the target covers.
near_size = {near_size}  # on arrival
far_size = {far_size}  # too far off to earn anything
"""
_COLOUR = """\
red = [{}, {}]  # the least and most of each channel, 0 to 255
green = [{}, {}]
blue = [{}, {}]"""
_SIGNATURE = "signature = 1  # 1 to 7: its number, as taught on the camera itself"


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", name):
        raise ValueError(f"{name[:40]!r} will not do as a name; use a short lower-case word")
    return name


def _ordered(bounds: list[int]) -> list[int]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"{bounds} should give the least value first")
    return bounds


Byte = Annotated[int, Field(ge=0, le=255)]
Bounds = Annotated[list[Byte], Field(min_length=2, max_length=2), AfterValidator(_ordered)]


class CameraTable(TomlTable):
    model: str = DEFAULT_CAMERA
    link: str | None = None
    baud: int | None = Field(None, ge=9600, le=230_400)
    settle_s: float = Field(5.0, ge=0, le=30)  # as long as the makers' own demonstrations wait
    exposure: list[Annotated[int, Field(ge=0, le=65_535)]] = Field([], max_length=16)

    @field_validator("model")
    @classmethod
    def _known_model(cls, name: str) -> str:
        return choose("camera", name, DRIVERS)

    @model_validator(mode="after")
    def _possible_baud(self) -> Self:
        if self.driver.baud_is_fixed and self.baud not in (None, self.driver.baud):
            raise ValueError(f"a {self.model} talks only at {self.driver.baud}; take out baud")
        return self

    @property
    def driver(self) -> type[Camera]:
        return DRIVERS[self.model]

    def chosen_link(self) -> str:
        links = self.driver.links
        return choose(f"{self.model} link", self.link, links) if self.link else links[0]


class OtherTarget(TomlTable):
    """One that behaviours may look for. Rewards are about the main target alone."""

    red: Bounds | None = None
    green: Bounds | None = None
    blue: Bounds | None = None
    signature: int | None = Field(None, ge=1, le=MAX_TARGETS)  # by default, its place in the file
    near_size: float = Field(0.3, ge=0.01, le=1)


class Target(OtherTarget):
    name: Annotated[str, AfterValidator(_plain_name)] = "target"
    far_size: float = Field(0.04, ge=0, le=1)

    @model_validator(mode="after")
    def _near_is_larger(self) -> Self:
        if self.near_size - self.far_size < 0.01:
            raise ValueError("near_size should exceed far_size by 0.01; `ucbot teach` sets both")
        return self


def _few_and_plainly_named(targets: dict[str, OtherTarget]) -> dict[str, OtherTarget]:
    if len(targets) >= MAX_TARGETS:
        raise ValueError(f"with [target] that makes {len(targets) + 1}; the limit is {MAX_TARGETS}")
    return {_plain_name(name): target for name, target in targets.items()}


Targets = Annotated[dict[str, OtherTarget], AfterValidator(_few_and_plainly_named)]


class _File(Protocol):
    @property
    def target(self) -> Target: ...
    @property
    def targets(self) -> Targets: ...


def target_names(file: _File) -> list[str]:
    return [file.target.name, *file.targets]


def camera_template(model: str) -> str:
    driver = DRIVERS[model]
    text = _CAMERA.format(camera=model, cameras=", ".join(DRIVERS))
    if not driver.sees:
        return text
    colour = _COLOUR.format(*driver.red) if driver.red else _SIGNATURE
    near_size = driver.near_size / 1000
    return text + _TARGET.format(colour=colour, near_size=near_size, far_size=Target().far_size)


def target_terms(target: Target, others: Targets) -> dict[str, Any]:
    """The settings that change what every arm's reward means."""
    terms = {"near_size": round(target.near_size * 1000), "far_size": round(target.far_size * 1000)}
    return terms | {"near_sizes": _near_sizes(others)} if others else terms


def camera_settings(
    camera: CameraTable, target: Target, board: Board, others: Targets
) -> dict[str, Any]:
    """The camera's settings for the robot. These may change without any arm starting afresh."""
    link, driver = camera.chosen_link(), camera.driver
    if driver.sees and getattr(board.camera, link) is None:
        raise UserError(f"{board.title} has no {link} pins for a camera; set camera.link.")
    for problem in link_problems(board, link):
        raise UserError(f"{board.title}: {problem}, or set camera.link to another link.")
    if others and not driver.sees:
        raise UserError('camera.model = "none" has no use for [targets]; take them out.')
    if target.name in others:
        raise UserError(f"two targets are called {target.name}; rename one.")
    targets = {target.name: target, **others}
    return {
        "near_sizes": _near_sizes(others),
        "camera": {
            "model": camera.model,
            "link": link,
            "baud": driver.i2c_hertz if link == "i2c" else camera.baud or driver.baud,
            "target": target.name,
            "targets": _colours(targets, driver.red) if driver.red else _signatures(targets),
            "settle_ms": round(camera.settle_s * 1000),
            "exposure": camera.exposure,
        },
    }


def _near_sizes(targets: Targets) -> dict[str, int]:
    return {name: round(each.near_size * 1000) for name, each in targets.items()}


def _colours(targets: Targets, red: tuple[int, ...]) -> dict[str, list[int]]:
    """Each target's colour bounds. Until taught, the main one is red and others have none."""
    colours: dict[str, list[int]] = {}
    for name, target in targets.items():
        given = [getattr(target, channel) for channel in CHANNELS]
        is_main = not colours  # it comes first
        if not is_main and any(given) and not all(given):
            raise UserError(f"targets.{name} needs all of red, green and blue; run `ucbot teach`.")
        default = red if is_main else ()
        colours[name] = []
        for index, bounds in enumerate(given):
            colours[name] += bounds or default[2 * index : 2 * index + 2]
    return colours


def _signatures(targets: Targets) -> dict[str, int]:
    owners: dict[int, str] = {}
    for place, (name, target) in enumerate(targets.items(), 1):
        signature = target.signature or place
        if owners.setdefault(signature, name) != name:
            raise UserError(
                f"{owners[signature]} and {name} both have signature {signature}, so the camera "
                "could not tell them apart; give each its own."
            )
    return {name: signature for signature, name in owners.items()}
