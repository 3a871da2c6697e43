"""The one thing to do after a verdict. That depends on where the trials came from."""

import shlex
import sys
from dataclasses import dataclass, replace
from enum import Enum, auto

from ucbot.experiment.result import text_of
from ucbot_host.logs.trials import Values
from ucbot_host.logs.tuning import TuningRun
from ucbot_host.verdict.judge import MARGIN
from ucbot_host.verdict.outcome import Outcome, Verdict

_WORTH_A_BUDGET = range(101, 10_001)  # trials: more than a usual run, and what a robot can hold
_BEYOND_REPAIR = Outcome.SPOILT, Outcome.NO_REWARD


class Source(Enum):
    ROVER = auto()  # a robot that runs ucbot's own firmware
    BOARD = auto()  # the user's own program, whose log was pulled
    PROGRAM = auto()  # the user's own program, which writes to the very folder that was read
    TABLE = auto()


@dataclass(frozen=True)
class Origin:
    source: Source = Source.ROVER
    robot: str = "the robot"
    report: str = "ucbot report"  # the command that gave this verdict
    pulled: str = ""  # the one that would see further trials, if that is another
    margin: float = MARGIN  # as a share of `span`
    span: float = 1  # the width of the scores' range, in their own units
    steerable: bool = True  # `start --until-decided` can run, and would judge by the same reward
    ended: bool = False  # the robot has gone on to another experiment
    deployable: bool = True  # the entries are single behaviours, in no context
    tuning: bool = False  # the robot is in the middle of one
    every: bool = False  # the verdict is a class's, so commands are for all its robots

    @property
    def at_hand(self) -> bool:
        """Whether a result can be put to work on a rover."""
        return self.source == Source.ROVER and self.deployable and not self.ended


ANY_ROVER = Origin()
_ACTIVE_IN_DOUBLE_QUOTES = set('"$`“”„')  # to PowerShell, which single quotes suit


def command(verb: str, *words: object) -> str:
    return " ".join(["ucbot", verb, *(quoted(str(word)) for word in words)])


def quoted(word: str) -> str:
    """As it must be typed to stay one word. Windows's Command Prompt knows only double quotes."""
    safe = shlex.quote(word)
    if sys.platform == "win32" and safe != word and not _ACTIVE_IN_DOUBLE_QUOTES & set(word):
        return f'"{word}"'
    return safe


def set_command(name: str, values: Values) -> str:
    """The command that gives a behaviour these values."""
    return command("set", *(f"{name}.{key}={text_of(value)}" for key, value in values.items()))


def advise(verdict: Verdict, origin: Origin) -> Verdict:
    return replace(verdict, next_step=_after_contest(verdict, origin))


def after_grid(origin: Origin, behaviour: str) -> str:
    """The next step after a grid: a tuning, which will start from the grid's best setting."""
    if not origin.at_hand:
        return _write_up(origin)
    return _next(origin, f"search round that setting with `{_about(origin, 'tune', behaviour)}`")


def after_tuning(verdict: Verdict, origin: Origin, tuning: TuningRun) -> str:
    if origin.at_hand:
        return _next(origin, _after_tuning_on_rover(verdict, origin, tuning))
    if origin.source == Source.ROVER or verdict.outcome == Outcome.GAIN:
        return _write_up(origin)
    if verdict.outcome == Outcome.NO_GAIN:
        return "Next, stay with the starting values, or tune further with more trials."
    return f"Next, run more trials, then {_report(origin)}."


def _after_tuning_on_rover(verdict: Verdict, origin: Origin, tuning: TuningRun) -> str:
    name = tuning.kept_as or tuning.name
    further = _about(origin, "tune", name, "--wait")
    if verdict.outcome == Outcome.GAIN:
        if tuning.kept:
            return f"put it to work with `{_about(origin, 'deploy', name)}`"
        keep = "ucbot keep" if tuning.running else set_command(name, tuning.best)
        return f"write these values into robot.toml with `{keep}`"
    if not tuning.best and any(play.failed for play in tuning.plays):
        return f"give `{_about(origin, 'tune', name)}` other ranges"
    if verdict.outcome != Outcome.NO_GAIN:
        return f"carry on with `{further}`"
    if tuning.kept and verdict.rejected:
        return f"bring back the starting values with `{set_command(name, tuning.start)}`"
    if tuning.running:
        return "return to the starting values with `ucbot set tuning=default`"
    return f"search further, if you wish, with `{further}`"


def _after_contest(verdict: Verdict, origin: Origin) -> str:
    if verdict.choice or verdict.outcome == Outcome.SPLIT:
        if not origin.at_hand:
            return _write_up(origin)
        if verdict.choice:
            step = f"put it to work with `{_about(origin, 'deploy', verdict.choice)}`"
        else:
            step = "put each robot's own winner to work with `ucbot deploy --all`"
    elif origin.source == Source.ROVER:
        step = _towards_a_verdict(verdict, origin)
    else:
        return f"Next, {_by_hand(verdict.outcome, origin)}, then run {_report(origin)}."
    return _next(origin, f"once its tuning has ended, {step}" if origin.tuning else step)


def _towards_a_verdict(verdict: Verdict, origin: Origin) -> str:
    outcome = verdict.outcome
    if outcome == Outcome.NO_RIVAL:
        return f"add a behaviour to robot.toml, and run `{_on(origin, 'flash')}`"
    if outcome in _BEYOND_REPAIR or origin.ended:
        return f"begin again with `{_on(origin, 'new')}`"
    if outcome == Outcome.BEHIND:  # the coin has had its say, and only more trials settle a mean
        return f"run `{_on(origin, 'start', '--wait')}`, to learn which is best on average"
    if not origin.steerable:
        start = _on(origin, "start", "--wait")
        if outcome == Outcome.TOO_FEW:
            return f"run `{start}`"
        return f"run `{_on(origin, 'set', 'policy=round-robin')}` and `{start}`"
    options = ["--until-decided"]
    if verdict.more_trials in _WORTH_A_BUDGET:
        options += ["--trials", str(verdict.more_trials)]
    if origin.margin != MARGIN:
        options += ["--margin", f"{origin.margin * origin.span:g}"]
    return f"run `{_on(origin, 'start', *options)}`"


def _by_hand(outcome: Outcome, origin: Origin) -> str:
    if outcome == Outcome.NO_RIVAL:
        return "add trials of another behaviour"
    if outcome in _BEYOND_REPAIR or origin.ended:
        return "begin a new experiment"
    if origin.source == Source.TABLE:
        return "add rows for more trials, run in a shuffled order"
    if outcome == Outcome.BEHIND:
        return "run more trials without until_decided, to learn which is best on average"
    if origin.steerable:
        return "run more trials with until_decided=True"
    return 'run more trials with policy="round-robin"'


def _next(origin: Origin, step: str) -> str:
    return f"Next, {step}." if origin.every else f"Next, on {origin.robot}, {step}."


def _on(origin: Origin, verb: str, *words: str) -> str:
    """A command for the robot, or for every robot of a class."""
    return command(verb, *words, "--all") if origin.every else command(verb, *words)


def _about(origin: Origin, verb: str, name: str, *options: str) -> str:
    if name.startswith("-"):  # which would pass for an option
        return f"{_on(origin, verb, *options)} -- {quoted(name)}"
    return _on(origin, verb, name, *options)


def _write_up(origin: Origin) -> str:
    save = f"save the plots for your write-up with `{origin.report} --svg figures`"
    if origin.source in (Source.BOARD, Source.PROGRAM):
        return f"Next, use it in your program, and {save}."
    return f"Next, {save}."


def _report(origin: Origin) -> str:
    """The commands that bring a program's further trials into the report."""
    report = f"`{origin.pulled or origin.report}`"
    return f"`ucbot pull` and {report}" if origin.source == Source.BOARD else report
