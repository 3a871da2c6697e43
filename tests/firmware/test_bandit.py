"""What every policy promises."""

import json
import random

import pytest

from ucbot import ONE
from ucbot.bandit import POLICIES, make
from ucbot.bandit.ucb1 import SCALE, WEIGHT

MAX_PLAYS = 2**30 - 1

every_policy = pytest.mark.parametrize("policy", POLICIES)


def play(learner, trials, seed=1):
    """The arms chosen, when higher arms tend to pay more."""
    rng = random.Random(seed)
    choices = []
    for _ in range(trials):
        choices.append(learner.select())
        learner.update(choices[-1], rng.randint(0, ONE * (choices[-1] + 1) // learner.arms))
    return choices


def played(policy, arms, trials):
    learner = make(policy, arms)
    play(learner, trials)
    return learner


@pytest.mark.parametrize("arms", [0, -1, 256, 2**64, 2.0, "4", None])
def test_make_refuses_a_bad_number_of_arms(arms):
    with pytest.raises(ValueError, match="1 to 255"):
        make("ucb1", arms)


def test_make_names_the_policies_when_given_an_unknown_one():
    with pytest.raises(ValueError, match=r"ucb1.*round-robin"):
        make("learner", 4)


@every_policy
def test_counts_and_means_follow_the_record(policy):
    learner = make(policy, 3)
    for arm, reward in [(0, 1), (1, 0), (0, 0), (0, 0), (1, 1), (1, 1), (1, 1)]:
        learner.update(arm, reward * ONE)
    assert (learner.arms, learner.plays()) == (3, 7)
    assert [learner.count(arm) for arm in range(3)] == [3, 4, 0]
    assert [learner.mean(arm) for arm in range(3)] == [ONE // 3, ONE * 3 // 4, 0]


@pytest.mark.parametrize("start", [0, 2**15, 2**27, MAX_PLAYS - 2000])
def test_no_part_of_any_reward_is_lost(start):
    rng = random.Random(start)
    count, total = start, rng.randint(0, start * ONE)
    learner = make("ucb1", 1)
    learner.load([count, total])
    for _ in range(2000):
        reward = rng.choice([0, ONE, rng.randint(0, ONE)])
        learner.update(0, reward)
        count, total = count + 1, total + reward
        assert learner.save() == [count, total]
        assert learner.mean(0) == total // count


@every_policy
@pytest.mark.parametrize("arms", [1, 2, 255])
def test_each_arm_is_first_played_once_in_order(policy, arms):
    learner = make(policy, arms)
    for arm in range(arms):
        assert learner.select() == learner.select() == arm
        learner.update(arm, ONE)


@every_policy
@pytest.mark.parametrize("reader", ["count", "mean", "radius"])
@pytest.mark.parametrize("arm", [-1, 3, 2**64, 0.5])
def test_readers_refuse_a_bad_arm(policy, reader, arm):
    with pytest.raises(ValueError, match="arm must"):
        getattr(played(policy, 3, 9), reader)(arm)


@every_policy
@pytest.mark.parametrize("trials", [0, 1, 2, 4, 5, 64, 3000])
def test_a_loaded_learner_makes_the_same_choices(policy, trials):
    original = played(policy, 5, trials)
    copy = played(policy, 5, 100)  # loading must leave nothing of this behind
    copy.load(json.loads(json.dumps(original.save())))
    assert [copy.radius(arm) for arm in range(5)] == [original.radius(arm) for arm in range(5)]
    assert play(copy, 1000) == play(original, 1000)
    assert copy.save() == original.save()


@every_policy
def test_the_checkpoint_format_is_fixed_because_logs_hold_it(policy):
    learner = make(policy, 3)
    for arm, reward in [(0, 100), (2, ONE), (0, 1)]:
        learner.update(arm, reward)
    own = {
        "ucb1-tuned": [1250, 0, 2**27],
        "variance-aware": [1250, 0, 2**27],
        "change-aware": [2, 101, 1250, 308224, 0, 0, *[0] * 6, 1, ONE, 2**27, 2**27, 0, 0],
        "exp3": [0, 38, 38],
    }
    assert learner.save() == [2, 101, 0, 0, 1, 32768, *own.get(policy, [])]


@every_policy
@pytest.mark.parametrize(
    "state",
    [
        None,
        "abcd",
        [],
        [1, 0, 1],
        [1, 0] * 4,
        [1, 0, -1, 0],
        [1, 0, 1, -1],
        [1, 0, 0, 1],
        [1, 0, 1, ONE + 1],
        [1, 0, 1.0, 0],
        [1, 0, 1, None],
        [1, 0, MAX_PLAYS, 0],
    ],
)
def test_a_bad_checkpoint_changes_nothing(policy, state):
    learner = played(policy, 2, 9)
    before = learner.save()
    with pytest.raises(ValueError):
        learner.load(state)
    assert learner.save() == before


@every_policy
@pytest.mark.parametrize("old_policy", POLICIES)
def test_kept_arms_keep_their_count_and_mean(policy, old_policy):
    old = played(old_policy, 4, 200)
    learner = make(policy, 3)
    learner.inherit(old, [3, -1, 0])
    assert learner.save()[:6] == [*old.save()[6:8], 0, 0, *old.save()[0:2]]
    assert learner.plays() == old.count(3) + old.count(0)
    assert 1 in play(learner, 3)


@every_policy
def test_inheriting_every_arm_from_the_same_policy_loses_nothing(policy):
    old, learner = played(policy, 4, 200), make(policy, 4)
    learner.inherit(old, [0, 1, 2, 3])
    assert learner.save() == old.save()


@every_policy
@pytest.mark.parametrize("sources", [[0], [0, 1, 2], [0, 4], [0, -2]])
def test_bad_sources_change_nothing(policy, sources):
    learner = make(policy, 2)
    with pytest.raises(ValueError):
        learner.inherit(played(policy, 4, 20), sources)
    assert not any(learner.save())


@pytest.mark.parametrize("policy", ["ucb1-tuned", "variance-aware", "change-aware", "exp3"])
@pytest.mark.parametrize("wrong", [-1, 2**40, 0.5, None])
def test_any_bad_figure_in_a_checkpoint_changes_nothing(policy, wrong):
    learner, state = played(policy, 2, 9), played(policy, 2, 30).save()
    before = learner.save()
    for place in range(len(state)):
        with pytest.raises(ValueError):
            learner.load([*state[:place], wrong, *state[place + 1 :]])
    assert learner.save() == before


def test_round_robin_keeps_cycling_when_an_arm_joins_late():
    learner = make("round-robin", 3)
    learner.inherit(played("round-robin", 2, 100), [0, 1, -1])
    assert play(learner, 6) == [1, 2, 0, 1, 2, 0]


@every_policy
def test_a_new_scale_moves_each_mean_and_keeps_each_count(policy):
    learner = make(policy, 3)
    for arm, reward in (0, 1000), (0, 3000), (1, 7), (1, 7), (1, 8):
        learner.update(arm, reward)
    learner.rescale(lambda reward: 2 * reward if reward < 10_000 else reward)
    assert [(learner.count(arm), learner.mean(arm)) for arm in range(3)] == [
        (2, 4000),
        (3, 16),  # a mean is rounded up, so that one above 0 never passes for a failure's
        (0, 0),
    ]


def test_a_learner_with_the_most_plays_can_load_a_checkpoint_that_shares_them_otherwise():
    learner = make("ucb1", 2)
    learner.load([0, 0, MAX_PLAYS, 0])
    learner.load([MAX_PLAYS, 0, 0, 0])
    assert (learner.count(0), learner.plays()) == (MAX_PLAYS, MAX_PLAYS)
    with pytest.raises(OverflowError):
        learner.update(0, 0)


def test_a_bad_update_says_which_arms_there_are():
    with pytest.raises(ValueError, match="from 0 to 2, and rewards"):
        make("ucb1", 3).update(3, 0)


def test_a_radius_is_rounded_to_the_nearest():
    learner = played("ucb1", 8, 200)
    for arm in range(8):
        exact = learner.tally[SCALE] * learner.tally[learner.row(arm) + WEIGHT] / 2**12
        assert abs(learner.radius(arm) - exact) <= 0.5
