"""The driver that CMUcam1 to CMUcam4 share. Each model's module states how it differs."""

from ucbot.rover import cameras
from ucbot.rover.cameras import NO_FRAME, CameraFault
from ucbot.rover.cameras.camera import Camera
from ucbot.rover.cameras.dialogue import Dialogue, command
from ucbot.rover.cameras.parser import BLOB, ERROR, JUNK
from ucbot.rover.cameras.text import ACK, BANNER, PROMPT, TextParser
from ucbot.viper import micropython, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PROOF_FRAMES = 8  # for which a newly taught colour is watched before it is kept


class CMUcamDriver(Camera):
    parser_class = TextParser
    red = (150, 240, 16, 80, 16, 80)  # the least and most of red, green and blue
    model = ""
    window_command = "VW"
    reply_ms = 200
    noise_filter = 2  # it passes over this many pixels at the start of each run of matches

    def __init__(
        self, settings: "dict[str, Any]", link: "Any", pause: "Callable[[], None]"
    ) -> None:
        super().__init__(settings, link, pause)
        self._fields = self._parser.fields
        wire_ms = 600_000 // settings["baud"]  # for 60 bytes
        self._dialogue = Dialogue(self._parser, link, pause, self.reply_ms + wire_ms)
        self._streaming = False  # the camera may be sending, whether or not we are listening
        self._awaited = 0  # in switching targets: PROMPT once stopped, then ACK once restarted
        self._adopt(settings)

    def _adopt(self, settings: "dict[str, Any]") -> None:
        self.settings = settings
        self._commands = {name: command("TC", each) for name, each in settings["targets"].items()}

    def poll(self) -> int:
        parser = self._parser
        if not self._flowing:
            return NO_FRAME
        if not self._mid_drain:  # one read for each drain, so even endless bytes let it end
            self._mid_drain = True
            parser.load(self._link.read(parser.buffer))
            if self._tracked != self._wanted and not self._awaited:
                self._link.write(b"\r")
                self._awaited = PROMPT
        while parser.position < parser.end and (event := parser.next()):
            if event == BLOB and not self._awaited and self._tracked == self._wanted:
                result = self._publish(self._unfilter(self._matched()))
                if result:
                    return result
            elif event == self._awaited:
                self._awaited = ACK if event == PROMPT else 0
                if event == PROMPT and not self._send_colour():
                    return self._fail(cameras.NOT_TAUGHT)
                return self._blank()
            elif event == JUNK:
                self._reject()
            elif event == BANNER:
                self._dialogue.announced = True
                return self._fail(cameras.REBOOTED)
            elif event == ERROR:  # which ends its stream
                return self._fail(cameras.REFUSED)
        self._mid_drain = False
        return NO_FRAME

    def rest(self) -> None:
        super().rest()
        if self._streaming:
            self._streaming = False
            self._link.write(b"\r")

    def teach(self) -> "dict[str, list[int]]":
        from ucbot.rover.cameras.sampling import sample_colour

        before, name = self.settings, self._wanted
        # All the targets share one exposure, so only the first finds it afresh.
        first = name == before["target"]
        keep = self._ready and not first
        self._ready = self._flowing = False
        try:
            self.settings = dict(before, exposure=[]) if first else before
            if not (keep and self._halt_stream()):
                self._prepare()
            targets = dict(before["targets"])
            self._streaming = True
            targets[name] = sample_colour(
                self._dialogue, self._parser, self.window_command, self._corners
            )
            self._restore_window()
            self._adopt(dict(before, targets=targets, exposure=self._read_exposure()))
            self._ready = True
            self._recent_size = 0  # what the old colour matched cannot vouch for the new one
            self.begin()
            for _ in range(_PROOF_FRAMES):  # with no target in the middle, it has learnt the floor
                self._pause()
                self._await_frame()
        except BaseException:
            self._adopt(before)
            self._ready = self._flowing = False
            raise
        return {"colour": targets[name], "exposure": self.settings["exposure"]}

    def _set_up(self) -> None:
        self._prepare()
        self._track()

    def _resume(self) -> bool:
        if not self._halt_stream():
            return False
        try:
            self._track()
        except CameraFault:  # it may be rebooting
            return False
        return True

    def _halt_stream(self) -> bool:
        """True if the camera is at its prompt, and has kept its settings."""
        dialogue = self._dialogue
        # After `rest` a prompt is on its way, and would be taken for the answer to a second CR.
        prompted = (not self._streaming and dialogue.await_prompt()) or dialogue.interrupt()
        return prompted and not dialogue.announced

    def _send_colour(self) -> bool:
        if not self._switch():
            return False
        self._link.write(self._commands[self._tracked])
        return True

    def _track(self) -> None:
        self._streaming, self._awaited = True, 0
        if not self._send_colour():
            raise CameraFault(cameras.NOT_TAUGHT)
        self._dialogue.expect(ACK)
        self._mid_drain = True  # the parser may hold the start of the first packet

    def _prepare(self) -> None:
        generation = self._dialogue.reset()
        # A CMUcam3 prints a CMUcam2's banner, but only it can choose a colour space.
        if generation == 2 and self._dialogue.knows("CS", (0,)):
            generation = 3
        self.banner = "cmucam%d" % generation
        if self.banner != self.model:
            raise CameraFault(cameras.WRONG_MODEL)
        left, top, right, bottom = self._corners = self._open_window()
        self._set_window(left, top, right - left + 1, bottom - top + 1)
        self._fix_exposure()
        self._dialogue.tell("NF", (self.noise_filter,))  # or one stray pixel stretches the box

    def _open_window(self) -> "list[int]":
        """The left, top, right and bottom pixel of the frame."""
        return self._dialogue.ask("GW", (), 4)

    def _restore_window(self) -> None:
        self._dialogue.tell(self.window_command, self._corners)

    def _fix_exposure(self) -> None:
        # Sensor register 18: RGB with white balance on (44) or off (40). 19: exposure off (32).
        self._dialogue.tell("CR", (18, 44))
        self._dialogue.wait(self.settings["settle_ms"])
        self._dialogue.tell("CR", (18, 40, 19, 32))

    def _read_exposure(self) -> "list[int]":
        return []  # before the CMUcam4, sensor registers can only be written

    @micropython.viper
    def _matched(self) -> int:
        """How many pixels have the colour, from whichever field is finer and not saturated.

        By the makers' questions page, `pixels` is (count + 4) / 8, up to 255.
        """
        fields = ptr8(self._fields)
        blob = ptr32(self._blob)
        box = blob[2] * blob[3]
        if box > 8 * 256 and fields[6] < 255:
            return fields[6] * 8
        return (box * (2 * fields[7] + 1)) >> 9  # `confidence` is 256ths of the box, rounded down

    @micropython.viper
    def _unfilter(self, matched: int) -> int:
        """Give back what the noise filter took from the left of each of the target's rows."""
        blob = ptr32(self._blob)
        lost = int(self.noise_filter)
        if not blob[2]:
            return 0
        rows = matched * 3 // (blob[2] * 2)  # fewer than the box has, if it is mostly empty
        blob[0] = blob[0] - (lost >> 1) if blob[0] else 0
        blob[2] += lost
        return matched + lost * (rows if rows < blob[3] else blob[3])
