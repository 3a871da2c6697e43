# Sent to the raw REPL as source, to do the board's side of flashing.
import gc
import json
import os
import sys
from binascii import a2b_base64, crc32, hexlify

import machine


def calm_watchdog(addresses: dict[str, int]) -> None:
    """Disarm the watchdog. A program may have left it armed, and a copy does not feed it."""
    for chip, address in addresses.items():
        if chip.upper() in os.uname()[4]:
            if address:
                machine.mem32[address] &= ~(1 << 30)  # its enable bit
            else:  # an ESP32's cannot be turned off, so it is given six days
                machine.WDT(timeout=1 << 29).feed()


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def checksum(path: str) -> str:
    crc = 0
    with open(path, "rb") as file:
        while block := file.read(2048):
            crc = crc32(block, crc)
    return "%08x" % crc  # noqa: UP031


def walk(path: str, found: dict[str, tuple[str, int]]) -> None:
    facts = os.stat(path)
    if facts[0] & 0x4000:  # a folder, which takes two blocks
        found[path] = "folder", 8192
        for name in os.listdir(path):
            walk(path + "/" + name, found)
    else:  # an earlier release's modules are many, and only to be removed
        found[path] = "" if path.count("/") > 1 else checksum(path), facts[6]


def survey(paths: list[str]) -> None:
    files: dict[str, tuple[str, int]] = {}
    names = os.listdir("/")
    for path in paths:
        if path[1:] in names:
            walk(path, files)
    try:
        with open("/settings.json") as file:
            settings = json.load(file)
        robot, arms = settings["robot"], [(arm[0], arm[3]) for arm in settings["arms"]]
        revisions = settings.get("revisions", [])
    except (OSError, ValueError, LookupError, TypeError):
        robot = arms = None
        revisions = []
    main = b""
    if "/main.py" in files:
        with open("/main.py", "rb") as program:
            main = program.read(1024)
    usage = os.statvfs("/")
    facts = {
        "version": ".".join(str(part) for part in sys.implementation.version[:3]),
        "mpy": getattr(sys.implementation, "_mpy", 0),
        "machine": os.uname()[4],
        "id": hexlify(machine.unique_id()).decode(),
        "heap_bytes": gc.mem_free() + gc.mem_alloc() if sys.platform == "rp2" else 0,
        "usage": (usage[1], usage[2], usage[4]),
        "has_log": "log" in names,
        "deciding": "deciding.json" in names,
        "on_fat": exists("/MAIN.PY"),  # FAT ignores case
        "files": files,
        "main": hexlify(main).decode(),
        "calibration": robot,
        "arms": arms,
        "revisions": revisions,
    }
    print(json.dumps(facts))


def next_block(size: int) -> bytes:
    """Ask the host for a block of a file. Any reply but a colon means that it has left."""
    sys.stdout.write(".")
    if sys.stdin.buffer.read(1) != b":":
        raise OSError("the copy was abandoned")
    return sys.stdin.buffer.read(size)


def receive(path: str, sizes: list[int], expected: str) -> None:
    """Write under another name, verify, then rename, so that no file is ever half there."""
    with open("/upload.tmp", "wb") as file:
        for size in sizes:
            file.write(a2b_base64(next_block(size)))
    if checksum("/upload.tmp") != expected:
        raise ValueError("the copy of " + path + " is damaged")
    os.rename("/upload.tmp", path)
