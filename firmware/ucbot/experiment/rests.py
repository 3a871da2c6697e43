"""Keeps one arm from capturing a run.

A learner learns nothing from a spoilt trial, so it would choose the same arm for ever. An arm that
gets no score twice running therefore sits out one trial, then 4, 16 and so on, until it gets one.
Its statistics are untouched.
"""

from ucbot.experiment.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ucbot.experiment.planners.planner import Planner

_LONGEST_RUN = 6  # which gives a rest of 256 trials


class Rests:
    def __init__(self) -> None:
        # For each context and arm whose last trial was in vain: how many running were, and how
        # many trials it has yet to sit out.
        self._arms: dict[tuple[int, int], list[int]] = {}

    def note(self, decision: Decision, in_vain: bool) -> None:
        """Count one trial off each rest. A trial `in_vain` may start a rest for its own arm."""
        if not (in_vain or self._arms):
            return
        played = decision.context, decision.plan[0]
        running = self._arms.pop(played, [0])[0]
        for (context, _), entry in self._arms.items():
            if context == decision.context and entry[1]:
                entry[1] -= 1
        if in_vain:
            running = min(running + 1, _LONGEST_RUN)
            self._arms[played] = [running, 4 ** (running - 2) if running > 1 else 0]

    def resting(self, context: int) -> "list[int]":
        return sorted(key[1] for key, entry in self._arms.items() if key[0] == context and entry[1])

    def decide(self, planner: "Planner", context: int) -> Decision:
        """The planner's decision, or if that arm is resting, its decision among the others."""
        decision = planner.decide(context)
        resting = self.resting(context)
        if decision.plan[0] not in resting:
            return decision
        awake = [n for n in range(planner.arms) if n not in resting and n not in planner.retired]
        if awake:
            state = planner.save()
            try:
                for arm in resting:
                    planner.retire(arm)
                decision = planner.decide(context)
            finally:
                planner.load(state)
            if decision.plan[0] not in awake:  # a user's own policy need not heed retirement
                decision.plan[0] = min(awake, key=planner.count)
        return decision

    def save(self) -> "list[list[int]]":
        return sorted(list(key) + entry for key, entry in self._arms.items())

    def load(self, state: "list[list[int]]") -> None:
        self._arms = {(context, arm): [running, left] for context, arm, running, left in state}

    def inherit(self, old: "Rests", sources: list[int]) -> None:
        """Take over the rests of the arms that stay. `sources` gives each arm's old number."""
        self._arms = {}
        for context, arm, running, left in old.save():
            if arm in sources:
                self._arms[context, sources.index(arm)] = [running, left]
