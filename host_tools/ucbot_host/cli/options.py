"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ucbot_host.base import project

if TYPE_CHECKING:
    from ucbot_host.board.link import Link

PortOption = Annotated[
    str | None,
    typer.Option(
        "--port",
        envvar="UCBOT_PORT",
        help="The robot's serial port, in mpremote's syntax. Found if just one is attached.",
    ),
]
AllOption = Annotated[bool, typer.Option("--all", help="Every attached robot, in turn.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for other programs.")]
CameraOption = Annotated[str, typer.Option(help="The camera model.")]
LogsOption = Annotated[
    Path,
    typer.Option(
        "--out",
        help="Each robot's log goes in a folder here.",
        show_default="logs, beside robot.toml",
    ),
]

DEFAULT_LOGS: Any = project.logs  # typer calls it


def connect(port: str | None) -> "Link":
    from ucbot_host.board.choice import resolve
    from ucbot_host.board.link import Link
    from ucbot_host.board.port import Port

    return Link(Port(resolve(port)))
