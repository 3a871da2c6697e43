"""The test for a check that 0.2.0 played: a fixed number of pairs of trials, and one look.

A gain is shown if its 95% interval lies above 0, unless the tuned values lost clearly more trials.
"""

import math

import numpy as np

from ucbot_host.verdict.betting import RISK, Floats

_SUBSETS = 4000
_UNEVEN = math.log(40)  # a log likelihood ratio that luck gives about one time in 200


def interval(differences: Floats) -> tuple[float, float]:
    """The gains that a test which flips the sign of each pair at random would not reject.

    Their ends are quantiles of the means of random subsets of the pairs (Hartigan, 1969).
    """
    chosen = np.random.default_rng(0).random((_SUBSETS, len(differences))) < 0.5
    sizes = chosen.sum(axis=1)
    means = np.sort(chosen[sizes > 0] @ differences / sizes[sizes > 0])
    place = int(_SUBSETS * RISK / 2) - 1 - int((sizes == 0).sum())  # an empty one shows nothing
    low, high = (means[place], means[-1 - place]) if place >= 0 else (-1, 1)
    return float(low), float(high)


def lost_unevenly(start: int, tuned: int, pairs: int) -> bool:
    """Whether the tuned values lost clearly more trials. That release logged a fall as lost."""
    excess = _fit(start, pairs) + _fit(tuned, pairs) - _fit(start + tuned, 2 * pairs)
    return tuned > start and excess >= _UNEVEN


def _fit(*counts: int) -> float:
    return sum(count * math.log(count / sum(counts)) for count in counts if count)
