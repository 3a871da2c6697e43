"""The command that starts an experiment's folder."""

from pathlib import Path
from typing import Annotated

import typer

from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import DEFAULT_BOARD, DEFAULT_CAMERA, DEFAULT_POLICY
from ucbot_host.cli import options

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", show_default=False)] = Path(),
    board: Annotated[
        str,
        typer.Option(
            help="A built-in profile, or the path of your own. `auto` asks the attached board, "
            "and restarts it."
        ),
    ] = DEFAULT_BOARD,
    camera: options.CameraOption = DEFAULT_CAMERA,
    policy: Annotated[str, typer.Option(help="The learner.")] = DEFAULT_POLICY,
    example: Annotated[
        str | None,
        typer.Option(
            help="Copy a worked example instead: rubbish or line. With the --board of an XRP or a "
            "3pi+, line is a race."
        ),
    ] = None,
    port: options.PortOption = None,
) -> None:
    """Write a robot.toml that works as it is.

    Example: ucbot init bench-3 --board auto --camera cmucam4
    """
    from ucbot_host.settings.examples import copy_example
    from ucbot_host.settings.template import write_template

    if example and (camera, policy) != (DEFAULT_CAMERA, DEFAULT_POLICY):
        raise UserError("an example has its own camera and policy; edit them afterwards.")
    if board.lower() == "auto":
        board = _profile_of_attached_board(port)
    if example:
        path = copy_example(folder, example, board)
        output.say(f"Wrote {path}. README.md, beside it, says what to do next.")
        return
    path = write_template(folder, board, camera, policy)
    output.say(f"Wrote {path}. Next, in that folder: ucbot flash")


def _profile_of_attached_board(port: str | None) -> str:
    from ucbot_host.board.survey import require_micropython
    from ucbot_host.settings.fitting import profile_for

    with options.connect(port) as link:
        link.port.enter_repl()
        require_micropython(link.port)
        machine = link.port.execute("import os; print(os.uname()[4])").strip()
        link.port.restart()
    profile = profile_for(machine)
    output.say(f"The board is a {machine}, so its profile is {profile}.")
    return profile
