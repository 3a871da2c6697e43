"""A CMUcam3 running its makers' CMUcam2 emulation, which gives some fields other units."""

from ucbot.rover.cameras.cmucam import CMUcamDriver
from ucbot.viper import micropython, ptr8, ptr32


class Driver(CMUcamDriver):
    model = "cmucam3"

    def _open_window(self) -> "list[int]":
        left, top, right, bottom = super()._open_window()
        return [left, top, right - 1, bottom - 1]  # it names the first pixel past each edge

    def _restore_window(self) -> None:
        left, top, right, bottom = self._corners
        self._dialogue.tell("VW", (left, top, right + 1, bottom + 1))

    @micropython.viper
    def _matched(self) -> int:
        # In the makers' firmware, `pixels` is a plain count and `confidence` is thousandths of the
        # box. Both stop at 255.
        fields = ptr8(self._fields)
        blob = ptr32(self._blob)
        if fields[6] < 255:
            return fields[6]
        at_least = (blob[2] - 1) * (blob[3] - 1) * fields[7] // 1000
        if fields[7] < 255:
            return at_least
        # Assume a round target. If the centroid is off the middle of the box, a second target has
        # stretched the box. The main one then reaches about 7/8 of the way to its nearer sides.
        whole = 201  # pi / 4, in 256ths
        main = 154  # 7/8 of that, twice
        stretched = 0
        for axis in range(2):
            extent = blob[axis + 2]
            before = fields[axis] - fields[axis + 2] + 1
            nearer = before if 2 * before < extent else extent - before
            if extent - 2 * nearer > 2 + (extent >> 4):
                stretched = 1
            whole *= extent
            main *= 2 * nearer
        area = (main if stretched else whole) >> 8
        return area if area > at_least else at_least
