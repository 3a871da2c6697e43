"""Twelve cases that 0.2.0 got wrong, and what the two claims say of tables and classes."""

import random
import shutil
from pathlib import Path

import pytest

from rigs import verdicts
from rigs.verdicts import COIN, SHUFFLED, Run
from ucbot.experiment import Experiment
from ucbot.experiment.decision import SEARCH
from ucbot_host.logs.reader import load_log
from ucbot_host.logs.tuning import tuning_in
from ucbot_host.report.question import LeftOut, Question
from ucbot_host.report.study import make_study
from ucbot_host.report.summary import figures
from ucbot_host.verdict import judge
from ucbot_host.verdict.gain import judge_gain
from ucbot_host.verdict.scale import Scale


def figures_of(path, **asked):
    """What `report --json` prints, without the time that its plots take."""
    return figures(make_study(Question(path, **asked)))


def report_on(folder, rows, heading="reward", **options):
    path = folder / "laps.csv"
    path.write_text(f"behaviour,{heading}\n" + "".join(f"{arm},{score}\n" for arm, score in rows))
    (robot,) = figures_of(path, **options)["robots"]
    return robot


def shuffled(names, each, score_of, seed=1):
    rng = random.Random(seed)
    return [(name, score_of(name, rng)) for name in rng.sample(names * each, len(names) * each)]


def experiment_in(folder, arms, **options):
    experiment = Experiment(str(folder), arms, **options)
    experiment.journal.segments.sync = lambda *_: None  # no power will be cut
    return experiment


def finish(experiment, score_of):
    while not experiment.finished:
        choice = experiment.choose()
        experiment.record(choice, score_of(choice))


def tuning(folder, score_of, seed=1, trials=60, **options):
    arms, start = {"walk": {"stride": (20, 90)}}, {"stride": 20}
    experiment = experiment_in(
        folder, arms, maximise="metres", start=start, trials=trials, seed=seed, **options
    )
    finish(experiment, score_of)
    return experiment


def gain_in(folder):
    return judge_gain(tuning_in(load_log(folder)))


def test_ten_shuffled_laps_of_each_give_a_verdict_in_seconds_with_no_range(tmp_path):
    laps = {"trot": 12, "pace": 14.9, "bound": 21}
    rows = shuffled([*laps], 10, lambda name, rng: laps[name] + rng.choice([-0.01, 0.01]))
    verdict = report_on(tmp_path, rows, "lap_s", minimise="lap_s")["verdict"]
    assert verdict["headline"] == "trot usually beats pace and bound, typically by 2.9 s or more"
    assert (verdict["outcome"], verdict["choice"]) == ("usually better", "trot")
    assert verdict["winner"] is None


@pytest.mark.parametrize(
    ("name", "said"),
    [("lap_s", "2.5 s"), ("metres", "2.5 metres"), ("speed_mm_s", "2.5 in speed_mm_s")],
)
def test_a_gap_has_its_unit_only_if_the_name_gives_one(name, said):
    assert Scale(0, 10, name).amount(0.25) == said


def test_v1_twins_that_pay_for_switching_get_no_claim_under_ucb1():
    runs = [verdicts.twins_run("ucb1", "switching costs", 300, seed) for seed in range(0, 30, 2)]
    assert sum(any(run.claims()) for run in runs) <= 1
    assert any("changing behaviour" in judge(run.entries, 0).detail for run in runs)


def test_a_lead_that_comes_of_being_repeated_is_no_lead():
    """Three arms, so that the twins often follow the same one, yet only the first is repeated."""
    rng, order = random.Random(1), []
    for _ in range(150):
        order += rng.choice([[0, 0, 0, 0], [1], [2]])
    rewards = [
        rng.gauss(0.2 if arm == 2 else 0.5 + 0.2 * (arm == before), 0.03)
        for before, arm in zip([-1, *order], order, strict=False)
    ]
    assert "changing behaviour" in judge(Run(3, order, rewards).entries, 0).withheld


@pytest.mark.parametrize("worth", [(0.8, 0.8), (0.6, 0.9)])
def test_v2_a_crash_that_spoils_the_next_trial_crowns_nobody_until_the_coin_has_chosen(worth):
    def pay_for(seed):
        rng = random.Random(seed)
        return lambda arm, before, _: 0 if 1 in (arm, before) else rng.gauss(worth[arm // 2], 0.1)

    for seed in range(5):
        verdict = judge(verdicts.play("ucb1", 3, 300, seed, pay_for(seed)).entries)
        assert not (verdict.choice or verdict.usual_winner)
        assert "followed the same behaviour" in verdict.withheld
    tossed = judge(verdicts.play(COIN, 3, 200, 1, pay_for(1)).entries)
    assert tossed.usual_winner == (None if worth[0] == worth[1] else "2")


@pytest.mark.parametrize("fall", [0, None])
def test_v3_values_that_sometimes_fall_claim_no_gain_on_average(tmp_path, fall):
    said = []
    for seed in range(4):
        rng = random.Random(seed)

        def walk(choice, rng=rng):
            chance = 0.15 * (choice.parameters["stride"] - 20) / 70
            return fall if rng.random() < chance else rng.gauss(0.6 / (1 - chance), 0.02)

        experiment = tuning(tmp_path / str(seed), walk, seed, within=(0, 1))
        verdict = gain_in(tmp_path / str(seed))
        assert (verdict.outcome == "gain") == experiment.result().decided
        if verdict.outcome == "gain":
            assert "A gain on average is not proved" in verdict.detail
        failures = experiment.journal.history.knowledge.planner.check.failures
        assert (f"They failed in {failures[0]} of" in verdict.detail) == any(failures)
        said.append(verdict.headline)
    assert any(headline.startswith("walk usually does better with") for headline in said)


def test_tuned_values_that_usually_win_but_are_behind_on_average_are_rejected(tmp_path):
    checked = []

    def walk(choice):
        stride = choice.parameters["stride"]
        if choice.stage != SEARCH and stride > 20:
            checked.append(stride)
        return None if len(checked) == 1 and stride > 20 else 100 + stride / 100

    tuning(tmp_path, walk, trials=150, within=(0, 200))
    verdict = gain_in(tmp_path)
    assert (verdict.outcome, verdict.rejected) == ("no gain", True)
    assert verdict.headline == "Tuning made walk worse on average"
    assert "behind on average" in verdict.detail and "They failed in 1 of" in verdict.detail


def test_a_check_that_the_starting_values_win_says_so_and_can_be_judged_again(tmp_path):
    def walk(choice):
        stride = choice.parameters["stride"]
        return stride if choice.stage == SEARCH else 100 - stride

    experiment = tuning(tmp_path, walk)
    verdict = gain_in(tmp_path)
    assert verdict.headline == "Tuning made walk worse" and verdict.rejected
    assert "The starting values usually beat them, typically by" in verdict.detail
    (again,) = figures_of(tmp_path, left_out=[LeftOut(41, experiment.trials)])["tunings"]
    assert again["verdict"]["headline"] == "Tuning showed no gain for walk"


def test_v4_an_arm_that_usually_wins_is_not_recommended_once_it_is_behind_on_average():
    outcomes = set()
    for seed in range(30):
        rng = random.Random(seed)

        def pay(arm, before, gone, rng=rng):
            return 0.72 if arm else 0.8 * (rng.random() > 0.15)

        run = verdicts.play(COIN, 2, 300, seed, pay)
        verdict, (risky, steady) = judge(run.entries), run.entries
        assert verdict.usual_winner == "0"
        assert (verdict.choice == "0") == (risky.mean >= steady.mean - 1e-4)
        assert verdict.choice != "0" or "could have gone unseen" in verdict.detail
        outcomes.add(verdict.outcome)
    assert outcomes >= {"usually better", "behind on average"} and "best" not in outcomes


def walk_class(folder, seed, **options):
    for robot in range(10):
        rng = random.Random(100 * seed + robot)

        def walk(choice, rng=rng):
            if choice.name == "fast" and rng.random() < 0.12:
                return None
            return rng.gauss(0.8 if choice.name == "fast" else 0.73, 0.05)

        arms = ["fast", "steady"]
        options |= {"policy": "round-robin", "trials": 30, "seed": robot + 1}
        finish(experiment_in(folder / f"robot{robot}", arms, maximise="metres", **options), walk)
    (group,) = figures_of(folder)["classes"]
    return group


def test_v5_a_class_counts_its_failures(tmp_path):
    group = walk_class(tmp_path, 1, within=(0, 1))
    verdict = group["verdict"]
    assert group["means"]["fast"] < group["means"]["steady"]
    assert verdict["usual_winner"] == "fast" and verdict["choice"] != "fast"
    assert "count as the worst: fast in " in verdict["detail"] and "of 150" in verdict["detail"]


def test_a_class_needs_no_range(tmp_path):
    group = walk_class(tmp_path, 1)
    assert group["verdict"]["usual_winner"] == "fast"
    assert group["means"]["steady"] == pytest.approx(0.73, abs=0.02)


def test_two_experiments_from_one_board_are_not_a_class(tmp_path):
    def pulled(name, board):
        experiment = experiment_in(tmp_path / name, ["trot", "pace"], maximise="metres", trials=8)
        finish(experiment, lambda choice: len(choice.name))
        (tmp_path / name / "log-id").write_text(f"{load_log(tmp_path / name).id} {board}")

    pulled("carpet", "e66038b7")
    pulled("tile", "e66038b7")
    assert not figures_of(tmp_path)["classes"]
    pulled("carpet-0a1b2c", "e6614c31")
    (group,) = figures_of(tmp_path)["classes"]
    assert group["robots"] == ["carpet", "carpet-0a1b2c"]
    shutil.rmtree(tmp_path / "carpet")
    assert len(figures_of(tmp_path)["classes"]) == 1


def test_v6_a_rival_that_often_fails_withholds_nothing():
    for seed in range(5):
        rng = random.Random(seed)

        def pay(arm, before, gone, rng=rng):
            return None if arm == 2 and rng.random() < 0.5 else rng.gauss((0.8, 0.5, 0.2)[arm], 0.1)

        verdict = judge(verdicts.play("round-robin", 3, 120, seed, pay).entries)
        assert verdict.winner == "0" and "count as the worst: 2 in " in verdict.detail


def test_v7_tuning_further_does_not_multiply_the_chance_of_a_false_gain(tmp_path):
    rng = random.Random(1)
    for trials in 40, 80, 120:
        tuning(tmp_path, lambda _: rng.random(), trials=trials)
    assert tuning_in(load_log(tmp_path)).check.earlier == 2
    gains = sum(any(verdicts.checks(seed, 0, 4)) for seed in range(300))
    assert gains <= 20 and sum(any(verdicts.checks(seed, 0.3, 1)) for seed in range(20)) >= 17


def test_v8_scores_that_never_overlap_are_told_apart_in_about_fifteen_trials():
    def pay_for(rng):
        return lambda arm, *_: rng.gauss(0.530, 0.008) if arm else rng.gauss(0.591, 0.017)

    runs = [verdicts.play(COIN, 2, 99, seed, pay_for(random.Random(seed))) for seed in range(15)]
    assert sorted(len(run.choices) for run in runs)[7] <= 15
    assert {judge(run.entries).outcome for run in runs} == {"usually better"}
    rng = random.Random(1)
    order = rng.sample([0] * 73 + [1] * 40, 113)
    assert judge(Run(2, order, list(map(pay_for(rng), order))).entries).usual_winner == "0"


def test_v9_all_of_one_and_then_all_of_the_other_shows_the_gap_and_what_would_settle_it(tmp_path):
    rng = random.Random(1)
    means = {"trot": 0.7, "pace": 0.6}
    rows = [(name, min(rng.gauss(mean, 0.1), 1)) for name, mean in means.items() for _ in range(40)]
    verdict = report_on(tmp_path, rows)["verdict"]
    assert "All the trials of trot came before all those of pace" in verdict["withheld"]
    assert "is 0.7" in verdict["detail"] or "is 0.69" in verdict["detail"]
    assert 25 < verdict["more_trials"] < 120 and not verdict["choice"]


def test_v10_a_range_far_wider_than_the_scores_hides_nothing(tmp_path):
    means = {"first": 40, "second": 80}
    rows = shuffled([*means], 2000, lambda name, rng: round(rng.expovariate(1 / means[name]), 1))
    robot = report_on(tmp_path, rows, within=(0, 50000))
    assert (robot["verdict"]["outcome"], robot["verdict"]["choice"]) == ("usually better", "second")
    assert not any("stuck" in remark for remark in robot["remarks"])


def test_v11_a_finished_check_stands_when_a_trial_of_the_search_is_voided(tmp_path):
    rng = random.Random(1)
    experiment = tuning(tmp_path, lambda choice: rng.gauss(choice.parameters["stride"], 10))
    before = gain_in(tmp_path)
    experiment.void(5)
    assert experiment.finished and gain_in(tmp_path) == before and before.outcome == "gain"


@pytest.mark.parametrize("chooser", [COIN, "round-robin", SHUFFLED])
def test_v12_an_arm_that_only_harms_the_next_trial_is_no_better(chooser):
    runs = (verdicts.twins_run(chooser, "carry-over", 200, seed) for seed in range(20))
    assert sum(any(run.claims()) for run in runs) <= 2


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("falls", "They lost 13 trials of the check to faults or voids, and the starting ones 0"),
        ("further", "In 24 fresh pairs of trials"),
    ],
)
def test_a_check_that_a_release_played_in_pairs_keeps_its_verdict(tmp_path, name, said):
    """0.2.0 wrote these folders, and said this of them. Never regenerate them."""
    folder = shutil.copytree(Path(__file__).parent / "checks-in-pairs" / name, tmp_path / name)
    for path in folder, shutil.copy(folder / "trials.csv", tmp_path / "copy.csv"):
        (tuning,) = figures_of(Path(path))["tunings"]
        assert said in tuning["verdict"]["detail"]
        assert tuning["verdict"]["outcome"] == {"falls": "spoilt", "further": "gain"}[name]
