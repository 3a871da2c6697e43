"""Every everyday command and library call, with a short log and with one ten times as long."""

import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import Figure
from rigs.lab import Lab
from ucbot import ONE
from ucbot.experiment import Experiment
from ucbot_host import load_log

SIZES = 300, 3000  # one battery, and ten
COMMANDS = (
    *("pull", "status", "report", "report logs/ada/trials.csv --reward reached", "replay"),
    *("note hello", "void 5", "set trial_s=4", "set trial_s=5", "flash", "try spiral", "trace"),
    "start --until-decided --trials 20",
    *("deploy", "deploy --off", "tune spiral --trials 40 --wait", "keep", "stop", "erase", "new"),
)
EXPERIMENTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "8 arms": (list("abcdefgh"), {}),
    "a named score": (list("abcdefgh"), {"minimise": "lap_s"}),
    "the coin": (list("abcdefgh"), {"minimise": "lap_s", "until_decided": True, "seed": 1}),
    "6 ranges": ({"trot": {f"joint_{number}": (0, 200) for number in range(6)}}, {}),
}
BY_HAND = {"plane": "wing_mm=60..120 clip_g=0.0..3 nose=sharp,blunt", "folds": "fold=a,b,c"}
TABLES = {  # each one's header, how many values its first two columns take, and its options
    "rounds.csv": ("trot,pace,bound", 10**6, "--minimise lap_s"),
    "settings.csv": ("kp,kd,settle_s", 12, "--arm kp --arm kd --minimise settle_s"),
}

Times = dict[str, float]


def _seconds(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def _run_cold(lab: Lab, line: str) -> None:
    """Runs a command from a cold start, which `lab.run` would spare it."""
    with lab.spawn(*line.split()) as command:
        complaint = command.communicate()[1]
    assert not command.returncode, complaint


def _commands_s(trials: int) -> Times:
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        lab.run("init")
        lab.power("--seed", 23)
        lab.run("flash", "--name", "ada")
        lab.run("start", "--trials", trials, "--wait", "--out", "elsewhere")  # for a full pull
        return {f"ucbot {line}": _seconds(_run_cold, lab, line) for line in COMMANDS}


def _calls_s(trials: int) -> Times:
    dice, times = random.Random(trials), {}
    for kind, (arms, options) in EXPERIMENTS.items():
        with tempfile.TemporaryDirectory() as folder:
            open_it = partial(Experiment, folder, arms, **options)
            experiment, began = open_it(), time.perf_counter()
            for _ in range(trials):
                experiment.record(experiment.choose(), dice.randint(0, ONE))
            times[f"choose and record, {kind}"] = (time.perf_counter() - began) / trials
            times[f"result(), {kind}"] = _seconds(experiment.result)
            times[f"void(1), {kind}"] = _seconds(experiment.void, 1)
            times[f"Experiment(), {kind}"] = _seconds(open_it)
            times[f"load_log, {kind}"] = _seconds(load_log, folder)
    return times


def _by_hand_s(trials: int) -> Times:
    """`ask`, `tell` and `report` on a tuning, a comparison and two shapes of table."""
    dice, times = random.Random(trials), {}
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        for name, ranges in BY_HAND.items():
            lab.run("ask", name, *ranges.split(), "--maximise", "metres", "--trials", 2 * trials)
            experiment = Experiment(str(lab.folder / name))
            for _ in range(trials):
                experiment.record(experiment.choose(), dice.uniform(3, 6))
            for line in f"ask {name}", f"tell {name} 4.2", f"tell {name} 4 --trial 1":
                times[f"ucbot {line}"] = _seconds(_run_cold, lab, line)
            times[f"ucbot report {name}"] = _seconds(_run_cold, lab, f"report {name}")
        for name, (header, levels, options) in TABLES.items():
            rows = [
                f"{dice.randrange(levels)},{dice.randrange(levels)},{dice.randrange(10**6)}"
                for _ in range(trials)
            ]
            (lab.folder / name).write_text("\n".join([header, *rows]))
            times[f"ucbot report {name}"] = _seconds(_run_cold, lab, f"report {name} {options}")
    return times


def measure() -> Iterator[Figure]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for timer in _commands_s, _calls_s, _by_hand_s:
        short, long = map(timer, SIZES)
        for name in short:
            yield Figure(name, f"{1000 * short[name]:,.1f} ms; {1000 * long[name]:,.1f} ms")
