"""What could explain a lead, other than the arms, when no coin chose the order of the trials.

Each doubt is a way to sort the trials into groups of like ones. To lift it, the lead must show
clearly within those groups.
"""

import math
from collections.abc import Callable, Sequence
from enum import Enum

import numpy as np

from ucbot_host.verdict.betting import RISK, Floats
from ucbot_host.verdict.entries import Entry, Integers

Pairs = Sequence[tuple[Entry, Entry]]  # the leader and one rival, on each robot
Scoring = Callable[[Entry, Entry], Floats]  # a figure for each of the leader's trials, then rival's
Grouping = Callable[[Entry, Entry], Integers]  # a group for each, likewise

_LEAST_TURNS = 5  # times that play passes from one of the two to the other
_FEW = 5  # trials; too few for one predecessor to sway an arm by more than chance does
_MOST_OF_A_LEAD = 0.6  # shuffled trials keep about 0.8 of it within groups, even when they are few
_LATEST = 4  # a quarter of each arm's trials are its latest


class Doubt(Enum):
    BLOCKS = "blocks"
    DRIFT = "drift"
    CARRY_OVER = "carry-over"
    SWITCHING = "switching"
    OVERTAKEN = "overtaken"


def doubt_about(pairs: Pairs, scoring: Scoring) -> Doubt | None:
    """The first doubt that the leader's lead does not lift."""
    if played_in_blocks(pairs):
        return Doubt.BLOCKS
    for doubt, grouping in GROUPINGS.items():
        if lead_within(pairs, scoring, grouping) <= 0:
            return doubt
    return Doubt.OVERTAKEN if is_overtaken(pairs, scoring) else None


def only_wants_trials(pairs: Pairs, scoring: Scoring) -> bool:
    """Whether most of the lead shows within every doubt's groups, even if not yet clearly.

    Splitting a few trials into groups weakens a test, however well they were shuffled. The lead is
    then unproved, but the order is not to blame.
    """
    if played_in_blocks(pairs) or is_overtaken(pairs, scoring):
        return False
    _, whole_lead, _, _ = _totals(pairs, scoring, _together)
    for grouping in GROUPINGS.values():
        _, lead, _, _ = _totals(pairs, scoring, grouping)
        if lead <= _MOST_OF_A_LEAD * whole_lead:
            return False
    return True


def played_in_blocks(pairs: Pairs) -> bool:
    return sum(turns(*pair) for pair in pairs) < _LEAST_TURNS


def turns(leader: Entry, rival: Entry) -> int:
    """How many times play passed from one of the two arms to the other."""
    is_leaders = np.concatenate([leader.trials, rival.trials]).argsort() < leader.plays
    return int(np.count_nonzero(is_leaders[1:] != is_leaders[:-1]))


def is_overtaken(pairs: Pairs, scoring: Scoring) -> bool:
    return lead_within(pairs, scoring, _latest) < 0


def lead_within(pairs: Pairs, scoring: Scoring, grouping: Grouping) -> int:
    """1 if the leader is clearly ahead within the groups, -1 if the rival is, and otherwise 0.

    This is a t-test that allows a look at any time: its Bayes factor must reach 1 / RISK.
    """
    weight, lead, squares, freedom = _totals(pairs, scoring, grouping)
    if squares < 1e-12:
        return 0
    explained = lead**2 / ((1 + weight) * squares)
    evidence = -(math.log1p(weight) + freedom * math.log1p(-explained)) / 2
    return int(np.sign(lead)) if evidence >= -math.log(RISK) else 0


def _totals(pairs: Pairs, scoring: Scoring, grouping: Grouping) -> list[float]:
    """The four figures of `_sums`, added up over the robots."""
    sums = [_sums(pair[0].plays, scoring(*pair), grouping(*pair)) for pair in pairs]
    return np.sum(sums, axis=0).tolist()


def _sums(leaders: int, scores: Floats, groups: Integers) -> Floats:
    """Sets each trial against its group's mean. The first `leaders` scores are the leader's.

    Gives the weight of the comparison, the leader's total lead, the sum of squares and the degrees
    of freedom. A group with only one of the two arms adds nothing.
    """
    sizes, totals = np.bincount(groups), np.bincount(groups, scores)
    ours = np.bincount(groups[:leaders], None, len(sizes))
    has_both = (ours > 0) & (ours < sizes)
    divisors = np.maximum(sizes, 1)
    group_means = totals / divisors
    errors = np.where(has_both[groups], scores - group_means[groups], 0)
    weight = (ours * (sizes - ours) / divisors).sum()
    return np.array([weight, errors[:leaders].sum(), errors @ errors, (sizes[has_both] - 1).sum()])


def _together(leader: Entry, rival: Entry) -> Integers:
    return np.zeros(leader.plays + rival.plays, np.int64)


def _periods(leader: Entry, rival: Entry) -> Integers:
    """Groups trials by time. With n trials there are about √n periods, of √n trials each."""
    places = np.concatenate([leader.trials, rival.trials]).argsort().argsort()
    return places * math.isqrt(len(places)) // len(places)


def _predecessors(leader: Entry, rival: Entry) -> Integers:
    """Groups trials by the arm that ran before. Rare predecessors share one group."""
    after = np.concatenate([leader.after, rival.after])
    ours = np.bincount(leader.after, None, after.max() + 1)
    is_common = np.maximum(ours, np.bincount(after) - ours) >= _FEW
    return np.where(is_common[after], after + 1, 0)


def _repeats(leader: Entry, rival: Entry) -> Integers:
    """Groups trials by whether they followed one of the same arm."""
    return np.concatenate([leader.repeats, rival.repeats]).astype(np.int64)


def _latest(leader: Entry, rival: Entry) -> Integers:
    """Puts both arms' latest trials in one group, and each arm's earlier ones apart."""
    groups = np.repeat([1, 2], [leader.plays, rival.plays])
    groups[leader.plays - leader.plays // _LATEST : leader.plays] = 0
    groups[len(groups) - rival.plays // _LATEST :] = 0
    return groups


GROUPINGS: dict[Doubt, Grouping] = {
    Doubt.DRIFT: _periods,
    Doubt.CARRY_OVER: _predecessors,
    Doubt.SWITCHING: _repeats,
}


def ranks(*entries: Entry) -> Floats:
    """For each trial of these, the share of them all that it beats. A tie counts a half."""
    merits = np.concatenate([entry.merits for entry in entries])
    return counts_beaten(merits) / len(merits)


def counts_beaten(scores: Floats) -> Floats:
    """For each score, how many of them it beats. A tie counts a half, even with itself."""
    _, levels, ties = np.unique(scores, return_inverse=True, return_counts=True)
    return (ties.cumsum() - ties / 2)[levels]


def rewards_with(margin: float) -> Scoring:
    """The rewards, with the leader's raised by the margin."""
    return lambda leader, rival: np.concatenate([leader.rewards + margin, rival.rewards])
