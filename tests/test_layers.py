"""Imports point down only. Those inside functions, and those for the type checker, count too."""

import ast
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Lowest first. `ucbot` itself holds only constants, and `ucbot_host` itself only `load_log`.
LAYERS = [
    "ucbot",
    "ucbot.viper",
    "ucbot.heap",
    "ucbot.bandit",
    "ucbot.duel",
    "ucbot.tuner",
    "ucbot.experiment",
    "ucbot.link",
    "ucbot.rover",
    "ucbot_host.base",
    "ucbot_host.problems",
    "ucbot_host.reference",
    "ucbot_host.virtual.chip",
    "ucbot_host.settings",
    "ucbot_host.virtual",
    "ucbot_host.logs",
    "ucbot_host.by_hand",
    "ucbot_host.verdict",
    "ucbot_host.replay",
    "ucbot_host.report",
    "ucbot_host.compare",
    "ucbot_host.board",
    "ucbot_host.guides",
    "ucbot_host.cli",
    "ucbot_host.__main__",
    "ucbot_host",
    "ucbot_hooks",
    "rigs",
    "bench",
    "tests",
]


def imports_in(*folders):
    """Each module under these folders, and those among them that it imports."""
    paths = {
        ".".join(path.relative_to(folder.parent).with_suffix("").parts): path
        for folder in folders
        for path in folder.rglob("*.py")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    return {name: set(imported_by(path, paths)) & paths.keys() for name, path in paths.items()}


def imported_by(path, known):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in known else node.module


def circle_in(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def layer_of(module):
    """A module is in the layer of the nearest folder that is listed. A new folder must be."""
    while module not in LAYERS:
        folder = module.rpartition(".")[0]
        assert folder not in ("ucbot", "ucbot_host"), f"{module} has no place in LAYERS"
        module = folder
    return LAYERS.index(module)


@pytest.fixture(scope="module")
def imports():
    folders = "firmware/ucbot", "host_tools/ucbot_host", "host_tools/ucbot_hooks"
    folders += "rigs", "bench", "tests"
    return imports_in(*(ROOT / folder for folder in folders))


def test_no_import_goes_round_in_a_circle(imports):
    assert circle_in(imports) is None


def test_imports_point_down(imports):
    pairs = [(user, used) for user, all_used in imports.items() for used in all_used]
    assert len(pairs) > 500
    assert [(user, used) for user, used in pairs if layer_of(used) > layer_of(user)] == []
    assert [pair for pair in pairs if pair[0][:5] == "tests" and pair[1][:5] == "bench"] == []


def test_only_the_hardware_the_console_and_boot_touch_machine():
    touching = [
        path
        for path in (ROOT / "firmware").rglob("*.py")
        if "machine" in imported_by(path, known=())
    ]
    elsewhere = [path.name for path in touching if path.parent.name != "hardware"]
    assert sorted(elsewhere) == ["boot.py", "console.py"]


def test_a_circle_hidden_from_the_interpreter_is_found(tmp_path):
    (tmp_path / "robot").mkdir()
    (tmp_path / "robot/run.py").write_text("if False:\n    from robot.trial import Trial")
    (tmp_path / "robot/trial.py").write_text("def play():\n    from robot import run")
    assert set(circle_in(imports_in(tmp_path / "robot"))) == {"robot.run", "robot.trial"}


def test_no_two_classes_share_a_name():
    """But for those that stand for one thing elsewhere: a float twin, or a model of a real part.

    Each camera's module, and each bus's, offers its one class by the name that the loader asks for.
    """
    paths = [*(ROOT / "firmware").rglob("*.py"), *(ROOT / "host_tools").rglob("*.py")]
    names = Counter(
        node.name
        for path in paths
        if not {"reference", "virtual"} & set(path.relative_to(ROOT).parts)
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert {name for name, count in names.items() if count > 1} == {"Driver", "Connection"}
