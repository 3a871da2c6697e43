import re
from pathlib import Path

import pytest

from scripts import make_wiring
from ucbot_host.base.errors import UserError
from ucbot_host.settings.boards import Board, board_names, find_board, load_board, read_profile
from ucbot_host.settings.camera import CameraTable, Target, camera_settings
from ucbot_host.settings.reading import check

ROOT = Path(__file__).parents[2]
ENCODERS = "[encoders]\nleft = [{}, 14]\nright = [15, 19]\ncounts_per_turn = 960\nwheel_mm = 65"
PAGE = (ROOT / "docs" / "boards.md").read_text(encoding="utf-8")
EXTENSION, EXAMPLE = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
PICO, PICO2, ESP32 = "pico-drv8833", "pico2-drv8833", "esp32-devkit"


def changed(name, key, value):
    values = table = read_profile(find_board(name))
    *path, last = key.split(".")
    for part in path:
        table = table.setdefault(part, {})
    table[last] = value
    return check(Board, values, "mine.toml")


def test_the_manual_has_every_profiles_wiring():
    for path, text in make_wiring.files().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m scripts.make_wiring"
    assert make_wiring.updated(PAGE.replace("| 28, 29 |", "| 29, 28 |")) == PAGE
    rows = re.findall(r"^\| (`.*?`) \| \d+, \d+ \| \d", PAGE, re.MULTILINE)
    assert sorted(re.findall(r"`(.*?)`", "".join(rows))) == board_names()


def test_a_picture_names_header_pins_as_the_picos_datasheet_does():
    drawn = make_wiring.picture(load_board("pico-tb6612"))
    for gpio, pin in (0, 1), (6, 9), (8, 11), (12, 16), (20, 26), (26, 31):
        assert f"GP{gpio} (pin {pin})" in drawn


def test_a_profile_extends_another_key_by_key(tmp_path):
    (tmp_path / "mine.toml").write_text(EXTENSION + "[wheels]\ntrack_mm = 130\n")
    board = load_board("mine.toml", tmp_path)
    assert board.input_names() == ["left_eye", "right_eye", "holding"]
    assert (board.wheels.track_mm, board.motors) == (130, load_board(PICO).motors)
    (tmp_path / "mine.toml").write_text('extends = "pico-drv8883"')
    with pytest.raises(UserError, match=r"mine.toml: extends: .*did you mean 'pico-drv8833'"):
        load_board("mine.toml", tmp_path)


@pytest.mark.parametrize("name", ["3pi-2040", "xrp", "xrp-beta", PICO])
def test_a_copy_of_a_released_profile_moves_as_its_robot_does(tmp_path, name):
    text = find_board(name).read_text(encoding="utf-8")
    text = re.sub(
        r"\[wheels\].*?\n\n|^(regulated|decay|machine) .*?\n", "", text, flags=re.M | re.S
    )
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    mine, original = load_board("mine.toml", tmp_path), load_board(name)
    assert "wheels" not in read_profile(tmp_path / "mine.toml")
    assert (mine.wheels, mine.reference_mv) == (original.wheels, original.reference_mv)


def test_the_manual_explains_every_key():
    assert [
        key for key in Board.model_fields if f"`{key}" not in PAGE.split("| Key | Default")[1]
    ] == []


def test_a_users_profile_loads_as_windows_saves_it(tmp_path):
    text = EXAMPLE.replace("rp2040", "RP2040").replace('"LED"', '"led"').replace("\n", "\r\n")
    (tmp_path / "Rover.TOML").write_bytes(text.encode("utf-8-sig"))
    board = load_board("Rover.TOML", tmp_path)
    assert (board.chip, board.led.pin, board.obstacle.bumpers) == ("rp2040", "LED", [14, 15])
    assert board.for_firmware()["battery"] is None


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        (PICO, "button", 8, "button: GPIO 8 is already motors.left.pwm"),
        (PICO, "motors.left.pwm", [8, 8], "GPIO 8 is already"),
        (PICO, "camera.spi.cs", 16, "GPIO 16 is already camera.spi"),
        (PICO, "button", 30, "no GPIO 30; choose from 0 to 29"),
        (PICO, "button", -1, "button: -1 will not do"),
        (PICO, "led.pin", -1, "no GPIO -1"),
        (PICO, "led.pin", "GP8", 'give a GPIO number, or "LED"'),
        (PICO, "button", 23, "GPIO 23 is listed in `reserved`"),
        (PICO, "gpio_count", 48, "only an RP2350B"),
        (PICO, "chip", "rp2004", "did you mean 'rp2040'"),
        (PICO, "motors.left.pwm", [8, 27], "GPIO 27 and 11 share a PWM channel"),
        (PICO, "motors.left.pwm", [8], "motors.left: this motor has no way to reverse"),
        (PICO, "motors.left.high_forward", [7], "two pwm pins set the direction"),
        (PICO, "motors.enable", [], "slow decay needs an RP2 and an enable pin"),
        (ESP32, "motors.decay", "slow", "slow decay needs an RP2 and an enable pin"),
        ("pico-tb6612", "motors.decay", "slow", "the driver decides this"),
        (PICO, "camera.uart.id", 1, "GPIO 0 cannot be TX of UART 1; choose from 4, 8, 20, 24"),
        (PICO, "camera.uart.tx", 2, "choose from 0, 12, 16, 28"),
        (PICO, "camera.uart.id", 2, "no free UART 2; choose from 0, 1"),
        (PICO, "camera.i2c", {"id": 0, "sda": 5, "scl": 4}, "GPIO 5 cannot be SDA of I2C 0"),
        (PICO, "camera.i2c.id", 1, "GPIO 4 cannot be SDA of I2C 1"),
        (PICO, "camera.spi.sck", 14, "GPIO 14 cannot be SCK of SPI 0; choose from 2, 6, 18, 22"),
        (PICO, "inputs.eye", {"pin": 14, "analogue": True}, "inputs.eye: GPIO 14 cannot measure"),
        (PICO, "inputs.lid", {"pin": 20}, "inputs.lid: GPIO 20 is already button"),
        (PICO, "inputs.eye", {"pin": 27, "virtual": "nose"}, "'floor-left'"),
        ("xrp", "inputs.range_mm", {"pin": 14}, "has this name already"),
        (PICO, "servos.arm", {"pin": 27}, "servos.arm: GPIO 27 shares its PWM with 11"),
        (PICO, "servos", {"a": {"pin": 6}, "b": {"pin": 22}}, "22 shares its PWM with 6"),
        ("xrp-beta", "servos.arm", {"pin": 22}, "GPIO 22 is already button"),
        (PICO, "servos.arm", {"pin": 15, "pulse_us": [900, 900]}, "unlike pulses"),
        (ESP32, "servos.arm", {"pin": 35}, "only an input"),
        ("3pi-2040", "line_sensors.pins", [22, 21, 20, 19, 7], "five GPIO numbers in a row"),
        ("3pi-2040", "line_sensors.emitter", 23, "GPIO 23 is already obstacle.infrared"),
        ("3pi-2040", "chip", "rp2350", "line_sensors: these need an RP2040"),
        (PICO, "battery.pin", 22, "cannot measure volts; choose from 26 to 29"),
        (PICO, "battery.ratio", 1, "measures only up to 3.3 V"),
        (PICO, "battery.unpowered_v", 5, "must be below cutoff_v"),
        (PICO2, "button", 36, "set gpio_count = 48"),
        (PICO2, "button_to", "3V3", "erratum E9"),
        (PICO2, "obstacle.infrared", {"emitter": 2, "pins": [3]}, "erratum E9"),
        ("xrp", "battery.pin", 22, "choose from 40 to 47"),
        ("xrp", "motors.left.pwm", [34, 40], "GPIO 40 and 32 share a PWM channel"),
        (ESP32, "button", 0, "closing the serial port"),
        (ESP32, "button", 35, "no pull resistor"),
        (ESP32, "button", 24, "no GPIO 24"),
        (ESP32, "led.pin", "LED", "give the GPIO number"),
        (ESP32, "motors.enable", [35], "only an input"),
        (ESP32, "motors.enable", [12], "boot strap"),
        (ESP32, "camera.uart.rx", 9, "needs GPIO 9 for flash"),
        (ESP32, "camera.uart.tx", 1, "for the USB serial port"),
        (ESP32, "camera.uart.id", 0, "no free UART 0; choose from 1, 2"),
        (ESP32, "battery.pin", 5, "cannot measure volts"),
    ],
)
def test_impossible_wiring_is_refused(name, key, value, message):
    with pytest.raises(UserError, match=f"^mine.toml: .*{re.escape(message)}"):
        changed(name, key, value)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        (PICO, "camera.i2c", {"id": 0, "sda": 0, "scl": 1}),  # the UART's pins
        (PICO, "button_to", "3v3"),
        (PICO2, "camera.uart", {"id": 0, "tx": 2, "rx": 3}),
        (ESP32, "camera.uart", {"id": 1, "tx": 4, "rx": 35}),
    ],
)
def test_unusual_but_possible_wiring_is_accepted(name, key, value):
    assert changed(name, key, value) != load_board(name)


def test_only_the_camera_link_in_use_can_clash():
    board = changed("xrp-beta", "servos.arm", {"pin": 16})  # its own socket, and the UART's TX

    def link_of(model):
        return camera_settings(CameraTable(model=model), Target(), board, {})["camera"]["link"]

    assert (link_of("pixy2"), link_of("none")) == ("i2c", "none")
    with pytest.raises(UserError, match=r"camera.uart.tx: GPIO 16 is already servos.arm"):
        link_of("cmucam2")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "esp32-devkit"\n' + ENCODERS.format(4), "an ESP32 lacks"),
        ('extends = "xrp"\n[encoders]\nleft = [40, 41]', "only GPIO 0 to 31"),
        ('extends = "pico-drv8833"\n' + ENCODERS.format(8), "GPIO 8 is already"),
        ('extends = "pico-drv8833"\n[gyro]\nid = 0\nsda = 4\nscl = 5', "only encoders can tell"),
        ('extends = "xrp"\n[gyro]\nid = 0\nsda = 8\nscl = 9', "I2C 0 on other pins"),
        ('extends = "xrp"\n[gyro]\nsda = 8', "cannot be SDA of I2C 1"),
    ],
)
def test_encoders_and_gyros_that_cannot_work_are_refused(tmp_path, text, words):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=words):
        load_board("mine.toml", tmp_path)


def test_a_profile_with_its_own_use_for_the_gyros_bus_still_opens(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "xrp"\n[camera]\ni2c = {id=1, sda=14, scl=15}')
    board = load_board("mine.toml", tmp_path)
    assert board.encoders and not board.gyro
