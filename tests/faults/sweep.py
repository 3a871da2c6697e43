"""Strikes a short run at its executed lines, each time in a forked copy of the whole robot.

A copy ends the instant that its chip resets, so no `finally` can take the credit for low pins.
"""

import contextlib
import os
import sys
import traceback
from pathlib import Path

import ucbot
from rigs.rover import QUICK, Rig
from ucbot.experiment.log import lock
from ucbot.experiment.log.journal import Journal
from ucbot.experiment.log.segments import Segments
from ucbot.link import frames
from ucbot_host.virtual import hands
from ucbot_host.virtual.chip import clock
from ucbot_host.virtual.circuit import ChipReset

FIRMWARE = str(Path(ucbot.__file__).parent)
LIMITS_MS = {
    "error": 100,
    "no memory": 100,
    "ctrl-c": 100,
    "ctrl-c twice": 100,
    "button": 100,
    "stop": 100,
    "lost camera": 500,
    "hang": 500,
    "soft reset": 100,
    "hard reset": 100,
}
_RAISED = {"error": OSError, "no memory": MemoryError}
_CALLBACKS = ("_tick", "_on_edge")  # what these raise never reaches the program


class Sweep:
    """Strikes at the first pass of every `stride`-th line in each phase: see `_trace`."""

    def __init__(self, folder, board, kinds, stride, stop_stride=1, **calibration):
        self.rig = Rig(folder, QUICK | {"board": board, "run.trial_s": 0.2}, **calibration)
        self.failures, self.strikes, self.worst_ms = [], 0, dict.fromkeys(kinds, 0)
        self._kinds, self._strides = kinds, (stride, stop_stride)
        self._seen, self._kind, self._nudging = set(), None, False

    def run(self, deployed=False):
        """A countdown, then one trial or a deployed behaviour, then `check`'s nudge."""
        rig = self.rig
        hands.show_target(rig.world, 600)
        rig.idle(200)
        if deployed:
            rig.call("deploy", deployed={"name": "spiral", "values": {}, "limit_s": 2})
        rig.post("start", until=1, deployed=deployed)
        rig.when(lambda: rig.robot.status.ending and not rig.robot.run, self._nudge)
        rig.when(lambda: self._nudging and rig.world.now_ms > self._over_ms, self._finish)
        from ucbot.rover.start import serve  # the rig has by now supplied `machine`

        previous = sys.gettrace()
        sys.settrace(self._trace)
        try:
            serve(rig.robot)
        except BaseException:
            if self._kind:
                self._judge(at_repl=True)
            if not self._nudging:
                raise
        finally:
            sys.settrace(previous)
        assert [trial.fault for trial in rig.trials()] == ([] if deployed else [0])
        assert rig.robot.status.ending[0] == 0
        return self

    def _nudge(self):
        if not self._kind:
            self._nudging, self._over_ms = True, self.rig.world.now_ms + 500
            self.rig.post("test", name="nudge", speed_mm_s=150, turn_deg_s=0, time_ms=200)

    def _finish(self):
        if not self._kind:
            sys.settrace(None)
            raise SystemExit

    def _trace(self, frame, event, _):
        code, robot = frame.f_code, self.rig.robot
        if self._kind or not code.co_filename.startswith(FIRMWARE) or code.co_name in _CALLBACKS:
            return None
        if event != "line":
            return self._trace
        file, driving = code.co_filename[len(FIRMWARE) + 1 :], any(self.rig.world.duties)
        armed = robot.hardware.watchdog.armed
        place = (file, frame.f_lineno, driving, armed, armed and (robot.rover.arm, self._nudging))
        if place not in self._seen:
            self._seen.add(place)
            stopping = driving and code.co_name in ("perform", "stop", "off", "feed")
            for turn, kind in enumerate(self._kinds):
                if (len(self._seen) + turn) % self._strides[stopping] or not self._applies(kind):
                    continue
                if self._fork(kind, place):
                    return self._strike(kind)
        return self._trace

    def _applies(self, kind):
        robot = self.rig.robot
        if kind in ("button", "stop"):  # to an idle robot, a press means start
            return robot.pacer.stoppable
        return kind != "lost camera" or not self._nudging  # a nudge needs no camera

    def _fork(self, kind, place):
        """True in the copy."""
        verdict, self._verdict = os.pipe()
        if not (copy := os.fork()):
            return True
        os.close(self._verdict)
        with open(verdict) as file:
            late_ms, _, complaint = file.read().partition(" ")
        os.waitpid(copy, 0)
        self.strikes += 1
        self.worst_ms[kind] = max(self.worst_ms[kind], int(late_ms))
        if complaint:
            self.failures.append((kind, place, complaint))
        return False

    def _strike(self, kind):
        rig = self.rig
        sys.settrace(None)
        self._kind, self._struck_ms = kind, rig.world.now_ms
        self._high_until_ms = self._struck_ms
        Segments.append = lambda *_: None  # the files belong to the original, as does their lock
        Journal.catch_up, lock.hold = lambda _: None, lambda *_: contextlib.nullcontext()
        self._reset, rig.circuit.reset = rig.circuit.reset, self._chip_resets
        self._advance, rig.world.advance = rig.world.advance, self._watch
        if kind in _RAISED:
            raise _RAISED[kind]("struck")
        if kind.startswith("ctrl-c"):
            if kind == "ctrl-c twice":
                self._interrupt_hardware_call(len(self._seen) * 7 % 23)
            raise KeyboardInterrupt
        if kind == "button":
            rig.world.press_button()
        elif kind == "stop":
            rig.send(frames.STOP)
        elif kind == "lost camera":
            rig.world.camera.plugged = False
        elif kind == "hang":
            clock.sleep_ms(60_000)
        else:
            self._boot_again(rig.circuit.soft_reset if kind == "soft reset" else self._reset)

    def _interrupt_hardware_call(self, number):
        circuit, calls = self.rig.circuit, iter(range(1 << 30))

        def call(*operation, ask=circuit.ask):
            if next(calls) == number:
                raise KeyboardInterrupt
            return ask(*operation)

        circuit.ask = circuit.tell = call

    def _boot_again(self, reset):
        try:
            with contextlib.suppress(ChipReset):
                reset()
            self.rig.console.typed = b""
            self.rig.reboot()
            self.rig.idle(60_000)
        except BaseException:
            self._judge(complaint=traceback.format_exc())

    def _watch(self, time_ms):
        self._advance(time_ms)
        if time_ms and any(self.rig.motor_pins()):
            self._high_until_ms = self.rig.world.now_ms
        if self.rig.world.now_ms > self._struck_ms + LIMITS_MS[self._kind] + 400:
            self._judge()

    def _chip_resets(self):
        if self.rig.world.board.chip != "esp32":  # its reset leaves the pins as they were
            with contextlib.suppress(ChipReset):
                self._reset()
        self._judge(complaint="" if self._kind == "hang" else "the watchdog bit")

    def _judge(self, at_repl=False, complaint=""):
        try:
            late_ms = self._high_until_ms - self._struck_ms
            if late_ms > LIMITS_MS[self._kind] or any(self.rig.motor_pins()):
                complaint += f"pins high after {late_ms} ms"
            if at_repl and 0 < self.rig.circuit.watchdog_ms < 86_400_000:
                complaint += "the watchdog is armed at the REPL"
            if self._kind.startswith("ctrl-c") and not at_repl:
                complaint += "no REPL"
            os.write(self._verdict, f"{late_ms} {complaint}".encode())
        finally:
            os._exit(0)
