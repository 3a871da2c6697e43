"""One trial, as the rover sees it: get ready, carry out a choice, and score it."""

from ucbot import heap
from ucbot.experiment.decision import BY_COIN
from ucbot.rover import cameras, code, faults, manoeuvres
from ucbot.rover.summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ucbot.experiment import Choice
    from ucbot.rover.rover import Rover

_LOOKS = 4  # places from which to look for the target before giving up


class Attempt:
    def __init__(self, rover: "Rover", just_trying: bool) -> None:
        self._rover, self._just_trying = rover, just_trying
        self.summary = Summary(rover.settings["near_size"], rover.motion.measures.logged)
        self.fault, self.detail = faults.NONE, ""  # why it has no score, if it has none
        self.failed = False  # whether that is the choice's doing

    def get_ready(self, number: int, stuck: bool) -> None:
        """Make the move between trials. A fault that may pass spoils just this trial."""
        rover, between = self._rover, self._rover.settings["between"]
        self.summary.battery_mv = rover.check_battery()
        rover.motion.body.seed(number - 1)
        heap.collect_and_hold_off()
        try:
            rover.look_again()  # this also hears a stop that came during the last flash write
            if between in ("none", "button"):
                return
            if stuck:
                rover.move(manoeuvres.back_out)
            if between != "line_up":
                rover.make_own_move()
            else:
                if not rover.camera.view.seen:
                    self._find_target()
                if rover.settings["options"].get("context"):
                    from ucbot.rover import contexts

                    rover.move(contexts.line_up)
                else:
                    rover.move(manoeuvres.line_up)
            if rover.hardware.blocked():
                rover.move(manoeuvres.back_out)
                if rover.hardware.blocked():
                    raise faults.Halt(faults.STUCK, "")
        except faults.Halt as halt:
            self.fault, self.detail = halt.args
            if not faults.recoverable(self.fault):
                heap.collect_early()
                raise

    def context(self) -> int:
        settings = self._rover.settings
        if not settings["options"].get("context"):
            return 0
        from ucbot.rover import contexts

        return contexts.observe(self._rover.camera.view, settings["near_size"])

    def perform(self, choice: "Choice") -> "float | None":
        """Carry out a choice. Gives its score, or None if `fault` says why there is none."""
        rover = self._rover
        summary = self.summary
        score = None
        rover.trace.begin(rover.motion.body, rover.motion.measures, summary)
        try:
            if not self.fault:
                self._behave(choice)
                score = self._score()
        except faults.Halt as halt:
            self.fault, self.detail = halt.args
            self.failed = isinstance(halt, faults.Failure)
        finally:
            heap.collect_early()
        if self.fault:
            rover.rest_camera(self.fault)
        summary.uptime_s = rover.pacer.uptime_s()
        return score

    def _score(self) -> float:
        rover, settings = self._rover, self._rover.settings
        if "score" in settings["options"]:
            from ucbot.rover.scores import measured

            return measured(settings["options"]["score"], self.summary, rover.motion.measures)
        reward = rover.score(self.summary, settings["near_size"], settings["far_size"])
        if reward is None:
            raise faults.Halt(faults.NO_REWARD, "")
        return reward

    def _behave(self, choice: "Choice") -> None:
        """Play each arm of the plan. Raises Failure if that fails, and Halt if it is spoilt."""
        rover, summary, settings = self._rover, self.summary, self._rover.settings
        measures, rejected = rover.motion.measures, rover.camera.rejected
        limit_ms = settings["trial_ms"] // len(choice.plan)
        note = self._note_for_watchdog(choice)
        failure = None
        measures.clear()
        try:
            for number, arm in zip(choice.plan, choice.steps):
                if not (summary.arrived and settings["end_on_arrival"]):
                    rover.behave(
                        number, arm.parameters, limit_ms, rover.trace.sample, summary, note
                    )
                    summary.ended = rover.motion.ended
        except faults.Failure as error:
            if not faults.recoverable(error.args[0]):
                raise
            failure = error  # unless the camera or the power turns out to be the cause
        finally:
            summary.bad_packets = (rover.camera.rejected - rejected) & 0x1FFFFFFF
            for name, value in zip(measures.names, measures.values):
                setattr(summary, name, value)
        if summary.bad_packets > 2 + summary.frames // 4:
            raise faults.Halt(cameras.UNREADABLE, "")
        if not rover.motion.has_just_looked():
            rover.motion.await_frame()  # a camera lost in the last moments may have missed the best
        rover.check_power()
        if settings["needs_target"] and not (summary.closest_size or self._just_trying):
            self._find_target()  # a zero is the behaviour's doing only if there was one to see
        if failure:
            raise failure

    def _note_for_watchdog(self, choice: "Choice") -> int:
        """What the next boot must know to log this trial, should its behaviour hang."""
        if self._just_trying:
            return 0
        note = code.IN_TRIAL + choice.context * code.PER_CONTEXT
        return note + code.BY_COIN if choice.chooser == BY_COIN else note

    def _find_target(self) -> None:
        rover = self._rover
        rover.move(manoeuvres.back_off)
        for attempt in range(_LOOKS):
            if attempt:
                rover.move(manoeuvres.back_out)
                rover.move(manoeuvres.move_on)
            rover.move(manoeuvres.look_round)
            if rover.camera.view.seen:
                return
        raise faults.Halt(faults.TARGET_NOT_FOUND, "")
