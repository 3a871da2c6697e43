"""Solders an emulated Pico into the virtual robot's world."""

from ucbot_host.base.project import DEFAULT_BOARD
from ucbot_host.settings.boards import load_board
from ucbot_host.virtual.world import World

BAUD = 115_200


class Wiring:
    def __init__(self, seed=1, board=DEFAULT_BOARD):
        self.world = World(load_board(board), "cmucam2", seed)

    def exchange(self, pico, sent):
        world = self.world
        world.advance(pico.now_ms - world.now_ms)
        world.read_pins(pico.drive, pico.frequency)
        pico.set_adc(world.board.battery.pin, world.pin_volts(world.board.battery.pin))
        pico.set_input(world.board.button, False if world.now_ms < world.released_at_ms else None)
        if sent:
            world.camera.uart_write(sent, BAUD, world.now_ms)
        return world.camera.uart_read(BAUD, world.now_ms)
