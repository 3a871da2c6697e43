import pytest

from tests.host.journals import Writer
from ucbot import ONE
from ucbot.experiment import Experiment
from ucbot_host.base.errors import UserError
from ucbot_host.logs.reader import load_log
from ucbot_host.replay.rescore import find_reward, scores

CUSTOM = """\
{top}

def act(robot):
    {step}
    yield

def mine(trial, near, far):
    return {score}
"""


def reward(folder, top, step, score):
    (folder / "custom.py").write_text(CUSTOM.format(top=top, step=step, score=score))
    return find_reward("mine", folder)


@pytest.mark.parametrize(
    ("top", "step", "score", "reason"),
    [
        ("seen = 0", "global seen; seen += 1", "seen", "`seen` .changed on line 4"),
        ("seen = [0]", "seen[0] += 1", "seen[0]", "`seen`"),
        ("seen = []", "seen.append(1)", "len(seen)", "`seen`"),
        ("seen = [[0]]", "seen[0][0] = 1", "seen[0][0]", "`seen`"),
        ("seen = {'n': 0}", "mine = seen; mine['n'] = 1", "seen['n']", "`seen`"),
        ("seen = [0]\ndef _get():\n    return seen[0]", "seen[0] = 1", "_get()", "`seen`"),
        ("seen = [0]\nalso = seen", "seen[0] = 1", "also[0]", "`seen`"),
        ("import time", "pass", "time.ticks_ms()", "the clock"),
        ("from utime import ticks_ms", "pass", "ticks_ms()", "the clock"),
        ("import random", "pass", "random.getrandbits(8)", "random numbers"),
        ("from random import getrandbits as bits", "pass", "bits(8)", "random numbers"),
    ],
)
def test_a_reward_that_reads_what_no_log_holds_is_refused(tmp_path, top, step, score, reason):
    with pytest.raises(UserError, match=f"mine cannot be scored again.*{reason}"):
        reward(tmp_path, top, step, score)


@pytest.mark.parametrize(
    ("top", "step", "score"),
    [
        ("PRIZE = 8192", "robot.drive(PRIZE, 0)", "PRIZE"),
        ("PRIZES = [8192, 0]", "robot.drive(PRIZES[1], len(PRIZES))", "PRIZES[0]"),
        ("import random\nturns = 0", "global turns; turns = random.getrandbits(3)", "8192"),
        ("prize = 8192", "prize = 3", "prize"),
        ("SHARE = 0.25", "pass", "round(32768 * SHARE)"),
    ],
)
def test_constants_and_other_functions_variables_are_no_bar(tmp_path, top, step, score):
    Writer(tmp_path).play(3, reward=lambda arm: ONE)
    reward(tmp_path, top, step, score)
    assert scores(load_log(tmp_path), "mine", tmp_path) == {1: 0.25, 2: 0.25, 3: 0.25}


def test_a_measure_is_scored_again_where_it_was_taken(tmp_path):
    (tmp_path / "custom.py").write_text("def far(trial, near, far):\n    return trial.mm * 8\n")
    experiment = Experiment(tmp_path / "log", ["trot"], measures=["mm"])
    experiment.record(experiment.choose(), 0, mm=1024)
    assert scores(load_log(tmp_path / "log"), "far", tmp_path) == {1: 0.25}
    experiment.record(experiment.choose(), 0)
    with pytest.raises(UserError, match=r"trial 2, the reward far reads trial.mm, which was not"):
        scores(load_log(tmp_path / "log"), "far", tmp_path)
    with pytest.raises(UserError, match=r"reads trial.closest_size, which was not measured"):
        scores(load_log(tmp_path / "log"), "reached", tmp_path)
