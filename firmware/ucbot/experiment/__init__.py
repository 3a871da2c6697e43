"""An experiment that chooses, learns and keeps a log that survives power cuts, for any robot.

experiment = Experiment("gaits", ["trot", "pace"], maximise="metres")
choice = experiment.choose()
experiment.record(choice, 4.12)  # or None if it fell over
print(experiment.result())
"""

from ucbot import heap
from ucbot.bandit.learner import require
from ucbot.experiment.choice import Choice as Choice
from ucbot.experiment.decision import FORCED, TRIED
from ucbot.experiment.design import Arm, arms_of
from ucbot.experiment.log import LogFull as LogFull
from ucbot.experiment.log import Refused, lock, records
from ucbot.experiment.log.journal import Journal
from ucbot.experiment.log.segments import Segments, make_folder
from ucbot.experiment.units import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ucbot.experiment.result import Result

LARGEST_MEASURE = (1 << 29) - 1
_LONGEST_TEXT = 1000
# If no arm's mean reward is above 100 after 10 trials, the user has likely given percentages.
_PERCENT = 100
_TELLING_PLAYS = 10


class Experiment:
    def __init__(
        self,
        folder: str,
        arms: "Any" = None,
        policy: "Any" = "ucb1",
        measures: "Sequence[str]" = (),
        robot: str = "",
        **options: "Any",
    ) -> None:
        """Start a log in `folder`, or carry on with the one that is there.

        `arms` is a list of names, or gives each name's parameters. A parameter that is a range or
        a list of words is tuned. `minimise` or `maximise` names the score; with neither, it is a
        reward from 0 to ONE. `policy` is a name, or a class of your own. Without `arms`, the log's
        own settings stand until `configure`.
        """
        settings, folder = None, str(folder)
        usual_bytes = heap.collect_early()  # most of what is made here stays for good
        try:
            if arms is not None:
                from ucbot.experiment import arguments

                settings = arguments.settings_from(arms, policy, options)
                arguments.check_measures(measures, settings["options"])
            make_folder(folder)
            segments = Segments(folder)
            self._observer = None
            if segments.shared and not robot:  # a robot's trials.csv is written by `ucbot pull`
                from ucbot.experiment.log.computer import observer_of

                self._observer = observer_of(folder)
            with lock.hold(folder, segments.shared):
                self.journal = Journal(segments, robot)
                if settings:
                    arguments.carry_on(settings, self.journal)
                    self._configure(settings, measures, True)
        finally:
            heap.collect_early(usual_bytes)

    def configure(
        self, settings: "dict[str, Any]", measures: "Sequence[str]" = (), reach: bool = True
    ) -> None:
        """Log and use new settings: "policy", "options", "arms" and whatever else is worth keeping.

        Arms that stay keep their statistics. Those that return get theirs back, unless `reach` is
        false, which leaves that to a host.
        """
        with self._turn():
            self.journal.catch_up()
            self._configure(settings, measures, reach)

    def _turn(self) -> "Any":
        """A lock for a `with` block, which keeps other threads and programs off the log."""
        return lock.hold(self.journal.segments.folder, self.journal.segments.shared)

    def _configure(
        self, settings: "dict[str, Any]", measures: "Sequence[str]", reach: bool
    ) -> None:
        history = self.journal.history
        if settings != history.settings or list(measures) != history.measures:
            self.journal.configure(settings, list(measures), reach)
            self._changed(records.SETTINGS)

    def choose(
        self,
        context: int = 0,
        arm: "str | None" = None,
        learn: bool = True,
        values: "dict[str, Any] | None" = None,
        by_coin: bool = False,
    ) -> Choice:
        """The next trial: the learner's choice, or else the `arm` or the `values` that you name.

        Its score will be learnt unless `learn` is false. Choosing changes nothing. With
        `by_coin`, as always under `until_decided`, a coin picks among the contenders.
        """
        with self._turn():
            history = self.journal.history
            if not history.settings:
                raise Refused("the experiment has no arms; give some when you make it")
            contexts = self.planner.contexts
            if (contexts or context) and context not in range(1, contexts + 1):
                from ucbot.experiment.misuse import wrong_context

                raise wrong_context(context, contexts)
            if arm is not None or values is not None:
                from ucbot.experiment.asking import asked_for

                choice = Choice(asked_for(history, context, arm, values), history)
                choice.chooser = FORCED
            elif self.finished:
                raise Refused("the experiment has finished, so there is nothing to choose")
            else:
                choice = Choice(history.knowledge.decide(context, by_coin, history.seed), history)
        if not learn:
            choice.credit_to(TRIED)
        return choice

    def record(
        self,
        choice: Choice,
        reward: "Any",
        fault: int = 0,
        spoilt: "bool | None" = None,
        **measures: "int | None",
    ) -> records.Trial:
        """Log a trial, then learn from it. `reward` is its score, or None if the choice failed.

        With `spoilt`, something else went wrong, and the trial says nothing of its choice. `fault`
        is a code for why there is no score; it too means spoilt, unless `spoilt` is False.
        """
        if not isinstance(choice, Choice):
            raise ValueError("record takes what choose gave, not %r" % (choice,))
        require("the fault", fault, 0, 255)
        if spoilt is None:
            spoilt = bool(fault)
        with self._turn():
            self.journal.catch_up()
            history = self.journal.history
            choice.require_unchanged(history)
            score = None if spoilt or fault else history.knowledge.score.code(reward)
            if score is None and not fault:
                fault = records.NO_REWARD
            failed = score is None and not spoilt
            readings = _readings(measures, history.measures)
            trial = records.Trial(
                history.trials + 1, choice, score, fault, failed, history.measures, readings
            )
            if choice.after != history.trials and choice.chooser != TRIED:
                # Another trial has been learnt since, so the planner might now choose otherwise.
                trial.credit_to(FORCED)
            self.journal.record(records.TRIAL, trial)
            self._changed(records.TRIAL, trial)
            if 0 < trial.reward <= _PERCENT and self.planner.plays() == _TELLING_PLAYS:
                from ucbot.experiment.misuse import question_scale

                question_scale(history.knowledge, _PERCENT)
        return trial

    def result(self) -> "Result":
        """What to use now, and whether that is proved. It prints as a sentence."""
        from ucbot.experiment.result import Result

        with self._turn():
            return Result(self.journal.history)

    def void(self, first: int, last: "int | None" = None, reason: str = "") -> None:
        """Strike out trials and unlearn them. They stay in the log, marked as voided."""
        from ucbot.experiment.log import revising

        with self._turn():
            revising.void(self.journal, first, last, _text(reason))
            self._changed(records.VOID)

    def correct(self, number: int, reward: "Any", spoilt: bool = False) -> None:
        """Give a trial another score, as `record` takes it. It keeps its number and its place."""
        from ucbot.experiment.log import revising

        with self._turn():
            revising.correct(self.journal, number, reward, spoilt)
            self._changed(records.CHECKPOINT)

    def new(self, label: str = "") -> None:
        """Start afresh. The learner forgets everything; the log keeps everything."""
        self.event(records.EXPERIMENT, {"number": self.number + 1, "label": _text(label)})

    def note(self, text: str) -> None:
        self.event(records.NOTE, {"text": _text(text)})

    def event(self, kind: int, content: "dict[str, Any]") -> None:
        """Log something that is not a trial. `kind` is one of those in log/records.py."""
        with self._turn():
            self.journal.catch_up()
            self.journal.record(kind, content)
            self._changed(kind, content)

    def _changed(self, kind: int, content: "Any" = None) -> None:
        if self._observer:
            self._observer.changed(self.journal.history, kind, content)

    def room(self) -> int:
        """Roughly how many more trials fit."""
        return self.journal.room()

    @property
    def finished(self) -> bool:
        """Whether it is decided, its trials have been spent, or every arm has retired."""
        return self.journal.history.knowledge.finished

    @property
    def planner(self) -> "Any":
        """The planner in use, which gives each arm's `count`, `mean` and `radius` by its number."""
        knowledge = self.journal.history.knowledge
        return knowledge and knowledge.planner

    @property
    def arms(self) -> "list[Arm]":
        return arms_of(self.settings)

    @property
    def settings(self) -> "dict[str, Any]":
        return self.journal.history.settings

    @property
    def trials(self) -> int:
        """The number of the latest trial. Numbers run on from one experiment to the next."""
        return self.journal.history.trials

    @property
    def number(self) -> int:
        return self.journal.history.experiment

    @property
    def label(self) -> str:
        return self.journal.history.label

    @property
    def boots(self) -> int:
        return self.journal.history.boots

    @property
    def log_id(self) -> str:
        return self.journal.history.log_id


def _readings(given: "dict[str, Any]", names: "list[str]") -> "list[int | None]":
    """The measures in the log's order, with None for any that was not taken."""
    for name in given:
        if name not in names:
            raise ValueError("%s is not one of the measures, %r" % (name, names))
    readings = [plain(given.get(name)) for name in names]
    for name, reading in zip(names, readings):
        if reading is not None:
            require(name, reading, -LARGEST_MEASURE, LARGEST_MEASURE)
    return readings


def _text(text: str) -> str:
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
        raise ValueError("give text of at most %d characters" % _LONGEST_TEXT)
    return text
