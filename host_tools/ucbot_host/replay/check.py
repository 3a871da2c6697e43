"""Feeds a log to the firmware's own History, and asks its learner for each choice in turn."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ucbot import ONE, bandit
from ucbot.experiment import planners
from ucbot.experiment.decision import BY_COIN, BY_LEARNER
from ucbot.experiment.design import Design, arms_of, is_tuning
from ucbot.experiment.log import records
from ucbot.experiment.log.history import History
from ucbot.experiment.log.relearn import change_in
from ucbot_host.base.errors import UserError
from ucbot_host.logs.reader import Log, Setting
from ucbot_host.reference import Reference, has_reference, make_reference
from ucbot_host.replay.tape import Tape, can_follow

_PLANNERS = BY_LEARNER, BY_COIN  # those who chose, when it was not the user
_KNOWLEDGE = "learner", "rests", "scale", "averages", "coin"  # the keys of `Knowledge.save`


@dataclass(frozen=True)
class Difference:
    """Either a choice, or the checkpoint after `trial`, is not what the learner gives."""

    trial: int
    what: str  # "choice" or "checkpoint"
    logged: Any
    replayed: Any
    text: str


@dataclass
class Replay:
    confirmed: int = 0
    differences: list[Difference] = field(default_factory=list)
    unchecked: int = 0
    unchecked_trials: list[tuple[int, int]] = field(default_factory=list)  # firsts and lasts
    forced_or_tried: int = 0
    checkpoints_confirmed: int = 0
    checkpoints_trusted_after: list[int] = field(default_factory=list)  # these trials
    compared: int = 0  # learners' choices that a float reference has looked at
    largest_gap: float = 0.0  # between a choice and the float reference's best
    largest_gap_trial: int | None = None
    beyond_rounding: int = 0  # choices that the float reference does not allow
    missing_policies: list[str] = field(default_factory=list)  # classes of the user's
    by_old_tuner: bool = False  # some choices were made by rules that this release no longer has
    unreadable: bool = False  # nothing but damage

    @property
    def agrees(self) -> bool:
        return not (self.differences or self.unreadable)


def replay(log: Log) -> Replay:
    tape = Tape(log)
    replayer = _Replayer(tape)
    every = [Setting(event.content) for event in log.events if event.kind == records.SETTINGS]
    missing = {setting.settings["policy"] for setting in every if not can_follow(log, setting)}
    replayer.found.missing_policies = sorted(each.removeprefix(bandit.CUSTOM) for each in missing)
    for setting, rows in groupby(log.rows, lambda row: row.setting):
        if not can_follow(log, setting):
            replayer.beyond_us.update(row.trial.number for row in rows)
    for segment, follows_on in tape.play():
        if not follows_on:
            replayer.lose_track()
        try:
            replayer.fold(records.scan(segment))
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise UserError(
                f"{log.folder} holds a learner that this release cannot run ({error!s:.100}); "
                "update ucbot, or pull the log again."
            ) from None
    found = replayer.found
    found.unreadable = bool(log.damaged_bytes) and replayer.knowledge is None
    chosen = [row.trial.number for row in log.rows if row.trial.chooser in _PLANNERS]
    found.forced_or_tried = len(log.rows) - len(chosen)
    for checked, group in groupby(chosen, replayer.checked.__contains__):
        if not checked:
            numbers = list(group)
            found.unchecked += len(numbers)
            found.unchecked_trials.append((numbers[0], numbers[-1]))
    return found


class _Replayer(History):
    """Looks at each record before History takes it in."""

    def __init__(self, tape: Tape) -> None:
        super().__init__()
        self.found = Replay()
        self.checked: set[int] = set()
        self.beyond_us: set[int] = set()  # the trials of a policy that we do not have
        self._tape = tape
        self._on_track = True  # whether `knowledge` is known to be what the robot's was
        self._references: dict[object, Reference] = {}  # by the learner that each shadows

    def lose_track(self) -> None:
        self._on_track = False
        self._tape.mark_flaw()

    def apply(self, kind: int, content: Any) -> None:
        if kind == records.TRIAL:
            self._check_trial(content)
        elif kind in records.CHECKPOINTS:
            self._check_checkpoint(content)
        elif kind == records.DAMAGE:
            self.lose_track()
        knowledge = self.knowledge
        super().apply(kind, content)
        if self.knowledge is not knowledge:
            self._references = {}

    def _check_trial(self, trial: records.Trial) -> None:
        if trial.number != self.trials + 1 or self.void or not self.knowledge:
            self.lose_track()
        if self._is_old_tuning(self.design):
            self.found.by_old_tuner = True
            self.lose_track()
        if trial.number in self.beyond_us:
            self.lose_track()
        if not self._on_track:
            return
        planner = self.knowledge.planner
        if trial.chooser in _PLANNERS:
            self.checked.add(trial.number)
            if difference := self._other_choice(trial):
                self._differ(difference)
                return
            self.found.confirmed += 1
        is_free = not planner.committed and not self.knowledge.rests.resting(trial.context)
        for learner, arm in planner.lessons(trial):
            if not has_reference(self.design[0]):  # a policy of the user's own need not have one
                break
            reference = self._float_twin(learner)
            if trial.chooser == BY_LEARNER and is_free:
                found, gap = self.found, reference.gap(arm)
                found.compared += 1
                if not reference.allows(arm):
                    found.beyond_rounding += 1
                if gap > found.largest_gap:
                    found.largest_gap, found.largest_gap_trial = gap, trial.number
            if records.teaches(trial):
                reference.update(arm, self.knowledge.reward(trial) / ONE)
        if not self.knowledge.score.within:  # this trial may move the scale
            self._references = {}

    def _other_choice(self, trial: records.Trial) -> Difference | None:
        decision = self.knowledge.decide(trial.context, trial.chooser == BY_COIN, self.seed)
        plan, values = bytes(decision.plan), decision.values
        if (decision.stage, plan, values) == (trial.stage, trial.plan, trial.values):
            return None
        text = (
            f"trial {trial.number} played {self._name(trial.plan, trial.values)}, "
            f"but the learner chooses {self._name(plan, values)}"
        )
        logged, replayed = (list(p) if len(p) > 1 else p[0] for p in (trial.plan, plan))
        return Difference(
            trial.number, "choice", list(trial.values) or logged, list(values) or replayed, text
        )

    def _check_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._tape.reach_checkpoint()
        after, knowledge, certain = checkpoint["trials"], self.knowledge, True
        logged = {key: checkpoint[key] for key in _KNOWLEDGE if key in checkpoint}
        change: dict[str, int] = change_in(checkpoint)
        if self.void and "first" not in change:
            change |= {"first": self.void[0], "last": self.void[1]}
        erased_void = "first" not in change and checkpoint.get("voids", []) != self.voids
        policy = Design(*checkpoint["design"]).policy.removeprefix(bandit.CUSTOM)
        # Release 0.2.0 could subtract a void's rewards instead of learning again, and said so here.
        beyond_us = "subtracted" in checkpoint or policy in self.found.missing_policies
        if self._is_old_tuning(Design(*checkpoint["design"]), checkpoint.get("format")):
            beyond_us = True
        if after != self.trials or erased_void or beyond_us:
            self.lose_track()
        if self._on_track:
            self.follow(checkpoint)
            self.fit_knowledge()
            if "first" in change or (change and self._state() != logged):
                relearnt, certain = self._tape.relearn(self, change)
                # Format 1 forgot the early trials of an arm that had left and come back, so its
                # checkpoint may differ from ours without being wrong.
                certain = certain and self.format > 1
                if relearnt:
                    self.knowledge = relearnt
                else:
                    self._on_track = False
        state = self._state() if self._on_track else None
        if state == logged:
            self.found.checkpoints_confirmed += 1
            if self.knowledge is not knowledge:
                self._references = {}
            return
        if self._on_track and certain:
            text = f"the checkpoint after trial {after} is not what the trials before it add up to"
            self._differ(Difference(after, "checkpoint", logged, state, text))
        else:
            self.found.checkpoints_trusted_after.append(after)
        self._on_track, self._references = True, {}

    def _is_old_tuning(self, design: Design | None, log_format: int | None = None) -> bool:
        """Whether an earlier release tuned here, by rules that this one no longer has."""
        return design is not None and is_tuning(design.options) and (log_format or self.format) < 3

    def _state(self) -> Any:
        return json.loads(json.dumps(self.knowledge.save()))

    def _differ(self, difference: Difference) -> None:
        """Notes a difference, and checks nothing until a checkpoint: the rest would differ too."""
        self.found.differences.append(difference)
        self.lose_track()

    def _float_twin(self, learner: Any) -> Reference:
        """The float reference for a learner.

        It keeps its own sums until a void, a change or a gap makes it start again from the
        learner's.
        """
        policy, options, arms = self.design
        if learner not in self._references:
            twin = make_reference(policy, len(arms), **planners.policy_options(options))
            twin.load(learner.save())
            self._references[learner] = twin
        retired = self.knowledge.planner.retired
        if len(retired) < len(arms):
            for arm in retired:
                self._references[learner].retire(arm)
        return self._references[learner]

    def _name(self, plan: bytes, values: Sequence[int]) -> str:
        if values:
            pairs = zip(self.knowledge.planner.parameters, values, strict=False)
            return " ".join(f"{each.name}={each.text(code)}" for each, code in pairs)
        arms = arms_of(self.settings)
        return " then ".join(
            f"arm {arm} ({arms[arm].name})" if arm < len(arms) else f"arm {arm}" for arm in plan
        )
