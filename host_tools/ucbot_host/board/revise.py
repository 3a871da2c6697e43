"""Works out what a robot's learner should know, from the host's copy of its log, and sends it.

The host is hundreds of times faster than the robot, and still has what the robot has erased.
"""

import json
from binascii import crc32
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ucbot import ONE
from ucbot.experiment.decision import Decision
from ucbot.experiment.knowledge import Knowledge
from ucbot.experiment.log import Refused, records
from ucbot.experiment.log.history import History
from ucbot.experiment.log.journal import Journal
from ucbot.experiment.log.relearn import relearn
from ucbot.experiment.log.segments import Segments
from ucbot.experiment.planners.tuning import Tuning
from ucbot_host.base import advice, output
from ucbot_host.base.errors import UserError
from ucbot_host.board.link import Forgotten, Link
from ucbot_host.board.pull import copy_segments, write_out
from ucbot_host.logs.reader import Log, Row, load_log, segments_of
from ucbot_host.replay.tape import can_follow

STAY_MS = 10_000  # a running robot waits up to this long while the host works
_PART_BYTES = 800  # of text in JSON, so that a message fits the smallest inbox
_TRIES = 4

Revision = tuple[dict[str, int], Knowledge]  # a change as `relearn` takes it, and its outcome


def fetch(link: Link, out: Path) -> tuple[Log, list[int]]:
    """The log brought up to date, and where the robot's own ended: a segment and its size."""
    with output.progress("Pulling") as progress:
        folder, _, end = copy_segments(link, out, progress)
    link.call("carry_on", STAY_MS)
    return load_log(folder), end


def void(link: Link, out: Path, first: int, last: int, reason: str) -> None:
    """Strike out trials on the robot, and bring the copy of its log in `out` up to date."""
    made: list[int] = []  # how many voids of this span the log had, at each try

    def work_out(log: Log) -> Revision | None:
        spans = (event.content for event in log.events if event.kind == records.VOID)
        made.append([(span["first"], span["last"]) for span in spans].count((first, last)))
        if made[-1] > made[0]:  # an earlier try worked, though its answer was lost
            return None
        if not can_follow(log, log.latest):  # only the robot has its policy, so it does the work
            link.call("void", first=first, last=last, reason=reason)
            return None
        return _without(log, first, last)

    _revise(link, out, work_out, reason)
    try:
        log = fetch(link, out)[0]  # so that a report has the void at once
    except (UserError, OSError) as error:
        output.complain(f"warning: the robot has the void, but {out} does not yet: {error}")
    else:
        release(link, log)


def release(link: Link, log: Log | None) -> None:
    """Let the robot carry on, and bring trials.csv up to the log. The change stands either way."""
    try:
        link.call("carry_on")
        if log:
            write_out(log)
    except (UserError, OSError) as error:
        output.complain(f"warning: trials.csv may be behind until the next pull: {error}")


def bring_back(link: Link, out: Path) -> tuple[Log, dict[str, int]]:
    """Make the learner agree with the log. Gives that, and then the plays of each identity."""
    log, revision = _revise(link, out, _agreeing)
    now = _present(log)
    planner = (revision[1] if revision else now.knowledge).planner
    return log, {each: planner.count(arm) for arm, each in enumerate(now.design.identities)}


def stage(link: Link, text: str) -> int:
    """Leave a long text with the robot, for the next message to use. Gives its checksum."""
    for index, part in enumerate(_parts(text)):
        link.call("stage", STAY_MS, index=index, text=part)
    return crc32(text.encode())


def _parts(text: str) -> Iterator[str]:
    while text:
        length = _PART_BYTES
        while len(json.dumps(text[:length])) > _PART_BYTES:
            length = length * 3 // 4
        yield text[:length]
        text = text[length:]


def _revise(
    link: Link, out: Path, work_out: Callable[[Log], Revision | None], reason: str = ""
) -> tuple[Log, Revision | None]:
    """Fetches the log, has `work_out` find a revision, and sends that to the robot.

    The robot takes it only if its log has not grown since, so trying again is safe.
    """
    for _ in range(_TRIES):
        log, end = fetch(link, out)
        revision = work_out(log)
        if revision is None:
            return log, None
        change, knowledge = revision
        crc = stage(link, json.dumps(knowledge.save(), separators=(",", ":")))
        try:
            answer = link.call("relearn", STAY_MS, change=change, reason=reason, end=end, crc=crc)
        except Forgotten:
            continue  # the log will show whether it did
        if "outdated" not in answer:
            return log, revision
    raise UserError("the robot's log keeps changing; `ucbot stop` it, and try again.")


class _Unbroken(Segments):
    """The newest segments of a log, as far back as this folder has every one whole."""

    def __init__(self, log: Log) -> None:
        super().__init__(segments_of(log.folder).folder)
        self._numbers = [number for number in log.segment_numbers if number >= log.unbroken_from]

    def numbers(self) -> list[int]:
        return self._numbers


def _present(log: Log) -> History:
    """What the robot knows now."""
    history = Journal(_Unbroken(log), "").history
    if not history.knowledge:
        raise UserError("the robot's log is too damaged to learn from; run `ucbot new`.")
    return history


def _counted(log: Log, now: History) -> list[Row]:
    """The trials that the report counts towards the present arms."""
    present = set(now.design.identities)
    rows = (row for row in log.rows if row.setting.experiment == now.experiment and row.valid)
    return [row for row in rows if all(arm.identity in present for arm in row.steps)]


def _tallies(planner: Any) -> list[tuple[int, int]]:
    return [(planner.count(arm), planner.mean(arm)) for arm in range(planner.arms)]


def _agreeing(log: Log) -> Revision | None:
    """The revision that would make the learner agree with the log; None if it needs none."""
    can_follow(log, log.latest)  # called to load a policy of the user's, which the robot also has
    now = _present(log)
    rewards: dict[str, list[int]] = {identity: [] for identity in now.design.identities}
    for row in _counted(log, now):
        rewards[row.steps[0].identity].append(row.trial.reward)
    reported = [(len(each), sum(each) // max(len(each), 1)) for each in rewards.values()]
    learnt = _tallies(now.knowledge.planner)
    if now.knowledge.scale:  # the learner's means are then not those of the logged scores
        agrees = [count for count, _ in learnt] == [count for count, _ in reported]
    else:
        agrees = learnt == reported
    lacks_kin = _borrowed(now.knowledge) < _trials_of_kin(log, now)
    if agrees and not lacks_kin:
        return None
    change = {"since": log.unbroken_from}
    try:
        knowledge = relearn(_Unbroken(log), now, change)
    except Refused:
        if any(ours[0] < theirs[0] for ours, theirs in zip(learnt, reported, strict=True)):
            output.complain(f"warning: some statistics cannot be brought back: {_missing(log)}")
        return None
    if _tallies(knowledge.planner) == learnt and _borrowed(knowledge) == _borrowed(now.knowledge):
        return None
    return change, knowledge


def _borrowed(knowledge: Knowledge) -> int:
    return knowledge.planner.borrowed if isinstance(knowledge.planner, Tuning) else 0


def _trials_of_kin(log: Log, now: History) -> int:
    """How many a tuning should have borrowed."""
    kin = now.design.options.get("kin", ())
    rows = (row for row in log.rows if row.setting.experiment == now.experiment and row.valid)
    return len([row for row in rows if row.arm_id in kin])


def _without(log: Log, first: int, last: int) -> Revision:
    """The revision that strikes out these trials."""
    now, change = _present(log), {"first": first, "last": last}
    try:
        return change, relearn(_Unbroken(log), now, change)
    except Refused:
        held = sum(first <= row.trial.number <= last for row in log.rows)
        if log.missing_voids:
            raise UserError(advice.missed_voids(log.missing_voids)) from None
        known = now.knowledge
        if held <= last - first or known.planner.parameters or known.scale or known.coin:
            raise UserError(f"nothing was voided: {_missing(log)}") from None
    for row in _counted(log, now):
        if first <= row.trial.number <= last:
            _subtract(now, row)
    return change | {"subtracted": 1}, now.knowledge


def _subtract(now: History, row: Row) -> None:
    """Takes a trial out of the counts and sums, where a gap in the log prevents learning again.

    Counts and means are then exact. A policy guesses whatever else it keeps.
    """
    plan = bytes(now.design.identities.index(arm.identity) for arm in row.steps)
    planner = now.knowledge.planner
    taught = {*planner.lessons(Decision(plan, row.trial.context)), (planner.learner, plan[0])}
    for learner, arm in taught:
        state = learner.save()[: 2 * learner.arms]
        count = max(state[2 * arm] - 1, 0)
        total = min(max(state[2 * arm + 1] - row.trial.reward, 0), count * ONE)
        learner.load([*state[: 2 * arm], count, total, *state[2 * arm + 2 :]])


def _missing(log: Log) -> str:
    """Says which trials this folder lacks, and how to get them."""
    spans, expected = [], 1
    for number in [row.trial.number for row in log.rows] + [_present(log).trials + 1]:
        if number > expected:
            spans.append(f"{expected} to {number - 1}" if number > expected + 1 else str(expected))
        expected = number + 1
    lacking = f"trials {', '.join(spans[-3:])}" if spans else "part of the log"
    return (
        f"the robot has erased {lacking}, which {log.folder} lacks. Use --out to name the folder "
        "that `ucbot erase` wrote, or copy its segments here."
    )
