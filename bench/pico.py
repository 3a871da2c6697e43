"""What users wait for, on a real Pico image in an emulator with real flash times. Needs UF2=path.

A command's time is the emulated time that it took, plus the host's CPU time. RELEASE may name the
Python of an earlier release's installation, to measure its flashing too.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from bench import Figure, at_least, at_most
from rigs.lab import UCBOT
from rigs.made_up import MadeUpLog
from rigs.pico import image, robot
from rigs.pico.lab import PicoLab
from ucbot_host.board import bundle
from ucbot_host.logs.reader import load_log
from ucbot_host.settings.configuration import load_configuration

SCRIPTS = Path(__file__).with_name("board")
CUSTOM = "def circle(robot):\n    while True:\n        robot.drive(100, %d)\n        yield\n"
BEHAVIOURS = ["chase", "spin_and_chase", "spiral", "wander", "zigzag"]
HEAP_WHEN_READY = """
import gc
from ucbot.rover.start import build_for_board
robot = build_for_board()
gc.collect()
print(gc.mem_alloc())
"""
LONG_LOG = 19_000


def measure() -> Iterator[Figure]:
    if not image():
        yield Figure("Not run", "give UF2=path")
        return
    yield from _flashing()
    yield from _booting()
    yield from _between_trials()


@contextmanager
def fresh_lab(program: list[str] = UCBOT) -> Iterator[PicoLab]:
    with tempfile.TemporaryDirectory() as folder, PicoLab(folder, program) as lab:
        lab.env.pop("PYTHONDONTWRITEBYTECODE", None)
        lab.run("init")
        yield lab


def _last_s(lab: PicoLab) -> float:
    return lab.took_s + lab.cpu_s


def _flashes_s(program: list[str]) -> tuple[float, float]:
    """The first flash, and the median of three that each follow an edit to custom.py."""
    with fresh_lab(program) as lab:
        lab.plug_in(flashed=False)
        times = []
        for turn_deg_s in range(4):
            (lab.folder / "custom.py").write_text(CUSTOM % turn_deg_s)
            lab.run("flash")
            times.append(_last_s(lab))
    return times[0], median(times[1:])


def _copy_s(packed: bool) -> float:
    """mpremote, copying the same compiled firmware."""
    with fresh_lab() as lab:
        files = robot(lab.folder)
        if not packed:
            files = bundle.compile_all(bundle.sources(load_configuration(lab.folder)), "armv6m")
        for path, data in files.items():
            (lab.folder / f"copy{path}").parent.mkdir(parents=True, exist_ok=True)
            (lab.folder / f"copy{path}").write_bytes(data)
        lab.plug_in(flashed=False)
        lab.mpremote("cp", "-r", *sorted((lab.folder / "copy").iterdir()), ":")
        return _last_s(lab)


def _flashing() -> Iterator[Figure]:
    first_s, edit_s = _flashes_s(UCBOT)
    theirs_s = _copy_s(packed=False)
    name = f"The first flash: {first_s:.2f} s against {theirs_s:.2f} s for mpremote cp -r"
    yield at_least(name, theirs_s / first_s, 2, "{:.1f} times faster")
    yield Figure("mpremote cp of the files as ucbot packs them", f"{_copy_s(packed=True):.2f} s")
    if release := os.environ.get("RELEASE"):
        first_then_s, edit_then_s = _flashes_s([release, *UCBOT[1:]])
        yield Figure("The earlier release's first flash", f"{first_then_s:.2f} s")
        name = f"A flash after an edit: {edit_s:.2f} s against its {edit_then_s:.2f} s"
        yield at_least(name, edit_then_s / edit_s, 2, "{:.1f} times faster")
    else:
        yield Figure("A flash after an edit", f"{edit_s:.2f} s")


def boot_s(lab: PicoLab) -> float:
    assert lab.pico
    lab.run("status")  # the first boot also logs the settings
    lab.pico.power_cycle()
    lab.run("status")
    return lab.took_s


def is_nearly_full(log: MadeUpLog) -> bool:
    """Whether the newest segment has room for only a few more records."""
    return log.journal._size >= log.journal._segment_limit() - 400


def _booting() -> Iterator[Figure]:
    with fresh_lab() as lab:
        lab.plug_in()
        yield at_most("Boot to ready", boot_s(lab), 2.5, "{:.2f} s")
        yield at_least("Trials that fit, by its own count", lab.status()["room"], 19_000, "{:,}")
        # A stale pointer on the stack can keep some garbage, so one reading may be 1 KB too high.
        held = min(int(lab.mpremote("exec", HEAP_WHEN_READY)) for _ in range(3))
        yield at_most("The heap in use when ready, the least of 3", held, 131_000, "{:,} bytes")
    with fresh_lab() as lab:
        log = MadeUpLog(lab.folder / "made", BEHAVIOURS)
        segments = log.journal.segments
        lab.plug_in()
        lab.run("pull")  # for the settings that this robot logs
        log.experiment.configure(*_settings_of(lab))
        # The slowest boot is the one that finds the newest segment full.
        while log.experiment.trials < LONG_LOG or not is_nearly_full(log):
            log.add(log.choose(), log.rng.random())
        *closed, newest = sorted(Path(segments.folder).glob("*.seg"))
        files = {f"/log/closed/{path.name}": path.read_bytes() for path in closed}
        files[f"/log/{newest.name}"] = newest.read_bytes()
        lab.plug_in(files=files)
        trials = f"{log.experiment.trials:,} trials"
        yield at_most(f"Boot to ready, with {trials}", boot_s(lab), 2.5, "{:.2f} s")


def _settings_of(lab: PicoLab) -> tuple[dict[str, object], list[str]]:
    latest = load_log(lab.folder / "logs/ada").latest
    return latest.settings, list(latest.measures)


def _between_trials() -> Iterator[Figure]:
    with fresh_lab() as lab:
        lab.edit("trial_s = 5.0", "trial_s = 2.0")
        pico = lab.plug_in()
        lab.run("status")
        lines = pico.run((SCRIPTS / "time_gaps.py").read_text()).splitlines()
    gaps_ms = [int(line) for line in lines]
    name = f"From a trial's last motion to the next move, median of {len(gaps_ms)}"
    yield at_most(name, median(gaps_ms), 150, "{:.0f} ms")
    yield Figure("The longest of them", f"{max(gaps_ms)} ms")
