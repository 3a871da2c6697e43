"""An RP2's PIO state machine, with the instructions that ucbot uses: JMP, WAIT, IN and SET.

The encodings are those of section 3.4 of the RP2040's datasheet.
"""

import struct
from collections import deque

from ucbot_host.virtual.line_sensors import FloorCapacitors

_JMP, _WAIT, _IN, _SET = 0, 1, 2, 7
_PINS, _X, _Y, _PINDIRS = 0, 1, 2, 4  # as sources of IN, and places for SET
_X_DEC, _Y_DEC, _PIN = 2, 4, 6  # as conditions of JMP
_WORD = 0xFFFF_FFFF
_FIFO_WORDS = 4
_MOST_WITHOUT_WAITING = 1000


class StateMachine:
    def __init__(self, code: bytes, in_base: int, jump_pin: int, push_bits: int) -> None:
        """With `push_bits` of 0, nothing is pushed by itself."""
        self._program = [word for (word,) in struct.iter_unpack("<H", code)]
        self._in_base, self._jump_pin, self._push_bits = in_base, jump_pin, push_bits
        self._at = self._x = self._y = self._shifted = self._shifted_bits = 0
        self._fifo_words = _FIFO_WORDS
        self.running = False
        self.fifo: deque[int] = deque()

    def run(self, levels: int) -> None:
        """Runs until it waits. The chip is so much faster than a wheel that no time passes."""
        if not self.running:
            return
        for _ in range(_MOST_WITHOUT_WAITING):
            word = self._program[self._at]
            if word >> 13 == _WAIT:
                pin, wanted = self._in_base + (word & 31), (word >> 7) & 1
                if (levels >> pin) & 1 != wanted:
                    return
            elif self.execute(word, levels):
                continue
            self._at = (self._at + 1) % len(self._program)
        raise NotImplementedError("the virtual PIO runs only programs that wait for a pin")

    def execute(self, word: int, levels: int) -> bool:
        """Carries out one instruction. Gives whether it jumped."""
        kind, operand, number = word >> 13, word >> 5 & 7, word & 31
        if kind == _JMP:
            if jumps := self._holds(operand, levels):
                self._at = number
            return jumps
        if kind != _IN or operand not in (_X, _Y):
            raise NotImplementedError(f"the virtual PIO lacks the instruction {word:#06x}")
        self._shift_in(self._x if operand == _X else self._y, number or 32)
        return False

    def _holds(self, condition: int, levels: int) -> bool:
        if condition == _X_DEC:
            before, self._x = self._x, (self._x - 1) & _WORD
            return before != 0
        if condition == _Y_DEC:
            before, self._y = self._y, (self._y - 1) & _WORD
            return before != 0
        if condition == _PIN:
            return bool(levels >> self._jump_pin & 1)
        if condition:
            raise NotImplementedError(f"the virtual PIO lacks the jump condition {condition}")
        return True

    def _shift_in(self, value: int, bits: int) -> None:
        low_bits = value & ((1 << bits) - 1)
        self._shifted = ((self._shifted << bits) | low_bits) & _WORD
        self._shifted_bits += bits
        if 0 < self._push_bits <= self._shifted_bits and len(self.fifo) < self._fifo_words:
            self.fifo.append(self._shifted)
            self._shifted = self._shifted_bits = 0


class TimedStateMachine(StateMachine):
    """One with a slow clock, which drives pins and samples them. It has no use for edges."""

    def __init__(
        self, loaded: StateMachine, hertz: int, pins: bytes, pads: FloorCapacitors
    ) -> None:
        """`pins` holds the first that SET reaches, those that it drives high, and the FIFO size."""
        vars(self).update(vars(loaded))
        self._cycle_us, self._pads = 1e6 / hertz, pads
        self._set_base, self._set_high, self._fifo_words = pins

    def run(self, levels: int) -> None:
        pass

    def run_through(self, now_us: float) -> float:
        """From the start until it jumps on the spot or its FIFO is full. Gives the time by then."""
        self._at = self._shifted = self._shifted_bits = 0
        while self.running and len(self.fifo) < self._fifo_words:
            at = self._at
            word = self._program[at]
            kind, place, number = word >> 13, word >> 5 & 7, word & 31
            self._at = (at + 1) % len(self._program)
            if (kind, place) == (_SET, _PINDIRS):
                self._pads.drive_high((number & self._set_high) << self._set_base, now_us)
            elif (kind, place) == (_SET, _X):
                self._x = number
            elif (kind, place) == (_IN, _PINS):
                self._shift_in(self._pads.levels(now_us) >> self._in_base, number or 32)
            elif self.execute(word, 0) and self._at == at:
                break
            now_us += self._cycle_us * (1 + (word >> 8 & 31))
        return now_us
