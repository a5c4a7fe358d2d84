"""The online phase. All material is made before the timer, with enough for one trial operation."""

import functools
import random

from selftrust import Runtime, SecureInt, Share

from ..timer import Timer
from .common import check, numbers
from .material import prepare_comparisons, prepare_inputs

_MOST_OPERANDS = 64


async def mul(rt: Runtime, timer: Timer, *, count: int, mode: str) -> None:
    p = rt.group.order
    a, b = _field_elements(rt, "x", count), _field_elements(rt, "y", count)
    x, y = _share(rt, a), _share(rt, b)
    await rt.preprocess(triples=count + 1)
    await rt.open(x[0] * y[0])
    timer.operations = count

    products: Share | list[Share]
    expected = [u * v % p for u, v in zip(a, b, strict=True)]
    if mode == "parallel":
        async with timer:
            products = x * y
    elif mode == "scalars":
        pairs = list(zip(x, y, strict=True))
        async with timer:
            products = [u * v for u, v in pairs]
    else:
        product, factors = x[0], list(y)
        async with timer:
            for factor in factors:
                product = product * factor
        products = [product]
        expected = [functools.reduce(lambda u, v: u * v % p, b, a[0])]
    check("products", await rt.open(products), expected)


async def open_to_all(rt: Runtime, timer: Timer, *, count: int) -> None:
    values = _field_elements(rt, "x", count)
    x = _share(rt, values)
    await rt.open(_share(rt, [0]))
    timer.operations = count
    async with timer:
        opened = await rt.open(x)
    check("opened values", opened, values)


async def input_from_one(rt: Runtime, timer: Timer, *, count: int) -> None:
    values = _field_elements(rt, "x", count)
    await rt.open(_share(rt, [0]))
    await prepare_inputs(rt, count)
    timer.operations = count
    async with timer:
        x = _share(rt, values)
    check("inputs", await rt.open(x), values)


async def compare(rt: Runtime, timer: Timer, *, count: int, bits: int, mode: str) -> None:
    # Proving the range of 2·count inputs would take longer than comparing them, so the operands
    # are drawn from a few. That also makes some pairs equal.
    size = min(2 * count, _MOST_OPERANDS)
    left, right = (random.Random(side).choices(range(size), k=count) for side in "xy")
    values = numbers("values", size, bits)
    inputs = SecureInt.input(rt, rt.players[0], values, bits=bits, shape=size)
    x, y = inputs[left], inputs[right]
    await prepare_comparisons(rt, count + 1, bits)
    await rt.open(x[0] < y[0])
    timer.operations = count
    less: SecureInt | list[SecureInt]
    if mode == "parallel":
        async with timer:
            less = x < y
    else:
        pairs = list(zip(x, y, strict=True))
        async with timer:
            less = [u < v for u, v in pairs]
    expected = [int(values[i] < values[j]) for i, j in zip(left, right, strict=True)]
    check("comparisons", await rt.open(less), expected)


async def broadcast(rt: Runtime, timer: Timer, *, count: int, size: int, senders: str) -> None:
    def message(sender: int, index: int) -> bytes:
        return random.Random(f"{sender} {index}").randbytes(size)

    sending = rt.players if senders == "all" else rt.players[:1]
    own = [message(rt.id, index) if rt.id in sending else None for index in range(count)]
    await rt.broadcast(sending, None, b"")
    timer.operations = count
    async with timer:
        received = await rt.gather(*(rt.broadcast(sending, None, data) for data in own))
    check("broadcasts", received, [[message(i, index) for i in sending] for index in range(count)])


def _field_elements(rt: Runtime, label: str, count: int) -> list[int]:
    return numbers(label, count, rt.group.order.bit_length() - 1)


def _share(rt: Runtime, values: list[int]) -> Share:
    return rt.input(rt.players[0], values, shape=len(values))
