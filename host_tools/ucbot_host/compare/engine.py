"""Plays policies against rewards that are drawn in advance, so that all meet the same luck."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

import numpy as np

from ucbot_host.base.errors import UserError
from ucbot_host.base.project import MAX_TRIALS
from ucbot_host.compare.contenders import Contender, parse_contenders
from ucbot_host.compare.players import Players, fastest_interpreter
from ucbot_host.compare.pool import Progress, cores, share_out
from ucbot_host.compare.results import Comparison, Earnings, Scorer, curve_marks
from ucbot_host.compare.sources import RewardSource, Stated
from ucbot_host.problems import Problem

MAX_RUNS = 10_000
_DECISIONS_PER_JOB = 1_000_000  # enough to dwarf the start of an interpreter


def compare(
    policies: Sequence[str],
    source: Problem | RewardSource,
    trials: int = 2000,
    runs: int = 200,
    seed: int = 1,
    *,
    custom: str = "",
    marks: Sequence[int] = (),
    workers: int | None = None,
    interpreter: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Plays each policy in many runs against the same rewards.

    A policy's results depend on the source, `trials`, `seed` and the run, and nothing else. Regret
    is noted after each number of trials in `marks` (by default, 200 of them) and at the end.
    `custom` is the text of a custom.py, whose policies may be named too.
    """
    check_size(trials, runs, seed)
    if not all(1 <= mark <= trials for mark in marks):
        raise UserError(f"marks must be from 1 to the number of trials, {trials}.")
    source = Stated(source) if isinstance(source, Problem) else source
    contenders = parse_contenders(policies, custom)
    noted = np.unique([*marks, trials]) if len(marks) else curve_marks(trials)
    workers = workers or cores()
    size = max(1, min(_DECISIONS_PER_JOB // (trials * len(contenders)), runs // workers))
    jobs = [range(runs)[first : first + size] for first in range(0, runs, size)]
    work = partial(_play, interpreter or fastest_interpreter(), contenders, source, noted, seed)
    parts = zip(*share_out(work, jobs, workers, progress), strict=True)
    outcomes = {c.label: Earnings.join(part) for c, part in zip(contenders, parts, strict=True)}
    return Comparison(source.title, source.notes, trials, runs, seed, noted, outcomes)


def check_size(trials: int, runs: int, seed: int) -> None:
    limits = (
        ("trials", trials, 1, MAX_TRIALS),
        ("runs", runs, 1, MAX_RUNS),
        ("seed", seed, 0, 10**9),
    )
    for name, value, low, high in limits:
        if not low <= value <= high:
            raise UserError(f"--{name} {value} will not do; give {low} to {high:,}.")


def _play(
    interpreter: Sequence[str],
    contenders: list[Contender],
    source: RewardSource,
    marks: np.ndarray,
    seed: int,
    runs: range,
) -> list[Earnings]:
    """Each contender's outcome over these runs."""
    by_run = []
    with closing(Players(interpreter, source.arms, contenders)) as players:
        for run in runs:
            rng = np.random.default_rng([seed, run])
            order = rng.permutation(source.arms)  # or ties would always favour the same arm
            players.begin_run(int(rng.integers(1 << 30)))
            scorers = [Scorer(marks) for _ in contenders]
            for rewards, means in source.blocks(rng, int(marks[-1])):
                gaps = np.broadcast_to(means.max(axis=0) - means, rewards.shape)
                trials = np.arange(rewards.shape[1])
                for scorer, choices in zip(scorers, players.play(rewards[order]), strict=True):
                    arms = order[choices]
                    scorer.add(arms, rewards[arms, trials], gaps[arms, trials])
            by_run.append([scorer.outcome() for scorer in scorers])
    return [Earnings.join(outcomes) for outcomes in zip(*by_run, strict=True)]
