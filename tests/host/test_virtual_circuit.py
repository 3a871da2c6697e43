"""The fake `machine` has a real chip's traps, and carries every camera on every link."""

import errno

import pytest
import tomlkit

from rigs.cameras import WIRINGS
from ucbot import STEP_MS
from ucbot.rover import cameras, faults
from ucbot_host.base.project import DEFAULT_BOARD
from ucbot_host.settings.boards import board_names, load_board
from ucbot_host.settings.configuration import make_configuration
from ucbot_host.settings.template import write_template
from ucbot_host.virtual import headless
from ucbot_host.virtual.chip import machine, signals
from ucbot_host.virtual.chip.machine import PWM, Pin
from ucbot_host.virtual.circuit import Circuit
from ucbot_host.virtual.world import World

RUNS = [(DEFAULT_BOARD, *pair) for pair in WIRINGS] + [
    (name, "pixy2", link)
    for name in board_names()
    for link, pins in load_board(name).camera
    if pins and name != DEFAULT_BOARD
]


def power(board=DEFAULT_BOARD, camera="cmucam2", link=None):
    circuit = Circuit(World(load_board(board), camera, 1, link))
    signals.connect(circuit)
    return circuit


def boot(folder, board, camera, link):
    values = tomlkit.parse(write_template(folder, board, camera, "ucb1").read_text()).unwrap()
    values["camera"]["link"] = link
    configuration = make_configuration(values, folder)
    headless.install(folder, configuration)
    world = headless.make_world(configuration, 1)
    return headless.boot(folder, Circuit(world)), world


@pytest.mark.parametrize(("board", "camera", "link"), RUNS)
def test_trials_run_and_earn_rewards(tmp_path, board, camera, link):
    robot, world = boot(tmp_path, board, camera, link)
    assert world.peak_duty == 0
    headless.play(robot, 5)
    learner = robot.experiment.planner
    arms = range(len(robot.rover.settings["arms"]))
    assert robot.status.ending == (faults.NONE, "")
    assert sum(learner.count(arm) for arm in arms) == 5
    assert any(learner.mean(arm) for arm in arms)
    assert world.camera.objections == []
    signals.wait(1)
    assert world.duties == (0, 0)


@pytest.mark.parametrize("board", [DEFAULT_BOARD, "esp32-devkit"])
def test_a_stuck_i2c_bus_costs_at_most_a_step(tmp_path, board):
    robot, world = boot(tmp_path, board, "pixy2", "i2c")
    robot.rover.camera.begin()
    while robot.rover.camera.poll():
        pass
    world.i2c_held_low, began = True, world.now_ms
    assert robot.rover.camera.poll() == cameras.BUS_ERROR
    assert 0 < world.now_ms - began <= STEP_MS


def test_a_stopped_rp2_slice_freezes_high():
    circuit = power()
    channel = PWM(Pin(8), freq=50, duty_u16=20_000)
    signals.wait(20)
    channel.duty_u16(0)  # which waits for the period to end
    channel.deinit()
    assert circuit.pins.drive(8) == 1
    Pin(8).value(0)
    assert circuit.pins.drive(8) == 1
    Pin(8, Pin.OUT, value=0)
    assert circuit.pins.drive(8) == 0


@pytest.mark.parametrize(
    ("board", "pin", "after"),
    [(DEFAULT_BOARD, 8, 0.2), (DEFAULT_BOARD, 6, 1), ("xrp", 34, 0.2), ("esp32-devkit", 25, 0)],
)
def test_a_soft_reset_stops_pwm_only_on_an_esp32(board, pin, after):
    circuit = power(board)
    PWM(Pin(pin), freq=50, duty_u16=13_107)
    circuit.soft_reset()
    assert circuit.pins.drive(pin) == pytest.approx(after)


def test_an_esp32_starts_pwm_at_half_and_its_adc_at_one_volt():
    circuit = power("esp32-devkit")
    PWM(Pin(25), freq=50)
    assert circuit.pins.drive(25) == 0.5
    assert machine.ADC(Pin(34)).read_uv() < 1_000_000 < circuit.world.pin_volts(34) * 1e6


def test_reading_more_than_a_uart_holds_costs_time():
    world = power().world
    uart = machine.UART(0, 115_200, tx=Pin(0), rx=Pin(1))
    signals.received = b"abcd"
    assert (uart.readinto(bytearray(8), 2), world.now_ms) == (2, 0)
    assert (uart.readinto(bytearray(8)), world.now_ms) == (2, 1)


def test_i2c_answers_only_on_the_profiles_pins():
    power(camera="pixy2", link="i2c")
    signals.wait(3000)
    assert (
        machine.I2C(0, sda=Pin(4), scl=Pin(5), freq=100_000).writeto(0x54, b"\xae\xc1\x0e\x00") == 4
    )
    with pytest.raises(OSError) as raised:
        machine.I2C(0, sda=Pin(0), scl=Pin(1), freq=100_000).writeto(0x54, b"\xae\xc1\x0e\x00")
    assert raised.value.args[0] == errno.EIO


@pytest.mark.parametrize(("select", "phase", "heard"), [(0, 1, True), (1, 1, False), (0, 0, False)])
def test_spi_needs_its_select_pin_and_mode(select, phase, heard):
    power(camera="pixy2", link="spi")
    signals.wait(3000)
    Pin(17, Pin.OUT, value=select)
    spi, reply = machine.SPI(0, sck=Pin(18), mosi=Pin(19), miso=Pin(16)), bytearray(32)
    spi.init(baudrate=2_000_000, polarity=0, phase=phase)
    spi.write(b"\xae\xc1\x0e\x00")
    spi.readinto(reply)
    assert (b"\xaf\xc1" in reply) == heard
