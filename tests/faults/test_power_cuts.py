"""Power cuts on real littlefs. `make bench` tries the points that these stride over."""

import contextlib
import threading

import pytest

from rigs import power_scenes
from rigs.lab import Lab
from rigs.power import blank_pico
from tests.faults.wire import Relay
from ucbot_host.board import flash
from ucbot_host.board.port import BoardError


@pytest.fixture(scope="module")
def pico(tmp_path_factory):
    with blank_pico(tmp_path_factory.mktemp("pico")) as pico:
        yield pico


def test_no_cut_loses_a_reported_trial_or_parts_the_robot_from_its_log(pico):
    tried = power_scenes.cut_robot(pico, recovery_stride=97)
    assert len(tried) == 9 and all(tried.values())


def test_a_cut_first_flash_starts_nothing_and_a_rerun_repairs_it(pico):
    assert power_scenes.cut_first_flash(pico, stride=149) > 5


def test_a_cut_update_starts_only_whole_firmware_and_a_rerun_repairs_it(pico):
    assert power_scenes.cut_update(pico, stride=7) > 10


def test_the_cuts_would_catch_a_flash_that_left_no_marker(pico, monkeypatch):
    monkeypatch.setattr(flash, "_MARKER", "/unheeded")
    with pytest.raises(AssertionError, match="cut at operation"):
        power_scenes.cut_update(pico, stride=7)


def test_the_flash_objects_to_programming_twice(pico):
    pico.restore("blank")
    with pytest.raises(BoardError, match="not erased"):
        pico.execute("import __main__; __main__.nor.writeblocks(0, bytes(256), 0)")


def test_a_killed_flash_and_a_cut_one_leave_a_robot_that_refuses_to_move(tmp_path):
    @contextlib.contextmanager
    def interrupt(path):
        """Start a flash, and hold its wire once this file's name has reached the board."""
        reached, released = threading.Event(), threading.Event()

        def hold(direction, position, data):
            if path in (tmp_path / "board/flash.bin").read_bytes():
                reached.set()
                released.wait(30)
            return data

        with Relay(lab.port) as relay:
            relay.fault = hold
            command = lab.spawn("flash", "--name", "ada", "--port", relay.port)
            while not reached.wait(0.05):
                assert command.poll() is None, command.communicate()
            yield command
            released.set()

    with Lab(tmp_path) as lab:
        lab.run("init")
        lab.power()
        with interrupt(b"flashing") as command:
            command.kill()
            command.communicate()
        assert "ucbot flash" in lab.refuse("start")
        with interrupt(b"ucbot.bandit.ucb1") as command:
            lab.power_off()
        with command:
            assert command.wait(30) != 0 and "Traceback" not in command.stderr.read()
        lab.power()
        assert "unfinished flash" in lab.refuse("start")
        lab.run("flash", "--name", "ada")
        lab.run("start", "--trials", 1, "--wait")
        assert lab.status()["trials"] == 1
