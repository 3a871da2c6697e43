"""Commands that look inside a trial."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.base.names import assignments
from ucbot_host.cli import options, running, state
from ucbot_host.guides.tuning import as_typed, progress_in

if TYPE_CHECKING:
    from ucbot_host.board.link import Link

app = typer.Typer()

PictureOption = Annotated[
    Path | None,
    typer.Option(
        "--out", help="Where to draw it: a .png, .svg or .pdf file. [default: trial-NUMBER.png]"
    ),
]
_FORMATS = (".png", ".svg", ".pdf")


@app.command("try")
def try_one(
    name: Annotated[str, typer.Argument(help="A behaviour, as `ucbot status` names it.")],
    trials: Annotated[int, typer.Option(min=1, max=50, help="How many times.")] = 1,
    out: PictureOption = None,
    port: options.PortOption = None,
) -> None:
    """Run one behaviour without teaching the learner, and look inside its last trial.

    Example: ucbot try spiral --trials 5
    """
    _check_picture(out)
    with options.connect(port) as link, running.stop_on_ctrl_c(link):
        running.require_idle(link)
        bulletin = link.bulletin()
        running.require_new_firmware(bulletin)
        running.warn_if_unflashed(bulletin)
        identities = {arm[0]: arm[1] for arm in bulletin["arms"]}
        name = running.choose_arm(name, bulletin)
        order = {"tried": identities[name]}
        if tuning := progress_in(bulletin):
            start = as_typed(bulletin["options"]["start"], bulletin.get("order", ()))
            order["values"] = tuning["best"] or start
            which = "best values so far" if tuning["best"] else "starting values"
            output.say(f"With the {which}: {assignments(order['values'])}")
        running.send_start(link, trials, **order)
        try:
            running.wait_for(link, bulletin["trials"])
        except running.Halted:  # its prints and its picture matter most when it has gone wrong
            _show_tried(link, name, out)
            raise
        _show_tried(link, name, out)


@app.command()
def trace(out: PictureOption = None, port: options.PortOption = None) -> None:
    """Look inside the latest trial: its prints, why it ended, and a picture.

    A running robot answers when the trial in progress ends.

    Example: ucbot trace --out latest.png
    """
    _check_picture(out)
    with options.connect(port) as link:
        running.require_new_firmware(link.bulletin())
        _show_inside(link, out, with_outcome=True)


def _check_picture(path: Path | None) -> None:
    if path and path.suffix.lower() not in _FORMATS:
        raise UserError(f"--out should end in one of {', '.join(_FORMATS)}.")
    if path and not path.parent.is_dir():
        raise UserError(f"there is no folder {path.parent}; make it, or choose another --out.")


def _show_tried(link: "Link", name: str, out: Path | None) -> None:
    bulletin = link.bulletin()
    for number, *outcome in bulletin["tried"]:
        output.say(f"Trial {number}, {name}: {state.outcome(bulletin['options'], *outcome)}")
    if bulletin["tried"]:
        _show_inside(link, out, with_outcome=False)


def _show_inside(link: "Link", out: Path | None, with_outcome: bool) -> None:
    from ucbot_host.guides import inside

    trial = inside.fetch(link)
    ending = trial.fault, trial.score, trial.failed, trial.summary["ended"]
    outcome = state.outcome(link.bulletin()["options"], *ending)
    title = f"Trial {trial.number}, {trial.name}: {outcome}"
    if with_outcome:
        output.say(title)
    for line in inside.lines(trial):
        output.say(line)
    if trial.rows:
        from ucbot_host.guides.picture import draw

        path = out or Path(f"trial-{trial.number}.png")
        draw(trial, title, path)
        output.say(f"Drew trial {trial.number} in {path}.")
