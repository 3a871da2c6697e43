"""Doing one thing to a robot, or to every robot of a class."""

import contextlib
import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ucbot_host.base import output
from ucbot_host.base.errors import UserError
from ucbot_host.cli import options, running

if TYPE_CHECKING:
    from ucbot_host.board.link import Link

Action = Callable[["Link"], object]


def each(
    port: str | None, every: bool, action: Action, then: Action | None = None, quiet: bool = False
) -> None:
    """Call `action` with a link to the robot that `port` names, or to `every` robot in turn.

    `then` waits for a robot, and is called only once all have had `action`; Ctrl-C then stops
    them all. `quiet` keeps headings off standard output, for a command that prints JSON.
    """
    if not every:
        with options.connect(port) as link:
            if then:
                with running.stop_on_ctrl_c(link):
                    action(link)
                    then(link)
            else:
                action(link)
        return
    refuse_port_with_all(port)

    def on_device(step: Action) -> Callable[[str], None]:
        return lambda device: each(f"port:{device}", False, step)

    try:
        for_each_board(*map(on_device, [action, then] if then else [action]), quiet=quiet)
    except (KeyboardInterrupt, typer.Exit):
        if then:
            from ucbot_host.cli.stop import stop_all

            stop_all()
        raise


def run(port: str | None, every: bool, begin: Action, finish: Action | None, out: Path) -> None:
    """As `each`, for a run that `finish` waits for. After Ctrl-C has stopped it, this pulls."""
    try:
        each(port, every, begin, finish)
    except (KeyboardInterrupt, typer.Exit):
        if finish:
            # Every robot has stopped by now, so another Ctrl-C may cut the pull short.
            with contextlib.suppress(KeyboardInterrupt, UserError):
                signal.signal(signal.SIGINT, signal.default_int_handler)
                each(port, every, lambda link: running.save_log(link, out), quiet=True)
        raise


def refuse_port_with_all(port: object) -> None:
    """Raises if --port was typed beside --all. UCBOT_PORT may be left from other work."""
    if isinstance(port, str) and port != os.environ.get("UCBOT_PORT"):
        raise UserError("--all means every robot and --port means one; leave one of them out.")


def for_each_board(*steps: Callable[[str], None], fresh: bool = False, quiet: bool = False) -> None:
    """Take every robot's device through each step in turn, and raise at the end if any failed.

    With `fresh`, a MicroPython board that holds no program counts as a robot.
    """
    from ucbot_host.board import ports, probe

    ports.require_attached()
    say = output.complain if quiet else output.say
    boards, failed, skipped = probe.probe_all(), [], 0
    for step in steps:
        succeeded = []  # only these go on to the next step
        for found in boards:
            try:
                if step is steps[0] and (reason := probe.reason_to_skip(found, fresh)):
                    output.complain(f"Skipped {found.label}: {reason}")
                    skipped += 1
                    continue
                say(f"{found.label}:")
                step(found.port)
                succeeded.append(found)
            except (UserError, OSError) as error:
                output.complain(f"error: {found.label}: {error}")
                failed.append(found.label)
        boards = succeeded
    summary = f"{output.count(len(boards), 'robot')} done"
    if skipped:
        summary += f", {skipped} skipped"
    if failed:
        raise UserError(f"{summary}, {len(failed)} failed: {', '.join(failed)}; see above.")
    if not boards:
        raise UserError("nothing that is attached is a robot; see `ucbot ports`.")
    say(f"{summary}.")
