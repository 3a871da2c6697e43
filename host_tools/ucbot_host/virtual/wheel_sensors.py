"""Encoders as edges on pins, and an LSM6DSO's gyro as registers on a bus."""

import errno
import math
import random
from collections.abc import Iterator

from ucbot_host.settings.board_schema import GyroTable
from ucbot_host.virtual.arena import Arena

# The levels of the pin that leads going forwards and of the other, for each quarter of a cycle.
_QUARTERS = (0, 0), (1, 0), (1, 1), (0, 1)

# From ST's driver, lsm6dso_reg.h and lsm6dso_reg.c.
_WHO_AM_I, _CTRL2_G, _CTRL3_C, _OUTZ_L_G = 0x0F, 0x11, 0x12, 0x26
_IF_INC = 0x04
_DEGREES_S_PER_UNIT = {0: 0.00875, 1: 0.004375, 2: 0.0175, 4: 0.035, 6: 0.07}  # by fs_g
_WAKES_MS = 70
_BIAS_DEG_S = 1.5  # at most
_NOISE_DEG_S, _SHAKEN_DEG_S = 0.075, 0.4  # standard deviations, at rest and on the move


class Quadrature:
    """One wheel's encoder. Pins whose wires are `cut` read high, as the chip pulls them up."""

    def __init__(self, pins: list[int], mm_per_count: float) -> None:
        self.pins, self._mm_per_count = list(pins), mm_per_count
        self.cut: set[int] = set()
        self.count = 0

    def levels(self) -> int:
        """A bit for each pin."""
        levels = 0
        for pin, level in zip(self.pins, _QUARTERS[self.count % 4], strict=True):
            if level or pin in self.cut:
                levels |= 1 << pin
        return levels

    def turn_to(self, turned_mm: float) -> Iterator[int]:
        """The levels after each edge on the way."""
        goal = math.floor(turned_mm / self._mm_per_count)
        while self.count != goal:
            self.count += 1 if goal > self.count else -1
            yield self.levels()


class Gyro:
    """It starts powered down, and then its readings hold still. A failed transfer is an OSError."""

    def __init__(self, wiring: GyroTable, arena: Arena, seed: int) -> None:
        self.address, self.upside_down = wiring.address, wiring.upside_down
        self._arena, self._random = arena, random.Random(f"gyro {seed}")
        self.bias_deg_s = self._random.uniform(-_BIAS_DEG_S, _BIAS_DEG_S)
        self.plugged = True
        self.power_cycle()

    def power_cycle(self) -> None:
        self._registers = bytearray(128)
        self._registers[_WHO_AM_I], self._registers[_CTRL3_C] = 0x6C, _IF_INC
        self._at = self._awake_ms = 0

    def i2c_write(self, _address: int, data: bytes, now_ms: int) -> None:
        self._answer()
        self._at = data[0] & 127
        for value in data[1:]:
            if self._at == _CTRL2_G and not self._registers[_CTRL2_G] >> 4:
                self._awake_ms = now_ms + _WAKES_MS
            self._registers[self._next()] = value

    def i2c_read(self, _address: int, count: int, now_ms: int) -> bytes:
        self._answer()
        control = self._registers[_CTRL2_G]
        if control >> 4 and now_ms >= self._awake_ms:
            units = round(self._rate_deg_s() / _DEGREES_S_PER_UNIT[control >> 1 & 7])
            reading = min(max(units, -32768), 32767).to_bytes(2, "little", signed=True)
            self._registers[_OUTZ_L_G : _OUTZ_L_G + 2] = reading
        return bytes(self._registers[self._next()] for _ in range(count))

    def _answer(self) -> None:
        if not self.plugged:
            raise OSError(errno.EIO, "no acknowledgement")

    def _next(self) -> int:
        at = self._at
        if self._registers[_CTRL3_C] & _IF_INC:
            self._at = (at + 1) & 127
        return at

    def _rate_deg_s(self) -> float:
        """Anticlockwise, as seen from above the chip."""
        arena = self._arena
        rate = math.degrees(-arena.turn_rate if self.upside_down else arena.turn_rate)
        noise = _SHAKEN_DEG_S if arena.driven else _NOISE_DEG_S
        return self._random.gauss(rate + self.bias_deg_s, noise)
