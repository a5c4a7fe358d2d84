"""Whether what another process has sent, or a database has kept, has the form that is due."""

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict


def fits(value: Any, form: Any) -> bool:
    """`form` is an annotation, and `value` is as JSON gives it.

    So a list stands for a tuple, and an object for a dataclass or a `TypedDict`. A `float`
    is any finite number, and a boolean is no number.
    """
    kind, parts = get_origin(form), get_args(form)
    if kind in (UnionType, Union):
        return any(fits(value, part) for part in parts)
    if kind is Literal:
        return any(type(value) is type(part) and value == part for part in parts)
    if kind is tuple and ... not in parts:
        return type(value) is list and len(value) == len(parts) and all(map(fits, value, parts))
    if kind in (list, tuple, Sequence):
        return type(value) is list and all(fits(each, parts[0]) for each in value)
    if kind in (dict, Mapping):
        return type(value) is dict and all(fits(each, parts[1]) for each in value.values())
    if form is float:
        return type(value) in (int, float) and abs(value) <= sys.float_info.max
    if type(value) is dict and (is_typeddict(form) or dataclasses.is_dataclass(form)):
        required, fields = _fields(form)
        return required <= value.keys() <= fields.keys() and all(
            fits(each, fields[key]) for key, each in value.items()
        )
    return form is Any or type(value) is form


@cache
def _fields(form: Any) -> tuple[frozenset[str], dict[str, Any]]:
    """The names that must be there, and the form of each that may."""
    if is_typeddict(form):
        return form.__required_keys__, get_type_hints(form)
    required = (
        field.name
        for field in dataclasses.fields(form)
        if field.default is field.default_factory is dataclasses.MISSING
    )
    return frozenset(required), get_type_hints(form)
