"""The CMUcam4, the one model whose exposure can be read back and restored."""

from ucbot.rover.cameras.cmucam import CMUcamDriver
from ucbot.viper import micropython, ptr8, ptr32

_EXPOSURE_REGISTERS = (0, 1, 2, 16)  # the sensor's gain, blue gain, red gain and exposure time


class Driver(CMUcamDriver):
    model = "cmucam4"
    window_command = "SW"
    baud, baud_is_fixed = 19200, True  # every reset returns it to this rate
    reply_ms = 600  # as the manual of firmware 1.01 asks
    near_size = 280
    red = (150, 255, 0, 80, 0, 80)  # its levels span all of 0 to 255

    def _fix_exposure(self) -> None:
        dialogue = self._dialogue
        exposure = self.settings["exposure"]
        saved = len(exposure) == len(_EXPOSURE_REGISTERS)
        if not saved:
            dialogue.wait(self.settings["settle_ms"])
        dialogue.tell("AG", (0,))
        dialogue.tell("AW", (0,))
        dialogue.tell("CW", (19, 0, 1))  # AG holds the gain but leaves exposure time automatic
        if saved:
            for register, value in zip(_EXPOSURE_REGISTERS, exposure):
                dialogue.tell("CW", (register, value, 255))

    def _read_exposure(self) -> "list[int]":
        return [self._dialogue.ask("CR", (register,), 1)[0] for register in _EXPOSURE_REGISTERS]

    @micropython.viper
    def _matched(self) -> int:
        # By Command List v1.02, `pixels` is 255ths of the whole window, so it is never finer than
        # `confidence`, which is 255ths of the box.
        blob = ptr32(self._blob)
        return blob[2] * blob[3] * ptr8(self._fields)[7] // 255
