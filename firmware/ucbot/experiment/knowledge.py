"""All that an experiment has learnt. A checkpoint saves it, and the log can teach it again."""

from ucbot.experiment.decision import Decision
from ucbot.experiment.design import Design
from ucbot.experiment.rests import Rests
from ucbot.experiment.units import score_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.experiment.log.records import Trial
    from ucbot.experiment.planners.planner import Planner


class Knowledge:
    def __init__(self, design: Design, planner: "Planner") -> None:
        self.design, self.planner = design, planner
        self.score = score_of(design.options)
        self.rests = Rests()
        self.coin: Any = None  # until it has chosen a trial
        # Whether it is learning a tuning's trials or the coin's, which take many times longer.
        self.is_slow = bool(planner.parameters)
        # A reward needs neither of these: learners take it as it is, and keep its mean.
        self.scale: Any = None
        self.averages: Any = None
        if "score" in design.options:
            from ucbot.experiment.units.averages import Averages
            from ucbot.experiment.units.scale import scale_for

            self.scale = scale_for(self.score)
            self.averages = Averages(planner.arms)

    @property
    def finished(self) -> bool:
        """Whether the planner has no arm left to play, or a comparison has spent its budget."""
        planner = self.planner
        budget = self.design.options.get("trials")
        if len(planner.retired) == planner.arms:
            return True
        if self.design.options.get("until_decided") and self.is_decided:
            return True
        return bool(budget) and not planner.parameters and planner.plays() >= budget

    @property
    def is_decided(self) -> bool:
        """Whether the coin has just one arm left."""
        return bool(self.coin) and self.coin.winner is not None

    def decide(self, context: int, by_coin: bool = False, seed: int = 0) -> Decision:
        """The next trial, by the planner or by the coin. `seed` serves if the options have none."""
        options = self.design.options
        by_coin = by_coin or "until_decided" in options
        if by_coin and not self.planner.parameters:  # a tuning tosses its own
            coin = self.coin or self.new_coin()
            return coin.decide(context, options.get("coin", seed))
        return self.rests.decide(self.planner, context)

    def new_coin(self) -> "Any":
        from ucbot.experiment.planners.coin import Coin

        return Coin(self.planner)

    def learn(self, trial: "Trial") -> None:
        """Take in a trial that counts, whether it was scored, failed or spoilt."""
        planner, arm = self.planner, trial.plan[0]
        if trial.among and not self.coin:
            self.coin = self.new_coin()
        self.is_slow = bool(trial.among or planner.parameters)
        if trial.spoilt:
            planner.spoil(trial)
            if self.coin:
                self.coin.spoil(trial)
            self.rests.note(trial, in_vain=True)
            return
        merit = self.score.merit(trial.score)
        if self.scale and not trial.failed:
            self.averages.add(arm, trial.score)
            convert = self.scale.take(merit)
            if convert:
                planner.rescale(convert)
        reward = self.reward(trial)
        planner.learn(trial, reward, merit)
        if self.coin:
            self.coin.learn(trial, reward, merit)
        # An arm that sometimes fails is judged by its mean. One that only fails is rested too.
        self.rests.note(trial, in_vain=trial.failed and not planner.mean(arm))

    def reward(self, trial: "Trial") -> int:
        """What a scored or failed trial is worth to a learner now, from 0 to ONE."""
        return self.scale.reward(self.score.merit(trial.score)) if self.scale else trial.reward

    def save(self) -> "dict[str, Any]":
        """Its part of a checkpoint, which has a key for each thing that is in use."""
        state = {"learner": self.planner.save()}
        if rests := self.rests.save():
            state["rests"] = rests
        if self.coin:
            state["coin"] = self.coin.save()
        if self.scale:
            state.update(scale=self.scale.save(), averages=self.averages.save())
        return state

    def load(self, state: "dict[str, Any]") -> None:
        self.planner.load(state["learner"])
        self.rests.load(state.get("rests", ()))
        self.coin = None
        if "coin" in state:
            self.coin = self.new_coin()
            self.coin.load(state["coin"])
        if self.scale:
            self.scale.load(state["scale"])
            self.averages.load(state["averages"])
