"""What a reader should know before trusting a verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ucbot import ONE
from ucbot_host.base.names import listed
from ucbot_host.base.output import count
from ucbot_host.logs.trials import TRIED, VOIDED, Goal, Play
from ucbot_host.report.findings import Background, Findings
from ucbot_host.verdict import words
from ucbot_host.verdict.scale import UNIT
from ucbot_host.verdict.steps import Source

_AT_END = 0.01  # a reward this near either end of its range is at that end
_NEARLY_ALL, _ENOUGH_TRIALS = 0.9, 20
_PERCENT = 100 / ONE  # the most that a percentage earns, if it is given as a reward
_NEAR_TOP = 0.9  # a mean
_UNTIMED = "approach", "reached"  # an arrival earns these in full, however long it took
_REMEDIES = (
    "check the target's colour and far_size with `ucbot teach`",
    "make the task harder, with a shorter trial_s or a larger near_size",
)


def remarks_on(findings: Findings) -> list[str]:
    changes = *_awaiting_trials(findings), *_pooling(findings)
    return [*_drift(findings), *changes, *on_the_reward(findings), *_exclusions(findings)]


def on_the_reward(findings: Findings) -> list[str]:
    """The most useful remark, if any, that the reward has stopped telling arms apart."""
    if not findings.background.scale.bounded:
        return []
    if wrong := on_the_scale(findings.contest.plays, findings.background):
        return wrong
    return [*_all_arrive(findings)] or [*_stuck(findings)] or [*_near_the_top(findings)]


def on_the_scale(plays: Sequence[Play], background: Background) -> list[str]:
    """A remark if a program seems to have given percentages or seconds as its rewards."""
    if background.scale != UNIT or background.origin.source == Source.TABLE:
        return []
    rewarded = {setup for setup in {play.setup for play in plays} if setup.goal == Goal()}
    scored = [play for play in plays if not play.reason and play.setup in rewarded]
    most = max((play.score or 0 for play in scored), default=0)
    if not 0 < most <= _PERCENT:
        return []
    return [
        f"No reward is above {round(most * ONE)}, and full marks is ONE ({ONE}), so the scale "
        "looks wrong. For a score in your own units, name it with maximise or minimise."
    ]


def _drift(findings: Findings) -> Iterator[str]:
    if findings.drift:
        drifted = words.drifted(findings.drift, findings.background.scale)
        yield f"{drifted} The verdict allows for that." if findings.verdict.choice else drifted


def _awaiting_trials(findings: Findings) -> Iterator[str]:
    """Remarks on arms that have changed and not been played since, as after `ucbot keep`."""
    contest, scale = findings.contest, findings.background.scale
    earlier = {entry.name: entry for entry in contest.replaced if entry.plays}
    for entry in contest.entries:
        if not entry.plays and entry.name in earlier and len(findings.series.trials):
            before = earlier[entry.name]
            yield (
                f"{entry.name} has not been played since it changed. Before that, its mean "
                f"{scale.name} was {scale.text(before.mean)} in {count(before.plays, 'trial')}."
            )


def _pooling(findings: Findings) -> Iterator[str]:
    spans = [(each.trials[0], each.trials[-1]) for each in findings.contest.entries if each.plays]
    changes = [
        moment
        for moment in findings.background.moments
        if moment.kind == "change" and any(a <= moment.after_trial < b for a, b in spans)
    ]
    if changes:
        often = f" {len(changes)} times, last" if len(changes) > 1 else ""
        yield (
            f"Settings changed{often} after trial "
            f"{changes[-1].after_trial} ({changes[-1].text}). Behaviours that did not start "
            "afresh have their trials pooled across that; `--leave-out` separates them."
        )


def _all_arrive(findings: Findings) -> Iterator[str]:
    reward, entries = findings.background.reward, findings.contest.entries
    if reward not in _UNTIMED:
        return
    arrivals = [play.number for play in findings.contest.plays if play.arrived]
    arriving = [
        entry.name
        for entry in entries
        if entry.plays >= _ENOUGH_TRIALS / 2
        and np.isin(entry.trials, arrivals).mean() >= _NEARLY_ALL
    ]
    if len(arriving) > 1:
        yield (
            f"The reward has stopped telling behaviours apart: {listed(arriving)} nearly "
            f"always arrive, and {reward} takes no account of how soon. "
            "`ucbot report --reward quick` judges these same trials by speed, and "
            "`ucbot set reward=quick` makes the robot learn by it."
        )


def _stuck(findings: Findings) -> Iterator[str]:
    rewards, trials, arms = findings.series.rewards, findings.series.trials, findings.series.entries
    if len(rewards) < _ENOUGH_TRIALS:
        return
    # A user's range may be far wider than the scores, so only its very ends are ends.
    near = _AT_END if findings.background.scale == UNIT else 0
    for end, remedy in enumerate(_REMEDIES):
        at_end = np.abs(rewards - end) <= near
        # Each unbroken stretch of such trials, as its first place and the one after its last.
        edges = np.flatnonzero(np.diff(at_end, prepend=False, append=False)).reshape(-1, 2)
        first, past = max(edges, key=lambda edge: edge[1] - edge[0], default=(0, 0))
        by_chance = len(rewards) * at_end.mean() ** (past - first)
        level = f"{findings.background.scale.value(float(end)):g}"
        # A learner may give nearly all its trials to one arm, so each arm counts once.
        shares = [at_end[arms == arm].mean() for arm in np.unique(arms)]
        if min(np.mean(shares), at_end.mean()) >= _NEARLY_ALL:
            on_rover = findings.background.origin.source == Source.ROVER
            cure = f"; {remedy}" if on_rover and findings.background.scale == UNIT else ""
            yield (
                f"The {findings.background.scale.name} is stuck at {level} in "
                f"{at_end.mean():.0%} of trials, so it does little to tell behaviours apart{cure}."
            )
        elif past - first >= _ENOUGH_TRIALS and by_chance < 0.001 and np.ptp(arms[first:past]):
            span = f"from trial {trials[first]} to {trials[past - 1]}"
            yield f"The {findings.background.scale.name} was stuck at {level} {span}."


def _near_the_top(findings: Findings) -> Iterator[str]:
    crowded = [
        entry.name
        for entry in findings.contest.entries
        if entry.plays >= _ENOUGH_TRIALS / 2 and entry.mean >= _NEAR_TOP
    ]
    if len(crowded) > 1 and findings.background.scale == UNIT and not findings.verdict.winner:
        yield (
            f"The reward has stopped telling behaviours apart: {listed(crowded)} earn "
            "nearly all that it can give. Make the task harder, or reward speed."
        )


def _exclusions(findings: Findings) -> Iterator[str]:
    if findings.counts["of_replaced_arms"]:
        yield "Replaced arms ran under other settings, so they are listed but not ranked."
    if retired := [entry.name for entry in findings.contest.retired]:
        yield f"Retired too soon to be ranked: {listed(retired)}."
    yield from remarks_on_trials(findings.reasons, findings.contest.experiment, findings.background)


def remarks_on_trials(reasons: Counter[str], experiment: int, background: Background) -> list[str]:
    """The remarks that suit both a contest and a tuning."""
    remarks = []
    if faults := [f"{r} ({n:,})" for r, n in reasons.most_common() if r not in (VOIDED, TRIED)]:
        remarks.append(f"Invalid trials: {', '.join(faults)}.")
    remarks += background.warnings
    if others := [str(number) for number in background.experiments if number != experiment]:
        remarks.append(
            f"This is experiment {experiment} alone. The log also holds {listed(others)}; "
            "choose with `--experiment`."
        )
    return remarks
