"""The parts of a control step, one at a time: its clock, its view and its watch for a stall."""

import pytest

from rigs.rover import QUICK, Rig
from ucbot import STEP_MS
from ucbot.link import frames
from ucbot.rover import code
from ucbot.rover.cameras import View
from ucbot.rover.motion import StallWatch
from ucbot.rover.pacer import Pacer
from ucbot.rover.summary import Summary
from ucbot_host.virtual import hands

STEPS_TO_STALL = 100  # 400 mm at 200 mm/s
DAY_MS = 24 * 3600 * 1000


def view_of(x, size):
    view = View()
    view.x, view.size, view.near_size = x, size, 300
    return view


def first_stall(views):
    watch = StallWatch()
    return next((n for n, view in enumerate(views, 1) if watch.stalled(view, 200)), None)


@pytest.mark.parametrize("x", [0, 600, -600])
def test_a_still_view_is_a_stall_wherever_the_target_is(x):
    assert first_stall([view_of(x, 80)] * 200) == STEPS_TO_STALL


@pytest.mark.parametrize(
    ("x", "size", "is_noise"), [(80, 80, True), (81, 80, False), (0, 94, True), (0, 95, False)]
)
def test_only_a_change_beyond_the_cameras_noise_shows_that_the_robot_moves(x, size, is_noise):
    stalls_at = first_stall([view_of(0, 80)] * 50 + [view_of(x, size)] * 200)
    assert stalls_at == (STEPS_TO_STALL if is_noise else 50 + STEPS_TO_STALL)


@pytest.mark.parametrize(("unseen", "forgotten"), [(10, 0), (11, 50)])
def test_a_short_dropout_keeps_the_count_towards_a_stall_and_a_long_one_ends_it(unseen, forgotten):
    views = [view_of(0, 80)] * 50 + [View()] * unseen + [view_of(0, 80)] * 200
    assert first_stall(views) == STEPS_TO_STALL + unseen + forgotten


@pytest.fixture
def rover(tmp_path):
    rig = Rig(tmp_path, QUICK)
    hands.show_target(rig.world, 600)
    rig.robot.rover.wake_camera()
    return rig.robot.rover, rig.world


def duties_in_each_step(rover, world, steps, summary=None):
    seen = []
    rover.motion.perform(
        steps, 5000, code.IN_FIRMWARE, summary, each_step=lambda: seen.append(world.duties[0])
    )
    return seen


def test_a_timed_move_stops_the_wheels_when_its_time_is_up(rover):
    body = rover[0].motion.body

    def there_and_rest():
        yield from body.straight(21, 100)
        yield body.wait(100)

    duties = duties_in_each_step(*rover, there_and_rest())
    assert [bool(duty) for duty in duties[1:]] == [True] * 10 + [
        False
    ] * 4  # each shows a step late


def test_a_weaker_battery_is_made_up_for_at_each_move(rover, monkeypatch):
    hardware, body, duties = rover[0].hardware, rover[0].motion.body, []
    for battery_mv in 5400, 4500:
        monkeypatch.setattr(hardware, "battery_mv", lambda mv=battery_mv: mv)
        duties.append(duties_in_each_step(*rover, (body.drive(150, 0) for _ in range(3)))[-1])
    assert duties[1] / duties[0] == pytest.approx(5400 / 4500, rel=0.01)


def test_frames_from_before_a_behaviour_began_are_not_counted_to_it(rover):
    summary = Summary(1001)
    rover[0].clock.sleep_ms(100)  # in which five frames arrive
    duties_in_each_step(*rover, iter([None]), summary)
    assert summary.frames <= 2


def test_time_at_rest_is_not_taken_for_a_silent_camera(rover, monkeypatch):
    rover, _ = rover
    rover.motion.await_frame()
    rover.clock.sleep_ms(1000)
    answers = iter([0, 0, 1, 0])  # no frame for two steps, and then one
    monkeypatch.setattr(rover.camera, "poll", lambda: next(answers))
    rover.motion.await_frame()
    assert list(answers) == []


class Clock:
    """Its ticks wrap as a board's do, and pass only in a sleep."""

    now = 0

    def ticks_ms(self):
        return self.now % (1 << 30)

    def ticks_add(self, ticks, delta):
        return (ticks + delta) % (1 << 30)

    def ticks_diff(self, later, earlier):
        return (later - earlier + (1 << 29)) % (1 << 30) - (1 << 29)

    def sleep_ms(self, time_ms):
        self.now += time_ms

    wait = sleep_ms  # so that it serves as a silent console too


@pytest.fixture
def paced(tmp_path):
    robot, clock = Rig(tmp_path, QUICK).robot, Clock()
    return Pacer(robot.hardware, clock, clock, robot.link), clock, robot.link


def test_an_idle_robot_sleeps_for_the_rest_of_its_step(paced, monkeypatch):
    pacer, clock, link = paced
    chores = iter([True] * 3 + [False])
    monkeypatch.setattr(link, "work", lambda: clock.sleep_ms(1) or next(chores))
    pacer.listen()
    assert clock.now == STEP_MS + 1  # the last look at the link took a millisecond


def test_a_robot_left_idle_for_weeks_knows_how_long_it_has_been_up(paced):
    pacer, clock, _ = paced
    for _ in range(20):
        clock.sleep_ms(DAY_MS - STEP_MS)
        pacer.listen()
    assert pacer.uptime_s() == 20 * DAY_MS // 1000


def test_a_host_that_never_stops_talking_does_not_lengthen_a_step(paced, monkeypatch):
    pacer, clock, link = paced
    monkeypatch.setattr(link, "work", lambda: clock.sleep_ms(1) or clock.now < 1000)
    for _ in range(5):
        pacer.pause()
    assert clock.now == 5 * STEP_MS


def test_the_led_goes_out_when_the_program_ends(tmp_path):
    rig = Rig(tmp_path, QUICK)
    from ucbot.rover.start import serve  # the rig has by now supplied `machine`

    def interrupt():
        raise KeyboardInterrupt

    rig.when(
        lambda: rig.robot.status.activity == frames.RUNNING and rig.circuit.led_lit(), interrupt
    )
    rig.post("start", until=5)
    with pytest.raises(KeyboardInterrupt):
        serve(rig.robot)
    assert not rig.circuit.led_lit()
