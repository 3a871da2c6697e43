"""The host's link and pull against the whole firmware, over a faulty wire, on a fake clock."""

import errno
import json
import os
import random
import shutil
import time
from pathlib import Path

import pytest

from rigs.rover import Rig
from tests.faults.wire import DOWN, UP, Wire
from ucbot.experiment.log import erasing, records
from ucbot.link import frames
from ucbot.rover import faults
from ucbot_host.base.errors import UserError
from ucbot_host.board import exchange, link
from ucbot_host.board import pull as pulling
from ucbot_host.board.link import Forgotten, Link, RobotFault
from ucbot_host.board.port import PortBusy, PortForbidden, PortLost
from ucbot_host.board.pull import UNFINISHED_FILE, pull, pull_and_erase
from ucbot_host.cli import deciding
from ucbot_host.logs.folders import claim_folder
from ucbot_host.logs.reader import load_log

BOTH_WAYS = pytest.mark.parametrize("direction", [UP, DOWN])


@pytest.fixture
def wire(tmp_path, monkeypatch):
    (tmp_path / "robot").mkdir()
    wire = Wire(Rig(tmp_path / "robot"))
    for module in link, exchange:
        monkeypatch.setattr(module, "time", wire)
        monkeypatch.setattr(module, "new_id", random.Random(module.__name__).getrandbits)
    monkeypatch.setattr(link, "random", random.Random(1))
    monkeypatch.setattr("os.fsync", lambda file: None)
    yield wire
    wire.end()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "logs"


def fill(wire, segments, notes=3):
    journal = wire.rig.robot.experiment.journal
    for _ in range(segments):
        for _ in range(notes):
            journal.record(records.NOTE, {"text": f"{journal._size:400}"})
        erasing.seal(journal)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.seg")}


def on_robot(wire):
    return files(wire.rig.folder / "log")


def copied(out, name="simulated"):
    return files(out / name / "segments")


def notes(wire):
    return [note["text"] for note in wire.rig.records(records.NOTE)]


def erase(link, out):
    return pull_and_erase(link, out, lambda done, total: None)


def met(wire):
    wire.mend()
    link = Link(wire)
    link.bulletin()
    wire.mend()
    return link


def wipe(wire):
    shutil.rmtree(wire.rig.folder / "log")
    wire.reset_robot()


def rename(wire, name):
    Link(wire).call("set", settings={}, calibration={"name": name})


def noise(seed, one_in):
    """Flips, drops and repeats bytes and whole reads, and adds what a booting board prints."""
    chance = random.Random(seed)

    def fault(direction, position, data):
        data = bytearray(data)
        at = int(chance.expovariate(1 / one_in))
        while at < len(data):
            flipped = bytes([data[at] ^ 1 << chance.randrange(8)])
            boot = b"ets Jul 29 2019\r\n\xff\x00>>> rst:0x1 #\r\n"
            data[at : at + 1] = chance.choice([flipped, b"", data[at : at + 1] * 2, boot])
            at += 1 + int(chance.expovariate(1 / one_in))
        return bytes(data) * chance.choice([1] * 18 + [0, 2])

    return fault


@BOTH_WAYS
def test_a_pull_cut_at_any_byte_leaves_only_true_bytes_and_a_rerun_finishes(wire, out, direction):
    """A fuzzing run cuts at every byte."""
    stride = 1 if os.environ.get("UCBOT_FUZZ") else 7 if direction == UP else 61
    fill(wire, 1, notes=1)
    whole = on_robot(wire)
    pull(Link(wire), out / "measure")
    for byte in range(0, wire.carried[direction] - 30, stride):
        shutil.rmtree(out)
        out.mkdir()
        wire.cut_at(direction, byte)
        with pytest.MonkeyPatch.context() as patch, pytest.raises(UserError):
            patch.setattr(exchange, "_PATIENCE_S", 0)
            pull(Link(wire), out)
        part = copied(out)
        assert all(whole[name].startswith(data) for name, data in part.items())
        assert not list(out.glob("*/trials.csv"))
        assert part in ({}, whole) or (out / "simulated" / UNFINISHED_FILE).exists()
        wire.mend()
        new_bytes = pull(Link(wire), out).new_bytes
        assert copied(out) == whole and not (out / "simulated" / UNFINISHED_FILE).exists()
        assert new_bytes == sum(map(len, whole.values())) - sum(map(len, part.values()))


@BOTH_WAYS
def test_an_erase_that_is_cut_frees_only_what_is_copied(wire, out, direction):
    chance, written = random.Random(1), {}
    for _ in range(25):
        fill(wire, 1, notes=1)
        written |= on_robot(wire)
        wire.cut_at(direction, chance.randrange(1500 if direction == UP else 7000))
        try:
            erase(Link(wire), out)
        except UserError:
            wire.sleep(0.1)
        kept = copied(out) | on_robot(wire)
        assert all(kept[name].startswith(data) for name, data in written.items())
    wire.mend()
    erase(Link(wire), out)
    assert len(on_robot(wire)) == 1
    assert all(copied(out)[name].startswith(data) for name, data in written.items())


@pytest.mark.parametrize("seed", range(4))
def test_noise_changes_no_data_and_doubles_no_note(wire, out, seed):
    fill(wire, 1, notes=25)
    wire.fault = noise(seed, one_in=1500)
    before, texts = notes(wire), [f"{number:450}" for number in range(10)]
    for text in texts:
        Link(wire).post("note", text=text)  # as `set` does, it waits for no answer
    Link(wire).call("list")
    assert notes(wire) == before + texts
    pull(Link(wire), out)
    assert copied(out) == on_robot(wire)


def test_a_repeated_acknowledgement_does_not_stand_for_a_lost_part(wire):
    link, lines = met(wire), []

    def fault(direction, position, data):
        if direction == DOWN:
            return data + (lines[0] if lines else b"")
        kind, request, *_ = exchange.decode(data) or (0, 0)
        if kind == frames.MESSAGE_END and not lines:
            lines.append(exchange.encode(frames.PENDING, request, 0))
            return b""
        return data

    wire.fault = fault
    link.post("note", text="x" * 200)
    wire.sleep(0.1)
    assert notes(wire) == ["x" * 200]


@BOTH_WAYS
def test_a_restart_at_any_byte_never_doubles_a_note(wire, direction):
    met(wire).call("note", text="000")
    outcomes = set()
    for byte in range(0, wire.carried[direction], 3 if direction == UP else 1):
        link, text = met(wire), f"{byte + 1:03}"
        wire.cut_at(direction, byte, then=wire.reset_robot)
        try:
            link.call("note", text=text)
            outcomes.add(("done", notes(wire).count(text)))
        except Forgotten:
            outcomes.add(("unsure", notes(wire).count(text)))
    assert outcomes <= {("done", 1), ("unsure", 0), ("unsure", 1)} and len(outcomes) > 1


def test_a_start_sent_again_after_a_restart_moves_nothing(wire):
    answer = met(wire).post("start", until=50)
    wire.sleep(2)
    assert wire.rig.robot.status.activity == frames.RUNNING
    wire.reset_robot()
    with pytest.raises(Forgotten):
        answer()
    wire.sleep(2)
    assert wire.rig.robot.status.activity == frames.IDLE and len(wire.rig.records(records.RUN)) == 1


def test_the_robot_itself_refuses_a_message_from_before_its_restart(wire):
    link, sent = met(wire), []
    wire.fault = lambda direction, position, data: (direction == UP and sent.append(data), data)[1]
    link.call("note", text="once")
    wire.mend()
    wire.reset_robot()
    met(wire)
    for line in sent[1:]:
        wire.write(line)
        wire.sleep(0.1)
    assert notes(wire) == ["once"]


@pytest.mark.parametrize("others", [frames.REMEMBERED - 1, frames.REMEMBERED])
def test_a_command_that_stalls_while_others_work_does_not_act_twice(wire, out, others):
    answer = met(wire).post("note", text="mine")
    for _ in range(others):
        Link(wire).call("note", text="theirs")
        pull(Link(wire), out)
    if others < frames.REMEMBERED:
        answer()
    else:
        with pytest.raises(Forgotten):
            answer()
    assert notes(wire).count("mine") == 1


@pytest.mark.parametrize("fault", [faults.STOPPED, faults.BATTERY_LOW])
def test_a_start_left_waiting_does_not_undo_a_stop_or_a_halt(wire, fault):
    def halt():
        raise faults.Halt(fault, "")

    Link(wire).call("start", until=50)
    wire.sleep(1.5)
    answer = Link(wire).post("start", until=60, extend=True)
    if fault == faults.STOPPED:
        Link(wire).stop()
    else:
        wire.rig.when(lambda: True, halt)
    wire.sleep(1)
    assert wire.rig.robot.status.activity == frames.IDLE and len(wire.rig.records(records.RUN)) == 1
    with pytest.raises(RobotFault) as refusal:
        answer()
    assert refusal.value.code == fault


def test_a_stop_is_not_cancelled_by_a_message_close_behind_it(wire):
    link = met(wire)
    link.call("start", until=50)
    link.call("list", 5000)
    message = json.dumps({"do": "list", "with": {}, "stay_ms": 0}).encode()
    wire.write(exchange.encode(frames.STOP, 1) + exchange.encode(frames.MESSAGE_END, 2, 0, message))
    wire.sleep(0.1)
    assert wire.rig.robot.status.ending == (faults.STOPPED, "")


@pytest.mark.parametrize("seed", range(3))
def test_a_stop_gets_through_noise_within_a_second(wire, seed):
    Link(wire).call("start", until=50)
    wire.sleep(1.5)
    assert any(wire.rig.motor_pins())
    wire.fault, began_s = noise(seed, one_in=60), wire.monotonic()
    wire.rig.when(lambda: not any(wire.rig.motor_pins()), lambda: None)
    Link(wire)._request(frames.STOP)
    wire.sleep(0.1)
    assert (
        wire.rig.acted_ms / 1000 - began_s < 1 and wire.rig.robot.status.ending[0] == faults.STOPPED
    )


@pytest.mark.parametrize("heard", ["nothing", "chatter", "one frame", "no port"])
def test_every_wait_ends(wire, heard):
    link, first = met(wire), []
    answer = link.post("list")

    def fault(direction, position, data):
        if direction == UP:
            first[:] = [exchange.encode(frames.MORE, (exchange.decode(data) or (0, 0))[1], 9, b"x")]
            return data
        return {"nothing": b"", "chatter": b"tick >>> 1\r\n" * 9, "one frame": first[0]}[heard]

    wire.fault, wire.cut = fault, heard == "no port"
    for action, limit_s in (link.live, 23), (link.stop, 6), (answer, 63):
        began_s = wire.monotonic()
        with pytest.raises(UserError, match=r"no answer|lost contact"):
            action()
        assert wire.monotonic() - began_s < limit_s


def test_a_port_that_is_coming_back_is_waited_for_whatever_it_answers(wire, monkeypatch):
    link, write = met(wire), wire.write
    answers = [PortLost("gone")] * 30 + [PortForbidden("it", "udev is slow"), PortBusy("it")] * 15

    def come_back(data):
        if answers:
            raise answers.pop(0)
        write(data)

    monkeypatch.setattr(wire, "write", come_back)
    assert link.live().trials == 0 and not answers


def test_a_program_that_reads_nothing_is_sent_little(wire):
    wire.fault = lambda direction, position, data: b""
    with pytest.raises(UserError, match="no answer"):
        Link(wire).live()
    assert wire.carried[UP] <= 90


def test_a_message_too_long_for_any_inbox_is_refused_at_once(wire):
    with pytest.raises(UserError, match="10240 bytes"):
        Link(wire).call("note", text="x" * frames.MAX_MESSAGE_BYTES)


def test_a_cut_pull_is_not_read_as_a_whole_log(wire, out):
    fill(wire, 3)
    wire.cut_at(DOWN, 6000)
    with pytest.raises(UserError):
        pull(Link(wire), out)
    assert load_log(out / "simulated").unfinished
    wire.mend()
    assert not pull(Link(wire), out).log.unfinished


def test_a_pull_carries_on_over_a_restart(wire, out):
    fill(wire, 3)
    wire.cut_at(DOWN, 6000, then=wire.reset_robot)
    pull(Link(wire), out)
    assert copied(out) == on_robot(wire)


@pytest.mark.parametrize("action", [pull, erase])
@pytest.mark.parametrize("byte", [2200, 4000, 7000, 9000])
def test_a_robot_swapped_in_mid_command_is_neither_mixed_in_nor_erased(wire, out, action, byte):
    log, other = wire.rig.folder / "log", wire.rig.folder / "other"
    fill(wire, 3)
    theirs = files(log.rename(other))
    wire.reset_robot()
    wire.sleep(0.1)
    fill(wire, 3)
    ours = on_robot(wire)
    wire.cut_at(DOWN, byte, then=lambda: (wipe(wire), other.rename(log)))
    with pytest.raises(UserError, match="swapped or wiped"):
        action(Link(wire), out)
    assert on_robot(wire) == theirs
    assert all(ours[name].startswith(data) for name, data in copied(out).items())


def test_namesakes_clones_and_wiped_robots_each_get_a_folder(wire, out):
    folders = {}

    def pull_as(name):
        rename(wire, name)
        folder = pull(Link(wire), out).log.folder
        assert folder not in folders and pull(Link(wire), out).log.folder == folder
        folders[folder] = on_robot(wire)

    for name in "ada", "ada", "ADA":
        wipe(wire)
        wire.sleep(0.1)
        pull_as(name)
    for board in "clone", "another clone":  # the same log id, on other boards
        wire.rig.robot.hardware.id = board
        pull_as("ADA")
    assert {folder: files(folder / "segments") for folder in out.iterdir()} == folders
    assert len({folder.name.lower() for folder in folders}) == 5


def test_a_renamed_robot_takes_its_data_along_but_never_anothers_folder(wire, out):
    (out / "bob").mkdir(parents=True)
    (out / "bob/thesis.txt").write_text("mine")
    fill(wire, 1)
    first = on_robot(wire)["000001.seg"]
    erase(Link(wire), out)
    for name in "ada", "Ada", "bob":
        rename(wire, name)
        folder = pull(Link(wire), out).log.folder
        assert folder.name.startswith(name) and files(folder / "segments")["000001.seg"] == first
        assert len(list(out.iterdir())) == 2
    assert [path.name for path in (out / "bob").iterdir()] == ["thesis.txt"]


def test_two_namesakes_that_claim_a_folder_at_once_get_one_each(out, monkeypatch):
    rename, rival = Path.rename, []

    def overtaken(draft, folder):
        monkeypatch.undo()
        rival.append(claim_folder(out, "ada", "bbbbbb", "2"))
        return rename(draft, folder)

    monkeypatch.setattr(Path, "rename", overtaken)
    assert claim_folder(out, "ada", "aaaaaa", "1").name == "ada-aaaaaa"
    assert rival == [out / "ada"] and len(list(out.iterdir())) == 2


@pytest.mark.parametrize("first", [pull, erase])
@pytest.mark.parametrize("second", [pull, erase])
def test_a_second_command_between_any_two_requests_of_the_first(wire, out, first, second):
    for turn in range(1, 45, 3):
        erase(Link(wire), out)
        fill(wire, 2, notes=1)
        written, link, requests = on_robot(wire), Link(wire), []

        def request(*arguments, ask=link._request, requests=requests, turn=turn):
            requests.append(arguments)
            if len(requests) == turn:
                second(Link(wire), out)
            return ask(*arguments)

        link._request = request
        assert not first(link, out).log.damaged_bytes
        kept = copied(out)
        assert all(kept[name].startswith(data) for name, data in written.items())
        if len(requests) < turn:
            break
        shutil.rmtree(out)


@pytest.mark.parametrize("room", [0, 700, 3000, 5000])
def test_a_full_disk_erases_nothing_and_a_rerun_finishes(wire, out, room):
    fill(wire, 3)
    written, write_at, left = on_robot(wire), pulling._write_at, [room]

    def write_what_fits(path, offset, data):
        write_at(path, offset, data[: left[0]])
        left[0] -= len(data)
        if left[0] < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError):
        patch.setattr(pulling, "_write_at", write_what_fits)
        erase(Link(wire), out)
    assert on_robot(wire) == written
    erase(Link(wire), out)
    assert written.items() <= copied(out).items()


def test_a_copy_that_cannot_be_synced_is_not_erased(wire, out, monkeypatch):
    def fail(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    written = on_robot(wire)
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError):
        erase(Link(wire), out)
    assert written.items() <= on_robot(wire).items()


def test_wire_bytes_per_log_byte(wire, out):
    fill(wire, 20, notes=33)  # segments as full as those of trials
    new_bytes = pull(Link(wire), out).new_bytes
    assert sum(wire.carried.values()) <= 1.45 * new_bytes


@pytest.mark.parametrize("host", ["reads", "never reads", "sends noise"])
def test_steps_keep_their_times_whatever_the_host_does(tmp_path, host):
    def play(name, meddle):
        (tmp_path / name).mkdir()
        rig, times = Rig(tmp_path / name), []
        pacer, beat = rig.robot.pacer, rig.robot.pacer._beat
        pacer._beat = lambda now: (times.append(rig.world.now_ms), meddle(rig), beat(now))
        rig.play(3)
        return rig, times

    def pester(rig, chance=random.Random(1)):  # noqa: B008
        rig.console.stalled = host == "never reads"
        if host == "sends noise":
            rig.console.typed += chance.randbytes(100)
        rig.send(chance.choice([frames.LIVE, frames.BULLETIN, frames.MARK]), 1)

    (_, alone), (rig, pestered) = play("alone", lambda rig: None), play("pestered", pester)
    assert pestered[:250] == alone[:250] and len(alone) > 250
    dropped = json.loads(b"".join(rig.robot.link._bulletin))["dropped_replies"]
    assert dropped > 100 if host == "never reads" else rig.console.printed


def test_a_pull_notes_its_time_and_outlasts_a_table_that_excel_holds(
    wire, out, monkeypatch, capsys
):
    def held_open(path, target):
        raise PermissionError(errno.EACCES, "Access is denied")

    table = pull(Link(wire), out).csv
    table.write_text("my sums")
    Link(wire).call("note", text="since then")
    with monkeypatch.context() as excel:
        excel.setattr(Path, "rename", held_open)
        pulled = pull(Link(wire), out)
    assert "open in another program" in capsys.readouterr().err
    assert copied(out) == on_robot(wire) and pulled.csv == table.parent
    assert abs(pulled.log.pulled.timestamp() - time.time()) < 60
    assert pull(Link(wire), out).csv == table
    assert [path.read_text() for path in table.parent.glob("trials-*")] == ["my sums"]


def test_a_run_by_the_coin_goes_on_when_its_host_loses_the_cable(wire, out):
    host, rig = Link(wire), wire.rig
    host.call("start", until=6, by_coin=True)
    rig.during_trial(2, lambda: setattr(wire, "cut", True), after_ms=20)
    with pytest.raises(UserError, match="carries on by itself"):
        deciding.wait_for_verdict(host, out, 0, None)
    wire.sleep(120)
    assert rig.robot.experiment.trials == 6
