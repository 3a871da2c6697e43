"""One request and its reply, over a wire that may do anything. Any fault means asking again."""

import contextlib
import math
import random
import time
from typing import NamedTuple

from ucbot.link import frames
from ucbot_host.base.errors import UserError
from ucbot_host.board.port import Port, PortBusy, PortLost
from ucbot_host.board.survey import holdings, require_micropython

LONG_PATIENCE_S = 60.0  # while the robot boots, or works on a message
_PATIENCE_S = 5.0
_SLOW_PATIENCE_S = 20.0  # once it has answered: it may be rereading its log for another command
_RETURN_S = 10.0  # for a port that has gone; a system may take seconds to set one up again
_BOOT_PY_S = 15.0  # long enough for one that joins a network
_QUIET_S = 0.25  # then ask again
_QUICK_TRIES = 3
_LONGEST_QUIET_S = 2.0  # each request cuts off the last one's reply, so a slow board needs longer
_TURN_S = 0.3  # the longest that one command keeps the port from others, but for one reply
_GAP_S = 0.03  # between turns: several tries of a command that wants the port
# A prompt followed by the echo of our frame. A bare prompt is not enough to go by: it could be
# noise from a running robot, which must not be sent Ctrl-C.
_PROMPT = ">>> #"
new_id = random.SystemRandom().getrandbits


class NoAnswer(UserError):
    pass


class NoFirmware(UserError):
    pass


class AtPrompt(UserError):
    """A request came back as an echo."""


class Packet(NamedTuple):
    kind: int
    request: int
    offset: int
    data: bytes


def encode(kind: int, request: int, offset: int = 0, data: bytes = b"") -> bytes:
    frame, line = frames.Frame(), bytearray(frames.MAX_LINE_BYTES)
    frame.kind, frame.request, frame.offset = kind, request, offset
    return bytes(line[: frame.encode(data, 0, len(data), line)])


def decode(line: bytes) -> Packet | None:
    """What a line's frame holds; None for a line with no intact frame."""
    frame, digits = frames.Frame(), line.rpartition(b"#")[2].rstrip()
    if not frame.decode(digits, len(digits)):
        return None
    data = frame.packet[frames.HEADER_BYTES : frames.HEADER_BYTES + frame.size]
    return Packet(frame.kind, frame.request, frame.offset, bytes(data))


class Exchange:
    """Sends requests to one board, and asks again until each is answered.

    `polite` sends nothing but frames, even to a prompt. `patience_s` limits every wait.
    """

    def __init__(
        self, port: Port, booting: bool = False, polite: bool = False, patience_s: float = math.inf
    ) -> None:
        self.port, self._polite, self._most_patience_s = port, polite, patience_s
        self.slow_to_wake = False  # whether the very first request went unanswered
        self.keep_open = False
        self._answered = self._reply_was_slow = False
        self._restarted = booting
        self._turn_began = time.monotonic()
        self._unread = self._chatter = b""

    def rest(self, time_s: float) -> None:
        """Wait with the port closed, so that `ucbot stop` can get through."""
        if not self.keep_open:
            self.port.close()
        time.sleep(time_s)
        self._turn_began = time.monotonic()

    def request(
        self, kind: int, request: int | None = None, offset: int = 0, data: bytes = b""
    ) -> tuple[int, bytes]:
        """Asks until it is answered. Gives the reply's kind, and the whole document if it has one.

        Each try has a new id, so that a late reply is not mistaken, unless `request` gives one.
        """
        if kind != frames.STOP:
            self._give_way()
        document = bytearray()
        heard_at, quiet_s = time.monotonic(), _QUIET_S
        # Whoever is trying to stop a robot needs to hear soon that it is not listening.
        patience_s = _SLOW_PATIENCE_S if self._answered and kind != frames.STOP else _PATIENCE_S
        tries = 0
        while True:
            tries += 1
            if kind == frames.RESULT:
                offset = len(document)  # an answer never changes, so it can be resumed
            else:
                document.clear()
            bytes_before = len(document)
            request_id = new_id(24) if request is None else request
            question = encode(kind, request_id, offset, data)
            lost = None
            try:
                self.port.write(question)
                reply = self._collect(request_id, offset, document, quiet_s)
                if reply is not None:
                    self._note_answer()
                    return reply, bytes(document)
                if not self._is_known:
                    self.slow_to_wake = True
                if self._reply_was_slow:
                    patience_s = max(patience_s, _SLOW_PATIENCE_S)
                quiet_s = self._next_quiet_s(quiet_s, tries, heard_at)
                if kind == frames.RESULT:
                    if len(document) > bytes_before:
                        heard_at = time.monotonic()
                    self._give_way()
                self._handle_prompt(question)
            except PortLost as error:
                # A port that is coming back may be missing, forbidden or busy on the way.
                if not self._is_known:
                    raise
                lost = error
                time.sleep(0.1)
            limit_s = self._limit_s(kind, patience_s, lost)
            # The time may have passed with this command paused, so one try is not enough.
            if time.monotonic() - heard_at > min(limit_s, self._most_patience_s) and tries > 2:
                if lost:
                    raise lost
                may_wait_longer = kind != frames.STOP and limit_s <= _SLOW_PATIENCE_S
                if not (may_wait_longer and self._is_contested()):
                    raise self._no_answer()
                patience_s = LONG_PATIENCE_S

    def _note_answer(self) -> None:
        if not self._answered:  # waiting for the port and the boot was not our turn
            self._turn_began = time.monotonic()
        self._answered, self._restarted, self._chatter = True, False, b""

    def _handle_prompt(self, question: bytes) -> None:
        """A board that does not answer may be at a prompt. Restart it, or if we may not, raise."""
        if not (self._polite or self.port.shared):
            self._look_for_repl()
        elif question.strip() in self._chatter + self._unread:
            raise AtPrompt(f"the board on {self.port.device} is at a prompt.")

    @property
    def _is_known(self) -> bool:
        """Whether there is reason to expect a robot: it has answered, or we have restarted it."""
        return self._answered or self._restarted

    def _next_quiet_s(self, quiet_s: float, tries: int, heard_at: float) -> float:
        """How long to wait for the next reply, after one that did not come."""
        if not self._is_known and tries >= _QUICK_TRIES:
            # This may be another program, which reads nothing. Once 512 bytes of our requests have
            # filled its buffer it cannot hear Ctrl-C, so send few.
            return min(4 * quiet_s, _LONGEST_QUIET_S)
        if self._reply_was_slow or time.monotonic() - heard_at > _PATIENCE_S:
            return min(2 * quiet_s, _LONGEST_QUIET_S)
        return quiet_s

    def _limit_s(self, kind: int, patience_s: float, lost: PortLost | None) -> float:
        """How long to go on asking, after the last that was heard from the board."""
        if lost and not isinstance(lost, PortBusy):
            return _RETURN_S if kind != frames.STOP else _PATIENCE_S
        if self._restarted:
            return _BOOT_PY_S if self.port.slow_boot else LONG_PATIENCE_S
        return LONG_PATIENCE_S if kind == frames.RESULT else patience_s

    def _is_contested(self) -> bool:
        """Whether another command is waiting for this robot, which is then busy with its work."""
        if self._polite or self._restarted:
            return False
        for _ in range(4):  # let go, and see whether it is taken
            if self.port.waited:
                break
            self.rest(4 * _GAP_S)
            with contextlib.suppress(PortBusy):
                self.port.write(b"")
        return self.port.waited

    def _no_answer(self) -> NoAnswer:
        if self._restarted and self.port.slow_boot:
            return NoAnswer(
                f"the boot.py on {self.port.device} does not finish, so ucbot cannot start; remove "
                "its loop, or the file (`mpremote resume rm :boot.py`), and reset the board."
            )
        return NoAnswer(
            f"no answer from {self.port.device}; check that it is the robot's port and "
            "reset the board, or run `ucbot flash` if it has never been flashed."
        )

    def _give_way(self) -> None:
        """Close the port for a moment, if we have had it long, so that others get a turn.

        It stays open during a boot, whose output may say why that failed.
        """
        if self._answered and not self._restarted and time.monotonic() - self._turn_began > _TURN_S:
            self.rest(_GAP_S)

    def _collect(
        self, request: int, asked_at: int, document: bytearray, quiet_s: float
    ) -> int | None:
        """Read one reply into `document`. None if it broke off, or never came."""
        quiet_at, furthest = time.monotonic() + quiet_s, -1
        self._reply_was_slow = False
        while time.monotonic() < quiet_at:
            *lines, unread = (self._unread + self.port.read(_QUIET_S / 5)).split(b"\n")
            self._unread = unread[-2 * frames.MAX_LINE_BYTES :]
            for line in lines:
                frame = decode(line)
                if frame is None or frame.kind < frames.MORE:  # a print, or our own echo
                    self._chatter = (self._chatter + line + b"\n")[-2000:]
                elif frame.request != request:  # it answers an earlier try
                    self._reply_was_slow = True
                else:
                    kind, _, offset, data = frame
                    if kind > frames.LAST:  # a reply with no document
                        if offset == asked_at:  # else it answers an earlier part
                            return kind
                        continue
                    if offset > furthest:  # so that repeats cannot prolong the wait
                        quiet_at, furthest = time.monotonic() + quiet_s, offset
                    if offset == len(document):
                        document += data
                        if kind == frames.LAST:
                            return kind
                    elif kind == frames.LAST:  # a part before it was lost
                        return None
        if self._answered and b"#" in self._unread:  # a frame had begun when time ran out
            self._reply_was_slow = True
        return None

    def _look_for_repl(self) -> None:
        """After mpremote or Ctrl-C the board sits at a prompt: start ucbot again, if it can."""
        heard = (self._chatter + self._unread).decode(errors="replace")
        _, rebooted, heard = heard.rpartition("soft reboot")
        if not self._restarted:
            if _PROMPT in heard:
                self._restart()
            else:
                self.port.leave_repl()  # ignored by the firmware, but any REPL shows its prompt
        elif rebooted and ">>> " in heard:
            errors = [line.strip() for line in heard.splitlines() if "Error" in line]
            cause = f" ({errors[-1]})" if errors else ""
            raise UserError(f"the firmware did not start{cause}; run `ucbot flash`.")

    def _restart(self) -> None:
        self.port.enter_repl()
        board = holdings(self.port)
        if board.half_flashed or not board.has_firmware:
            require_micropython(self.port)
            self.port.leave_repl()
            state = "an unfinished flash" if board.half_flashed else "no ucbot firmware"
            raise NoFirmware(f"the board on {self.port.device} has {state}; run `ucbot flash`.")
        self.port.restart()
        self._restarted, self._chatter, self._unread = True, b"", b""
