"""The yaw gyro of an ST LSM6DSO, reached through Adafruit's bus device."""

from adafruit_bus_device.i2c_device import I2CDevice

from ucbot.rover.hardware.buses import open_i2c
from ucbot.rover.i2c_bus import I2cBus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WHO_AM_I, _LSM6DSO = b"\x0f", 0x6C
_OUTZ_L_G = b"\x26"
_CTRL3_C = b"\x12\x44"  # a reading's two bytes belong together, and come in one transfer
_CTRL2_G = b"\x11\x4c"  # 104 readings a second, of up to 2000 degrees a second


class Lsm6dso:
    """A transfer that fails raises OSError."""

    def __init__(self, wiring: "dict[str, Any]", hertz: int) -> None:
        bus: Any = I2cBus(open_i2c(wiring, hertz))
        self._device = I2CDevice(bus, wiring["address"], probe=False)
        self._reading = bytearray(2)
        self._sign = 1 if wiring["upside_down"] else -1  # it counts anticlockwise from above

    def start(self) -> None:
        """Set it measuring, unless it already is. Its first 100 ms of readings are not sound."""
        with self._device as device:
            device.write_then_readinto(_WHO_AM_I, self._reading)
            if self._reading[0] != _LSM6DSO:
                raise OSError("another chip")
            device.write(_CTRL3_C)
            device.write(_CTRL2_G)

    def read(self) -> int:
        """The rate of turn, in units of 0.07 degrees a second, and positive to the right."""
        reading = self._reading
        # With no `with`: the bus has no lock to take, and a step has little time to spare.
        self._device.write_then_readinto(_OUTZ_L_G, reading)
        rate = reading[1] << 8 | reading[0]
        if rate >= 0x8000:  # negative, in 16 bits
            rate -= 0x10000
        return rate * self._sign
