"""The files that make a board a ucbot, compiled for that board."""

import contextlib
import functools
import hashlib
import re
import subprocess
import tempfile
import zlib
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Any

import platformdirs

from ucbot.rover.code import USER_MODULE
from ucbot_host.base import shipped
from ucbot_host.base.errors import UserError
from ucbot_host.board.slimming import slimmed, with_short_private_names
from ucbot_host.settings.configuration import Configuration
from ucbot_host.settings.custom import USER_FILE
from ucbot_host.settings.identity import compact_json

PACK, _LOADER = "/ucbot.pack", "/ucbot.py"
_USER_PATH = f"/{USER_MODULE.replace('.', '/')}.py"
# All that flashing may write, remove or rename. A source file would be imported before ours.
OWNED = [
    *("/main.py", "/board.json", "/settings.json", "/settings.json.tmp", "/upload.tmp"),
    *("/ucbot", PACK, _LOADER, "/ucbot.mpy", _USER_PATH, _USER_PATH[:-2] + "mpy"),
]
_FOLDER = 0xFFFFFF  # in the pack's index, in place of a module's offset
_CAMERAS = "/ucbot/rover/cameras/"
_UNSEALED_MAIN = "5e785727"  # the checksum of 0.1.0's main.py
MPY_VERSION = (6, 3)  # MicroPython 1.23 onwards
ARCHITECTURES = {
    2: "x64",
    4: "armv6m",
    5: "armv7m",
    6: "armv7em",
    7: "armv7emsp",
    8: "armv7emdp",
    10: "xtensawin",
    11: "rv32imc",
}


def sources(configuration: Configuration) -> dict[str, bytes]:
    """The source of each file that a robot needs, by path. Settings are not among them."""
    files = {
        "/main.py": read_source(shipped.MAIN_PY),
        "/board.json": compact_json(configuration.board.for_firmware()),
    }
    driver = _camera_modules(configuration.settings["camera"])
    for path, source in firmware().items():
        if not path.startswith(_CAMERAS) or PurePosixPath(path).stem in driver:
            files[path] = source
    if configuration.user_source:
        files[_USER_PATH] = configuration.user_source.encode()
    if configuration.settings["camera"]["link"] in ("i2c", "spi") or configuration.board.gyro:
        for file in sorted(shipped.bus_device_folder().glob("*.py")):
            files[f"/{shipped.BUS_DEVICE}/{file.name}"] = read_source(file)
    return files


def read_source(path: Path) -> bytes:
    """A file with plain line ends, so that a clone that Git gave CRLF makes the same firmware."""
    return path.read_text(encoding="utf-8").encode()


def _camera_modules(camera: dict[str, Any]) -> list[str]:
    """The modules that the fitted camera needs. With no others, a heap never holds two drivers."""
    names = ["__init__", camera["model"], camera["link"]]
    for name in names:  # grows as it goes
        source = (shipped.FIRMWARE / "rover/cameras" / f"{name}.py").read_text(encoding="utf-8")
        names += set(re.findall(r"from ucbot\.rover\.cameras\.(\w+) import", source)) - set(names)
    return names


def firmware() -> dict[str, bytes]:
    return {
        f"/ucbot/{path.relative_to(shipped.FIRMWARE).as_posix()}": read_source(path)
        for path in sorted(shipped.FIRMWARE.rglob("*.py"))
    }


def build(sources: dict[str, bytes], native: str | None) -> dict[str, bytes]:
    """The files as a board holds them: compiled, and with every package in one pack."""
    sources = with_short_private_names(sources)
    loader = read_source(Path(__file__).with_name("loader.py"))
    sources[_LOADER] = sources.pop("/ucbot/__init__.py") + loader
    if "/main.py" in sources:
        sources["/main.py"] = _sealed(sources["/main.py"])
    files = compile_all(sources, native)
    packed = {path: files.pop(path) for path in list(files) if path.count("/") > 1}
    return files | {PACK: _pack(packed)}


def is_our_main(text: bytes) -> bool:
    """Whether a flash wrote this main.py, and nobody has edited it since."""
    return text == _sealed(text.rpartition(b"\n# ")[0]) or checksum(text) == _UNSEALED_MAIN


def _sealed(text: bytes) -> bytes:
    """The text with its checksum in a last comment, by which an edit can be told."""
    return text + f"\n# {checksum(text)}\n".encode()


def _pack(modules: dict[str, bytes]) -> bytes:
    """The modules in one file, as loader.py reads it."""
    offsets = {str(folder): _FOLDER for path in modules for folder in PurePosixPath(path).parents}
    at = 0
    for path, code in modules.items():
        offsets[path] = at
        at += len(code)
    keys = {path: zlib.crc32(path.encode()).to_bytes(4, "big") for path in sorted(offsets)}
    index = b"".join(key + offsets[path].to_bytes(3, "big") for path, key in keys.items())
    assert all(index.count(key) == 1 for key in keys.values()), "two paths clash; rename either"
    return b"%05d" % len(index) + index + b"".join(modules.values())


def checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def fingerprint(files: dict[str, bytes]) -> str:
    return short_hash(repr(sorted(files.items())).encode())[:8]


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def architecture(mpy: int, release: str) -> str | None:
    """mpy-cross's name for a board's native code, from its `sys.implementation._mpy`."""
    major, minor, native = mpy & 0xFF, (mpy >> 8) & 3, (mpy >> 10) & 15
    if (major, minor) != MPY_VERSION:
        raise UserError(
            f"MicroPython {release} cannot load this firmware's .mpy files; install a release "
            "from 1.23 to 1.29 with `ucbot flash --micropython IMAGE`."
        )
    return ARCHITECTURES.get(native)


def compiled_custom(user_source: str) -> bytes:
    """custom.py, compiled. This raises for Python that is not MicroPython."""
    return _compile_once(USER_FILE, user_source.encode(), None) if user_source else b""


def compile_all(files: dict[str, bytes], native: str | None) -> dict[str, bytes]:
    modules = [path for path in files if path.endswith(".py") and path != "/main.py"]
    return {path: data for path, data in files.items() if path not in modules} | {
        path[:-2] + "mpy": _compile_once(path[1:], files[path], native) for path in modules
    }


@functools.cache
def require_compiler() -> str:
    """Gives mpy-cross's version. pip leaves it out on a computer for which it has no build."""
    try:
        return metadata.version("mpy-cross")
    except metadata.PackageNotFoundError:
        raise UserError(
            "compiling code for the robot needs mpy-cross, which is not installed, as it has no "
            "build for a Pi Zero, a Pi 1 or Arm Python on Windows. On Windows, install ucbot and "
            "mpy-cross in the x64 Python from python.org; otherwise do this from another computer."
        ) from None


@functools.cache
def _rewriting() -> str:
    """A digest of the code that rewrites a source, so that a change to it outdates the cache."""
    paths = Path(__file__), Path(__file__).with_name("slimming.py")
    return short_hash(b"".join(path.read_bytes() for path in paths))


def _compile_once(name: str, source: bytes, native: str | None) -> bytes:
    """Compiles a module, or takes it from the cache. A damaged or unwritable one is passed over."""
    cache = platformdirs.user_cache_path("ucbot") / "mpy"
    recipe = f"{name} {native} {require_compiler()} {_rewriting()}\n"
    path = cache / short_hash(recipe.encode() + source)
    with contextlib.suppress(OSError):
        cached = path.read_bytes()
        if cached[:16] == short_hash(cached[16:]).encode():
            return cached[16:]
    code = compile_one(name, source, native)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(short_hash(code).encode() + code)
    return code


def compile_one(name: str, source: bytes, native: str | None) -> bytes:
    import mpy_cross  # some computers have none; see `require_compiler`

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "module.py")
        if name.startswith("ucbot/"):
            # Errors cite the module's name, which the board holds anyway, in place of its file's.
            source, name = slimmed(source), name[:-3].removesuffix("/__init__").replace("/", ".")
            if native:  # the compiler knows these names, so nothing is left to use the module
                source = re.sub(rb"(?m)^from ucbot\.viper import .*$", b"", source)
        path.write_bytes(source if native else without_viper(source))
        options = [f"-march={native}"] if native else []
        compiler = mpy_cross.run("-s", name, *options, str(path), stderr=subprocess.PIPE)
        complaint = compiler.communicate()[1].decode(errors="replace")
        if compiler.returncode:
            line = re.search(r"line \d+", complaint)
            cause = complaint.strip().rpartition("\n")[2]
            raise UserError(
                f"{name}{', ' + line[0] if line else ''}: MicroPython cannot compile this "
                f"({cause}); rewrite it."
            )
        return path.with_suffix(".mpy").read_bytes()


def without_viper(source: bytes) -> bytes:
    """The same code as bytecode, line for line, for a build with no native emitter."""
    return re.sub(rb"(?m)^[ \t]*@micropython\.(viper|native)\b.*$", b"", source)
