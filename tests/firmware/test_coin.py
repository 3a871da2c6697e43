"""The duel, and the coin that decides among arms with it."""

import json
import random
import statistics

import pytest

from rigs import runtimes, scores
from ucbot import duel
from ucbot.experiment import Experiment
from ucbot.experiment.log import erasing
from ucbot.experiment.planners.coin import SEATS
from ucbot_host.logs.reader import load_log
from ucbot_host.reference import duel as floats
from ucbot_host.replay.check import replay

GAITS = ["trot", "pace", "bound"]


def decide(arms, score_of, seed, most=2000):
    names = [str(arm) for arm in range(arms)]
    return scores.play(names, score_of, most, maximise="x", until_decided=True, seed=seed)


def laps(seed, means=(12, 18, 21)):
    rng = random.Random(seed)
    return lambda name: rng.gauss(means[GAITS.index(name)], 0.5)


def finish(experiment, lap):
    while not experiment.finished:
        choice = experiment.choose()
        experiment.record(choice, lap(choice.name))


@pytest.mark.parametrize("seed", range(5))
def test_the_integers_follow_the_floats(seed):
    rng, ours, twin = random.Random(seed), duel.Duel(), floats.Duel()
    recent = duel.Recent(), duel.Recent()
    for _ in range(60):
        side, chances = rng.randrange(2), (rng.randint(1, 9), rng.randint(1, 9))
        merit = rng.randint(0, 12) + 3 * side
        ours.bet(side, duel.standing(merit, False, *recent), chances)
        twin.bet(side, floats.standing(merit, *(each.like(False) for each in recent)), chances)
        recent[side].add(merit, False)
        assert ours.wealth(1) / duel.WEALTH == pytest.approx(twin.wealth(1), rel=0.03)
        assert ours.deviations() / 100 == pytest.approx(twin.deviations(), abs=0.03)


@pytest.mark.parametrize("chances", [(1, 1), (1, 4), (7, 2)])
@pytest.mark.parametrize("standing", [-1024, -300, 0, 77, 1024])
def test_every_bet_is_fair(chances, standing):
    expected = [0, 0]
    for played in 0, 1:
        game = duel.Duel()
        game.bet(played, standing, chances)
        for side in 0, 1:
            expected[side] += game.wealth(side) * chances[played] / sum(chances)
    assert expected == pytest.approx([duel.WEALTH] * 2, abs=2)


def test_clear_lap_times_are_decided_in_a_few_trials_and_the_log_replays(tmp_path):
    experiment = Experiment(tmp_path, GAITS, minimise="lap_s", until_decided=True, trials=90)
    finish(experiment, laps(1))
    result = experiment.result()
    assert (result.name, result.decided) == ("trot", True) and experiment.trials < 30
    assert str(result).startswith("trot usually beats ")
    found = replay(load_log(tmp_path))
    assert (found.confirmed, found.differences) == (experiment.trials, [])


def test_a_tie_ends_with_the_budget_and_claims_nothing(tmp_path):
    experiment = Experiment(
        tmp_path, GAITS, minimise="lap_s", until_decided=True, trials=50, seed=1
    )
    finish(experiment, laps(1, (12, 12, 21)))
    assert (experiment.trials, experiment.result().decided) == (50, False)
    assert experiment.journal.history.knowledge.coin.contenders == [0, 1]


def test_a_restart_after_every_trial_changes_nothing_and_a_void_reopens_it(tmp_path):
    def make(name):
        return Experiment(tmp_path / name, GAITS, minimise="lap_s", until_decided=True, seed=3)

    finish(whole := make("whole"), laps(2))
    lap = laps(2)
    while not (broken := make("broken")).finished:
        choice = broken.choose()
        broken.record(choice, lap(choice.name))
        erasing.seal(broken.journal)
    assert broken.journal.history.knowledge.save() == whole.journal.history.knowledge.save()
    broken.void(5, broken.trials)
    assert not broken.finished
    finish(broken, lap)
    assert broken.result().name == "trot"
    assert not replay(load_log(tmp_path / "broken")).differences


def test_each_experiment_has_a_coin_of_its_own_and_keeps_it(tmp_path):
    def seed_of(name):
        return Experiment(tmp_path / name, GAITS, until_decided=True).settings["options"]["coin"]

    assert seed_of("ada") == seed_of("ada") != seed_of("bob")


def test_a_new_arm_must_be_beaten_too_and_the_old_duels_stand(tmp_path):
    finish(Experiment(tmp_path, GAITS[:2], minimise="lap_s", until_decided=True), laps(1))
    experiment = Experiment(tmp_path, GAITS[::-1], minimise="lap_s", until_decided=True)
    before = experiment.planner.count(1)
    assert not experiment.finished
    finish(experiment, laps(2))
    assert (experiment.result().name, experiment.planner.count(1)) == ("trot", before)


def test_a_gap_of_four_deviations_takes_about_a_dozen_trials():
    def trials(seed):
        rng = random.Random(seed)
        return len(decide(2, lambda _, arm: rng.gauss(4 * arm, 1), seed)[1])

    assert statistics.median(map(trials, range(61))) <= 14


def test_twins_that_drift_and_pay_for_switching_seldom_get_a_winner():
    def has_winner(seed):
        rng, before = random.Random(seed), [None]

        def score_of(number, arm):
            score, before[0] = number / 20 + 2 * (arm == before[0]) + rng.gauss(0, 1), arm
            return score

        return decide(2, score_of, seed, 80)[0].is_decided

    assert sum(map(has_winner, range(100))) <= 10


def test_an_arm_that_always_fails_is_beaten_and_one_that_is_always_spoilt_is_not():
    rng = random.Random(1)
    knowledge, played = decide(2, lambda _, arm: rng.random() if arm else None, 1)
    assert knowledge.coin.winner == 1 and len(played) < 25
    knowledge, played = decide(
        3, lambda _, arm: arm + rng.random() if arm else scores.SPOILT, 1, 150
    )
    assert knowledge.coin.contenders == [0, 2] and played.count(0) <= 6


def test_a_winner_that_is_behind_on_average_is_not_recommended(tmp_path):
    experiment = Experiment(tmp_path, ["bold", "steady"], until_decided=True, seed=1)
    while not experiment.finished:
        choice = experiment.choose()
        bold = None if experiment.planner.count(0) == 1 else 20_100
        experiment.record(choice, bold if choice.name == "bold" else 20_000)
    result = experiment.result()
    assert (result.name, result.decided) == ("steady", False)
    assert "bold usually wins, but steady is ahead on average" in str(result)


def test_among_many_arms_a_few_play_at_a_time_and_ties_do_not_keep_the_best_out():
    rng = random.Random(1)

    def score_of(number, arm):
        if arm == 11:
            return 0 if number <= 12 else rng.gauss(9, 1)  # unlucky at first
        return rng.gauss(5, 1)

    knowledge = decide(12, score_of, 1)[0]
    assert knowledge.coin.winner == 11
    assert len(knowledge.coin.save()[-1]) <= SEATS * (SEATS - 1) // 2


PROGRAM = """
import json
from ucbot.experiment import Experiment
experiment = Experiment("g", list("abcdefg"), maximise="mm", until_decided=True, seed=7)
while not experiment.finished:
    choice = experiment.choose()
    experiment.record(choice, 40 * choice.plan[0] + experiment.trials * 37 % 50)
print(json.dumps([experiment.trials, experiment.journal.history.knowledge.coin.save()]))
"""


def test_every_runtime_decides_alike():
    (printed,) = {runtimes.run(runtime, PROGRAM) for runtime in runtimes.RUNTIMES}
    assert json.loads(printed)[1][3].index(-1) == 6


def test_a_restart_has_few_of_the_coins_trials_to_learn_again(tmp_path):
    experiment = Experiment(tmp_path, ["left", "right"], maximise="x", until_decided=True, seed=1)
    for _ in range(600):
        experiment.record(experiment.choose(), 1)
    segments = experiment.journal.segments
    sizes = [segments.size(number) - segments.opening_size(number) for number in segments.numbers()]
    assert len(sizes) > 2 and max(sizes) < 5000
    assert Experiment(tmp_path).journal._segment_limit() == experiment.journal._segment_limit()
