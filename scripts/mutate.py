"""Makes small wrong edits to a copy of the firmware, and lists those that no test notices.

python scripts/mutate.py core|stop [EVERY]     EVERY tries only each n-th mutant
"""

import ast
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import cache_from_source
from pathlib import Path

import hypothesis  # noqa: F401
import pytest

ROOT = Path(__file__).parents[1]
GROUPS = {
    "core": (
        "bandit/learner bandit/ucb1 bandit/fixed",
        "firmware/test_bandit_ucb1 firmware/test_bandit firmware/test_bandit_fixed "
        "firmware/test_bandit_options firmware/test_bandit_retirement "
        "firmware/test_bandit_runtimes",
    ),
    "stop": (
        "rover/motion rover/pacer rover/start rover/hardware/motors rover/hardware/watchdog",
        "firmware/test_motion firmware/test_hardware firmware/test_robot firmware/test_untethered "
        "faults/test_motors firmware/test_any_task firmware/test_driving",
    ),
}
SWAPS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.LShift: ast.RShift, ast.RShift: ast.LShift,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each one's description and source: an operator swapped, or a call left out."""
    for index in range(len(list(ast.walk(ast.parse(source))))):
        tree = ast.parse(source)
        node = list(ast.walk(tree))[index]
        before = ast.unparse(node)
        match node:
            case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in SWAPS:
                node.op = SWAPS[type(node.op)]()  # type: ignore[assignment]
            case ast.Compare() if type(node.ops[0]) in SWAPS:
                node.ops[0] = SWAPS[type(node.ops[0])]()  # type: ignore[call-overload]
            case ast.Expr(value=ast.Call()):
                node.value = ast.Constant(None)
            case _:
                continue
        yield f"{node.lineno}: {before} -> {ast.unparse(node)}", ast.unparse(tree)


def passes(copy: Path, tests: str) -> bool:
    """Tests run in a fork, which has pytest loaded already but none of the project."""
    if child := os.fork():
        return not os.waitpid(child, 0)[1]
    os.chdir(copy)
    sys.path[:0] = paths = [str(copy / each) for each in ("firmware", "host_tools")]
    os.environ.update(PYTHONPATH=os.pathsep.join(paths), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    options = ["-x", "--tb=no", "--assert=plain", "-ppytest_timeout", "--timeout=20"]
    options.append("--timeout-method=thread")  # which no `finally` in a mutant can hold up
    os._exit(pytest.main(options + [f"tests/{name}.py" for name in tests.split()]))


def main(group: str, every: str = "1") -> None:
    modules, tests = GROUPS[group]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        (copy / ".tools").symlink_to(ROOT / ".tools")
        if not passes(copy, tests):
            sys.exit("the tests fail with no mutant; mend that first")
        for module in modules.split():
            path = copy / f"firmware/ucbot/{module}.py"
            source = path.read_text()
            for description, mutant in list(mutants(source))[:: int(every)]:
                path.write_text(mutant)
                Path(cache_from_source(str(path))).unlink(missing_ok=True)
                verdict = "SURVIVED" if passes(copy, tests) else "killed"
                print(verdict, module, description, flush=True)
            path.write_text(source)
            Path(cache_from_source(str(path))).unlink(missing_ok=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
