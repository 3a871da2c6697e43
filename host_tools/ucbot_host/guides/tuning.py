"""How a tuning stands, and values in words. `status` uses this, so it imports nothing slow."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucbot.experiment.result import text_of
from ucbot.experiment.units.parameters import parameters_of
from ucbot_host.base.names import assignments
from ucbot_host.base.output import count


def as_typed(values: Mapping[str, Any], order: Sequence[str] = ()) -> dict[str, Any]:
    """Values that a board has sent, back in order and without a float's wrong seventh digit."""
    names = [name for name in order if name in values] + sorted(values.keys() - set(order))
    return {
        name: float(text_of(values[name])) if isinstance(values[name], float) else values[name]
        for name in names
    }


def progress_in(bulletin: dict[str, Any]) -> dict[str, Any] | None:
    """A robot's tuning, if it has one. "best" gives values by name, or None if none has worked."""
    tuning = bulletin.get("tuning")
    if not tuning:
        return None
    best = tuning["best"]
    if isinstance(best, list):  # a robot that still runs 0.2.0 gives them by name
        coded = zip(parameters_of(bulletin["options"]), best, strict=True)
        best = {parameter.name: parameter.value(code) for parameter, code in coded}
    return tuning | {"best": best and as_typed(best, bulletin.get("order", ()))}


def progress_line(name: str, tuning: dict[str, Any]) -> str:
    """`tuning` is what `progress_in` gives."""
    if tuning["left"]:
        trials = f"{tuning['played']} of up to {tuning['played'] + tuning['left']} trials"
    else:
        trials = count(tuning["played"], "trial")
    line = f"Tuning {name}: {tuning['stage']}, {trials}"
    if not tuning["played"]:
        return f"{line}."
    if not tuning["best"]:
        return f"{line}; no values have worked yet."
    values = assignments(tuning["best"])
    if tuning["stage"] == "searching":
        return f"{line}; best so far: {values}"
    if tuning.get("gain"):
        return f"{line}. The check showed a gain with {values}"
    if tuning.get("worse"):
        return f"{line}. The starting values beat the best that it found: {values}"
    return f"{line}; the best that it found: {values}"
