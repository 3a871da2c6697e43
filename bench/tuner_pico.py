"""The tuner's time and memory, and a boot in mid-tuning, on the Pico image. Needs UF2=path."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import Figure, at_least, at_most
from bench.pico import boot_s, fresh_lab, is_nearly_full
from rigs.made_up import MadeUpLog
from rigs.pico import Pico, image, library
from ucbot import ONE
from ucbot.experiment.log.old_formats import FORMAT_1_MEASURES
from ucbot.tuner import Tuner
from ucbot_host.logs.reader import load_log
from ucbot_host.reference import tuner as reference

SCRIPT = """\
import gc, json, time
def used():
    gc.collect()
    return gc.mem_alloc()
def decide(tuner, reward):
    began = time.ticks_us()
    tuner.update(tuner.select(), reward)
    return time.ticks_diff(time.ticks_us(), began)
axes, state = %r, %r
import ucbot.bandit.fixed
before = used()
from ucbot.tuner import Tuner
tuner = Tuner([(0, 1000)] * axes, 1)
tuner.load(state)
slowest_us = max(decide(tuner, 3000 * trial) for trial in range(6))
heap = used() - before
from floats import Tuner
tuner = Tuner([128] * axes, 1)
tuner.load(state)
print(json.dumps([slowest_us, decide(tuner, 9000) if axes == 6 else 0, heap]))
"""
CUSTOM = "def pid(robot, kp=2.0, ki=1.0, kd=0.3, speed_mm_s=100):\n    yield\n"
RANGES = 'kp = [0.3, 50, "log"]\nki = [0.1, 9, "log"]\nkd = [0.0, 3.0]\nspeed_mm_s = [50, 200]\n'


def measure() -> Iterator[Figure]:
    if not image():
        yield Figure("Not run", "give UF2=path")
        return
    yield from _deciding(6, 120)
    yield from _deciding(12, 300)
    yield _booting()


def _deciding(axes: int, most_ms: int) -> Iterator[Figure]:
    tuner, dice = Tuner([(0, 1000)] * axes, 1), random.Random(1)
    for _ in range(200):  # by then its memory is full
        tuner.update([dice.randrange(1000) for _ in range(axes)], dice.randrange(ONE))
    pico = Pico(library() | {"/floats.py": Path(reference.__file__).read_text("utf-8")})
    ours, floats, heap = json.loads(pico.run(SCRIPT % (axes, tuner.save())))
    name = f"select and update with {axes} ranges, the slowest of 6"
    yield at_most(name, ours / 1000, most_ms, "{:.0f} ms")
    if floats:
        against = f"Against {floats / 1000:.0f} ms in floats"
        yield at_least(against, floats / ours, 10, "{:.1f} times")
    yield at_most("Heap with its code", heap / 1024, 22, "{:.1f} KB")


def _booting() -> Figure:
    with fresh_lab() as lab:
        (lab.folder / "custom.py").write_text(CUSTOM)
        tuning = '[behaviours.pid]\n[tuning]\nbehaviour = "pid"\ntrials = 5000\n[tuning.ranges]\n'
        lab.edit("[run]", f"{tuning}{RANGES}[run]")
        lab.plug_in()
        lab.run("pull")  # for the settings that this robot logs
        latest = load_log(lab.folder / "logs/ada").latest
        log = MadeUpLog(lab.folder / "made", ["chase"])
        log.experiment.configure(latest.settings, list(latest.measures))
        log.boot()
        segments, axes = log.journal.segments, log.experiment.planner.parameters

        def play() -> None:
            values = {each.name: each.value(each.at(log.rng.randrange(256))) for each in axes}
            measures: dict[str, Any] = dict.fromkeys(FORMAT_1_MEASURES, 500)
            choice = log.experiment.choose(values=values)
            log.experiment.record(choice, log.rng.randrange(ONE), **measures)

        # The slowest boot is the one that finds the newest segment full.
        while len(segments.numbers()) < 5 or not is_nearly_full(log):
            play()
        *closed, newest = sorted(Path(segments.folder).glob("*.seg"))
        files = {f"/log/closed/{path.name}": path.read_bytes() for path in closed}
        lab.plug_in(files=files | {f"/log/{newest.name}": newest.read_bytes()})
        name = f"Boot to ready, {log.experiment.trials} trials into a tuning of 4 ranges"
        took_s = boot_s(lab)
        lab.run("pull", "--out", "after")
        [folder] = (lab.folder / "after").iterdir()
        if load_log(folder).segment_numbers != segments.numbers():
            raise RuntimeError("the robot began a new segment, so this boot was not the slowest")
        return at_most(name, took_s, 2.5, "{:.2f} s")
