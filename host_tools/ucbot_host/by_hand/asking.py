"""Remembers which setting was shown, so that a score is never recorded against another."""

import json
import os
from pathlib import Path
from typing import Any

from ucbot.experiment import Choice, Experiment
from ucbot.experiment.log import Refused
from ucbot_host.base.names import assignments

_ASKED = "asked.json"


def ask(experiment: Experiment, folder: Path) -> Choice:
    """The setting to try. It stays the same until it has been told, even after a correction."""
    choice = waiting(experiment, folder)
    if choice is None:
        choice = experiment.choose()
        shown = {"for": _next_trial(experiment), "name": choice.name, "values": choice.parameters}
        partial = folder / f"{_ASKED}.{os.getpid()}.partial"
        partial.write_text(json.dumps(shown))
        partial.replace(folder / _ASKED)
    return choice


def waiting(experiment: Experiment, folder: Path) -> Choice | None:
    """The choice that was shown for the next trial, or None if none was."""
    try:
        shown = json.loads((folder / _ASKED).read_bytes())
        if shown["for"] != _next_trial(experiment):
            return None
        if not experiment.finished:
            choice = experiment.choose()
            if (choice.name, choice.parameters) == (shown["name"], shown["values"]):
                return choice
        # The learner has changed its mind, but the user may have built this one already.
        return experiment.choose(arm=shown["name"], values=shown["values"])
    except (FileNotFoundError, ValueError, Refused):  # or the ranges have since left it out
        return None


def setting_text(name: str, parameters: dict[str, Any]) -> str:
    """Such as `wing_mm=80 nose=blunt`. An arm with no parameters has only its name."""
    return assignments(parameters) or name


def _next_trial(experiment: Experiment) -> list[Any]:
    return [experiment.log_id, experiment.number, experiment.trials + 1]
