"""The planner for ranges: a search with the tuner, and then a check of what it found.

The check's trials teach the tuner nothing, unless a larger budget later makes them part of the
search.
"""

from ucbot.bandit.fixed import draw
from ucbot.experiment.decision import BY_COIN, SEARCH, Decision
from ucbot.experiment.planners.check import STAGES, START, TUNED, Check, terms_of
from ucbot.experiment.planners.planner import Planner
from ucbot.experiment.units import FAILURE
from ucbot.experiment.units.parameters import parameters_of
from ucbot.tuner import Tuner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

LEAST_TRIALS = 40
LEAST_PAIRS = 8  # a check's budget is counted in twos, and fewer trials could show nothing
_OPTIONS = ("ranges", "start", "trials", "earlier", "pairs", "seed", "score", "kin")
_STALE_TRIALS = 10
_ATTEMPTS = 2  # spoilt trials running, after which it gives up on a setting


def pairs_for(trials: int) -> int:
    return min(30, trials // 5)


def budget_options(trials: int, earlier: int) -> "dict[str, int]":
    """The options for a budget of `trials`, the check included, that follows `earlier` ones."""
    options = {"trials": earlier + trials, "pairs": pairs_for(trials)}
    if earlier:
        options["earlier"] = earlier
    return options


class Tuning(Planner):
    def __init__(self, options: "dict[str, Any]") -> None:
        """Only "ranges" is needed: each a name, then its range. With no "trials" it never ends."""
        for key in options:
            if key not in _OPTIONS:
                raise ValueError("a tuning has no option %s" % key)
        self.parameters = parameters_of(options)
        self.names = [parameter.name for parameter in self.parameters]
        self._seed = options.get("seed", 0)
        self.start = self._starting_values(options.get("start", {}))
        # The check may be against values outside the ranges, but the search keeps within them.
        starts = zip(self.parameters, self.start)
        within = [min(max(code, each.low), each.high) for each, code in starts]
        self.tuner = Tuner(self.parameters, self._seed, within)
        self.kin = options.get("kin", ())  # the identities of arms that are settings of this one
        self.borrowed = 0  # how many of their trials it has been given
        self.budget: Any = options.get("trials")
        pairs = 0
        if self.budget is not None:
            if not isinstance(self.budget, int) or self.budget < LEAST_TRIALS:
                raise ValueError("a tuning needs at least %d trials" % LEAST_TRIALS)
            pairs = options.get("pairs", pairs_for(self.budget))
            if pairs not in range(LEAST_PAIRS, self.budget // 2):
                raise ValueError("pairs must be from %d to half of the trials" % LEAST_PAIRS)
        self.check = Check(2 * pairs)
        self._terms = self._earlier_terms = terms_of(options)
        self._count = self._total = 0  # of the scored and failed trials, and of their rewards
        self._spoilt = 0  # how many of the latest trials were, running
        self._best: tuple[int, ...] = ()
        self._best_at = 0  # the count at which that was worked out

    def _starting_values(self, start: "dict[str, Any]") -> "tuple[int, ...]":
        if not isinstance(start, dict) or not all(name in self.names for name in start):
            raise ValueError("start must give values, by name, for some of %r" % self.names)
        return tuple(
            each.code(start[each.name]) if each.name in start else each.middle()
            for each in self.parameters
        )

    def decide(self, context: int) -> Decision:
        if not self.searching:
            toss = 0x3FFFFFFF - self._count - self.check.played  # the tuner draws from 0 upwards
            side = draw(self._seed % 0x3FFFFFFF, toss) & 1
            values = self._best_values() if side == TUNED else self.start
            return Decision(b"\0", 0, BY_COIN, STAGES[side], values)
        if self._spoilt >= _ATTEMPTS:
            return Decision(b"\0", values=self.tuner.wander(self._best_values(), self._spoilt))
        return Decision(b"\0", values=self.tuner.select())

    def learn(self, decision: Decision, reward: int, merit: int = 0) -> None:
        if decision.stage == SEARCH:
            self._teach(decision.values, merit)
        else:
            self.check.learn(decision, reward, merit)
        self._count += 1
        self._total += reward
        self._spoilt = 0

    def borrow(self, values: "Sequence[int]", merit: int) -> None:
        """Take a scored or failed trial of one of its kin. That spends none of the budget."""
        self.borrowed += 1
        self._teach(values, merit)

    def _teach(self, values: "Sequence[int]", merit: int) -> None:
        if self.tuner.covers(values):  # or else a range has since been narrowed
            self.tuner.update(values, None if merit == FAILURE else merit)

    def restate(self, decision: Decision, options: "dict[str, Any]") -> None:
        """The trials of an earlier check become part of the search."""
        terms = terms_of(options)
        if decision.stage != SEARCH and terms != self._terms:
            decision.stage = SEARCH
            if terms != self._earlier_terms:
                self._earlier_terms = terms
                self.check.earlier += 1

    def spoil(self, decision: Decision) -> None:
        """A spoilt trial is played again, but not for ever: the values may be the cause."""
        self._spoilt += 1
        if self._spoilt < _ATTEMPTS:
            return
        if decision.stage != SEARCH:
            self.check.skip()
            self._spoilt = 0
        elif self._spoilt == _ATTEMPTS and self.tuner.covers(decision.values):
            self.tuner.give_up(decision.values)
            self._best = ()

    def rescale(self, convert: "Callable[[int], int]") -> None:
        """Move the sums of rewards to a new scale. The tuner goes by the scores' order alone."""
        self.check.rescale(convert)
        self._total = self._count * convert(self.mean(0))

    @property
    def searching(self) -> bool:
        return self.budget is None or self._left_to_search() > 0

    def _left_to_search(self) -> int:
        """The search's trials to come: none once a check has begun, even if some are voided."""
        return 0 if self.check.has_begun else max(self.budget - self.check.budget - self._count, 0)

    @property
    def retired(self) -> "Sequence[int]":  # type: ignore[override]
        return () if self.searching or self.check.left() else (0,)

    def recommend(self) -> "tuple[int, Sequence[int], bool] | None":
        if not self._has_worked():
            return None
        if self.retired and self.check.shows_gain():
            return 0, self._best_values(), True
        if self.retired and self.check.has_worked(START):
            return 0, self.start, False
        return 0, self._best_values(), False

    def best(self) -> "dict[str, Any]":
        """The best value that it has found for each parameter."""
        return self.named(self._best_values())

    def named(self, values: "Sequence[int]") -> "dict[str, Any]":
        """The user's values for these codes, by name."""
        return {each.name: each.value(code) for each, code in zip(self.parameters, values)}

    def codes(self, values: "dict[str, Any]") -> "tuple[int, ...]":
        """The reverse of `named`. It is empty if a value has no code, as a word not in its list."""
        try:
            return tuple(each.code(values.get(each.name)) for each in self.parameters)
        except ValueError:
            return ()

    def progress(self, hurried: bool = False) -> "dict[str, Any]":
        """How far it has got. If `hurried`, the best values may be a few trials old."""
        stage = "searching" if self.searching else "checking"
        if self.retired:
            stage = "finished"
        worked = self._has_worked()
        return {
            "best": self._best_values(hurried and self.searching) if worked else None,  # as codes
            "played": self._count,
            "borrowed": self.borrowed,
            "budget": self.budget,
            "left": self._left(),
            "stage": stage,
            "gain": self.check.shows_gain(),
            "worse": self.check.winner == START,
        }

    def count(self, arm: int) -> int:
        return self._count

    def mean(self, arm: int) -> int:
        return self._total // max(self._count, 1)

    def save(self) -> "list[Any]":
        tuner = [self.tuner.save(), self._spoilt, self.borrowed]
        return [self._count, self._total] + self.check.save() + tuner

    def load(self, state: "list[Any]") -> None:
        self.tuner.load(state[4])
        self._count, self._total = state[:2]
        self.check.load(state[2], state[3])
        self._spoilt, self.borrowed = state[5:] or (0, 0)  # format 2 had neither
        self._best = ()

    def inherit(self, old: "Tuning", sources: list[int]) -> None:
        self.load(old.save())

    def _has_worked(self) -> bool:
        return self._count > 0 and self.tuner.has_scores()

    def _left(self) -> "int | None":
        if self.budget is None:
            return None
        return self._left_to_search() + self.check.left()

    def _best_values(self, hurried: bool = False) -> "tuple[int, ...]":
        if self.check.tuned:
            return self.check.tuned
        if not self._best or self._count - self._best_at > (_STALE_TRIALS if hurried else 0):
            self._best = self.tuner.best()
            self._best_at = self._count
        return self._best
