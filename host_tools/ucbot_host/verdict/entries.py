"""Trials as a verdict needs them: gathered by arm, and into contests."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ucbot.experiment.units import FAILURE
from ucbot_host.logs.trials import TRIED, Identity, Play, Setup
from ucbot_host.verdict.betting import Floats
from ucbot_host.verdict.scale import Scale

Integers = NDArray[np.int64]
Spans = Sequence[tuple[int, int]]  # the first and last trial of each

MIN_PLAYS = 3  # an arm with fewer has barely been played


@dataclass(frozen=True, eq=False)
class Entry:
    """The valid trials of one plan, which is usually one arm, oldest first."""

    name: str
    trials: Integers
    rewards: Floats
    after: Integers  # what ran before each; a contest's entries number the arms alike
    repeats: NDArray[np.bool_]  # whether each followed a trial of the same arm
    lost: int = 0
    uncounted: int = 0  # invalid or voided, whether lost or not
    identity: Identity = ()
    arms: tuple[int, ...] = ()  # as numbered now; empty if an arm has been replaced
    begun: Sequence[Play] = ()  # all its trials, whether they count or not

    @property
    def plays(self) -> int:
        return len(self.rewards)

    @cached_property
    def merits(self) -> Floats:
        """The rewards, but with a failure below every score."""
        failures = [play.number for play in self.begun if play.failed]
        if not failures:
            return self.rewards
        return np.where(np.isin(self.trials, failures), -np.inf, self.rewards)

    @cached_property
    def failed(self) -> int:
        return int(np.isinf(self.merits).sum())

    @cached_property
    def tossed(self) -> dict[Identity, list[int]]:
        """For each arm, the places of the trials for which a coin could have picked that one."""
        places: dict[Identity, list[int]] = defaultdict(list)
        for place, play in enumerate(play for play in self.begun if not play.reason):
            for arm in play.among:
                places[arm,].append(place)
        return dict(places)

    @property
    def has_worked(self) -> bool:
        return self.plays > self.failed

    @cached_property
    def mean(self) -> float:
        return float(self.rewards.mean()) if self.plays else 0.0


@dataclass
class Contest:
    """One experiment in one context. Replaced arms are kept apart, and never ranked."""

    setup: Setup  # the latest, which says which arms are current
    scale: Scale
    context: int
    situation: str
    plays: list[Play]  # valid or not, but for those left out
    left_out: list[int]  # their numbers
    entries: list[Entry] = field(default_factory=list)
    replaced: list[Entry] = field(default_factory=list)
    retired: list[Entry] = field(default_factory=list)  # too soon to be ranked

    @property
    def experiment(self) -> int:
        return self.setup.experiment


def is_among(trial: int, spans: Spans) -> bool:
    return any(first <= trial <= last for first, last in spans)


def merits_of(plays: Sequence[Play]) -> list[int]:
    """Whole numbers that put these trials in order, as the firmware's tests want them."""
    ranks = {reward: rank for rank, reward in enumerate(sorted({play.reward for play in plays}))}
    return [FAILURE if play.failed else ranks[play.reward] for play in plays]


def gather(
    plays: Iterable[Play], names: Mapping[str, str], expected: Iterable[Identity] = ()
) -> list[Entry]:
    """An entry for each plan that was expected or played. `names` has each arm's, by its id."""
    plans: dict[Identity, list[Play]] = defaultdict(list, {plan: [] for plan in expected})
    codes: dict[str, int] = {}
    for play in plays:
        if play.identity and play.reason != TRIED:
            plans[play.identity].append(play)
            codes.setdefault(play.after, len(codes))
    entries = []
    for identity, begun in plans.items():
        valid = [play for play in begun if not play.reason]
        entries.append(
            Entry(
                " then ".join(names[each] for each in identity),
                np.array([play.number for play in valid], np.int64),
                np.array([play.reward for play in valid], float),
                np.array([codes[play.after] for play in valid], np.int64),
                np.array([play.after == identity[0] for play in valid], bool),
                sum(play.lost for play in begun),
                len(begun) - len(valid),
                identity,
                begun=begun,
            )
        )
    return entries
