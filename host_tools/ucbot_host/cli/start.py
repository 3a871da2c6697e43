"""The commands that start a run and look at it."""

import json
import math
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.base.project import MAX_TRIALS
from ucbot_host.cli import deciding, fleet, options, running, state

if TYPE_CHECKING:
    from ucbot_host.board.link import Link

app = typer.Typer()

_USUAL_TRIAL_S = 8  # with the move before it


@app.command()
def start(
    trials: Annotated[
        int | None, typer.Option(min=1, max=MAX_TRIALS, help="How many more trials to run.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.02, max=10_000, help="Begin no trial after this long.")
    ] = None,
    delay: Annotated[
        float | None, typer.Option(min=0, max=600, help="Seconds to count down, as you unplug it.")
    ] = None,
    wait: Annotated[
        bool | None,
        typer.Option(
            "--wait/--no-wait",
            help="Show progress, and pull the log at the end; Ctrl-C stops. "
            "[default: only with --until-decided]",
            show_default=False,
        ),
    ] = None,
    until_decided: Annotated[
        bool,
        typer.Option(
            "--until-decided",
            help="Let the robot's coin pick among the behaviours until one is left or the budget "
            "is spent. You may unplug it.",
        ),
    ] = False,
    margin: Annotated[
        float | None,
        typer.Option(
            help="With --until-decided, while it waits: stop once a behaviour is proved this close "
            "to the best. [default: a twentieth of the scores' range]"
        ),
    ] = None,
    out: options.LogsOption = options.DEFAULT_LOGS,
    every: options.AllOption = False,
    port: options.PortOption = None,
) -> None:
    """Run more trials, after a countdown. Without --trials, as many as robot.toml says.

    A robot that has been deployed runs its one behaviour instead.

    Example: ucbot start --trials 300 --wait
    """
    if math.isnan((minutes or 0) + (delay or 0)):
        raise UserError("--minutes and --delay take numbers.")
    order: dict[str, Any] = {} if delay is None else {"countdown_ms": round(delay * 1000)}
    if minutes:
        order["limit_s"] = round(minutes * 60)
    if wait is None:
        wait = until_decided
    if margin is not None and not (until_decided and wait):
        raise UserError("--margin goes with an --until-decided that waits, or with `ucbot report`.")
    if until_decided:
        order["by_coin"] = True

    firsts: dict[str, int] = {}  # each started robot's latest trial before this start

    def begin(link: "Link") -> None:
        bulletin = link.bulletin()
        running.warn_if_unflashed(bulletin)
        if until_decided and not deciding.is_open(link, out if wait else None, margin):
            return
        budget = trials or (MAX_TRIALS if minutes else None)
        first = firsts[bulletin["id"]] = bulletin["trials"]
        deployed = bulletin.get("deployed") and not (trials or until_decided)
        if deployed:
            running.require_idle(link)
            if (minutes or 0) > running.MAX_DEPLOYED_MINUTES:
                raise UserError("a deployed robot runs for a day at most; lower --minutes.")
        else:
            _warn_if_short_of_room(bulletin, budget, order.get("limit_s"))
        running.send_start(link, budget, **order, **({"deployed": True} if deployed else {}))
        if not wait:
            running.say_started(link, first, order)
        elif every:
            output.say("Started.")

    def wait_and_show(link: "Link") -> None:
        first = firsts.get(link.bulletin()["id"])
        if first is None:
            return
        if until_decided:
            deciding.wait_for_verdict(link, out, first, margin)
            return
        bulletin, _ = running.wait_and_pull(link, out, first)
        if not bulletin.get("deployed"):
            for line in state.arm_table(state.describe(link.live(), bulletin)):
                output.say(line)

    fleet.run(port, every, begin, wait_and_show if wait else None, out)


def _warn_if_short_of_room(
    bulletin: dict[str, Any], trials: int | None, limit_s: int | None
) -> None:
    trials = trials or bulletin["budget"]
    if limit_s:
        trials = min(trials, limit_s // _USUAL_TRIAL_S)
    if 0 < bulletin["room"] < trials:
        output.complain(
            f"warning: the robot's flash has room for only about {bulletin['room']} more trials, "
            "and it will halt there; `ucbot erase` pulls the log and frees the flash."
        )


@app.command()
def status(
    as_json: options.JsonOption = False,
    every: options.AllOption = False,
    port: options.PortOption = None,
) -> None:
    """Show what the robot is doing and what it has learnt, without disturbing it.

    With --all, --json prints a list.

    Example: ucbot status --json
    """
    states = []

    def show(link: "Link") -> None:
        states.append(state.describe(link.live(), link.bulletin()))
        if not as_json:
            for line in state.lines(states[-1]):
                output.say(line)

    try:
        fleet.each(port, every, show, quiet=as_json)
    finally:  # one robot's failure does not hide the others
        if as_json and states:
            print(json.dumps(states if every else states[0], indent=2))
