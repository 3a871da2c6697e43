"""What every driver shares: the life cycle, and turning a blob in pixels into the view."""

from array import array

from ucbot import STEP_MS
from ucbot.rover import cameras
from ucbot.rover.cameras import FRAME, NO_FRAME, UNREADABLE, WHOLE_SCENE, CameraFault, View
from ucbot.viper import const, micropython, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SPECK_SIZE = const(20)  # anything smaller is noise: 5 pixels on a CMUcam2
_SPECK_SPARSENESS = const(128)  # so are matches that fill less than 1/128 of their box
_FILLING_SIZE = const(700)  # this large and touching every edge, a blob fills the frame
_CLOSE_SIZE = const(400)  # a real target is seen this large before it fills the frame
_FADE = const(40)  # each frame, from the memory of that size, so that it outlasts a dropout
_WHOLE_SCENE_FRAMES = const(5)
_FIRST_FRAME_MS = const(1500)  # a CMUcam4 with firmware 1.01 needs up to 400
_SWITCH_MS = const(200)  # a moving robot gives its camera up after 300

# The words of a blob, whose x and y are its centre, and of the window, whose are its top left.
_X = const(0)
_Y = const(1)
_WIDTH = const(2)
_HEIGHT = const(3)
_PIXEL_SHARE = const(4)  # of the frame: millionths, in Q10, so that all of them stay below 2**30
_EDGE_X = const(5)
# The bytes of the mounting.
_ON_ITS_SIDE = const(0)
_INVERT_X = const(1)
_INVERT_Y = const(2)


class Camera:
    """A driver states these facts where they differ, and supplies `poll` and `_set_up`."""

    parser_class: "Any" = None
    links: "tuple[str, ...]" = ("uart",)  # the default first
    baud = 115200
    baud_is_fixed = False
    i2c_address = 0
    i2c_hertz = 100_000
    # x at the edge of the frame, unclamped: 1000 * tan(half the field of view) / tan(24 degrees).
    # A wide lens would otherwise call the same target more central, and earn more reward.
    edge_x = 1000
    near_size = 300  # until it is taught: a 50 mm ball about 160 mm from the lens
    red: "tuple[int, ...]" = ()  # its bounds for red; none if colours are taught on the camera
    sees = True

    def __init__(
        self, settings: "dict[str, Any]", link: "Any", pause: "Callable[[], None]"
    ) -> None:
        self.settings = settings
        self.view = View()
        self.banner = ""  # the model that answered
        self.rejected = 0
        self._parser = self.parser_class()
        self._blob = self._parser.blob
        self._link = link
        self._pause = pause
        self._window = array("i", (0, 0, 2, 2, 0, 0))
        self._mounting = bytes(3)
        self._near_sizes: dict[str, int] = {}
        self._main = self._wanted = self._tracked = settings["target"]
        self._scored = 1
        self._ready = False  # set up, and no fault since
        self._flowing = False
        self._mid_drain = False  # this step's bytes have been fetched
        self._complaint = 0  # the fault that the camera's last answer stands for, if it lasts
        self._rejected_in_a_row = 0
        self._filled_in_a_row = 0
        self._recent_size = 0  # the largest of late. Unlike the view, it outlasts a stream

    def calibrate(self, settings: "dict[str, Any]") -> None:
        """Take in what needs no new set-up: how it is mounted, and each target's near size."""
        keys = "camera_swap", "camera_invert_x", "camera_invert_y"
        self._mounting = bytes([settings["robot"].get(key, 0) for key in keys])
        self._near_sizes = dict(settings.get("near_sizes", ()))
        self._near_sizes[self.settings["target"]] = settings["near_size"]

    def look_for(self, name: "str | None") -> None:
        """Switch to a named target, or with None to the main one. Never waits or allocates."""
        name = name or self._main
        if name != self._wanted:
            if name not in self.settings["targets"]:
                raise ValueError("robot.toml has no target called %r" % (name,))
            self._wanted = name
            self._blank()

    def begin(self) -> None:
        """Make frames flow, and wait for the first. The target looked for is now the main one."""
        self._flowing = self._mid_drain = False
        self._main = self._wanted
        self._blank()
        try:
            if not (self._ready and self._resume()):
                self._ready = False
                self._set_up()
                self._ready = True
            self._complaint = self._rejected_in_a_row = self._filled_in_a_row = 0
            self._flowing = True
            if self._await_frame() > _SWITCH_MS and len(self.settings["targets"]) > 1:
                raise CameraFault(cameras.TOO_SLOW)
        except CameraFault as fault:
            self._fail(fault.code)
            raise

    def poll(self) -> int:
        """NO_FRAME, FRAME or a fault code. Call it until NO_FRAME, once each control step."""
        raise NotImplementedError

    def rest(self) -> None:
        """Stop the frames. Never waits, so it is safe on any way out of a trial."""
        self._flowing = self._mid_drain = False
        self._main = self._wanted = self.settings["target"]

    def forget(self) -> None:
        """Set the camera up again at the next `begin`."""
        self._ready = False

    def diagnose(self) -> int:
        """Why no frame has come lately. The camera is set up again at the next `begin`."""
        if self._filled_in_a_row > 1:
            return self._fail(WHOLE_SCENE)
        silence = UNREADABLE if self._rejected_in_a_row > 1 else cameras.SILENT
        return self._fail(self._complaint or silence)

    def teach(self) -> "dict[str, list[int]]":
        """Take what is in the middle of the view as the target; return the settings to save."""
        self.begin()
        return {}

    def _set_up(self) -> None:
        """Take the camera from any state to sending frames, or raise CameraFault."""
        raise NotImplementedError

    def _resume(self) -> bool:
        """Restart the frames of a camera that was set up. False if it no longer is."""
        self._set_up()
        return True

    def _await_frame(self) -> int:
        """Wait for a frame, and give how many ms that took."""
        for waited_ms in range(0, _FIRST_FRAME_MS, STEP_MS):
            frames = 0
            while result := self.poll():
                if result != FRAME:
                    raise CameraFault(result)
                frames += 1
            if frames:
                return waited_ms
            self._pause()
        raise CameraFault(self.diagnose())

    def _switch(self) -> "Any":
        """Note that the next frames are of the wanted target. Gives its colour or signature."""
        if self._flowing and self._tracked != self._wanted:
            self._recent_size = 1000  # the robot may have come right up to it unseen
        self._tracked = self._wanted
        self._scored = int(self._wanted == self._main)
        return self.settings["targets"][self._wanted]

    def _blank(self) -> int:
        """A frame that is of no target, and shows only that the camera is still there."""
        view = self.view
        view.seen = view.x = view.y = view.size = view.scored = 0
        view.target = ""
        view.near_size = self._near_sizes.get(self._wanted, 0)
        return FRAME

    def _fail(self, code: int) -> int:
        self._ready = self._flowing = self._mid_drain = False
        return code

    def _reject(self) -> None:
        self.rejected = self.rejected + 1 if self.rejected < 0x3FFFFFFF else 0
        if self._rejected_in_a_row < 255:
            self._rejected_in_a_row += 1

    def _set_window(self, left: int, top: int, width: int, height: int) -> None:
        if not (16 <= width <= 1024 and 16 <= height <= 1024):
            raise CameraFault(UNREADABLE)
        pixel_share = 1_024_000_000 // (width * height)
        self._window = array("i", (left, top, width, height, pixel_share, self.edge_x))

    def _publish_box(self) -> int:
        """For cameras that give only a box. A round target fills pi / 4 of it: 201 / 256."""
        return self._publish(self._blob[_WIDTH] * self._blob[_HEIGHT] * 201 >> 8)

    @micropython.viper
    def _publish(self, matched: int) -> int:
        """Put the parser's blob, of which `matched` pixels have the colour, in the view."""
        blob = ptr32(self._blob)
        window = ptr32(self._window)
        view = self.view
        width = window[_WIDTH]
        height = window[_HEIGHT]
        x = y = size = 0
        if blob[_WIDTH]:
            column = blob[_X] - window[_X]
            row = blob[_Y] - window[_Y]
            # One pixel of slack: the models disagree on whether edges count from 0 or 1.
            outside = column < -1 or column > width or row < -1 or row > height
            if outside or blob[_WIDTH] > width + 2 or blob[_HEIGHT] > height + 2:
                self._reject()
                return int(NO_FRAME)

            if matched > width * height:
                matched = width * height
            millionths = (matched * window[_PIXEL_SHARE]) >> 10  # of the frame
            bit = 512  # the size is the square root of that, found one bit at a time
            while bit:
                if (size + bit) * (size + bit) <= millionths:
                    size += bit
                bit >>= 1

            # A target cannot fill the frame all at once, so then the colour matches the scene.
            spans = blob[_WIDTH] * 16 >= width * 15 and blob[_HEIGHT] * 16 >= height * 15
            if spans and size >= _FILLING_SIZE and int(self._recent_size) < _CLOSE_SIZE:
                filled = int(self._filled_in_a_row) + 1
                self._filled_in_a_row = filled
                return int(NO_FRAME if filled < _WHOLE_SCENE_FRAMES else self._fail(WHOLE_SCENE))

            if size < _SPECK_SIZE or matched * _SPECK_SPARSENESS < blob[_WIDTH] * blob[_HEIGHT]:
                size = 0
            else:
                # From 0 to 2000 across the frame. Cameras round a centre down, so add half a pixel.
                x = (2 * column + 1) * 1000 // (width - 1) if column >= 0 else 0
                y = (2 * row + 1) * 1000 // (height - 1) if row >= 0 else 0
                edge = window[_EDGE_X]
                mounting = ptr8(self._mounting)
                if mounting[_ON_ITS_SIDE]:  # where it sees less far round
                    x, y = y, x
                    edge = edge * height // width if height < width else edge * 3 >> 2
                x = x * edge // 1000 - edge
                if x > 1000:
                    x = 1000
                elif x < -1000:
                    x = -1000
                y = 1000 if y > 2000 else y - 1000
                x = 0 - x if mounting[_INVERT_X] else x
                y = 0 - y if mounting[_INVERT_Y] else y
        view.seen = 1 if size else 0
        view.x = x
        view.y = y
        view.size = size
        view.target = self._tracked
        view.scored = self._scored
        fading = int(self._recent_size) - _FADE
        self._recent_size = size if size > fading else fading
        self._rejected_in_a_row = self._filled_in_a_row = 0
        return int(FRAME)
