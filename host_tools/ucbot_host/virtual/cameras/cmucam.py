"""The command line and packet stream that CMUcam1 to CMUcam4 share."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean
from typing import ClassVar

from ucbot_host.virtual.cameras.blob import merge
from ucbot_host.virtual.cameras.model import CameraModel
from ucbot_host.virtual.cameras.optics import Colour, Matches, Scene

RAW_PACKETS, NO_CONFIRMATIONS, RAW_COMMANDS = 1, 2, 4  # the bits of RM

_MOST_FRAMES_KEPT = 48  # more than a UART's buffer holds, so a long gap need not be played out
_SETTLING_MS = 500  # the time constant of automatic exposure
_PACKET_BITS = 300


@cache
def _text_form(letter: bytes, count: int) -> bytes:
    return (letter + b" %d" * count + b"\r").lstrip()


class CMUcam(CameraModel):
    """A command XY is a method `_do_xy`, which returns any data that follows the ACK."""

    banner: bytes
    letter = b"T"
    origin = 1  # the number of the first row and column
    reset_ms = 100
    reply_ms = 2
    idle_ms = 0  # from a command to the start of the first frame that it measures
    levels = (16, 240)
    default_noise_filter = 0
    strays = 3  # single pixels in each frame that match by chance
    default_bounds: Sequence[int] = (0, 0, 0, 0, 0, 0)
    # Each command, and how many arguments it may have.
    commands: ClassVar[dict[str, Sequence[int]]] = {
        "RS": (0,),
        "GV": (0,),
        "TC": (0, 6),
        "GM": (0,),
        "PM": (1,),
        "NF": (1,),
    }

    def __init__(self, scene: Scene, seed: int, link: str, baud: int) -> None:
        self.light = 1.0  # the room's brightness, which counts from the next TC or GM
        self._outbox: deque[tuple[float, bytes]] = deque()
        self._stream: Callable[[int], bytes] | None = None
        self._stream_ms = 0.0
        self._frames_sent = 0
        self._period_ms = self.frame_ms
        super().__init__(scene, seed, link, baud)

    def power_cycle(self, now_ms: float) -> None:
        self._outbox.clear()
        self._boot(now_ms + self.boot_ms)

    @property
    def streaming(self) -> bool:
        return self._stream is not None

    def _boot(self, awake_ms: float) -> None:
        self._awake_ms = self._prompt_ms = awake_ms
        self._stream = None
        self._line = bytearray()
        self._raw_mode = 0
        self._polled = False
        self._noise_filter = self.default_noise_filter
        self._bounds = self.default_bounds
        self._window: Sequence[int] = self._whole_window()
        self._held_gain: float | None = None  # None while exposure is automatic
        self._balancing = False
        self._rgb = True
        self._outbox.append((awake_ms, b"\r" + self.banner + b"\r:"))

    def _whole_window(self) -> list[int]:
        width, height = self.pixels
        return [self.origin, self.origin, width - 1 + self.origin, height - 1 + self.origin]

    # The serial line

    def _send(self, now_ms: float, most: int | None) -> bytes:
        data = b""
        outbox = self._outbox
        while outbox and outbox[0][0] <= now_ms:
            data += outbox.popleft()[1]
        return data + self._frames_due(now_ms) if self._stream else data

    def _frames_due(self, now_ms: float) -> bytes:
        stream = self._stream
        assert stream
        first = self._frames_sent
        due = int((now_ms - self._stream_ms) / self._period_ms)
        if due <= first:
            return b""
        self._frames_sent = due
        if self._polled:
            self._stream = None
            return stream(0) + b":"
        if due == first + 1:
            return stream(first)
        return b"".join(map(stream, range(max(first, due - _MOST_FRAMES_KEPT), due)))

    def _receive(self, data: bytes, now_ms: float) -> None:
        if self._stream:
            self._outbox.append((now_ms, self._frames_due(now_ms)))
        if b"\n" in data and not self._raw_mode & RAW_COMMANDS:
            self._object("LF")
        if data.strip(b"\r") and (self._stream or now_ms < self._prompt_ms):
            self._object("a command before the prompt")
            data = b"\r" * data.count(b"\r")
        for index, byte in enumerate(data):
            if self._stream:
                self._stream = None
                self._answer(b":", now_ms)
            elif not self._take(byte, now_ms):
                continue
            if data[index + 1 :].strip(b"\r\n"):
                self._object("a command before the prompt")
                return

    def _receive_garbled(self, now_ms: float) -> None:
        if not self._stream:
            self._answer(self._confirmation(b"NCK") + b":", now_ms)

    def _take(self, byte: int, now_ms: float) -> bool:
        """Add a byte to the command being typed. True if that completed it."""
        line = self._line
        line.append(byte)
        arguments: list[int] | None
        if self._raw_mode & RAW_COMMANDS:
            name = line[:2].decode("latin-1")
            if len(line) < 2 or (name in self.commands and len(line) < 3 + sum(line[2:3])):
                return False
            arguments = list(line[3:])
        elif byte == ord("\r"):
            name, *words = line[:-1].decode("latin-1").upper().split(" ")
            numeric = all(word.isascii() and word.isdigit() and len(word) < 4 for word in words)
            arguments = [int(word) for word in words] if numeric else None
        else:
            return False
        line.clear()
        self._run(name, arguments, now_ms)
        return True

    def _run(self, name: str, arguments: list[int] | None, now_ms: float) -> None:
        if name == "":
            self._answer(self._confirmation(b"ACK") + b":", now_ms)
        elif arguments is None or len(arguments) not in self.commands.get(name, ()):
            self._answer(self._confirmation(b"NCK") + b":", now_ms)
        elif name == "RS":
            self._answer(self._confirmation(b"ACK"), now_ms)
            self._boot(now_ms + self.reset_ms)
        else:
            data = getattr(self, f"_do_{name.lower()}")(arguments, now_ms) or b""
            prompt = b"" if self._stream else b":"
            self._answer(self._confirmation(b"ACK") + data + prompt, now_ms)

    def _confirmation(self, word: bytes) -> bytes:
        return b"" if self._raw_mode & NO_CONFIRMATIONS else word + b"\r"

    def _answer(self, data: bytes, now_ms: float) -> None:
        self._prompt_ms = now_ms + self.reply_ms
        self._outbox.append((self._prompt_ms, data))

    def _packet(self, letter: bytes, fields: Sequence[int]) -> bytes:
        if self._raw_mode & RAW_PACKETS:
            return b"\xff" + letter + bytes(min(field, 254) for field in fields)
        return _text_form(letter, len(fields)) % tuple(fields)

    # Commands

    def _do_gv(self, arguments: list[int], now_ms: float) -> bytes:
        return self.banner + b"\r"

    def _do_gw(self, arguments: list[int], now_ms: float) -> bytes:
        return self._packet(b"", self._window)

    def _do_sw(self, arguments: list[int], now_ms: float) -> None:
        self._window = arguments or self._whole_window()

    _do_vw = _do_sw

    def _do_pm(self, arguments: list[int], now_ms: float) -> None:
        self._polled = bool(arguments[0])

    def _do_rm(self, arguments: list[int], now_ms: float) -> None:
        self._raw_mode = arguments[0]

    def _do_nf(self, arguments: list[int], now_ms: float) -> None:
        self._noise_filter = arguments[0]

    def _do_cr(self, arguments: list[int], now_ms: float) -> bytes | None:
        for register, value in zip(arguments[::2], arguments[1::2], strict=True):
            if register == 18:
                self._rgb, self._balancing = bool(value & 8), bool(value & 4)
            elif register == 19:
                self._held_gain = None if value & 1 else self._gain(now_ms)
        return None

    def _do_tc(self, arguments: list[int], now_ms: float) -> None:
        if self._held_gain is None or self._balancing:
            self._object("tracking while exposure or white balance is automatic")
        if list(self._window) != self._whole_window():
            self._object("tracking in part of the frame")
        bounds = self._bounds = arguments or self._bounds
        self._matches = Matches(
            lambda colour: all(
                bounds[2 * channel] <= level <= bounds[2 * channel + 1]
                for channel, level in enumerate(self._sensed(colour, now_ms))
            )
        )
        self._start(self._tracking_packet, now_ms)

    def _do_gm(self, arguments: list[int], now_ms: float) -> None:
        self._start(lambda frame: self._statistics_packet(now_ms), now_ms)

    def _start(self, stream: Callable[[int], bytes], now_ms: float) -> None:
        self._stream, self._frames_sent = stream, 0
        self._stream_ms = now_ms + self.idle_ms
        self._period_ms = max(self.frame_ms, _PACKET_BITS * 1000 / self.baud)
        self.optics.start_stream()

    # The picture

    def _gain(self, now_ms: float) -> float:
        if self._held_gain is not None:
            return self._held_gain
        return (1 - 0.15 * math.exp((self._awake_ms - now_ms) / _SETTLING_MS)) / self.light

    def _sensed(self, colour: Colour, now_ms: float) -> list[float]:
        red, green, blue = (level * self.light * self._gain(now_ms) for level in colour)
        if not self._rgb:
            luma = 0.31 * red + 0.59 * green + 0.11 * blue
            red, green, blue = 128 + (red - luma) / 2, luma, 128 + (blue - luma) / 2
        least, most = self.levels
        return [min(max(level, least), most) for level in (red, green, blue)]

    def _statistics_packet(self, now_ms: float) -> bytes:
        left, top, right, bottom = (edge - self.origin for edge in self._window)
        shares = (0.1, 0.3, 0.5, 0.7, 0.9)
        samples = [
            self._sensed(
                self.optics.colour_at(left + (right - left) * u, top + (bottom - top) * v), now_ms
            )
            for u in shares
            for v in shares
        ]
        channels = list(zip(*samples, strict=True))
        means = [round(fmean(channel)) for channel in channels]
        return self._packet(b"S", self._statistics(means, [self._deviation(c) for c in channels]))

    def _deviation(self, levels: Sequence[float]) -> int:
        mean = fmean(levels)
        return round(fmean(abs(level - mean) for level in levels))

    def _statistics(self, means: list[int], deviations: list[int]) -> list[int]:
        return means + deviations

    def _tracking_packet(self, frame: int) -> bytes:
        spots = self.optics.spots(frame, self._matches)
        lost = self._noise_filter
        if not lost:
            spots += self.optics.strays(self.strays)
        blob = merge(spots, lost, self.origin)
        if not blob:
            return self._packet(self.letter, (0, 0, 0, 0, 0, 0, 0, 0))
        x, y, x1, y1, x2, y2, count = blob
        pixels, confidence = self._measures(count, x2 - x1 + 1, y2 - y1 + 1)
        pixels, confidence = min(pixels, 255), min(confidence, 255)
        return self._packet(self.letter, (x, y, x1, y1, x2, y2, pixels, confidence))

    def _measures(self, count: int, width: int, height: int) -> tuple[int, int]:
        """The `pixels` and `confidence` fields, before they are capped at 255."""
        return (count + 4) // 8, count * 256 // (width * height)
