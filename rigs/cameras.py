"""A driver wired to a camera model, with a clock that only `pause` moves."""

# mypy: allow-untyped-defs, no-check-untyped-defs

from ucbot import STEP_MS
from ucbot.rover import cameras
from ucbot_host.base.project import DEFAULT_BOARD
from ucbot_host.settings import camera as tables
from ucbot_host.settings.boards import load_board
from ucbot_host.settings.camera import CAMERAS, DRIVERS
from ucbot_host.virtual import cameras as models

RED, GREEN, BLUE, YELLOW = (200, 40, 40), (40, 180, 60), (40, 60, 200), (220, 200, 40)
CMUCAMS = ["cmucam1", "cmucam2", "cmucam3", "cmucam4"]
WIRINGS = [(model, link) for model in CAMERAS for link in DRIVERS[model].links]
_BOARD = load_board(DEFAULT_BOARD)


def ball(ahead_mm, left_mm=0, colour=RED, radius_mm=25):
    return (ahead_mm, left_mm, radius_mm, colour)


class Uart:
    def __init__(self, rig, baud):
        self.rig = rig
        self.baud = baud
        self.waiting = bytearray()

    def write(self, data):
        self.rig.model.uart_write(bytes(data), self.baud, self.rig.now_ms)

    def any(self):
        self.waiting += self.rig.model.uart_read(self.baud, self.rig.now_ms)
        del self.waiting[512:]
        return min(len(self.waiting), self.rig.most_bytes_per_read)

    def readinto(self, buffer, count):
        assert count <= len(self.waiting), "a real UART would wait for the rest"
        buffer[:count] = self.waiting[:count]
        del self.waiting[:count]
        return count


class I2c:
    def __init__(self, rig):
        self.rig = rig

    def writeto(self, address, data):
        self.rig.model.i2c_write(address, bytes(data), self.rig.now_ms)
        return len(data)

    def readfrom_into(self, address, buffer):
        buffer[:] = self.rig.model.i2c_read(address, len(buffer), self.rig.now_ms)


class Spi:
    """The bus and its select pin."""

    def __init__(self, rig):
        self.rig = rig
        self.selected = False
        self.mode = None

    def init(self, *, baudrate, polarity, phase):
        self.mode = polarity * 2 + phase

    def value(self, level):
        self.selected = not level

    def write(self, data):
        assert self.selected and self.mode == 1
        return self.rig.model.spi_exchange(bytes(data), self.rig.now_ms)

    def readinto(self, buffer):
        buffer[:] = self.write(bytes(len(buffer)))


class Rig:
    def __init__(
        self,
        model,
        link=None,
        *,
        fitted=None,
        fitted_baud=None,
        seed=1,
        target=(),
        others=(),
        **keys,
    ):
        """`keys`, `target` and `others` are robot.toml's [camera], [target] and [targets]."""
        camera = tables.CameraTable(model=model, link=link, **keys)
        main = tables.Target(**dict(target))
        others = {name: tables.OtherTarget(**table) for name, table in dict(others).items()}
        self.settings = tables.target_terms(main, others) | {"robot": {}}
        self.settings |= tables.camera_settings(camera, main, _BOARD, others)
        link, baud = camera.chosen_link(), self.settings["camera"]["baud"]
        self.now_ms = 0
        self.balls = [ball(400)]
        self.most_bytes_per_read = 512
        self.on_pause = lambda: None
        self.model = models.make(
            fitted or model, lambda: self.balls, seed, link, fitted_baud or baud
        )
        if others:
            self.model.learn_multiple()
        self.port = {"uart": Uart(self, baud), "i2c": I2c(self), "spi": (Spi(self),) * 2}.get(link)
        self.camera = None
        self.calibrate()

    def calibrate(self, **calibration):
        self.settings["robot"] |= calibration
        self.camera = cameras.fit(self.camera, self.settings, lambda *_: self.port, self.pause)

    def save_and_restart(self):
        """Keep what was taught, and reboot the robot but not the camera."""
        self.settings["camera"], self.camera = self.camera.settings, None
        self.calibrate()

    def pause(self):
        self.now_ms += STEP_MS
        self.on_pause()

    def watch(self, duration_ms, step_ms=STEP_MS):
        """Poll as a trial does. Returns each (seen, x, y, size), or raises the fault."""
        views = []
        self.last_frame_ms = self.now_ms
        for _ in range(duration_ms // step_ms):
            self.now_ms += step_ms
            while result := self.camera.poll():
                if result != cameras.FRAME:
                    raise cameras.CameraFault(result)
                view = self.camera.view
                views.append((view.seen, view.x, view.y, view.size))
                self.last_frame_ms = self.now_ms
            if self.now_ms - self.last_frame_ms >= 300:
                raise cameras.CameraFault(self.camera.diagnose())
        return views

    def look(self, *balls):
        """The median (seen, x, y, size) of a scene."""
        self.balls = list(balls)
        self.camera.begin()
        return tuple(sorted(part)[len(part) // 2] for part in zip(*self.watch(1000), strict=True))


def running(model, link=None, **options):
    rig = Rig(model, link, **options)
    rig.camera.begin()
    rig.watch(200)
    return rig


def fault_of(action, *arguments):
    """The code of the fault that an action ends in, or None."""
    try:
        action(*arguments)
    except cameras.CameraFault as fault:
        return fault.code
    return None
