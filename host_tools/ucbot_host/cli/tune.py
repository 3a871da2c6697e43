"""Commands that tune one behaviour's parameters."""

from typing import TYPE_CHECKING, Annotated

import typer

from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import MAX_TRIALS
from ucbot_host.cli import fleet, options, running

if TYPE_CHECKING:
    from ucbot_host.board.link import Link

app = typer.Typer()


@app.command()
def tune(
    name: Annotated[str, typer.Argument(help="A behaviour, as robot.toml names it.")],
    ranges: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PARAMETER=RANGE",
            help="Up to 12, such as n=8..20, kp=0.3..50:log (by ratio) or filter=none,median. "
            "If none is given, each number goes from half to twice its value.",
            show_default=False,
        ),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(help="At most this many, the closing check included; at first, 300."),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Show progress; Ctrl-C stops.")] = False,
    out: options.LogsOption = options.DEFAULT_LOGS,
    every: options.AllOption = False,
    port: options.PortOption = None,
) -> None:
    """Find the best values for one behaviour's parameters, on the robot.

    It then checks the best values against the starting ones, until that is decided. Run it again
    to carry on, to widen a range or to tune further; it keeps what it has learnt.

    Example: ucbot tune spiral speed_mm_s=80..200 turn_deg_s=40..240 --wait
    """
    from ucbot.experiment.planners.tuning import LEAST_TRIALS
    from ucbot_host.guides import tune as guide

    if trials is not None and not LEAST_TRIALS <= trials <= MAX_TRIALS:
        raise UserError(
            f"a tuning needs from {LEAST_TRIALS} to {MAX_TRIALS:,} trials, to search and then "
            "check what it found; 300 is about one battery."
        )
    request = guide.Request(name, ranges or [], trials)
    request.draft({})  # so that a mistake is named before any robot is looked for

    def begin(link: "Link") -> None:
        if link.bulletin()["deployed"]:
            raise UserError("the robot is deployed; `ucbot deploy --off` lets it tune again.")
        if link.live().activity and guide.is_set_up(link, request):
            output.say("The robot is already running this tuning.")
            return
        running.require_idle(link)
        running.run(link, guide.set_up(link, request, out), wait=False)

    def finish(link: "Link") -> None:
        from ucbot_host.verdict.latest import judge_tuning

        bulletin, log = running.wait_and_pull(link, out)
        if (bulletin.get("tuning") or {}).get("left"):
            output.say("The button, or the same command, carries on with the tuning.")
        elif log and (verdict := judge_tuning(log)):
            output.say(f"{verdict.headline}. {verdict.next_step}")

    fleet.run(port, every, begin, finish if wait else None, out)


@app.command()
def keep(
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Even if the check found the values worse.")
    ] = False,
    out: options.LogsOption = options.DEFAULT_LOGS,
    every: options.AllOption = False,
    port: options.PortOption = None,
) -> None:
    """Write the tuned values into robot.toml, send them, and end the tuning.

    Where robots found different values, each one's go in a behaviour named after it. To end a
    tuning without its values, run `ucbot set tuning=default`.

    Example: ucbot keep
    """
    from ucbot_host.guides.keep import Keeper

    keeper = Keeper(out, anyway, every)

    def look(link: "Link") -> None:
        running.require_idle(link)
        keeper.look(link)

    fleet.each(port, every, look, keeper.send)
