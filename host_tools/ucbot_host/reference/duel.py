"""The duel between two arms, in floating point."""

import math
from collections.abc import Sequence
from statistics import fmean

PURSES = (0.2, 0.2), (0.5, 0.5), (1, 0.7), (2, 0.8), (4, 0.95), (16, 1)  # each a gain and a limit


def standing(score: float, *recent: Sequence[float]) -> float:
    """From -1 to 1. `recent` has the scores to set it against, for each of the two arms."""
    return fmean(_lead_over(score, scores) for scores in recent)


def _lead_over(score: float, others: Sequence[float]) -> float:
    """The share of the others that a score beats, less the share that beat it."""
    wins = len([other for other in others if score > other])
    losses = len([other for other in others if score < other])
    return (wins - losses) / max(len(others), 1)


class Duel:
    def __init__(self) -> None:
        self.purses = [[1.0] * len(PURSES), [1.0] * len(PURSES)]
        self.signed: list[float] = []

    def bet(self, played: int, standing: float, chances: Sequence[float] = (1, 1)) -> None:
        payout = chances[1 - played] / max(chances)
        for purse, (gain, limit) in enumerate(PURSES):
            stake = max(-limit, min(gain * standing, limit)) * payout
            self.purses[played][purse] *= 1 + stake
            self.purses[1 - played][purse] *= 1 - stake
        self.signed.append(-standing * payout if played else standing * payout)

    def wealth(self, side: int) -> float:
        return fmean(self.purses[side])

    def deviations(self) -> float:
        return sum(self.signed) / (math.hypot(*self.signed) or 1)
