"""The motors, a servo and the button on MicroPython's own PWM, watchdog and interrupts."""

import pytest

from rigs.pico import Pico, library, robot
from ucbot_host.base.project import DEFAULT_BOARD
from ucbot_host.settings.board_schema import Input, ServoTable
from ucbot_host.settings.boards import load_board
from ucbot_host.settings.template import write_template

PARTS = {"inputs": {"eye": Input(pin=27, analogue=True)}, "servos": {"arm": ServoTable(pin=15)}}
BOARD = load_board(DEFAULT_BOARD).model_copy(update=PARTS)
MAKE = f"""
import machine, micropython, time
from ucbot.rover.hardware import Hardware
hardware = Hardware({BOARD.for_firmware()!r}, time)
"""
DRIVE = "hardware.motors.on(); hardware.motors.set(300, -200); hardware.servo('arm', 90)"


@pytest.fixture
def pico():
    pico = Pico(library())
    pico.run(MAKE)
    return pico


def duties(pico):
    """As a DRV8833 takes its pins."""
    drive = pico.drive
    return [round(drive(12) * (drive(pin) - drive(pin + 1)), 3) for pin in (8, 10)]


def test_slow_decay_a_servo_and_an_input_work_with_the_heap_locked(pico):
    pico.set_adc(27, 1.65)
    pico.run(DRIVE)
    assert duties(pico) == [0.3, -0.2] and pico.drive(8) == pico.drive(11) == 1
    assert [round(pico.frequency(pin)) for pin in (9, 15)] == [100, 50]
    assert pico.drive(15) * 20_000 == pytest.approx(1500, abs=1)
    printed = pico.run(
        "def step():\n"
        "    micropython.heap_lock()\n"
        "    hardware.motors.set(-100, 100)\n"
        "    hardware.servo('arm', 180)\n"
        "    eye = hardware.read('eye')\n"
        "    hardware.motors.off()\n"
        "    micropython.heap_unlock()\n"
        "    return eye\n"
        "print(step())"
    )
    assert int(printed) == 500
    assert not any(pico.drive(pin) for pin in (8, 9, 10, 11, 12, 15))


@pytest.mark.parametrize("soft_reset", [False, True])
def test_a_hang_or_a_soft_reset_never_speeds_up_and_is_stopped_in_time(pico, soft_reset):
    hang = "" if soft_reset else "time.sleep(9)"
    pico.start(f"hardware.watchdog.guard(1); {DRIVE}\n{hang}")
    pico.wait_until(lambda: duties(pico) == [0.3, -0.2])
    if soft_reset:
        pico.read_until(b"\x04>")
        pico.write(b"\x04")
    seen = set()
    assert pico.wait(420, lambda: seen.update(duties(pico)) or not any(duties(pico)))
    assert seen == {0.3, -0.2, 0} and pico.chip.watchdog_resets == 1
    assert soft_reset == (b"soft reboot" in pico.usb.from_board)
    assert not any(pico.drive(pin) for pin in (8, 9, 10, 11, 12, 15))


@pytest.mark.parametrize("keys", [b"\x04", b"\x02\x04"], ids=["raw", "friendly"])
def test_a_soft_reset_that_freezes_a_motors_pwm_high_is_followed_at_once_by_a_stop(tmp_path, keys):
    write_template(tmp_path, "pico-tb6612", "cmucam2", "ucb1")
    pico = Pico(robot(tmp_path))
    pico.wait(100)
    pico.run(
        "from machine import PWM, Pin\n"
        "PWM(Pin(6), freq=100, duty_u16=65000); Pin(8, Pin.OUT, value=1); Pin(12, Pin.OUT, value=1)"
    )
    pico.write(keys)
    pico.wait_until(lambda: pico.drive(6) == 1, 100)
    assert pico.wait(40, lambda: not any(pico.drive(pin) for pin in (6, 8, 12)))


@pytest.mark.parametrize(("low_us", "counts"), [(50, False), (300, False), (8000, True)])
def test_only_a_steady_press_counts(pico, low_us, counts):
    pico.start(
        "presses = 0\n"
        "for _ in range(20):\n"
        "    time.sleep_ms(20)\n"
        "    presses += hardware.button.pressed(True)\n"
        "print(presses)"
    )
    pico.wait(190)
    pico.set_input(BOARD.button, False)
    pico.chip.run(low_us * 1000)
    pico.set_input(BOARD.button, None)
    assert int(pico.read_until(b"\x04")) == counts
