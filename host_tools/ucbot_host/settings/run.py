"""The [run] table: how long trials and runs last, and how hard the motors are driven."""

from typing import Any

from pydantic import Field

from ucbot_host.base.project import MAX_TRIALS
from ucbot_host.settings.boards import Board
from ucbot_host.settings.reading import TomlTable

_TEMPLATE = """\
[run]
trials = {run.trials}  # for each press of the button, or `ucbot start` without --trials
trial_s = {run.trial_s}  # a trial ends sooner if the robot arrives
countdown_s = {run.countdown_s}  # time to stand clear
max_duty_pct = {run.max_duty_pct:g}  # the speed cap: no motor is ever driven harder
# end_on_arrival = false  # carry on after arriving, to grip or push
# between = "button"  # between trials: "line_up", "none", "button" or a behaviour in custom.py
"""


class RunTable(TomlTable):
    trials: int = Field(100, ge=1, le=MAX_TRIALS)
    minutes: float | None = Field(None, ge=0.02, le=10_000)
    trial_s: float = Field(5.0, ge=0.2, le=60)
    countdown_s: float = Field(3.0, ge=0, le=600)
    max_duty_pct: float = Field(40, ge=5, le=100)
    cutoff_v: float | None = Field(None, ge=0, le=60)
    end_on_arrival: bool = True
    between: str | None = None


def run_template(board: Board) -> str:
    return _TEMPLATE.format(run=RunTable(max_duty_pct=board.wheels.max_duty_pct))


def run_terms(run: RunTable) -> dict[str, Any]:
    """The settings that change what every arm's reward means."""
    return {"trial_ms": round(run.trial_s * 1000), "max_duty": round(run.max_duty_pct * 10)}


def run_settings(run: RunTable, board: Board) -> dict[str, Any]:
    """The [run] table's settings that may change without any arm starting afresh."""
    battery = board.battery
    cutoff_v = run.cutoff_v
    if cutoff_v is None:
        cutoff_v = battery.cutoff_v if battery else 0
    return {
        "trials": run.trials,
        "limit_s": round((run.minutes or 0) * 60),
        "countdown_ms": round(run.countdown_s * 1000),
        "cutoff_mv": round(cutoff_v * 1000),
        "unpowered_mv": round(battery.unpowered_v * 1000) if battery else 0,
    }
