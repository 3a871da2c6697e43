"""A replay's findings in words."""

from collections.abc import Iterator

from ucbot_host.base.names import listed
from ucbot_host.base.output import columns, count
from ucbot_host.logs.reader import Log
from ucbot_host.replay.check import Replay
from ucbot_host.replay.rescore import Rescored

_MOST_LISTED = 6
_AFTER_A_FLAW = "between damage, a gap or a difference and the next checkpoint"


def describe(log: Log, found: Replay) -> Iterator[str]:
    if found.unreadable:
        yield f"{log.folder} is no ucbot log, or is damaged past use; pull it again."
        return
    choices = count(found.confirmed, "choice")
    confirmed = f"{choices} and {count(found.checkpoints_confirmed, 'checkpoint')}"
    if found.differences:
        first, *later = found.differences
        yield f"{log.robot}: DIFFERS. First, {first.text}."
        if later:
            trials = listed([str(each.trial) for each in later], _MOST_LISTED)
            yield f"  It also differs at trial {trials}."
        yield f"  Elsewhere, {confirmed} agree."
    elif found.confirmed:
        yield f"{log.robot}: confirmed {confirmed}."
    else:
        yield f"{log.robot}: the log has no choice of the learner's that can be checked."
    if found.largest_gap_trial is not None:
        yield (
            f"  Largest gap from the float reference: {found.largest_gap:.2g}, "
            f"at trial {found.largest_gap_trial}."
        )
    elif found.compared:
        yield "  Largest gap from the float reference: 0."
    if found.beyond_rounding:
        yield f"  Rounding cannot explain the gap in {count(found.beyond_rounding, 'choice')}."
    if found.forced_or_tried:
        yield f"  Forced or tried, so not its choice: {count(found.forced_or_tried, 'trial')}."
    if log.unfinished:
        yield "  The last pull broke off, so trials may be missing; run `ucbot pull` again."
    if log.missing_trials or log.damaged_bytes:
        yield (
            f"  Erased or damaged: {count(log.missing_trials, 'trial')} "
            f"({count(log.damaged_bytes, 'damaged byte')})."
        )
    for name in found.missing_policies:
        yield f"  The policy {name} is not in custom.py as it was, so its choices go unchecked."
    if found.by_old_tuner:
        yield "  An earlier release tuned by other rules, so its choices cannot be checked."
    if found.unchecked:
        spans = [f"{a}..{b}" if a < b else str(a) for a, b in found.unchecked_trials]
        unchecked = f"{count(found.unchecked, 'choice')} (trials {listed(spans, _MOST_LISTED)})"
        if not (found.missing_policies or found.by_old_tuner):  # whose lines give the reason
            unchecked += f", {_AFTER_A_FLAW}"
        yield f"  Not checked: {unchecked}."
    if trusted := [str(trial) for trial in dict.fromkeys(found.checkpoints_trusted_after)]:
        trials = listed(trusted, _MOST_LISTED)
        yield f"  Resumed from a checkpoint that could not be checked after trial {trials}."


def describe_rescored(arms: list[Rescored], reward: str, new_near: bool) -> Iterator[str]:
    if not arms:
        yield "There is no valid trial to rescore."
        return
    heads = "Experiment", "Behaviour", "Arm id", "Trials", "Logged reward", "Mean", f"As {reward}"
    rows = [
        (
            *(arm.experiment, arm.behaviour, "a" + arm.arm_id, arm.trials, arm.logged_reward),
            *(_mean_text(arm.logged_mean), f"{arm.rescored_mean:.3f}"),
        )
        for arm in arms
    ]
    yield from columns([heads, *rows], "><<><>>")
    yield "These are the same trials, scored again. Under another reward the learner would have"
    yield "made different choices, so this is not the run that it would have had."
    if new_near:
        yield "Trials ended on reaching the logged near size, so a larger one undervalues them."


def _mean_text(mean: float | None) -> str:
    return "failed" if mean is None else f"{mean:.6g}"
