"""Teaches an experiment again from its log, since learners have no undo.

A void needs this, and so does an arm that comes back after a change. It takes two steps: look back
for the latest checkpoint that is still right, and then learn every later trial that counts.

A user's own program does this for itself. The host does it for the rover, from its own copy.
"""

from ucbot.experiment import planners
from ucbot.experiment.design import Design, arms_of, design_in
from ucbot.experiment.inheriting import can_inherit, inherit, inheritable, places
from ucbot.experiment.knowledge import Knowledge
from ucbot.experiment.log import Refused, records
from ucbot.experiment.log.history import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ucbot.experiment.log.history import History
    from ucbot.experiment.log.segments import Segments

    Position = tuple[int, int]  # of a checkpoint: its segment, and how many come before it there

_TRIALS = (records.TRIAL,) + records.OLD_TRIALS


class Revisions:
    """The changes that make earlier checkpoints wrong."""

    def __init__(self) -> None:
        self._voids: set[tuple[int, int]] = set()
        self._since: int | None = None
        self._endings: dict[int, list[Any]] = {}  # of corrected trials, by number

    def add(self, change: "dict[str, Any]") -> None:
        """Take in a change. Add the latest first, as the latest correction of a trial holds."""
        if "corrected" in change:
            self._endings.setdefault(change["corrected"][0], change["corrected"][1:])
        if "first" in change:
            self._voids.add((change["first"], change["last"]))
        if "since" in change:
            self._since = min(change["since"], self._since or change["since"])

    def outdate(self, position: "Position", trials: int) -> bool:
        """Whether a checkpoint, made there after that many trials, is no longer right."""
        counts_a_voided_trial = any(first <= trials for first, _ in self._voids)
        lacks_an_arm = self._since is not None and position > (self._since, 0)
        has_a_wrong_score = any(number <= trials for number in self._endings)
        return counts_a_voided_trial or lacks_an_arm or has_a_wrong_score

    def correct(self, trial: records.Trial) -> None:
        if trial.number in self._endings:
            trial.end(*self._endings[trial.number])

    def is_voided(self, trial: int) -> bool:
        return any(first <= trial <= last for first, last in self._voids)


def relearn(segments: "Segments", now: Progress, change: "dict[str, Any]") -> Knowledge:
    """Knowledge for the present design, taught by every trial that counts towards its arms.

    `change` may hold "first" and "last", trials that no longer count, and "since", a segment from
    whose start all must be learnt again, and "corrected": a trial's number, score and `failed`.
    """
    revisions = Revisions()
    revisions.add(change)
    base = _find_base(segments, revisions)
    design = now.design
    knowledge = Knowledge(
        design, planners.make(design.policy, len(design.identities), design.options)
    )
    translator: Any = None
    for position, kind, content, then in _records_from(segments, base[0]):
        if position < base or then.experiment != now.experiment:
            continue
        if kind == records.TRIAL:
            revisions.correct(content)
        if position == base and kind in records.CHECKPOINTS:
            _adopt(knowledge, content)
        elif kind == records.TRIAL and then.counts(content):
            if not translator or translator.design is not then.design:
                translator = _Translator(then, knowledge)
            if revisions.is_voided(content.number):
                continue
            if content.plan[0] in translator.kin:
                _lend(knowledge, content, translator.kin[content.plan[0]])
            elif translator.translate(content):
                knowledge.planner.restate(content, then.design.options)
                knowledge.learn(content)
    return knowledge


def finish_void(segments: "Segments", history: "History") -> None:
    """Unlearn the trials of a void whose checkpoint never reached the flash."""
    first, last = history.void
    try:
        history.knowledge = relearn(segments, history, {"first": first, "last": last})
    except Refused:
        pass  # the host, which has the erased part, will put this right


def bring_back(segments: "Segments", history: "History", before: Design) -> "dict[str, int]":
    """Learn again what the design `before` could not hand on. Gives the change, if any."""
    try:
        since = since_needed(segments, history, before)
        if since:
            history.knowledge = relearn(segments, history, {"since": since})
            return {"since": since}
    except (Refused, MemoryError):
        pass  # that part has been erased, or the board is too small: the arms start afresh
    return {}


def _lend(knowledge: Knowledge, trial: records.Trial, values: "tuple[int, ...]") -> None:
    """Teach a tuning the trial of an arm that is one of its settings."""
    tuning: Any = knowledge.planner
    if not trial.spoilt:
        tuning.borrow(values, knowledge.score.merit(trial.score))


def _find_base(segments: "Segments", revisions: Revisions) -> "Position":
    """The latest checkpoint that is still right. Each change met on the way joins `revisions`."""
    for number in reversed(segments.numbers()):
        marks, begins_experiment = _marks_in(segments, number)
        for position, trials, change in reversed(marks):
            if position:
                knows_nothing = begins_experiment and position == (number, 0)
                if knows_nothing or not revisions.outdate(position, trials):
                    return position
            revisions.add(change)
    raise Refused("the part of the log that this needs has been erased")


def _marks_in(segments: "Segments", number: int) -> "tuple[list[Any], bool]":
    """A segment's checkpoints and voids, and whether an experiment begins with it.

    Each is its position (None for a void), its count of trials, and the change that it records.
    """
    marks: list[Any] = []
    checkpoints, begins_experiment = 0, False
    for kind, content in segments.scan(number, _TRIALS):
        if kind == records.EXPERIMENT:
            begins_experiment = True
        elif kind == records.VOID:
            marks.append((None, 0, change_in(content)))
        elif kind in records.CHECKPOINTS:
            marks.append(((number, checkpoints), content["trials"], change_in(content)))
            checkpoints += 1
    return marks, begins_experiment


def change_in(record: "dict[str, Any]") -> "dict[str, int]":
    return {key: record[key] for key in ("first", "last", "since", "corrected") if key in record}


def _records_from(segments: "Segments", start: int) -> "Iterator[Any]":
    """Each record from that segment on, with the latest checkpoint's position and the progress."""
    then = Progress()
    for number in segments.numbers():
        if number >= start:
            then.begin_segment()
            position = number, -1
            for kind, content in segments.scan(number):
                then.apply(kind, content)
                if kind in records.CHECKPOINTS:
                    position = number, position[1] + 1
                yield position, kind, content, then


def _adopt(knowledge: Knowledge, checkpoint: "dict[str, Any]") -> None:
    """Begin with whatever a checkpoint knows of the present arms."""
    earlier = design_in(checkpoint)
    if earlier == knowledge.design:
        knowledge.load(checkpoint)
    elif inheritable(knowledge.design, earlier):
        planner = planners.make(earlier.policy, len(earlier.identities), earlier.options)
        old = Knowledge(earlier, planner)
        old.load(checkpoint)
        inherit(knowledge, old)


class _Translator:
    """Restates the trials of an earlier design in the numbers of the present one."""

    def __init__(self, then: Progress, knowledge: Knowledge) -> None:
        self.design = design = then.design
        self.kin: dict[int, Any] = {}  # the codes of each arm that is a setting of the tuned one
        self._arms = places(design.identities, knowledge.design.identities)
        self._parameters: list[Any] = []  # each as it was then, and as it is now
        if knowledge.planner.parameters:
            from ucbot.experiment.units.parameters import parameters_of

            self._parameters += zip(parameters_of(design.options), knowledge.planner.parameters)
            tuning: Any = knowledge.planner
            for number, arm in enumerate(arms_of(then.settings)):
                if arm.identity in tuning.kin:
                    self.kin[number] = tuning.codes(arm.parameters)

    def translate(self, trial: records.Trial) -> bool:
        """Renumber a trial in place. False if it played an arm that is no longer there."""
        plan = [self._arms[arm] for arm in trial.plan]
        if min(plan) < 0:
            return False
        trial.plan = bytes(plan)
        trial.among = bytes(self._arms[arm] for arm in trial.among if self._arms[arm] >= 0)
        try:
            trial.values = tuple(
                now.code(then.value(code))
                for (then, now), code in zip(self._parameters, trial.values)
            )
        except ValueError:  # such as a word that has left the list, which no range covers
            trial.values = ()
        return True


def since_needed(segments: "Segments", now: Progress, before: Design) -> int:
    """The segment from which to learn again after a change of design, or 0 if there is no need.

    An arm that comes back takes its statistics from where it was last present. If they do not mean
    the same now, as after a change of range, it goes further back, to where it first was.
    """
    since = 0
    wanted = set(now.design.identities) - inheritable(now.design, before)
    if before == now.design:
        return 0
    for number in reversed(segments.numbers()):
        if not wanted:
            break
        opening = _first_checkpoint(segments, number)
        if not opening:
            continue
        if opening["experiment"] != now.experiment:
            break
        then = design_in(opening)
        present = wanted.intersection(then.identities)
        if present:
            since = number
            if can_inherit(now.design, then):
                wanted -= present
    return since


def _first_checkpoint(segments: "Segments", number: int) -> "Any":
    for kind, content in segments.scan(number, _TRIALS):
        if kind in records.CHECKPOINTS:
            return content
    return None


def former_knowledge(segments: "Segments", now: "History", identity: str) -> "Knowledge | None":
    """What was known when an absent arm was last in this experiment, or None if it never was."""
    for number in reversed(segments.numbers()):
        opening = _first_checkpoint(segments, number)
        if opening and opening["experiment"] != now.experiment:
            break
        if opening and identity in design_in(opening).identities:
            then = Progress()
            then.follow(opening)
            try:
                return relearn(segments, then, {"since": number})
            except Refused:
                break
    return None
