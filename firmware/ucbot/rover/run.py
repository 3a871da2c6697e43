"""A run: a countdown, then trials until the budget is spent or something ends it."""

from ucbot import STEP_MS
from ucbot.experiment import Refused
from ucbot.experiment.log import records
from ucbot.link import frames
from ucbot.rover import faults
from ucbot.rover.trace import prints
from ucbot.rover.trial import Attempt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.experiment import Experiment
    from ucbot.link.commands import Commands
    from ucbot.rover.rover import Rover
    from ucbot.rover.status import Status

_MAX_FAULTS = 3  # trials in a row that were spoilt, or left the robot stuck


class Countdown:
    """The time to stand clear, between a start and the first move."""

    def __init__(self, rover: "Rover", status: "Status", commands: "Commands") -> None:
        self._rover, self._status, self._commands = rover, status, commands
        self.left_ms = 0  # a second start, obeyed as it counts, may set this anew

    def perform(self) -> None:
        rover = self._rover
        rover.check_battery()
        rover.wake_camera()  # so that a fault shows before anyone has walked away
        rover.rest_camera()
        self._status.show(frames.COUNTING_DOWN)
        while self.left_ms >= STEP_MS:
            self.left_ms -= STEP_MS
            rover.pacer.pause()
            self._commands.serve(rover.pacer.listen)
        self._status.show(frames.RUNNING)


class Run:
    def __init__(
        self,
        rover: "Rover",
        status: "Status",
        commands: "Commands",
        experiment: "Experiment",
        until: int,
        **order: "Any",
    ) -> None:
        """Plays up to trial `until`. `order` may override `limit_s` and `countdown_ms`.

        With `by_coin` in it, the coin picks the arms, and the run ends once one is left.
        """
        self._rover, self._status = rover, status
        self._commands, self._experiment = commands, experiment
        self._countdown = Countdown(rover, status, commands)
        self._countdown.left_ms = order.get("countdown_ms", rover.settings["countdown_ms"])
        self.until = until
        self.tried = order.get("tried")  # the identity of an arm to play without learning
        self._values = order.get("values")  # for that arm's ranges, in a tuning
        self.by_coin = order.get("by_coin", False)
        self._limit_s = order.get("limit_s", rover.settings["limit_s"])  # 0 for none
        self._began_s: int | None = None  # when the time limit started
        self._faults = self._last_fault = 0

    def amend(self, until: int, **order: "Any") -> None:
        """Obey a second start. Its budgets and delay count from now, and it says who chooses."""
        if "tried" in order or self.tried:
            raise Refused(faults.BUSY)
        if "countdown_ms" in order and self._status.activity == frames.RUNNING:
            raise Refused("the robot is already moving; to delay it, `ucbot stop` it first")
        self.until, self.by_coin = until, order.get("by_coin", False)
        self._countdown.left_ms = order.get("countdown_ms", self._countdown.left_ms)
        self._limit_s = order.get("limit_s", self._rover.settings["limit_s"])
        self._began_s = self._rover.pacer.uptime_s()

    def perform(self) -> None:
        """Count down, then play the trials. Raises Halt if the run ends before its budget does."""
        status, pacer = self._status, self._rover.pacer
        status.tried = []
        prints.take()  # throws away whatever a deployed behaviour has printed
        if not self._has_more():
            return
        event = {"boot": status.boot, "boot_time": status.boot_time, "until": self.until}
        self._experiment.event(records.RUN, event)
        self._countdown.perform()
        self._began_s = pacer.uptime_s()
        while self._has_more():
            self._play()
            status.publish()
            self._commands.serve(pacer.listen)
            if self._rover.settings["between"] == "button" and self._await_button():
                self._countdown.left_ms = self._rover.settings["countdown_ms"]
                self._countdown.perform()

    def _play(self) -> None:
        experiment = self._experiment
        trial = Attempt(self._rover, bool(self.tried))
        trial.get_ready(experiment.trials + 1, self._last_fault == faults.STUCK)

        context = trial.context()
        choice = experiment.choose(context, self.tried, not self.tried, self._values, self.by_coin)
        score = trial.perform(choice)
        fault, measures = trial.fault, trial.summary.measures()
        spoilt = bool(fault) and not trial.failed
        logged = experiment.record(choice, score, fault, spoilt, **measures)

        self._rover.trace.end(logged, choice, trial.detail)
        self._status.note_trial(logged, trial.summary.ended)
        if spoilt and choice.values and not self.tried:
            self.until += 1  # or a tuning's check would be cut short
        self._last_fault = fault
        if spoilt or fault == faults.STUCK:
            self._faults += 1
        else:
            self._faults = 0
        if fault and (self._faults == _MAX_FAULTS or not faults.recoverable(fault)):
            if trial.failed and fault != faults.STUCK:
                from ucbot.rover.failures import with_values

                trial.detail = with_values(trial.detail, choice, experiment)
            raise faults.Halt(fault, trial.detail)

    def _has_more(self) -> bool:
        """Whether another trial is due. Raises Halt if it is, but cannot be played."""
        experiment, settings = self._experiment, self._rover.settings
        elapsed_s = 0 if self._began_s is None else self._rover.pacer.uptime_s() - self._began_s
        if experiment.trials >= self.until or 0 < self._limit_s <= elapsed_s:
            return False
        if not experiment.room():
            raise faults.Halt(faults.FLASH_FULL, "")
        if settings != experiment.settings:  # or arms would be credited wrongly
            raise faults.Halt(faults.FIRMWARE_ERROR, "the learner did not take the new settings")
        if self.tried and self.tried not in [arm.identity for arm in experiment.arms]:
            raise faults.Halt(faults.STOPPED, "")  # new settings have removed it
        if self.by_coin and not self._status.coin_order():
            return False
        if experiment.finished and not self.tried:
            if experiment.planner.parameters:
                return False  # a tuning that is over
            raise faults.Halt(faults.ALL_RETIRED, "")
        return True

    def _await_button(self) -> bool:
        """Stand still while someone resets the scene. Here alone, the button means go on."""
        rover, pacer = self._rover, self._rover.pacer
        self._status.show(frames.WAITING)
        pacer.button_stops = False
        try:
            while self._has_more() and not rover.hardware.button.pressed(False):
                pacer.listen()
                self._commands.serve(pacer.listen)
        finally:
            pacer.button_stops = True
        return self._has_more()
