"""Recording a party's private input."""

import math
from typing import Any

from selftrust.errors import InputError
from selftrust.runtime.graph import Node
from selftrust.runtime.operations import Input
from selftrust.runtime.public import Public
from selftrust.runtime.scheduler import Scheduler
from selftrust.runtime.shapes import Shape
from selftrust.runtime.tensor import Tensor


def read_input(value: Any, shape: Shape) -> list[int]:
    """An owner's value as flat integers. An error never quotes the value."""
    if value is None:
        raise InputError("this party is among the inputters, so it must pass a value")
    try:
        given = Public.of(value)
    except TypeError as error:
        raise InputError(f"this party's input cannot be used: {error}") from None
    if given.shape != shape and (given.values or 0 not in shape):
        raise InputError(
            f"this party's input has shape {given.shape}, but the program declares shape={shape}"
        )
    return given.values


def record_input(scheduler: Scheduler, operation: Input, values: list[int], shape: Shape) -> Tensor:
    """Record an input. `values` count only at its owner."""
    group, size = scheduler.group, math.prod(shape)
    mine = scheduler.party.me == operation.owner
    scalars = group.scalars(values) if mine else group.zeros(size)
    private = scheduler.record(Node(lambda: scalars, (), size, b"private%a" % (shape,)))
    return Tensor.produce(scheduler, operation, (private,), shape)
