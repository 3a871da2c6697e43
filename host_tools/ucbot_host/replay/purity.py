"""Finds what a user's reward reads besides its trial. Such a reward cannot be scored again."""

import ast
from collections.abc import Iterator
from types import FunctionType, ModuleType

_OUTSIDE = {"random": "random numbers", "time": "the clock", "utime": "the clock"}
_ONLY_READ = {"len", "sum", "min", "max", "sorted", "enumerate", "zip", "get", "index", "count"}


def unlogged_input(reward: str, source: str, values: dict[str, object]) -> str:
    """What a reward reads that no log holds, such as "it reads the clock"; else empty.

    `values` are the module's variables once it has loaded.
    """
    module = ast.parse(source)
    used = _names_behind(reward, module)
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                origin = getattr(node, "module", alias.name)
                if origin in _OUTSIDE and (alias.asname or alias.name) in used:
                    return f"it reads {_OUTSIDE[origin]}"
    for name, line in _changes(module, values):
        if name in used:
            return f"it reads the variable `{name}` (changed on line {line} of custom.py)"
    return ""


def _names_behind(reward: str, module: ast.Module) -> set[str]:
    """The module's names that the reward uses, and those that their definitions use."""
    names = [reward]
    for name in names:  # grows as it goes
        for statement in module.body:
            if name in _bound(statement):
                names += _globals_in(statement) - set(names)
    return set(names)


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return _stored(statement)


def _stored(code: ast.AST) -> set[str]:
    nodes = ast.walk(code)
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def _globals_in(code: ast.AST) -> set[str]:
    nodes = list(ast.walk(code))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if isinstance(code, ast.FunctionDef):
        names -= _stored(code) | {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names.union(*(node.names for node in nodes if isinstance(node, ast.Global)))


def _changes(module: ast.Module, values: dict[str, object]) -> Iterator[tuple[str, int]]:
    """Each name that a function may rebind, or whose object it may alter, with the line."""
    parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef):
            shared = _globals_in(function) & values.keys()
            for node in ast.walk(function):
                if isinstance(node, ast.Name) and node.id in shared:
                    rebinds = not isinstance(node.ctx, ast.Load)
                    if rebinds or _may_alter(node, values[node.id], parents):
                        yield node.id, node.lineno


def _may_alter(use: ast.expr, value: object, parents: dict[ast.AST, ast.AST]) -> bool:
    """Whether one use of an object could change it.

    It follows the use outwards, as from `hits` to `hits[0] += 1`.
    """
    if _is_constant(value):
        return False
    match around := parents[use]:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            return True
        case ast.Subscript():
            parts = list(value.values()) if isinstance(value, dict) else value
            nested = isinstance(parts, list | tuple) and parts
            return any(_may_alter(around, part, parents) for part in nested or ())
        case ast.Attribute(attr=name):
            if callable(part := getattr(value, name, None)):
                return name not in _ONLY_READ
            return _may_alter(around, part, parents)
        case ast.Call(func=called):
            return called is not use and ast.unparse(called) not in _ONLY_READ
    return not isinstance(around, ast.For | ast.comprehension | ast.Compare)


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str | bytes | None | FunctionType | ModuleType)
