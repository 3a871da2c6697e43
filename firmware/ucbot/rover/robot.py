"""Puts the parts together, and says what each command and the button do. One run at a time."""

import json
import os

from ucbot import heap
from ucbot.experiment import Experiment, LogFull, Refused, remote
from ucbot.experiment.log import records
from ucbot.experiment.units import mend_fractions
from ucbot.link import frames
from ucbot.link.commands import Commands
from ucbot.link.server import Server
from ucbot.rover import faults
from ucbot.rover.pacer import Pacer
from ucbot.rover.rover import Rover
from ucbot.rover.run import Run
from ucbot.rover.status import Status
from ucbot.rover.summary import MEASURES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.rover.hardware import Hardware


class Robot:
    def __init__(self, hardware: "Hardware", clock: "Any", console: "Any", root: str) -> None:
        """Build the parts. `root` is the folder with settings.json: "" on a board."""
        self.hardware, self._root = hardware, root + "/"
        with open(self._root + "settings.json") as file:
            _load_learner(json.load(file)["policy"])
        self.experiment = Experiment(root + "/log", robot=hardware.id)
        self.link = Server(console, lambda live: self.status.fill_live(live, self.run))
        self.pacer = Pacer(hardware, clock, console, self.link)
        self.rover = Rover(hardware, clock, self.pacer)
        self.status: Status = Status(self.rover, self.experiment, self.link)
        self.run: Any = None  # a Run or a Deployment, from when it is asked for until it ends
        table = remote.commands(self.experiment)
        table.update(
            start=self.start,
            finish=self.finish,
            set=self.change_settings,
            deploy=self.deploy,
            test=self.test,
            trace=lambda: self.rover.trace.document(),
        )
        self._commands = Commands(
            self.link, table, self._rarer_commands, _explain, self.status.note_command
        )

    def _rarer_commands(self) -> "dict[str, Any]":
        from ucbot.experiment import upkeep

        return upkeep.commands(self.experiment)

    def boot(self) -> None:
        """Take up the saved settings, and account for a hang if the watchdog caused the reset."""
        settings = self._load("settings.json")
        mend_fractions([self.experiment.settings])
        if settings == self.experiment.settings:
            settings = self.experiment.settings  # one copy is enough
        self.status.deployed = self._load("deployed.json")
        self.status.deciding = self._load("deciding.json")
        hung = self.hardware.watchdog.last_words
        try:
            self._configure(settings)
            if hung:
                from ucbot.rover.failures import log_hang

                detail = log_hang(hung, self.experiment)
                self._end(faults.CODE_HUNG, detail, not self.status.deployed)
        except LogFull:  # stay up, so that the log can be pulled
            self.status.ending = faults.FLASH_FULL, ""
        self.status.show(frames.IDLE)

    def idle(self) -> None:
        """One step of waiting, and then the whole run if the host or the button asks for one."""
        self.pacer.listen()
        self._commands.serve(self.pacer.listen)
        if not self.run and self.hardware.button.pressed(False):
            self.link.stop_requested = False
            self.start(**self._order_of_button())
        if self.run:
            self.perform()
        else:
            self.status.refresh()

    def _order_of_button(self) -> "dict[str, Any]":
        """The run that a press starts. An unfinished run by the coin comes before a new one."""
        until = self.experiment.trials + self.rover.settings["trials"]
        if self.status.deployed:
            return {"until": until, "deployed": True}
        return self.status.coin_order() or {"until": until}

    def perform(self) -> None:
        """Carry out the run that `start` has asked for."""
        self.pacer.stoppable = True
        ending = faults.NONE, ""
        try:
            self._configure(self.rover.settings)
            self.run.perform()
            if self.run.by_coin:
                self._note_chooser(0, {})
        except Exception as error:
            ending = _fault_of(error)
            policy = self.rover.settings["policy"]
            if ending[0] == faults.FIRMWARE_ERROR and policy.startswith("custom."):
                ending = faults.CODE_RAISED, f"policy {policy}: {ending[1]}"  # the likelier culprit
        logged = isinstance(self.run, Run)  # a deployment logs nothing
        self.run = None
        self.pacer.stoppable = False
        self.rover.rest_camera()
        self._end(ending[0], ending[1], logged)
        self.status.show(frames.IDLE)

    def start(
        self, until: int, extend: bool = False, deployed: bool = False, **order: "Any"
    ) -> None:
        """Ask for a run up to trial `until`, or change the one in progress."""
        status = self.status
        if extend and status.ending and status.ending[0]:  # it halted while this message waited
            raise faults.Halt(*status.ending)
        if self.link.stop_requested:
            raise faults.Halt(faults.STOPPED, "")
        if deployed != bool(status.deployed) and "tried" not in order:
            raise Refused("the robot is deployed; `ucbot deploy --off` returns it to experimenting")
        if self.run:
            self.run.amend(until, **order)
            self._note_chooser(until, order)
            return
        if deployed:
            from ucbot.rover.deployment import Deployment

            self.run = Deployment(self.rover, status, self._commands, self.link, **order)
        else:
            self._note_chooser(until, order)
            self.run = Run(self.rover, status, self._commands, self.experiment, until, **order)
        status.ending = None
        status.first = self.experiment.trials
        status.show(frames.PREPARING)

    def _note_chooser(self, until: int, order: "dict[str, Any]") -> None:
        """Keep an order for the coin on flash, for the button. Any other run of trials drops it."""
        if order.get("by_coin"):
            order = dict(order, until=until, number=self.experiment.number)
            order.pop("countdown_ms", None)
            self._save("deciding.json", order)
            self.status.deciding = order
        elif self.status.deciding and "tried" not in order:
            os.remove(self._root + "deciding.json")
            self.status.deciding = None

    def finish(self) -> None:
        """End the run, as if its budget were spent."""
        if self.run:
            self.run.until = 0

    def change_settings(self, settings: "dict[str, Any]", calibration: "dict[str, Any]") -> None:
        """Save and use new values for the keys that are given.

        The file is written first, so after a power cut the next boot logs what it holds.
        """
        from ucbot.rover import unloading

        if not self.experiment.room():  # or the file might take settings that the log cannot
            raise faults.Halt(faults.FLASH_FULL, "")
        settings = dict(self.rover.settings, **settings)
        settings["robot"] = dict(settings["robot"], **calibration)
        self._save("settings.json", settings)
        self.link.publish([b""])  # frees the bulletin's memory; a new one follows every command
        unloading.make_room(new_policy=settings["policy"] != self.rover.settings["policy"])
        _load_learner(settings["policy"])
        self._configure(settings)

    def deploy(self, deployed: "dict[str, Any] | None") -> None:
        """From now on a start runs this arm, or with None, trials again."""
        if self.run:
            raise Refused(faults.BUSY)
        self._save("deployed.json", deployed)
        self.status.deployed = deployed

    def test(self, name: str, **arguments: "Any") -> "dict[str, Any]":
        """Run a part of `ucbot check` or `ucbot teach`."""
        from ucbot.rover import checks

        if self.run:
            raise Refused(faults.BUSY)
        return checks.perform(name, arguments, self.rover, self.status, self.link)

    def _configure(self, settings: "dict[str, Any]") -> None:
        self.rover.configure(settings)
        if settings != self.experiment.settings:  # a small heap cannot hold both old and new
            heap.release(self.experiment.settings)
        # The host brings back the statistics of arms that return: it has the stack and heap for it.
        measures = list(MEASURES) + self.rover.motion.measures.logged
        self.experiment.configure(settings, measures, reach=False)

    def _load(self, name: str) -> "Any":
        """The content of a JSON file, or None if there is no such file."""
        if name not in os.listdir(self._root):
            return None
        with open(self._root + name) as file:
            content = json.load(file)
        mend_fractions([content])
        return content

    def _save(self, name: str, content: "Any") -> None:
        path = self._root + name
        with open(path + ".tmp", "w") as file:
            json.dump(content, file)
        # A board's rename replaces a file. On Windows, where the demo runs, only `replace` does.
        getattr(os, "replace", os.rename)(path + ".tmp", path)

    def _end(self, fault: int, detail: str, logged: bool) -> None:
        """Note why a run ended, in the status and, if it is `logged`, in the log."""
        self.status.ending = fault, detail
        try:
            # Without room, pressing the button again and again would eat the log's reserve.
            if logged and self.experiment.room():
                self.experiment.event(records.END, {"fault": fault, "detail": detail})
        except (LogFull, OSError):
            pass  # the host can still read the ending from the bulletin


def _load_learner(policy: str) -> None:
    """Import a policy now: where the log first needs it, the stack has little room for imports."""
    if policy in ("ucb1", "tuner"):
        return
    from ucbot.bandit.lookup import find

    try:
        find(policy)
    except Exception:
        pass  # a user's own is blamed when it is used


def _explain(error: Exception) -> "dict[str, Any]":
    return {"refused": error.args[0]} if isinstance(error, Refused) else {"fault": _fault_of(error)}


def _fault_of(error: Exception) -> "Any":
    if isinstance(error, faults.Halt):
        return error.args
    if isinstance(error, LogFull):
        return faults.FLASH_FULL, ""
    return faults.FIRMWARE_ERROR, faults.describe(error)
