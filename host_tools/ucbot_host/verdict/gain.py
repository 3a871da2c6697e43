"""The verdict on a tuning: what the firmware's check decided, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from ucbot import ONE
from ucbot.experiment.decision import BY_COIN, CHECK_START, CHECK_TUNED, SEARCH, Decision
from ucbot.experiment.planners.check import START, TUNED, Check
from ucbot.experiment.units.parameters import Words
from ucbot.tuner.axis import END
from ucbot_host.base.names import assignments
from ucbot_host.base.output import count
from ucbot_host.logs.trials import Play
from ucbot_host.logs.tuning import TuningRun
from ucbot_host.verdict import betting, pairs, words
from ucbot_host.verdict.betting import Floats
from ucbot_host.verdict.entries import Spans, is_among, merits_of
from ucbot_host.verdict.outcome import Outcome, Verdict
from ucbot_host.verdict.scale import AS_PLAYED, Scale, Yardstick, put_on_scale
from ucbot_host.verdict.steps import ANY_ROVER, Origin, after_tuning

_AT_END = 0.02  # of a range


@dataclass(frozen=True)
class Gain:
    """In mean reward. The interval needs a range, unless the check was played in pairs."""

    mean: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class GainCheck:
    """What a tuning recommends, and how that did against the values that it started from."""

    tuning: TuningRun
    scale: Scale
    plays: Sequence[Play]  # all of the tuning's, valid or not, but for those left out
    start_trials: Sequence[Play]  # the check's trials of the starting values, scored or failed
    tuned_trials: Sequence[Play]
    decision: Check | None  # None for a check in pairs

    @cached_property
    def rewards(self) -> tuple[Floats, Floats]:
        """Those of the starting values, then those of the tuned ones."""
        start, tuned = self.start_trials, self.tuned_trials
        return np.array([play.reward for play in start]), np.array([play.reward for play in tuned])

    def lost(self, stage: int) -> int:
        """How many of one side's trials in the check were spoilt or voided."""
        checking = takewhile(lambda play: play.stage != SEARCH, reversed(self.plays))
        return sum(play.lost for play in checking if play.stage == stage)

    @cached_property
    def gain(self) -> Gain | None:
        start, tuned = self.rewards
        if not (self.tuning.checked and len(start) and len(tuned)):
            return None
        mean = float(tuned.mean() - start.mean())
        if not self.decision:
            return Gain(mean, *pairs.interval(tuned - start))
        if not self.scale.bounded:
            return Gain(mean)
        (least, most), (low, high) = betting.interval(start, 2), betting.interval(tuned, 2)
        return Gain(mean, low - most, high - least)


def check_of(
    tuning: TuningRun, leave_out: Spans = (), yardstick: Yardstick = AS_PLAYED
) -> GainCheck:
    kept = [play for play in tuning.plays if not is_among(play.number, leave_out)]
    plays, scale = put_on_scale(kept, tuning.setup.goal, yardstick)
    valid = {play.number: play for play in plays if not play.reason}
    starts, tuneds = (
        [play.number for play in tuning.check_trials if play.stage == stage]
        for stage in (CHECK_START, CHECK_TUNED)
    )
    decision: Check | None = tuning.check
    if tuning.check.in_pairs and not tuning.check.played:
        # A pair is left out if either of its trials is.
        whole = [pair for pair in zip(starts, tuneds, strict=False) if valid.keys() >= set(pair)]
        starts, tuneds, decision = [a for a, _ in whole], [b for _, b in whole], None
    elif leave_out or yardstick != AS_PLAYED:
        trials = [valid[play.number] for play in tuning.check_trials if play.number in valid]
        decision = _decided_again(tuning.check, trials)
    start, tuned = ([valid[n] for n in numbers if n in valid] for numbers in (starts, tuneds))
    return GainCheck(tuning, scale, plays, start, tuned, decision)


def _decided_again(robots: Check, trials: Sequence[Play]) -> Check:
    """What the robot's check would have made of just these trials, with these rewards."""
    check = Check(robots.budget)
    check.earlier = robots.earlier
    for play, merit in zip(trials, merits_of(trials), strict=True):
        check.learn(Decision(b"\0", 0, BY_COIN, play.stage), round(play.reward * ONE), merit)
    while check.left() and check.played < robots.played:
        check.skip()
    return check


def judge_gain(tuning: TuningRun, origin: Origin = ANY_ROVER) -> Verdict:
    return judge_check(check_of(tuning), origin)


def judge_check(check: GainCheck, origin: Origin) -> Verdict:
    verdict, tuning = _weigh(check), check.tuning
    detail = " ".join([verdict.detail, *_ends(tuning)])
    next_step = after_tuning(verdict, origin, tuning)
    return replace(verdict, detail=detail, next_step=next_step)


def _weigh(check: GainCheck) -> Verdict:
    tuning, name = check.tuning, check.tuning.name
    if not tuning.setup.parameters:
        detail = "This table does not say which values are best so far; name the log's folder."
        return Verdict(Outcome.UNCHECKED, f"The tuning of {name} is unfinished", detail)
    if not tuning.best:
        failed = any(play.failed for play in check.plays)
        detail = "No setting has been seen to work." if failed else "No trial has a score."
        return Verdict(Outcome.UNCHECKED, f"There is nothing to recommend for {name}", detail)
    if check.gain:
        return _by_coin(check, check.gain, check.decision) if check.decision else _in_pairs(check)
    if tuning.checked:
        return _no_gain(tuning, "Too few trials of the check have a score.", is_worse=False)
    proof = "It is unchecked"
    if budget := tuning.check.budget:
        done = len(check.start_trials) + len(check.tuned_trials)
        proof = f"The tuning ends by checking it in up to {budget} trials, of which {done} are in"
    detail = f"This is the tuner's own estimate, which flatters it. {proof}."
    text = words.setting(f"So far, {name} does best with", tuning.best, detail)
    return Verdict(Outcome.UNCHECKED, *text)


def _by_coin(check: GainCheck, gain: Gain, decision: Check) -> Verdict:
    tuning, scale, (start, tuned) = check.tuning, check.scale, check.rewards
    figures = (
        f"In {count(len(start) + len(tuned), 'fresh trial')}, picked by a coin, {_means(check)}"
    )
    failures = [sum(p.failed for p in side) for side in (check.start_trials, check.tuned_trials)]
    if any(failures):
        figures += (
            f" They failed in {failures[1]} of {len(tuned)}, and the starting ones in "
            f"{failures[0]} of {len(start)}; a failure counts as the worst."
        )
    if lost := check.lost(CHECK_TUNED):
        figures += f" This leaves out {count(lost, 'spoilt or voided trial')} of these values."
    typical = float(np.median(tuned) - np.median(start))
    if decision.winner == START:
        beaten = f"The starting values usually beat them{words.typically(-typical, scale)}."
        return _no_gain(tuning, f"{beaten} {figures}", is_worse=True)
    if decision.winner != TUNED or tuning.best == tuning.start:
        return _no_gain(tuning, figures, is_worse=False)
    wins = f"usually beat the starting ones{words.typically(typical, scale)}"
    if not decision.shows_gain():
        detail = f"They {wins}, but are behind on average, so they are not recommended. {figures}"
        headline = f"Tuning made {tuning.name} worse on average"
        return replace(_no_gain(tuning, detail, is_worse=True), headline=headline)
    if gain.low is not None and gain.low > 0:
        average = f"Their true mean is better too, by at least {scale.amount(gain.low)}."
    else:
        average = "A gain on average is not proved."
        if not failures[1]:
            average += f" {words.unseen(len(tuned))}"
    detail = f"These values {wins}, with {words.CONFIDENCE} confidence. {figures} {average}"
    claim = f"{tuning.name} usually does better with"
    return Verdict(Outcome.GAIN, *words.setting(claim, tuning.best, detail))


def _in_pairs(check: GainCheck) -> Verdict:
    tuning, scale, (start, tuned) = check.tuning, check.scale, check.rewards
    mean, (low, high) = float(np.mean(tuned - start)), pairs.interval(tuned - start)
    figures = (
        f"In {count(len(start), 'fresh pair')} of trials, each in a random order, {_means(check)} "
        f"The gain is {scale.change(mean)}, and with {words.CONFIDENCE} confidence it lies "
        f"between {scale.change(low)} and {scale.change(high)}."
    )
    if low <= 0 or tuning.best == tuning.start:
        return _no_gain(tuning, figures, is_worse=high < 0)
    start_lost, tuned_lost = check.lost(CHECK_START), check.lost(CHECK_TUNED)
    if pairs.lost_unevenly(start_lost, tuned_lost, len(start)):
        detail = (
            f"{_found(tuning)} They lost {count(tuned_lost, 'trial')} of the check to faults or "
            f"voids, and the starting ones {start_lost}, which could explain their lead."
        )
        return Verdict(Outcome.SPOILT, "Verdict withheld", detail)
    claim = f"{tuning.name} does better with"
    return Verdict(Outcome.GAIN, *words.setting(claim, tuning.best, figures))


def _no_gain(tuning: TuningRun, detail: str, is_worse: bool) -> Verdict:
    what = f"made {tuning.name} worse" if is_worse else f"showed no gain for {tuning.name}"
    detail = f"{_found(tuning)} {detail}"
    return Verdict(Outcome.NO_GAIN, f"Tuning {what}", detail, rejected=is_worse)


def _found(tuning: TuningRun) -> str:
    return f"The best values that it found are {assignments(tuning.best, ', ')}."


def _means(check: GainCheck) -> str:
    start, tuned = (check.scale.text(float(side.mean())) for side in check.rewards)
    earned = "earned" if check.scale.name == "reward" else f"had a mean {check.scale.name} of"
    return f"these values {earned} {tuned} against {start} for the starting ones."


def _ends(tuning: TuningRun) -> Iterator[str]:
    ends = []
    for each in tuning.setup.parameters:
        key, value = each.name, tuning.best.get(each.name)
        if value is None or isinstance(each, Words):
            continue
        near = _AT_END * (each.value(each.high) - each.value(each.low))
        if key.endswith("_mm_s") and abs(value) >= tuning.setup.top_speed - near:
            yield (
                f"The best {key} lies at the end of its range, the robot's top speed; only a "
                "higher max_duty_pct would allow more."
            )
        elif not _AT_END < each.place(each.code(value)) / END < 1 - _AT_END:
            ends.append(f"{key} ({each})")
    if ends:
        yield (
            f"The best value lies at the end of its range for {', '.join(ends)}, so a better one "
            "may lie beyond."
        )
