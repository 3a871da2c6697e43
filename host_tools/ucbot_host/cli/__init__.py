"""The `ucbot` command. Commands import what they need when they run, so that each starts fast."""

import errno
import gc
import io
import os
import re
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from ucbot_host.base.errors import UserError

# In the order that `ucbot --help` lists their commands.
_MODULES = (
    *("init", "setup", "check", "teach", "start", "trying", "stop", "watch", "changes"),
    *("tune", "deploy", "by_hand", "data", "decode", "report", "replay", "compare"),
    *("virtual", "demo"),
)

app = typer.Typer(
    help="A lab robot that learns which of its behaviours works best. Start with `ucbot demo`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in _MODULES:
    module = import_module(f"{__name__}.{name}")
    app.add_typer(module.app)
    for command in module.app.registered_commands:  # or the list would cut long ones short
        command.short_help = re.split(r"\.\s", command.callback.__doc__ or "")[0]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("ucbot", version("ucbot"))
        raise typer.Exit


@app.callback()
def _shared_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # A shell starts a background job with Ctrl-C ignored, and then it could not stop a robot.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in "stdin", "stdout", "stderr":
        if getattr(sys, name) is None:  # started with it closed
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows is cp1252, which has no Ω
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # looking for them reads every installed package
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads cost more than they save
    gc.set_threshold(100_000)  # collecting during imports and at exit took a sixth of a command
    try:
        try:
            app(prog_name="ucbot")
        finally:
            gc.freeze()
            _flush()
    except UserError as error:
        _fail(str(error))
    except BrokenPipeError:  # as in `ucbot status | head -1`
        sys.exit(1)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            _fail("this computer's disk is full; free some space and run the command again.")
        place = f" {error.filename2 or error.filename}" if error.filename else " a file"
        _fail(f"cannot use{place}: {error.strerror or error}; put that right and try again.")


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # or Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _fail(message: str) -> None:
    from ucbot_host.base.output import complain

    complain(f"error: {message}")
    sys.exit(1)
