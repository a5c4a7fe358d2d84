"""Checks a user's function by reading its file. None of its code runs."""

import ast
import warnings
from collections.abc import Iterator, Mapping

from selftrust.bench.campaign.node import Node, suggest

_FORM = "`async def {}(rt, timer, ...)`"


def split_function(node: Node) -> tuple[str, str]:
    file, _, name = node.text().rpartition(":")
    if not file or not name.isidentifier():
        raise node.must_be('FILE:FUNCTION, such as "bench.py:median"')
    return file, name


def check_function(node: Node, source: str, where: str, params: Mapping[str, Node]) -> None:
    """Refuse a call that is sure to fail. `where` names the file, whose `source` compiles."""
    _, name = split_function(node)
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(source)
    bindings = list(_bindings(module))
    found = [binder for bound, binder in bindings if bound in (name, "*", "__getattr__")]
    if not found:
        known = [bound for bound, binder in bindings if isinstance(binder, ast.AsyncFunctionDef)]
        raise node.mistake(f"{where} has no async function {name!r}; {suggest(name, known)}")
    function = found[-1]
    if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return
    is_certain = function in module.body or len(found) == 1
    if not is_certain or function.name != name or function.decorator_list:
        return
    what = f"{name} ({where}, line {function.lineno})"
    inside = list(_scope(function))
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in inside):
        raise node.mistake(f"{what} must be {_FORM.format(name)}, without `yield`")
    # A plain function may still return a coroutine, by calling something.
    if isinstance(function, ast.FunctionDef) and not any(
        isinstance(each, ast.Return) and isinstance(each.value, ast.Call) for each in inside
    ):
        raise node.mistake(f"{what} must be {_FORM.format(name)}")
    _check_call(node, function.args, what, params)


def _check_call(node: Node, takes: ast.arguments, what: str, params: Mapping[str, Node]) -> None:
    positional = [*takes.posonlyargs, *takes.args]
    if len(positional) < 2 and not takes.vararg:
        raise node.mistake(f"{what} must take rt and timer as its first two arguments")
    given = [each.arg for each in positional[:2] if each in takes.args]
    keywords = [each.arg for each in (*takes.args, *takes.kwonlyargs) if each.arg not in given]
    for name, param in params.items():
        if name in given:
            raise param.mistake(f"{name} cannot be in params: {what} is given it already")
        if name not in keywords and not takes.kwarg:
            raise param.mistake(f"{what} has no parameter {name!r}; {suggest(name, keywords)}")
    required = positional[2 : len(positional) - len(takes.defaults)]
    defaults = zip(takes.kwonlyargs, takes.kw_defaults, strict=True)
    required += [each for each, default in defaults if default is None]
    for each in required:
        if each.arg not in params:
            raise node.mistake(f"{what} needs {each.arg}; add params = {{ {each.arg} = ... }}")


def _scope(parent: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a module or a function in order, less the insides of what it defines."""
    pending = list(ast.iter_child_nodes(parent))[::-1]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            pending += list(ast.iter_child_nodes(node))[::-1]


def _bindings(module: ast.Module) -> Iterator[tuple[str, ast.AST]]:
    """The names that a module defines, and what defines each. "*" stands for any name."""
    for node in _scope(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.alias):
            yield node.asname or node.name, node
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, node
        elif isinstance(node, ast.Name) and node.id in ("globals", "exec", "setattr"):
            yield "*", node
    for node in ast.walk(module):
        if isinstance(node, ast.Global):
            yield from ((name, node) for name in node.names)
