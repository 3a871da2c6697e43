"""A user's own program on the Pico image, with the package as source, as mip leaves it."""

from rigs.pico import Pico
from rigs.pico.board import PICO_W_HEAP_BYTES, STACK_BYTES
from scripts.make_package import FIRMWARE, ROOT, modules


def test_the_pid_example_runs_as_written_and_a_second_run_changes_nothing():
    package = {f"/lib/{name}": (FIRMWARE / name).read_bytes() for name in modules()}
    pico = Pico(package, heap_bytes=PICO_W_HEAP_BYTES)
    example = (ROOT / "examples/pid.py").read_text()
    printed = pico.run(example)
    assert printed.startswith("pid usually does better with")
    assert pico.stack_bytes < STACK_BYTES
    files = pico.run("import os; print(os.listdir('arm'))")
    pico.power_cycle()
    assert pico.run(example) == printed
    assert pico.run("import os; print(os.listdir('arm'))") == files
    assert pico.value("__import__('gc').threshold()") == -1  # as the program had it
    pico.run("room_for_a_checkpoint = bytearray(20_000)")
