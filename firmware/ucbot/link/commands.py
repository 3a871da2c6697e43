"""Obeys the host's messages from one table, each at most once however often it arrives.

A message is a JSON object, such as {"do": "note", "with": {"text": "hi"}, "stay_ms": 0, "mark": 7}.
"do" names a command, "with" holds its arguments, and "stay_ms" keeps the motors off in case another
message follows. The answer is what the command returns, as a line of JSON, followed by the raw
bytes of its "data" if it has any.
"""

import gc
import json
import sys

from ucbot import STEP_MS
from ucbot.link import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ucbot.link.server import Server


class Commands:
    def __init__(
        self,
        server: "Server",
        table: "dict[str, Callable[..., Any]]",
        more: "Callable[[], dict[str, Callable[..., Any]]]",
        explain: "Callable[[Exception], dict[str, Any]]",
        obeyed: "Callable[[int], None]",
    ) -> None:
        """`more` loads the rarer commands, and is called when `table` first lacks one.

        `explain` makes the answer to a command that raised. `obeyed` is given the host's Unix
        time, or 0, before the host hears of a command that may have changed something.
        """
        self._server, self._table, self._more = server, table, more
        self._explain, self._obeyed = explain, obeyed
        table["reserve"] = server.reserve
        # It does nothing. The host sends it to change how long the robot stands still for it.
        table["carry_on"] = lambda: None
        table["heap"] = _heap
        self._answers: list[tuple[int, bytes]] = []

    def serve(self, listen: "Callable[[], None]") -> None:
        """Obey any message, and stay while the host has more to say. `listen` takes one step."""
        stay_ms = 0
        while self._server.has_message or stay_ms > 0:
            if self._server.has_message:
                stay_ms = self._obey()
            else:
                stay_ms -= STEP_MS
                listen()

    def _obey(self) -> int:
        """Answer the waiting message. Gives how many ms the host wants the robot to stay still."""
        server = self._server
        request, pieces = server.message()
        for known, answer in self._answers:
            if known == request:
                server.answer(answer)
                return 0
        stay_ms = unix_time = 0
        data = b""
        remember = False
        changed = False
        try:
            message = _parse(pieces)
            answers_since = server.mark - message.get("mark", server.mark)
            if not 0 <= answers_since < frames.REMEMBERED:  # it may have been obeyed and forgotten
                server.answer(b'{"stale":1}')
                return 0
            remember = message["do"] not in frames.HARMLESS
            changed = remember or message["do"] == "erase"
            stay_ms = message["stay_ms"]
            unix_time = message.get("time", 0)
            if message["do"] not in self._table:
                self._table.update(self._more())
            result = self._table[message["do"]](**message["with"]) or {}
            data = result.pop("data", b"")
        except Exception as error:
            result = self._explain(error)
        answer = json.dumps(result).encode() + b"\n"
        if changed:
            self._obeyed(unix_time)
        if remember:
            self._answers = self._answers[1 - frames.REMEMBERED :] + [(request, answer)]
            server.mark += 1
        if data:
            server.answer(answer, data)
        else:
            server.answer(answer)
        return stay_ms


def _parse(pieces: "list[Any]") -> "Any":
    """A message's JSON. A board's heap may have no gap for the whole text of a long one."""
    if len(pieces) < 5 or hasattr(json, "JSONDecoder"):  # that is CPython, which has the room
        return json.loads(b"".join([bytes(piece) for piece in pieces]))
    from ucbot.link.pieces import Stream

    return json.load(Stream(pieces))


def _heap() -> "dict[str, int]":
    """The size of the whole heap, or 0 on a board where it is not fixed."""
    return {"bytes": gc.mem_free() + gc.mem_alloc() if sys.platform == "rp2" else 0}
