"""The chip's peripherals. They live outside the interpreter, so they outlast it as real ones do."""

import errno
import struct
from collections.abc import Callable
from typing import Any

from ucbot_host.settings.board_schema import LineSensorsTable
from ucbot_host.settings.chips import WATCHDOG_ADDRESS
from ucbot_host.virtual.chip import bus, machine
from ucbot_host.virtual.chip.signals import FELL
from ucbot_host.virtual.line_sensors import FloorCapacitors
from ucbot_host.virtual.pins import Pins
from ucbot_host.virtual.pio import StateMachine, TimedStateMachine
from ucbot_host.virtual.sensors import Sensors
from ucbot_host.virtual.world import World

Reply = tuple[int, int, bytes]

_REQUEST = struct.Struct(bus.REQUEST)
_REPLY = struct.Struct(bus.REPLY)
_UART_FIFO_BYTES = 32
_SPIKE_US = 20
_RP2_INTERRUPT_PINS = 30  # the length of a table in MicroPython 1.25 to 1.28
_WATCHDOG_ENABLE = 1 << 30
_CLEAR_BITS = 0x3000  # an RP2 register's alias, which clears the bits written to it
_ESP32_ADC_V = (0.95, 1.25, 1.75, 2.45)  # the most it measures at each attenuation
_ESP32_ADC_FLOOR_V = 0.1
_WATCHDOG_LIMIT_MS = {"rp2040": 8388, "rp2350": 16_777, "esp32": 2**30}


class ChipReset(BaseException):
    """The chip has been reset, so whatever was running on it is gone."""


class Circuit:
    def __init__(self, world: World, unique_id: bytes = bytes(8)) -> None:
        self.world = world
        self._unique_id = unique_id
        self._chip = world.board.chip
        self._memory: dict[int, int] = {}  # scratch registers, which only a power cut clears
        self._reset_cause = machine.PWRON_RESET
        self._presses = world.presses
        self._just_pressed = self._press_hidden = False
        self.feeds = 0
        self._pixels = b""  # a WS2812 keeps its colour over a reset
        self._handlers: dict[str, tuple[Callable[..., Any], int]] = {}
        for name in bus.OPERATIONS:
            method = getattr(self, name)
            self._handlers[name] = method, method.__code__.co_argcount - 1
        self._clear()

    def _clear(self) -> None:
        self.pins = Pins(self._chip)
        self._sensors = Sensors(self.world, self.pins) if self.world.board.obstacle.fitted else None
        self.memory_overwritten = False  # with no error, and no telling what follows
        self._pins_changed = True
        self._baud = 0  # 0 while no UART is open on the camera's pins
        self._in_fifo = b""
        self._on_i2c = self._on_spi = False  # whether a bus is open on the camera's pins
        self._gyro_on_i2c = False
        self._counted_ms = self._encoder_levels = 0
        self._state_machines: dict[int, StateMachine] = {}
        self.watchdog_ms = 0  # the timeout; 0 while it is off
        self._bites_at_ms = 0

    def ask(self, operation: str, a: int = 0, b: int = 0, data: bytes = b"") -> Any:
        """Together with `tell`, this lets a chip in the same process use the circuit as its bus."""
        method, arity = self._handlers[operation]
        return method(*(a, b, data)[:arity])

    tell = ask

    def obey(self, requests: bytes) -> bytes:
        """Carry out whole requests from a pipe, and give the packed reply to the last."""
        at, reply = 0, None
        while at < len(requests):
            code, a, b, length = _REQUEST.unpack_from(requests, at)
            at += _REQUEST.size + length
            reply = self.ask(bus.OPERATIONS[code], a, b, requests[at - length : at])
        return _REPLY.pack(reply[0], reply[1], len(reply[2])) + reply[2] if reply else b""

    def soft_reset(self) -> None:
        self.pins.soft_reset()
        self._state_machines.clear()
        self._pins_changed, self._baud = True, 0

    def wait(self, time_ms: int) -> Reply:
        world = self.world
        self._pass(time_ms)
        data = world.camera.uart_read(self._baud, world.now_ms) if self._baud else b""
        if self._in_fifo:
            data, self._in_fifo = self._in_fifo + data, b""
        fell, self._presses = world.presses != self._presses, world.presses
        # However short a press, its interrupt finds it there, unless a flash write hid it.
        self._just_pressed, self._press_hidden = fell and not self._press_hidden, False
        return world.now_ms, self._levels() | FELL if fell else self._levels(), data

    def stall(self, time_ms: int) -> None:
        """A flash erase: interrupts are off, so the UART keeps only what its FIFO holds."""
        self._pass(time_ms)
        self._press_hidden = self.world.presses != self._presses
        if self._baud:
            sent = self.world.camera.uart_read(self._baud, self.world.now_ms)
            self._in_fifo = (self._in_fifo + sent)[:_UART_FIFO_BYTES]

    def _pass(self, time_ms: int) -> None:
        world = self.world
        if self._pins_changed:
            self._pins_changed = False
            world.read_pins(self.pins.drive, self.pins.hertz)
        self.pins.let_pass(time_ms)
        if self.watchdog_ms and world.now_ms + time_ms >= self._bites_at_ms:
            world.advance(self._bites_at_ms - world.now_ms)
            self.reset()
        world.advance(time_ms)

    def _levels(self) -> int:
        world, levels = self.world, self.pins.pulled_up
        if world.now_ms < world.released_at_ms or self._just_pressed:
            button = 1 << world.board.button
            levels = levels & ~button if world.board.button_to == "ground" else levels | button
        if world.inputs.digital:
            levels = world.inputs.levels(levels)
        return self._sensors.levels(levels) if self._sensors else levels

    def led_lit(self) -> bool:
        led = self.world.board.led
        if not led or led.ws2812:
            return any(self._pixels)
        pin = machine.NAMED_LED if isinstance(led.pin, str) or self.world.radio else led.pin
        return self.pins.driven_low(pin) if led.active_low else bool(self.pins.drive(pin))

    def pin_levels(self) -> Reply:
        return 0, self._levels(), b""

    def pin_input(self, pin: int, pulled_up: int) -> None:
        self.pins.make_input(pin, bool(pulled_up))
        self._pins_changed = True
        if self._sensors:
            self._sensors.notice(pin)

    def pin_interrupt(self, pin: int) -> Reply:
        if self._chip != "esp32" and pin >= _RP2_INTERRUPT_PINS:
            self.memory_overwritten = True
        return pin == self.world.board.button, 0, b""

    def pin_output(self, pin: int, level: int) -> None:
        """Bit 0 of `level` is the level; bit 1 also makes the pin a plain output."""
        self.pins.latch(pin, level & 1)
        if level & 2:
            self.pins.make_output(pin)
        self._pins_changed = True
        if self._sensors:
            self._sensors.notice(pin)

    def time_pulse(self, pin: int, timeout_and_level: int) -> Reply:
        timeout_us, level = divmod(timeout_and_level, 2)
        world = self.world
        if pin == world.board.button and (self._levels() >> pin & 1) == level:
            return (-1, timeout_us, b"") if world.press_ms else (_SPIKE_US, _SPIKE_US, b"")
        if not self._sensors:
            return -2, timeout_us, b""
        return *self._sensors.time_pulse(pin, level, timeout_us), b""

    def bitstream(self, pin: int, _b: int, data: bytes) -> None:
        led = self.world.board.led
        if led and led.pin == pin:
            self._pixels = data[: 3 * led.ws2812]

    def pwm_attach(self, pin: int, duty: int) -> None:
        self.pins.attach_pwm(pin)
        self._pins_changed = True
        if duty >= 0:
            self.pwm_duty(pin, duty)

    def pwm_hertz(self, pin: int, hertz: int) -> None:
        self.pins.set_hertz(pin, hertz)
        self._pins_changed = True

    def pwm_duty(self, pin: int, duty: int) -> None:
        self.pins.set_duty(pin, min(duty, 65_535) / 65_535)
        self._pins_changed = True

    def pwm_stop(self, pin: int) -> None:
        self.pins.stop_pwm(pin)
        self._pins_changed = True

    def adc_read(self, pin: int, attenuation: int) -> Reply:
        """A pin's voltage, as a share of the range in 16 bits, and in microvolts."""
        least, most = 0.0, 3.3
        if self._chip == "esp32":
            least, most = _ESP32_ADC_FLOOR_V, _ESP32_ADC_V[attenuation]
        volts = self.world.pin_volts(pin)
        if self.pins.drive(pin) or self.pins.driven_low(pin):  # the chip's own output wins
            volts = 3.3 * self.pins.drive(pin)
        volts = max(least, min(volts, most))
        return min(round(volts / most * 65_536), 65_535), round(volts * 1e6), b""

    def uart_open(self, number: int, baud: int, pins: bytes) -> None:
        wired = self.world.board.camera.uart
        connected = wired and (number, *pins) == (wired.id, wired.tx, wired.rx)
        self._baud = baud if connected else 0
        if connected:  # what it sent before anyone listened is lost
            self.world.camera.uart_read(baud, self.world.now_ms)

    def uart_write(self, _a: int, _b: int, data: bytes) -> None:
        if self._baud:
            self.world.camera.uart_write(data, self._baud, self.world.now_ms)

    def i2c_open(self, number: int, hertz: int, pins: bytes) -> None:
        wired = self.world.board.camera.i2c
        if wired and number == wired.id:
            connected = tuple(pins) == (wired.sda, wired.scl)
            self._on_i2c = connected and hertz <= self.world.camera.i2c_max_hz
        gyro = self.world.board.gyro
        if gyro and number == gyro.id:
            self._gyro_on_i2c = tuple(pins) == (gyro.sda, gyro.scl)

    def i2c_write(self, address: int, _count: int, data: bytes) -> Reply:
        return self._i2c_transfer("i2c_write", address, data)

    def i2c_read(self, address: int, count: int) -> Reply:
        return self._i2c_transfer("i2c_read", address, count)

    def _i2c_transfer(self, method: str, address: int, content: bytes | int) -> Reply:
        """Whether it failed, whether that was by timing out, and any bytes read."""
        world, board = self.world, self.world.board
        device: object = world.camera
        connected, held_low = self._on_i2c, world.i2c_held_low
        if board.gyro and address == board.gyro.address:
            device, connected = world.gyro, self._gyro_on_i2c
            held_low = held_low and board.gyro_shares_bus
        if not connected or held_low:
            return True, connected, b""
        try:
            return False, False, getattr(device, method)(address, content, world.now_ms) or b""
        except OSError as error:
            return True, error.errno == errno.ETIMEDOUT, b""

    def pio_load(self, number: int, push_bits: int, data: bytes) -> None:
        self._state_machines[number] = StateMachine(data[2:], data[0], data[1], push_bits)

    def pio_time(self, number: int, hertz: int, pins: bytes) -> None:
        world, wiring = self.world, self.world.board.line_sensors
        if not wiring:  # it then samples pins that nothing is wired to
            wiring = LineSensorsTable.model_construct(emitter=0, pins=[])

        def lit() -> bool:
            return bool(self.pins.drive(wiring.emitter) and world.battery_v)

        pads = FloorCapacitors(wiring, world.arena, lit)
        loaded = self._state_machines[number]
        self._state_machines[number] = TimedStateMachine(loaded, hertz, pins, pads)

    def pio_restart(self, number: int) -> None:
        state_machine, now_us = self._state_machines[number], self.world.now_ms * 1000
        if isinstance(state_machine, TimedStateMachine):
            self.world.sensing_us += round(state_machine.run_through(now_us) - now_us)

    def pio_run(self, number: int, running: int) -> None:
        self._count_edges()
        self._state_machines[number].running = bool(running)
        self.pio_restart(number)
        self._count_edges()

    def pio_exec(self, number: int, instruction: int) -> None:
        if self._counted_ms != self.world.now_ms:
            self._count_edges()
        self._state_machines[number].execute(instruction, self._encoder_levels)

    def pio_get(self, number: int) -> Reply:
        fifo = self._state_machines[number].fifo
        return (True, fifo.popleft(), b"") if fifo else (False, 0, b"")

    def _count_edges(self) -> None:
        """Show the state machines each edge since they were last looked at."""
        self._counted_ms = self.world.now_ms
        for levels in self.world.encoder_levels(), *self.world.encoder_edges():
            self._encoder_levels = levels
            for state_machine in self._state_machines.values():
                state_machine.run(levels)

    def spi_open(self, number: int, _b: int, pins: bytes) -> None:
        wired = self.world.board.camera.spi
        self._on_spi = bool(
            wired and (number, *pins) == (wired.id, wired.sck, wired.mosi, wired.miso)
        )

    def spi_exchange(self, hertz: int, mode: int, data: bytes) -> Reply:
        wired = self.world.board.camera.spi
        selected = wired and self._on_spi and self.pins.driven_low(wired.cs)
        camera = self.world.camera
        if not selected or mode != camera.spi_mode or hertz > camera.spi_max_hz:
            return 0, 0, bytes(len(data))
        return 0, 0, camera.spi_exchange(data, self.world.now_ms)

    def watchdog_start(self, timeout_ms: int) -> Reply:
        allowed = 0 < timeout_ms <= _WATCHDOG_LIMIT_MS[self._chip]
        if allowed:
            self.watchdog_ms = timeout_ms
            self.watchdog_feed()
        return allowed, 0, b""

    def watchdog_feed(self) -> None:
        self._bites_at_ms = self.world.now_ms + self.watchdog_ms
        self.feeds += 1

    def peek(self, address: int) -> Reply:
        if address and address == WATCHDOG_ADDRESS[self._chip]:
            return _WATCHDOG_ENABLE if self.watchdog_ms else 0, 0, b""
        return self._memory.get(address, 0), 0, b""

    def poke(self, address: int, value: int) -> None:
        self._memory[address] = value
        control = WATCHDOG_ADDRESS[self._chip]
        cleared = address == control + _CLEAR_BITS and value & _WATCHDOG_ENABLE
        written_off = address == control and not value & _WATCHDOG_ENABLE
        if control and (cleared or written_off):
            self.watchdog_ms = 0

    def identify(self) -> Reply:
        return self._reset_cause, self.world.radio, self._unique_id

    def reset(self) -> None:
        """Resets the chip. On an RP2 a deliberate reset goes through the watchdog too."""
        self._clear()
        self.world.read_pins(self.pins.drive, self.pins.hertz)
        self._reset_cause = machine.WDT_RESET
        raise ChipReset
