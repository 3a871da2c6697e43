"""An ESP32's watchdog, which cannot be stopped and whose reset leaves the pins as they were."""

import struct

import machine

from ucbot.rover.hardware.watchdog import Watchdog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ucbot.rover.hardware.motors import Motors

_IDLE_MS = 1 << 29  # six days; four times this must fit the timer's 32 bits
_TICK_MS = 25
_MOST_UNFED_TICKS = 14  # two ticks ahead of the chip's own watchdog


class Esp32Watchdog(Watchdog):
    """A timer's callback runs even inside a Python loop, so it can stop the motors first."""

    def __init__(self, motors: "Motors") -> None:
        self._motors = motors
        self._rtc: Any = machine.RTC()
        self._note = bytearray(4)
        self._unfed_ticks = 0
        super().__init__(0)
        self._ticker = machine.Timer(0)
        self._ticker.init(period=_TICK_MS, callback=self._tick)

    def feed(self) -> None:
        if self._timer:  # first, so that its time never runs out before ours
            self._timer.feed()
        self._unfed_ticks = 0

    def _tick(self, _: machine.Timer) -> None:
        if self.armed:
            self._unfed_ticks += 1
        if self._unfed_ticks >= _MOST_UNFED_TICKS:
            self._motors.off()
            machine.reset()

    def _stop(self) -> None:
        if self._timer or self.last_words:  # a soft reset leaves it counting
            self._timer = machine.WDT(timeout=_IDLE_MS)
        self.feed()

    def _read_note(self) -> int:
        return int.from_bytes(self._rtc.memory()[:4], "little")

    def _write_note(self, stamped: int) -> None:
        struct.pack_into("<I", self._note, 0, stamped)
        self._rtc.memory(self._note)
