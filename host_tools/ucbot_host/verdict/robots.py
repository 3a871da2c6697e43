"""One verdict for a class of robots. All their trials count, each against its own robot's."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

import numpy as np

from ucbot_host.base.names import listed
from ucbot_host.logs.trials import Identity
from ucbot_host.verdict.entries import Contest, Entry
from ucbot_host.verdict.judge import MARGIN, Hearing
from ucbot_host.verdict.outcome import Outcome, Verdict

# Each robot's contest and its own verdict. All have played the same two or more arms.
Robots = Mapping[str, tuple[Contest, Verdict]]


def class_means(robots: Robots) -> dict[Identity, float]:
    """Each arm's mean over the robots, on the first one's scale. Each robot counts once."""
    arms = zip(*_lined_up(robots), strict=True)
    return {entries[0].identity: fmean(entry.mean for entry in entries) for entries in arms}


def judge_class(robots: Robots, margin: float = MARGIN) -> Verdict:
    if detail := _disagreement(robots):
        return Verdict(Outcome.SPLIT, "Class verdict withheld", detail)
    first, _ = next(iter(robots.values()))
    verdict = Hearing(_lined_up(robots), margin, first.scale).verdict()
    headline = verdict.headline
    if not headline.startswith(tuple(entry.name for entry in first.entries)):
        headline = headline[0].lower() + headline[1:]
    detail = f"{verdict.detail} All the robots' trials count, each against its own robot's."
    if verdict.more_trials:
        each = math.ceil(verdict.more_trials / len(robots))
        detail += f" The forecast is for the whole class: about {each:,} on each robot."
    return replace(verdict, headline=f"Across the class, {headline}", detail=detail)


def _lined_up(robots: Robots) -> list[list[Entry]]:
    """Each robot's entries, in the first one's order and on its scale.

    Scores with no range have a scale for each robot. A failure is the worst that any has seen.
    """
    contests = [contest for contest, _ in robots.values()]
    first = contests[0]
    worst = min(first.scale.reward(contest.scale.value(0.0)) for contest in contests)

    def moved(entry: Entry, contest: Contest) -> Entry:
        if first.scale.bounded:
            return entry
        rewards = first.scale.reward(contest.scale.value(entry.rewards))
        return replace(entry, rewards=np.where(np.isinf(entry.merits), worst, rewards))

    tables = [{e.identity: moved(e, contest) for e in contest.entries} for contest in contests]
    return [[table[entry.identity] for entry in first.entries] for table in tables]


def _disagreement(robots: Robots) -> str:
    winners: dict[Identity, str] = {}
    for robot, (contest, verdict) in robots.items():
        for entry in contest.entries:
            if entry.name == verdict.choice and verdict.outcome != Outcome.GOOD_ENOUGH:
                winners.setdefault(entry.identity, f"{entry.name} is {verdict.outcome} on {robot}")
    if len(winners) < 2:
        return ""
    return f"The robots disagree: {listed(list(winners.values()))}."
