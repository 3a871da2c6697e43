"""The command that reads a camera's captured bytes."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import DEFAULT_CAMERA
from ucbot_host.cli import options

app = typer.Typer()


@app.command()
def decode(
    file: Annotated[Path, typer.Argument(help="Raw bytes, as captured from a camera.")],
    camera: options.CameraOption = DEFAULT_CAMERA,
) -> None:
    """Run captured bytes through the firmware's parser, printing a line of JSON for each frame.

    The camera's error replies and any damaged data are counted, on standard error.

    Example: ucbot decode capture.bin --camera pixy2
    """
    from ucbot_host.replay.capture import decode

    frames, troubles = 0, Counter[str]()
    with file.open("rb") as capture:
        for frame in decode(capture, camera, lambda trouble: troubles.update([trouble])):
            print(json.dumps(frame))
            frames += 1
    for trouble, number in troubles.items():
        output.complain(f"Found {trouble} {output.count(number, 'time')}.")
    if not frames:
        advice = "check --camera, the baud rate of the capture, and that it was saved as raw bytes"
        if any("damaged" not in trouble for trouble in troubles):
            advice = "the camera was answering, but not tracking"
        raise UserError(f"{file} holds no {camera} tracking frame; {advice}.")
