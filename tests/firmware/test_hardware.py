"""The firmware's hardware layer, built from each profile, on the virtual circuit."""

import json
import sys

import pytest

from rigs.runtimes import run
from ucbot import STEP_MS
from ucbot.rover.wheels import Wheels
from ucbot_host.settings.board_schema import READINGS, Input, Obstacle, ServoTable
from ucbot_host.settings.boards import board_names, load_board
from ucbot_host.settings.calibration import Calibration
from ucbot_host.virtual.arena import ROBOT_RADIUS_MM, SIDE_MM
from ucbot_host.virtual.chip import clock, machine, rp2, signals
from ucbot_host.virtual.circuit import ChipReset, Circuit
from ucbot_host.virtual.world import World

# Each motor pin's state going forwards, then spinning right: 0, 1, or P for PWM. These come from
# the makers' libraries and the drivers' truth tables, not from the profiles.
DRV8833 = {8: "11", 9: "PP", 10: "1P", 11: "P1", 12: "11"}
TB6612 = {6: "PP", 8: "11", 9: "00", 7: "PP", 10: "10", 11: "01", 12: "11"}
LEVELS = {
    "pico-drv8833": DRV8833,
    "pico2-drv8833": DRV8833,
    "pico-tb6612": TB6612,
    "pico2-tb6612": TB6612,
    "maker-pi-rp2040": {8: "PP", 9: "00", 10: "P0", 11: "0P"},
    "xrp-beta": {6: "11", 7: "PP", 14: "01", 15: "PP"},
    "xrp": {34: "PP", 35: "00", 32: "0P", 33: "P0"},
    "3pi-2040": {11: "00", 15: "PP", 10: "01", 14: "PP"},
    "3pi-2040-turtle": {11: "00", 15: "PP", 10: "01", 14: "PP"},
    "3pi-2040-hyper": {11: "11", 15: "PP", 10: "10", 14: "PP"},
    "esp32-devkit": {25: "PP", 26: "00", 32: "P0", 33: "0P", 27: "11"},
}
SWITCHES = {"obstacle": Obstacle(bumpers=[14, 15])}
SENSING = [("xrp", {}), ("xrp-beta", {}), ("3pi-2040", {}), ("pico-drv8833", SWITCHES)]
every_board = pytest.mark.parametrize("name", board_names())
every_sensor = pytest.mark.parametrize(("name", "changes"), SENSING)


def pin_inputs(board):
    """But for the wheels' readings, which need a control loop; test_encoders.py has those."""
    return [name for name in board.input_names() if name not in READINGS]


class Bench:
    def __init__(self, name, **changes):
        self.board = load_board(name).model_copy(update=changes)
        self.world = World(self.board, "cmucam2", 1)
        self.circuit = Circuit(self.world)
        self.boot()

    def boot(self):
        sys.modules.update(machine=machine, rp2=rp2)
        signals.connect(self.circuit)
        from ucbot.rover.hardware import Hardware

        self.hardware = Hardware(self.board.for_firmware(), clock)
        calibration = Calibration(name="bench").on(self.board).model_dump()
        self.wheels = Wheels(self.hardware.motors, calibration, 10 * self.board.wheels.max_duty_pct)
        self.wheels.allow_for(self.hardware.battery_mv())

    def face_wall(self, clearance_mm):
        arena = self.world.arena
        arena.heading, arena.x = 0.0, SIDE_MM - ROBOT_RADIUS_MM - clearance_mm
        clock.sleep_ms(STEP_MS)

    def states(self, pins):
        return [{0: "0", 1: "1"}.get(self.circuit.pins.drive(pin), "P") for pin in pins]


@every_board
def test_it_drives_forwards_turns_right_and_ends_with_its_pins_low(name):
    bench, pins = Bench(name), LEVELS[name]
    arena = bench.world.arena
    for _ in range(2):  # the second time, PWM starts again from stopped
        arena.heading, x = 0.0, arena.x
        bench.hardware.motors.on()
        bench.wheels.drive(150, 0)
        clock.sleep_ms(500)
        assert bench.states(pins) == [states[0] for states in pins.values()]
        assert arena.x - x > 40 and abs(arena.heading) < 0.2
        bench.wheels.drive(0, 120)
        clock.sleep_ms(500)
        assert bench.states(pins) == [states[1] for states in pins.values()]
        assert arena.heading < -0.5
        bench.hardware.motors.off()
        assert all(bench.circuit.pins.driven_low(pin) for pin in pins)


@every_board
def test_nothing_moves_between_boot_and_the_first_command(name, monkeypatch):
    def then_let_time_pass(circuit, *order):
        circuit.ask(*order)
        circuit.wait(1)

    monkeypatch.setattr(Circuit, "tell", then_let_time_pass)
    bench = Bench(name)
    bench.hardware.motors.on()
    assert bench.world.now_ms > 5
    assert bench.world.peak_duty == 0


@every_board
def test_booting_after_a_soft_reset_stops_the_motors(name):
    bench = Bench(name)
    bench.hardware.watchdog.guard(1)
    bench.hardware.motors.on()
    bench.wheels.drive(150, 0)
    bench.circuit.soft_reset()
    bench.boot()  # starting a radio here takes longer than the watchdog allows
    clock.sleep_ms(STEP_MS)
    assert bench.world.duties == (0, 0)


@every_board
def test_a_hang_resets_the_chip_and_leaves_a_note(name):
    bench = Bench(name)
    bench.hardware.watchdog.guard(5)
    bench.hardware.watchdog.release()
    clock.sleep_ms(2000)
    bench.hardware.watchdog.guard(7)
    for _ in range(50):
        clock.sleep_ms(STEP_MS)
        bench.hardware.watchdog.feed()
    with pytest.raises(ChipReset):
        clock.sleep_ms(400)
    bench.boot()
    assert bench.hardware.watchdog.last_words == 7


@pytest.mark.parametrize(("name", "scratch0"), [("xrp-beta", 0x4005_800C), ("xrp", 0x400D_800C)])
def test_the_note_is_kept_where_the_datasheet_says_and_other_values_are_no_note(name, scratch0):
    bench = Bench(name)
    bench.hardware.watchdog.guard(7)
    assert machine.mem32[scratch0] & 0xFFF == 7
    machine.mem32[scratch0] = 7  # as another program might leave it
    bench.boot()
    assert bench.hardware.watchdog.last_words == 0


def test_a_stopped_wheel_has_neither_direction_pin_high():
    bench = Bench("pico-tb6612")
    bench.hardware.motors.on()
    bench.hardware.motors.set(300, -300)
    bench.hardware.motors.set(0, 0)
    assert bench.states([8, 9, 10, 11]) == ["0"] * 4


def test_an_esp32_lowers_its_motor_pins_before_it_resets():
    bench = Bench("esp32-devkit")
    pins = bench.circuit.pins  # as the reset finds them
    bench.hardware.watchdog.guard(1)
    bench.hardware.motors.on()
    bench.wheels.drive(150, 0)
    with pytest.raises(ChipReset):
        clock.sleep_ms(400)
    assert all(pins.driven_low(pin) for pin in LEVELS["esp32-devkit"])


@every_board
def test_the_battery_is_read_in_millivolts(name):
    bench = Bench(name)
    bench.world.battery_v = 5.5
    assert bench.hardware.battery_mv() == pytest.approx(5500, abs=15)
    bench.world.battery_v = 0
    assert 0 < bench.hardware.battery_mv() < bench.board.battery.unpowered_v * 1000


def test_without_a_divider_the_battery_is_unknown():
    assert Bench("pico-drv8833", battery=None).hardware.battery_mv() == 0


@every_board
def test_the_led_starts_dark_and_obeys(name):
    bench = Bench(name)
    assert not bench.circuit.led_lit()
    for lit in 1, 0:
        bench.hardware.led.set(lit)
        assert bench.circuit.led_lit() == lit
    assert name != "3pi-2040" or bench.circuit.pins.drive(25) == 1


def test_a_radios_led_waits_for_the_motors_to_stop():
    bench = Bench("xrp-beta")
    began = bench.world.now_ms
    bench.hardware.watchdog.guard(1)
    bench.hardware.led.set(1)
    assert bench.world.now_ms == began
    bench.hardware.watchdog.release()
    assert bench.circuit.led_lit()


@pytest.mark.parametrize(
    ("name", "changes"),
    [(name, {}) for name in board_names()] + [("pico-drv8833", {"button_to": "3v3"})],
)
def test_a_press_counts_once_while_the_led_and_sensors_are_in_use(name, changes):
    bench = Bench(name, **changes)
    presses = []
    for step in range(40):
        if step == 20:
            bench.world.press_button()
        clock.sleep_ms(STEP_MS)
        bench.hardware.led.set(step & 1)
        bench.hardware.blocked()
        if bench.hardware.button.pressed(True):
            presses.append(step)
    assert presses == [20]


@every_sensor
def test_one_call_tells_whether_the_way_is_blocked(name, changes):
    bench = Bench(name, **changes)
    for clearance_mm, blocked in (900, False), (0, True), (70, False), (50, "xrp" in name):
        bench.face_wall(clearance_mm)
        assert bench.hardware.blocked() == blocked


@every_sensor
def test_one_bad_reading_is_no_alarm(name, changes):
    bench = Bench(name, **changes)
    bench.world.false_readings = 1
    bench.face_wall(500)
    assert not bench.hardware.blocked()
    assert bench.world.false_readings == 0


@every_sensor
def test_a_clear_way_takes_under_a_millisecond_of_waiting(name, changes):
    bench = Bench(name, **changes)
    bench.face_wall(1800)
    bench.world.sensing_us = 0
    assert not bench.hardware.blocked()
    assert bench.world.sensing_us < 1000


def test_a_bumper_held_at_boot_works_once_released():
    bench = Bench("3pi-2040")
    bench.face_wall(0)
    bench.boot()
    for clearance_mm, blocked in (500, False), (0, True):
        bench.face_wall(clearance_mm)
        assert bench.hardware.blocked() == blocked


def test_an_unplugged_rangefinder_blocks_nothing():
    bench = Bench("xrp")
    bench.world.sonar_plugged = False
    bench.face_wall(0)
    assert not bench.hardware.blocked()
    assert bench.world.sensing_us == 0


HEAPLESS_MACHINE = """
class Part:
    IN = OUT = PULL_UP = IRQ_FALLING = ATTN_11DB = 0
    def __init__(self, a=0, b=0, c=0, value=0, freq=0, duty_u16=0):
        if a == "WL_GPIO0": raise ValueError
    def init(self, mode=0, value=0, period=0, callback=0): pass
    def value(self, a=0, b=0): return 0
    def memory(self, data=0): return b""
    def __getitem__(self, address): return 0
    def __setitem__(self, address, value): pass
    irq = duty_u16 = deinit = feed = atten = ticks_ms = value
    def ticks_diff(self, later, earlier): return 20
    def read_u16(self): return 65535

Pin = PWM = ADC = RTC = Timer = Part
mem32 = Part()
pulse_us = 100
def WDT(timeout): return mem32
def unique_id(): return b"1"
def bitstream(pin, encoding, timing, data): pass
def time_pulse_us(pin, level, timeout): return pulse_us
"""
HEAPLESS_RP2 = """
class PIO: IN_HIGH = JOIN_RX = 0
def asm_pio(**options): return lambda program: program
class StateMachine:
    def __init__(self, *arguments, **options): pass
    def get(self, words=None): pass
    active = restart = get
"""
WITH_THE_HEAP_LOCKED = """
import json, micropython, sys, machine
from ucbot.rover.hardware import Hardware

def step_and_stop(hardware, names, servos):
    micropython.heap_lock()
    hardware.motors.set(300, -300)
    hardware.watchdog.feed()
    hardware.led.set(1)
    hardware.button.pressed(True)
    blocked = hardware.blocked()
    for name in names:
        hardware.read(name)
    for name in servos:
        hardware.servo(name, 180)
    hardware.motors.off()
    hardware.watchdog.release()
    micropython.heap_unlock()
    return blocked

results = []
for board in json.loads(%r):
    machine.pulse_us = 100
    hardware = Hardware(board, machine.mem32)
    if not results:
        results.append(sorted(name for name in sys.modules if ".rover.hardware." in name))
    hardware.watchdog.guard(1)
    hardware.motors.on()
    machine.pulse_us = 200 if board["obstacle"] and not board["obstacle"]["bumpers"] else -1
    results.append(step_and_stop(hardware, board["names"], list(board["servos"])))
print(json.dumps(results))
"""


def test_a_step_and_a_stop_need_no_heap_and_a_pico_loads_only_its_own_parts(tmp_path):
    (tmp_path / "machine.py").write_text(HEAPLESS_MACHINE)
    (tmp_path / "rp2.py").write_text(HEAPLESS_RP2)
    boards = [("pico-drv8833", {}), ("esp32-devkit", {}), *SENSING]
    parts = {"inputs": {"lid": Input(pin=14)}, "servos": {"arm": ServoTable(pin=15)}}
    boards = [load_board(name).model_copy(update=new) for name, new in [*boards, ("xrp", parts)]]
    wirings = [board.for_firmware() | {"names": pin_inputs(board)} for board in boards]
    script = WITH_THE_HEAP_LOCKED % json.dumps(wirings)
    loaded, *blocked = json.loads(run("wasm32", script, paths=list(tmp_path.iterdir())))
    assert loaded == [f"ucbot.rover.hardware.{name}" for name in ("motors", "panel", "watchdog")]
    assert blocked == [False, False, True, True, True, True, True]


@every_board
def test_switching_off_leaves_no_pwm_running_and_no_duty_for_the_next_start(name):
    bench = Bench(name)
    bench.hardware.motors.on()
    bench.hardware.motors.set(300, -300)
    bench.hardware.motors.off()
    pins = bench.circuit.pins
    assert pins._duty and not any(pins._duty.values()) and not pins._running
