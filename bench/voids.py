"""Voids, and a change that is undone, in a full log on the emulated Pico with real flash times."""

import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import Figure, at_most
from rigs.pico import Pico, image, robot
from rigs.pico.lab import PicoLab
from ucbot import ONE
from ucbot.experiment import Experiment
from ucbot.experiment.log.segments import CLOSED
from ucbot.rover.summary import MEASURES

FULL_TRIALS = 20_000


def measure() -> Iterator[Figure]:
    if not image():
        yield Figure("Skipped", "UF2 names no MicroPython image")
        return
    with tempfile.TemporaryDirectory() as folder, PicoLab(folder) as lab:
        yield from _full_robot(lab)


def _fill(experiment: Experiment) -> dict[str, bytes]:
    """Gives the log's files, by their paths on a board."""
    rng, segments = random.Random(1), experiment.journal.segments
    segments.sync = lambda *_: None  # type: ignore[method-assign]
    while experiment.trials < FULL_TRIALS:
        measured: dict[str, Any] = {name: rng.randrange(1000) for name in MEASURES[:11]}
        experiment.record(experiment.choose(), rng.randint(0, ONE), **measured)
    *closed, newest = sorted(Path(segments.folder).glob("*.seg"))
    files = {f"/log{CLOSED}/{path.name}": path.read_bytes() for path in closed}
    return files | {f"/log/{newest.name}": newest.read_bytes()}


def _full_robot(lab: PicoLab) -> Iterator[Figure]:
    lab.run("init")
    pico = lab.plug_in()
    identity = lab.status()["id"]
    files, pulled = robot(lab.folder), lab.folder / "logs/ada"
    pulled.mkdir(parents=True)
    experiment = Experiment(str(pulled / "segments"), robot=identity)
    experiment.configure(json.loads(files["/settings.json"]), MEASURES)
    log = _fill(experiment)
    (pulled / "log-id").write_text(f"{experiment.log_id} {identity}")
    pico.flash[:] = Pico(files | log).flash
    pico.power_cycle()
    pico.wait(100)
    lab.status()

    def timed(*arguments: object) -> float:
        lab.run(*arguments)
        return lab.took_s + lab.cpu_s

    latest = experiment.trials
    for trial in 1, latest // 2, latest:
        yield at_most(f"void {trial} of {latest}", timed("void", trial), 5, "{:.1f} s")
    yield Figure("set trial_s=4", f"{timed('set', 'trial_s=4'):.1f} s")
    yield Figure("set trial_s=5, which undoes it", f"{timed('set', 'trial_s=5'):.1f} s")
    assert sum(arm["plays"] for arm in lab.status()["arms"]) == latest - 3
