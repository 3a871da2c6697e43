from pathlib import Path

import pytest

from rigs.made_up import replaced
from rigs.rover import QUICK, Rig
from tests.host.journals import Writer, alter_trial, forge, other_arm
from ucbot import ONE
from ucbot.bandit import POLICIES
from ucbot.experiment.decision import FORCED, TRIED
from ucbot.experiment.log import erasing, journal, records
from ucbot_host.base.errors import UserError
from ucbot_host.logs.own_table import trials_in
from ucbot_host.logs.reader import load_log
from ucbot_host.reference.ucb1 import INDEX_ERROR, Ucb1
from ucbot_host.replay.check import replay
from ucbot_host.replay.rescore import find_reward, rescore
from ucbot_host.replay.tape import Tape
from ucbot_host.replay.text import describe
from ucbot_host.verdict import contests_in


@pytest.fixture(autouse=True)
def short_segments(monkeypatch):
    monkeypatch.setattr(journal, "_SEGMENT_BYTES", 1900)


def replayed(folder):
    return replay(load_log(folder))


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_trials_voids_changes_and_boots_is_confirmed(tmp_path, seed):
    writer, choices = Writer(tmp_path, seed=seed), 1
    writer.play(1)
    rng = writer.rng
    for _ in range(200):
        roll, latest = rng.random(), writer.experiment.trials
        if roll < 0.84:
            chooser = rng.choice([0, 0, 0, 0, FORCED, TRIED])
            writer.play(1, chooser, fault=rng.choice([0, 0, 0, 2]))
            choices += not chooser
        elif roll < 0.9:
            first = rng.randint(1, latest)
            writer.experiment.void(first, min(first + rng.randrange(4), latest), "")
        elif roll < 0.94:
            writer.configure(rng.sample("abcd", rng.randint(1, 4)), rng.choice(POLICIES))
        elif roll < 0.95:
            writer.experiment.new()
        else:
            writer.boot()
    found = replayed(tmp_path)
    assert (found.differences, found.checkpoints_trusted_after) == ([], [])
    assert (found.confirmed, found.unchecked, found.beyond_rounding) == (choices, 0, 0)
    assert found.forced_or_tried == writer.experiment.trials - choices


def test_the_largest_gap_is_that_of_a_float_learner_fed_the_same_trials(tmp_path):
    Writer(tmp_path).play(1500)
    reference, gaps = Ucb1(3), []
    for row in load_log(tmp_path).rows:
        gaps.append(reference.gap(row.arm))
        reference.update(row.arm, row.reward)
    found = replayed(tmp_path)
    assert 0 < found.largest_gap == max(gaps) < 2 * INDEX_ERROR
    assert found.largest_gap_trial == gaps.index(max(gaps)) + 1


@pytest.mark.parametrize("number", [1, 37, 100])
def test_one_altered_choice_is_named_and_nothing_else_is_blamed(tmp_path, number):
    writer = Writer(tmp_path)
    writer.play(60)
    writer.experiment.void(30, 31, "")
    writer.play(40)
    alter_trial(tmp_path, number, other_arm)
    (difference,) = replayed(tmp_path).differences
    assert (difference.trial, difference.what) == (number, "choice")


def test_a_checkpoint_exposes_an_altered_reward_that_changed_no_choice(tmp_path):
    Writer(tmp_path, policy="round-robin").play(60)
    alter_trial(tmp_path, 5, lambda trial: replaced(trial, score=trial.reward ^ 1))
    assert [each.what for each in replayed(tmp_path).differences] == ["checkpoint"]


def test_a_void_must_unlearn_the_trials_that_it_names(tmp_path):
    writer = Writer(tmp_path)
    writer.play(60)
    writer.experiment.void(10, 12, "")
    forge(tmp_path, lambda k, c: c | {"last": 11} if k != records.TRIAL and "last" in c else c)
    assert [(each.trial, each.what) for each in replayed(tmp_path).differences] == [
        (60, "checkpoint")
    ]


def test_an_erased_beginning_is_said_and_the_rest_confirmed(tmp_path):
    writer = Writer(tmp_path)
    writer.play(100)
    writer.experiment.void(2, 3, "")
    writer.play(10)
    writer.paths()[0].unlink()
    log = load_log(tmp_path)
    found = replay(log)
    assert (found.confirmed, found.differences) == (110 - log.missing_trials, [])
    assert found.checkpoints_trusted_after == [log.missing_trials, 100]
    assert f"Erased or damaged: {log.missing_trials} trials" in "".join(describe(log, found))


def test_damage_anywhere_is_never_taken_for_a_difference(tmp_path):
    writer = Writer(tmp_path)
    writer.play(30)
    writer.experiment.void(28, 29, "")
    writer.play(3)
    writer.configure("abd")
    writer.play(30)
    writer.experiment.void(25, 26, "")
    writer.play(30)
    unchecked = []
    for path in writer.paths()[:-1]:
        whole = path.read_bytes()
        for at in range(0, len(whole), 131):
            for spoilt in whole[:at] + b"\0\1" + whole[at + 2 :], whole[:at]:
                path.write_bytes(spoilt)
                log = load_log(tmp_path)
                found = replay(log)
                assert found.differences == [], (path.name, at)
                assert found.confirmed + found.unchecked == len(log.rows)
                unchecked.append(found.unchecked)
        path.write_bytes(whole)
    assert 10 < max(unchecked) <= 30  # no more than one segment's


def test_a_void_that_lost_its_checkpoint_to_a_power_cut_is_still_checked(tmp_path):
    writer = Writer(tmp_path)
    writer.play(10)
    void = records.pack(records.VOID, {"first": 4, "last": 6, "reason": ""})
    writer.segments.append(1, void)
    writer.boot()
    writer.play(10)
    found = replayed(tmp_path)
    assert (found.confirmed, found.differences, found.checkpoints_trusted_after) == (20, [], [])


@pytest.mark.parametrize("reach_back", [False, True])
def test_reads_grow_no_faster_than_the_log(tmp_path, monkeypatch, reach_back):
    writer, voids = Writer(tmp_path), 80
    for _ in range(voids):
        writer.play(4)
        first = 1 if reach_back else writer.experiment.trials
        writer.experiment.void(first, first, "")
    read, reads = Tape.scan, []
    monkeypatch.setattr(Tape, "scan", lambda *given: reads.append(given) or read(*given))
    found = replayed(tmp_path)
    assert (found.confirmed, found.differences) == (4 * voids, [])
    assert bool(found.checkpoints_trusted_after) == reach_back
    assert len(reads) < 400 + 12 * voids


def test_a_log_with_no_trials_says_so(tmp_path):
    Writer(tmp_path)
    assert "no choice" in next(describe(load_log(tmp_path), replayed(tmp_path)))


def test_a_file_that_is_no_log_does_not_pass(tmp_path):
    Writer(tmp_path).paths()[0].write_bytes(b"hello" * 100)
    assert not replayed(tmp_path).agrees


def test_a_policy_from_a_newer_release_is_explained(tmp_path):
    Writer(tmp_path).play(3)
    design = {"design": ["oracle", {}, ["a"]]}
    forge(tmp_path, lambda kind, content: content | design if kind == records.SEGMENT else content)
    with pytest.raises(UserError, match=r"oracle.*update ucbot"):
        replayed(tmp_path)


def test_rescoring_uses_valid_trials_and_keeps_experiments_apart(tmp_path):
    writer = Writer(tmp_path, "a")
    writer.play(3, reward=lambda arm: ONE // 2, closest_size=300)
    writer.play(2, reward=lambda arm: ONE // 2, closest_size=200)
    writer.experiment.void(5, 5, "")
    writer.journal.record(records.EXPERIMENT, {"number": 2, "label": ""})
    writer.play(1, reward=lambda arm: ONE)
    log, reached = load_log(tmp_path), find_reward("Reached", tmp_path)
    means = [(arm.trials, arm.logged_mean, arm.rescored_mean) for arm in rescore(log, reached)]
    assert means == [(4, 0.5, 0.75), (1, 1, 0)]
    assert rescore(log, reached, near=0.2)[0].rescored_mean == 1
    for sizes in {"near": 0.04}, {"far": float("nan")}, {"near": 2}:
        with pytest.raises(UserError, match=r"--near|--far"):
            rescore(log, reached, **sizes)


@pytest.mark.parametrize(("body", "said"), [("1 // 0", "ZeroDivision"), ("-1", "gave -1")])
def test_a_faulty_reward_of_the_users_is_blamed(tmp_path, body, said):
    Writer(tmp_path).play(1)
    (tmp_path / "custom.py").write_text(f"def mine(trial, near, far):\n    return {body}\n")
    with pytest.raises(UserError, match=f"trial 1, the reward mine .*{said}"):
        rescore(load_log(tmp_path), find_reward("mine", tmp_path))


WITH_PINS = """\
from machine import Pin
from micropython import const
_QUARTER = const(8192)
bumper = Pin(15, Pin.IN)
def fixed(trial, near, far):
    print(near)
    return _QUARTER
def touched(trial, near, far):
    return _QUARTER if bumper.value() else 0
"""


def test_a_custom_py_with_pins_rescores_unless_the_reward_reads_them(tmp_path, capsys):
    Writer(tmp_path).play(1)
    (tmp_path / "custom.py").write_text(WITH_PINS)
    log = load_log(tmp_path)
    assert rescore(log, find_reward("fixed", tmp_path))[0].rescored_mean == 0.25
    assert capsys.readouterr().out == ""  # which --json needs
    with pytest.raises(UserError, match="uses the robot's pins"):
        rescore(log, find_reward("touched", tmp_path))


@pytest.mark.parametrize(
    "changes",
    [
        {"learner.context": True},
        {"learner.blocks_pct": 60, "behaviours.spin_and_chase.max_plays": 5},
        {"learner.sequence": 3},
    ],
    ids=str,
)
def test_planners_replay_and_their_trials_are_judged_apart(tmp_path, changes):
    rig = Rig(tmp_path, QUICK | {"run.trial_s": 2} | changes)
    rig.play(20)
    rig.call("void", first=4, last=6, reason="")
    rig.reboot()
    rig.play(20)
    (tmp_path / "log").rename(tmp_path / "segments")
    log = load_log(tmp_path)
    found = replay(log)
    assert (found.confirmed, found.differences, found.beyond_rounding) == (40, [], 0)
    entries = [
        entry for contest in contests_in(trials_in(log)) for entry in contest.entries if entry.plays
    ]
    kinds = {(row.trial.context, row.behaviour) for row in log.rows if row.valid}
    assert sorted(entry.name for entry in entries) == sorted(name for _, name in kinds)


@pytest.mark.parametrize(("voids", "struck", "missing"), [(1, [1], 0), (10, range(3, 11), 2)])
def test_voids_erased_into_another_folder_still_count(
    tmp_path, monkeypatch, voids, struck, missing
):
    monkeypatch.setattr(journal, "_SEGMENT_BYTES", 20_000)
    writer = Writer(tmp_path)
    writer.play(20)
    first_segment = Path(writer.segments.path(1))
    as_pulled = first_segment.read_bytes()
    for trial in range(1, voids + 1):
        writer.experiment.void(trial, trial, "")
    erasing.seal(writer.journal)
    writer.boot()
    writer.play(5)
    first_segment.write_bytes(as_pulled)
    log = load_log(tmp_path)
    assert [row.trial.number for row in log.rows if row.voided] == list(struck)
    assert log.missing_voids == missing
    found = replay(log)
    assert (found.agrees, found.confirmed, found.checkpoints_trusted_after) == (True, 25, [20])
