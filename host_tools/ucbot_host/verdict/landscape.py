"""A smooth surface through the rewards of one behaviour at many settings.

It is a Gaussian process with a term for each parameter and for each pair of them, written as a
linear regression so that its cost grows only in step with the trials. It estimates nothing where
too few trials lie near. Its bands are measured (bench/landscape.py), and not proved.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucbot_host.logs.trials import Play, Values
from ucbot_host.verdict.betting import Floats
from ucbot_host.verdict.doubts import counts_beaten

MIN_TRIALS = 8
YES, UNCLEAR = "yes", "not clearly"

_NEAR = 0.1  # of a range
_NEAR_TRIALS = 3  # an estimate along one parameter needs this many near it
_SMOOTHNESS = 0.7  # the share of a range over which rewards stay alike
_SHAPES, _PAIR_SHAPES = 7, 3  # that one parameter's term may mix, alone and in a pair
_PRIOR_SIZES = 0.35, 0.1  # of those terms, as shares of the rewards' deviation
_PRIOR_WEIGHT = 1  # keeps a term from being ruled out altogether, and its band from vanishing
_ROUNDS = 20
_OUTLYING = 3  # deviations from the surface
_MOST_OUTLIERS = 0.05  # of the trials; more than that are part of the landscape
_BAND = 2.5  # standard errors
_RISK = 0.025  # that the test finds an idle parameter to matter, were the surface's form right
_TUNER_RISK = 0.01  # less, as a tuner's choices follow earlier scores, which loosens the test
_FLIPS = 2000
_FLIPPED_GROUPS = 200  # with more trials than this, some flip together


@dataclass(frozen=True)
class Dimension:
    """One parameter of a landscape."""

    name: str
    levels: Sequence[Any]  # its words, or the rising values at which to work the surface out
    by_ratio: bool = False

    @cached_property
    def is_choice(self) -> bool:
        return any(isinstance(level, str) for level in self.levels)

    def places(self, values: Sequence[Any]) -> Floats:
        """Where values lie on a plot's axis. Words lie at 0, 1, 2 and so on."""
        if self.is_choice:
            values = [self.levels.index(value) for value in values]
        return np.array(values, float)

    def shares(self, values: Sequence[Any]) -> Floats:
        """How far along the range values lie, from 0 to 1. Words are a whole range apart."""
        places = self.places([self.levels[0], self.levels[-1], *values])
        if self.is_choice:
            return places[2:]
        if self.by_ratio:
            places = np.log(places)
        return (places[2:] - places[0]) / (places[1] - places[0])

    def features(self, values: Sequence[Any]) -> Floats:
        """The height of each of its shapes at these values, a row to a value."""
        at, levels = self.shares(values), self.shares(self.levels)
        return np.column_stack([np.interp(at, levels, shape) for shape in self.shapes])

    @cached_property
    def shapes(self) -> Floats:
        """The likeliest smooth curves over the levels, a row each, sized by how likely they are.

        They are the leading eigenvectors of a Matérn 3/2 kernel, less its mean. Words have no
        neighbours, so each is free of the rest.
        """
        levels = self.shares(self.levels)
        apart = 3**0.5 * np.abs(levels - levels[:, None]) / _SMOOTHNESS
        kernel, count = (1 + apart) * np.exp(-apart), min(_SHAPES, len(levels) - 1)
        if self.is_choice:
            kernel, count = np.eye(len(levels)), len(levels) - 1
        centring = np.eye(len(levels)) - 1 / len(levels)
        sizes, shapes = np.linalg.eigh(centring @ kernel @ centring)
        scaled = shapes * np.sqrt(sizes.clip(0) * len(levels) / sizes.sum())
        return scaled.T[::-1][:count]


class Estimate(NamedTuple):
    """Mean rewards with their band. All three are NaN where trials give no support."""

    means: Floats
    lows: Floats
    highs: Floats


@dataclass(frozen=True)
class Effect:
    """The reward at each level of one parameter, with the others held still."""

    dimension: Dimension
    estimate: Estimate
    size: float | None  # from the worst level to the best; None unless two have an estimate
    clear: bool  # whether it is shown to matter

    @property
    def matters(self) -> str:
        return YES if self.clear else UNCLEAR


class Regression:
    """A surface through some heights. The sizes of its terms and of the noise are learnt too."""

    def __init__(self, terms: list[Floats], dimensions: int, heights: Floats) -> None:
        self._features = features = np.hstack(terms)
        self._centre, self._unit = heights.mean(), max(heights.std(), 1e-9)
        heights = (heights - self._centre) / self._unit
        term_of = np.repeat(np.arange(len(terms)), [term.shape[1] for term in terms])
        prior = np.repeat([10, *_PRIOR_SIZES], [1, dimensions, len(terms) - 1 - dimensions]) ** 2
        gram, moments = features.T @ features, features.T @ heights
        variances, noise = prior, 1.0
        for _ in range(_ROUNDS):  # the weights, then the sizes that they suggest, by turns
            self._noise = noise
            self._spread = np.linalg.inv(gram / noise + np.diag(1 / variances[term_of]))
            self._weights = self._spread @ moments / noise
            settled = 1 - self._spread.diagonal() / variances[term_of]  # by the data, 0 to 1
            squares = np.bincount(term_of, self._weights**2) + _PRIOR_WEIGHT * prior
            variances = squares / (np.bincount(term_of, settled) + _PRIOR_WEIGHT)
            errors = heights - features @ self._weights
            noise = (errors @ errors + 1) / (len(heights) - settled.sum() + 1)
        self._pulls = features @ self._spread / self._noise  # of each trial on each weight
        self.leverages = (self._pulls * features).sum(axis=1)
        # What each trial would be expected to earn, going by the other trials alone.
        self.expected = self._centre + self._unit * (heights - errors / (1 - self.leverages))

    def allow_for(self, heights: Floats) -> None:
        """Adds doubt near the trials that stray furthest, as noise is seldom alike everywhere."""
        excess = (((heights - self.expected) / self._unit) ** 2 - self._noise).clip(0)
        self._spread = self._spread + self._pulls.T * excess @ self._pulls

    def unexplained(self, columns: Floats) -> Floats:
        """The part of some quantities, a row to a trial, that these terms do not explain."""
        columns = columns - columns.mean(axis=0)
        return columns - self._features @ (self._pulls.T @ columns)

    def means(self, features: Floats) -> Floats:
        return self._centre + self._unit * features @ self._weights

    def standard_errors(self, features: Floats) -> Floats:
        return self._unit * np.sqrt(((features @ self._spread) * features).sum(axis=1).clip(0))


class Surface:
    def __init__(self, dimensions: Sequence[Dimension], plays: Sequence[Play]) -> None:
        """Each play has its reward set, and a value for every dimension."""
        self.dimensions, self.plays = dimensions, plays
        self.rewards = np.array([play.reward for play in plays])
        self._alone = self._features_alone([play.values for play in plays])
        terms = _terms(self._alone, len(plays))
        usual = self.rewards.clip(*np.quantile(self.rewards, [_MOST_OUTLIERS, 1 - _MOST_OUTLIERS]))
        for _ in range(2):
            usual = self._without_outliers(Regression(terms, len(dimensions), usual).expected)
        self._fit = Regression(terms, len(dimensions), usual)
        self._fit.allow_for(self.rewards)

    def tried(self, dimension: Dimension) -> list[Any]:
        """Its value in each trial."""
        return [play.values[dimension.name] for play in self.plays]

    def heights(self, settings: Sequence[Values]) -> Floats:
        """The surface at settings that were tried."""
        return self._within_seen(self._fit.means(self._features(settings)))

    def estimate(self, around: Values, *varied: Dimension) -> Estimate:
        """The surface along one dimension, or over two, with the rest held at `around`."""
        names = [each.name for each in varied]
        points = product(*(each.levels for each in varied))
        features = self._features([{**around, **dict(zip(names, p, strict=True))} for p in points])
        near = self._has_trials_near(varied)
        means = self._fit.means(features).reshape(near.shape)
        reach = _BAND * self._fit.standard_errors(features).reshape(near.shape)
        # A band that is wider than all the rewards seen says nothing.
        supported = near & (2 * reach < max(np.ptp(self.rewards), 1e-6))
        means = np.where(supported, self._within_seen(means), np.nan)
        return Estimate(means, means - reach, means + reach)

    def effect(self, around: Values, dimension: Dimension) -> Effect:
        estimate = self.estimate(around, dimension)
        means, lows, highs = (each[np.isfinite(estimate.means)] for each in estimate)
        size = float(np.ptp(means)) if len(means) > 1 else None
        # The band shows a large effect from the few far trials that a tuner plays. It takes the
        # test on ranks to find a small one among many.
        is_plain = bool(size) and lows.max() > highs.min()
        return Effect(dimension, estimate, size, bool(is_plain) or self._shows_in_ranks(dimension))

    def _shows_in_ranks(self, dimension: Dimension) -> bool:
        """Whether what the other parameters leave unexplained follows this one's shapes.

        It must follow them more closely than it does once each trial's sign is flipped at random.
        No outlier can sway ranks far.
        """
        place, ranks = self.dimensions.index(dimension), counts_beaten(self.rewards)
        others = self._alone[:place] + self._alone[place + 1 :]
        without = Regression(_terms(others, len(ranks)), len(others), ranks)
        left = without.unexplained(ranks)
        limit = np.quantile(np.abs(left), 0.85)
        # A bend is less likely than a slope, but should not be lost beside it.
        weights = np.linalg.norm(dimension.shapes, axis=1) ** -0.75
        shapes = without.unexplained(self._alone[place] * weights)
        agreement = left.clip(-limit, limit)[:, None] * shapes
        # A fit takes up some of each trial's noise, which chance must be given back.
        restored = agreement / np.sqrt(1 - without.leverages)[:, None]
        groups = np.zeros((_FLIPPED_GROUPS, len(weights)))
        np.add.at(groups, np.arange(len(ranks)) % _FLIPPED_GROUPS, restored)
        signs = np.random.default_rng(0).choice([-1, 1], (_FLIPS, _FLIPPED_GROUPS))
        by_chance = np.linalg.norm(signs @ groups, axis=1)
        risk = _TUNER_RISK if self.plays[0].setup.tunes else _RISK
        return bool((by_chance >= np.linalg.norm(agreement.sum(axis=0))).mean() < risk)

    def _without_outliers(self, expected: Floats) -> Floats:
        """The rewards, with the few that stray furthest pulled in. A failure counts in full."""
        strays = self.rewards - expected
        deviation = 1.48 * np.median(np.abs(strays))
        limit = max(_OUTLYING * deviation, np.quantile(np.abs(strays), 1 - _MOST_OUTLIERS))
        failed = [play.failed for play in self.plays]
        return np.where(failed, self.rewards, expected + strays.clip(-limit, limit))

    def _within_seen(self, means: Floats) -> Floats:
        return means.clip(self.rewards.min(), self.rewards.max())

    def _has_trials_near(self, varied: Sequence[Dimension]) -> NDArray[np.bool_]:
        """Whether trials lie near each level, or pair of levels, and not all on one side of it."""
        near = []
        for dimension in varied:
            tried = dimension.shares(self.tried(dimension))
            levels = dimension.shares(dimension.levels)[:, None]
            inside = (tried.min() <= levels) & (levels <= tried.max())
            near.append(inside & (np.abs(levels - tried) <= _NEAR))
        if len(near) == 1:
            return near[0].sum(axis=1) >= _NEAR_TRIALS
        return near[0] @ near[1].T

    def _features_alone(self, settings: Sequence[Values]) -> list[Floats]:
        return [each.features([one[each.name] for one in settings]) for each in self.dimensions]

    def _features(self, settings: Sequence[Values]) -> Floats:
        return np.hstack(_terms(self._features_alone(settings), len(settings)))


def _terms(alone: list[Floats], rows: int) -> list[Floats]:
    """The features of the constant, of each parameter alone and of each pair."""
    pairs = [
        (one[:, :_PAIR_SHAPES, None] * other[:, None, :_PAIR_SHAPES]).reshape(rows, -1)
        for one, other in combinations(alone, 2)
    ]
    return [np.ones((rows, 1)), *alone, *pairs]


@dataclass(frozen=True, eq=False)
class SurfaceView:
    """A surface, seen from the best setting that was found."""

    surface: Surface
    best: Values
    start: Values | None = None  # a tuning's

    @cached_property
    def effects(self) -> list[Effect]:
        """Those that matter come first, and then the largest."""
        effects = [self.surface.effect(self.best, each) for each in self.surface.dimensions]
        return sorted(effects, key=lambda effect: (effect.clear, effect.size or 0), reverse=True)
