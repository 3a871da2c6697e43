"""Planners decide each trial and learn from it. planner.py says what they all do.

Only the planners in use are loaded.
"""

from ucbot import bandit
from ucbot.experiment.design import is_tuning
from ucbot.experiment.planners.planner import Planner
from ucbot.experiment.planners.single import Single

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each option that shapes a comparison. The module of that name has the planner that heeds it.
_STRUCTURES = (("context", "Contexts"), ("blocks", "Blocks"), ("sequence", "Sequences"))
# The options that are the experiment's or a planner's. All others go to the policy.
_OWN_OPTIONS = (
    "context",
    "blocks",
    "sequence",
    "lifespans",
    "score",
    "trials",
    "coin",
    "until_decided",
)


def make(policy: str, arms: int, options: "dict[str, Any]") -> Planner:
    """`rules.check` says which options go together."""
    if is_tuning(options):
        return _load("tuning").Tuning(options)
    if policy == "ucb1":
        learner = bandit.make(policy, arms, **policy_options(options))
    else:
        from ucbot.bandit.lookup import find, make_for_log

        if policy.startswith(bandit.CUSTOM):
            learner = make_for_log(policy, arms, policy_options(options))
        else:  # one more call on the way to a learner would overflow the stack
            learner = find(policy)(arms, **policy_options(options))
    planner = Single(learner)
    for option, class_name in _STRUCTURES:
        if options.get(option):
            planner = getattr(_load(option), class_name)(learner, options[option])
    if "lifespans" in options:
        planner = _load("lifespans").Lifespans(planner, options["lifespans"])
    return planner


def policy_options(options: "dict[str, Any]") -> "dict[str, int]":
    return {key: options[key] for key in options if key not in _OWN_OPTIONS}


def _load(name: str) -> "Any":
    return __import__(__name__ + "." + name, None, None, ("__name__",))
