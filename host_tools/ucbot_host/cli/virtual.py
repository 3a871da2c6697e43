"""Commands that need no hardware."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucbot_host.base import output, project
from ucbot_host.base.errors import UserError

if TYPE_CHECKING:
    from ucbot_host.virtual.world import World

app = typer.Typer()

_AS_IN_FILE = "as in robot.toml"

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="Where its flash lives.")]


@app.command()
def virtual(
    folder: FolderArgument,
    board: Annotated[
        str | None, typer.Option(help="A built-in profile, or your own.", show_default=_AS_IN_FILE)
    ] = None,
    camera: Annotated[
        str | None, typer.Option(help="The camera model.", show_default=_AS_IN_FILE)
    ] = None,
    link: Annotated[str | None, typer.Option(help="The camera's: uart, i2c or spi.")] = None,
    seed: Annotated[int, typer.Option(help="Lays out the arena and its noise.")] = 1,
    realtime: Annotated[bool, typer.Option("--realtime", help="Do not hurry trials.")] = False,
    tracks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="At the end, save each trial's path as JSON."),
    ] = None,
) -> None:
    """Power a virtual robot until Ctrl-C. The first line of output is its serial port.

    Example: ucbot virtual robot-1 --seed 7
    """
    require_linux()
    from ucbot_host.virtual import hands
    from ucbot_host.virtual.board import VirtualBoard
    from ucbot_host.virtual.tracks import Tracks

    world = _make_world(board, camera, link, seed)
    robot = VirtualBoard(folder, world, realtime)
    robot.watch(*hands.listen(folder, world))
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: setattr(robot, "powered", False))
    output.say(robot.port)
    if sys.stderr.isatty():
        output.complain(f"In another terminal: export UCBOT_PORT={robot.port}")
    recorder = Tracks(robot.circuit, keep_all=bool(tracks))
    try:
        robot.serve()
    finally:
        recorder.close()
    if tracks:
        recorder.save(tracks)


def _make_world(board: str | None, camera: str | None, link: str | None, seed: int) -> "World":
    """The robot that this folder's robot.toml expects, apart from what the options say."""
    from ucbot_host.settings.boards import load_board
    from ucbot_host.settings.camera import CameraTable
    from ucbot_host.settings.reading import check, read_toml
    from ucbot_host.virtual.world import World

    path = project.root() / project.ROBOT_FILE
    file = read_toml(path).unwrap() if project.exists() and not (board and camera) else {}
    if board:
        profile = load_board(board)
    else:
        profile = load_board(str(file.get("board", project.DEFAULT_BOARD)), project.root())
    if camera:
        fitted = check(CameraTable, {"model": camera}, "--camera")
    else:
        fitted = check(CameraTable, file.get("camera", {}), f"{path}: camera")
    fitted = fitted.model_copy(update={"link": link or fitted.link})
    return World(profile, fitted.model, seed, fitted.chosen_link(), fitted.baud)


@app.command(context_settings={"ignore_unknown_options": True})  # such as -40
def hand(
    folder: FolderArgument,
    action: Annotated[str, typer.Argument(help="What to do: see below.")],
    numbers: Annotated[list[float] | None, typer.Argument(help="Its numbers, if any.")] = None,
) -> None:
    """Do to a virtual robot what you would do to a real one by hand.

    \b
    press                 press its button
    noise                 put a spike on the button's wire
    ruler                 measure its last move
    target AHEAD [LEFT]   put one target this many mm from its lens
    bin AHEAD [LEFT]      the same with the bin, if its profile has one
    line                  put it back on the line, if its profile has one
    clear, scatter        take the targets away, or lay out the arena again
    unplug, plug          its camera's lead
    reboot-camera         as when the motors drag its supply down
    learn-multiple        teach a HuskyLens the bin as well as the rubbish
    turn-camera [N]       mount it N quarter turns round; upside down by default
    battery VOLTS         change the battery; 0 switches it off
    cut-encoder           pull the left encoder's lead off; mend-encoder puts it back
    snag, wedge, free     catch it on something it can back off, or cannot; let it go

    Example: ucbot hand robot-1 target 220
    """
    require_linux()
    from ucbot_host.virtual import hands

    if finding := hands.reach_in(folder, action, numbers or []):
        output.say(finding)


def require_linux() -> None:
    if sys.platform != "linux":
        raise UserError(
            "the virtual robot needs Linux; use WSL on Windows, or a Linux container on macOS."
        )
