"""Made-up problems with scores in their own units, and a quick way to play them."""

import math
import random

from ucbot.experiment import planners
from ucbot.experiment.arguments import settings_from
from ucbot.experiment.design import design_of
from ucbot.experiment.knowledge import Knowledge
from ucbot.experiment.log.records import NO_REWARD, Trial

SPOILT = object()  # what a problem gives for a trial that says nothing


def play(arms, score_of, most, policy="ucb1", **options):
    """As an Experiment would, but with no log. Gives its knowledge and what each trial played.

    `score_of` takes the trial's number, and then the arm's number or the tuned values by name.
    """
    design = design_of(settings_from(arms, policy, options))
    planner = planners.make(design.policy, len(design.identities), design.options)
    knowledge, played = Knowledge(design, planner), []
    while len(played) < most and not knowledge.finished:
        decision = knowledge.decide(0)
        played.append(planner.named(decision.values) if decision.values else decision.plan[0])
        score = score_of(len(played), played[-1])
        code = None if score is SPOILT else knowledge.score.code(score)
        failed = code is None and score is not SPOILT
        fault = NO_REWARD if code is None else 0
        knowledge.learn(Trial(len(played), decision, code, fault, failed))
    return knowledge, played


def laps(seed, arms=4):
    """Each arm's mean lap time in seconds, and a function that gives a lap of one."""
    rng = random.Random(seed)
    means = [rng.uniform(10, 20) for _ in range(arms)]
    deviation = rng.uniform(0.3, 3)
    return means, lambda _, arm: max(rng.gauss(means[arm], deviation), 0.1)


def regret(means, played):
    return sum(means[arm] - min(means) for arm in played)


def with_outlier(score_of, trial, factor):
    return lambda n, played: score_of(n, played) * (factor if n == trial else 1)


RANGES = {"pid": {"kp": (0.3, 50, "log"), "kd": (0.0, 3.0)}}


def settling(seed):
    """The true seconds for a loop to settle, best somewhere in RANGES; and one noisy trial."""
    rng = random.Random(seed)
    kp, kd = math.exp(rng.uniform(0, 3)), rng.uniform(0.5, 2.5)

    def truth(values):
        return 0.4 + 0.3 * math.log(values["kp"] / kp) ** 2 + 0.6 * (values["kd"] - kd) ** 2

    return truth, lambda _, values: truth(values) * rng.gauss(1, 0.1)
