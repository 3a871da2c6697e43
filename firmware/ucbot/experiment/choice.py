"""A planner's decision, in the user's terms."""

from ucbot.experiment.decision import Decision
from ucbot.experiment.design import Arm, in_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ucbot.experiment.log.history import History


class Choice(Decision):
    """What to do in one trial: `name` and `parameters`, or with a sequence, each of `steps`."""

    def __init__(self, decision: Decision, history: "History") -> None:
        self.copy(decision)
        self.after = history.trials  # the number of the latest trial when it was made
        self.steps = [step_of(history, number, self.values) for number in self.plan]
        self.name, self.parameters = self.steps[0].name, self.steps[0].parameters

    def require_unchanged(self, history: "History") -> None:
        """Raises ValueError unless the log would hold just what this choice says."""
        for number, step in zip(self.plan, self.steps):
            if history.design.identities[number : number + 1] != [step.identity]:
                raise ValueError("the arms have changed since this choice was made")
            for name, value in step_of(history, number, self.values).parameters.items():
                if step.parameters.get(name, value) != value:
                    from ucbot.experiment.misuse import edited_choice

                    raise edited_choice(name)


def step_of(history: "History", number: int, values: "Sequence[int]") -> Arm:
    """An arm with all of its parameters, the tuned ones included, in a dictionary of its own."""
    arm = Arm(*history.settings["arms"][number])
    given = dict(arm.parameters)
    for parameter, code in zip(history.knowledge.planner.parameters, values):
        given[parameter.name] = parameter.value(code)
    parameters = {name: given[name] for name in in_order(given, arm.behaviour, history.settings)}
    return Arm(arm.name, arm.behaviour, parameters, arm.identity)
