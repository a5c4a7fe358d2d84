"""Messages between parties, and programs on secrets."""

from collections import deque
from functools import partial

from twisted.internet.task import Clock

from selftrust import SecureFixed, SecureInt, sort, stack
from selftrust.apps import double_auction, second_price, uniform_price
from selftrust.net.memory import memory_meshes

from .common import at_parties, case


@case("Frames", "Messages", 3000, count=None)
@case("Frames", "A message's bytes", 10_000_000, count=1)
def frames(n, count):
    data, stream = bytes(n if count else 100), bytes(16)

    def work():
        calls, received = deque(), []
        meshes = memory_meshes(2, Clock(), calls.append, timeout=60, max_wait=600)
        for _ in range(count or n):
            meshes[1].send(2, stream, data)
            meshes[2].receive(1, stream, len(data)).addCallback(received.append)
        while calls:
            calls.popleft()()
        assert len(received) == (count or n)
        return received

    return work


def program(body):
    def prepare(n):
        async def main(rt):
            x = SecureInt.input(rt, 1, 1 if rt.id == 1 else None, bits=1)
            return await body(rt, x, n)

        return partial(at_parties, main)

    return prepare


@case("Program", "A chain of sums", 3000)
@program
async def sums(rt, x, n):
    return await rt.open(sum([x] * n))


@case("Program", "A chain of products", 100)
@program
async def chain(rt, x, n):
    y = x
    for _ in range(n):
        y *= x
    return await rt.open(y)


@case("Program", "Separate products", 500)
@program
async def products(rt, x, n):
    return await rt.open(stack([(x + k) * x for k in range(n)]))


@case("Program", "Separate comparisons", 30)
@program
async def comparisons(rt, x, n):
    return await rt.open([x * 3 + k < k + 2 for k in range(n)])


@case("Program", "Openings, one after another", 100)
@program
async def openings(rt, x, n):
    return [await rt.open(x + k) for k in range(n)]


@case("Program", "Coroutines under `gather`", 200)
@program
async def coroutines(rt, x, n):
    async def one(k):
        return await rt.open(x + k)

    return await rt.gather(*map(one, range(n)))


@case("Program", "Elements of an array, one by one", 1000)
@program
async def elements(rt, x, n):
    return await rt.open(sum(x + list(range(n))))


@case("Program", "Products in an array", 1000)
@program
async def array(rt, x, n):
    y = x + list(range(n))
    return await rt.open(y * y)


@case("Program", "Fixed-point products in an array", 30)
@program
async def fixed_products(rt, x, n):
    y = SecureFixed.input(rt, 1, [k % 7 / 4 for k in range(n)], bits=8, fraction_bits=4, shape=n)
    return list(await rt.open(y * y))


@case("Program", "Rows of a matrix product", 100)
@program
async def matrix(rt, x, n):
    y = (x + list(range(4 * n))).reshape(n, 4)
    return await rt.open((y.T @ y).sum())


@case("Program", "Values under `argmax`", 50)
@program
async def greatest(rt, x, n):
    return [await rt.open(amounts(rt, n).argmax())]


@case("Program", "Values under `sort`", 10)
@program
async def ordered(rt, x, n):
    return await rt.open(sort(amounts(rt, n)))


@case("Program", "A broadcast's bytes", 1_000_000)
@program
async def long_broadcast(rt, x, n):
    return await rt.broadcast(1, None, bytes(n) if rt.id == 1 else None)


@case("Program", "Items of a JSON-like broadcast", 5000)
@program
async def json_broadcast(rt, x, n):
    return await rt.broadcast(1, None, [{"k": k} for k in range(n)] if rt.id == 1 else None)


def amounts(rt, n):
    return SecureInt.input(rt, 1, [k % 251 for k in range(n)], bits=8, shape=n)


def bids(rt, n):
    return {f"b{k}": bid for k, bid in enumerate(amounts(rt, n))}


@case("Second-price auction", "Bidders", 30)
@program
async def auction(rt, x, n):
    return await second_price(rt, bids(rt, n))


@case("Uniform-price auction", "Bidders", 30)
@program
async def uniform(rt, x, n):
    return await uniform_price(rt, bids(rt, n), units=n // 3)


@case("Double auction", "Bidders", 20)
@program
async def double(rt, x, n):
    return await double_auction(rt, bids(rt, n), sells={f"b{k}": k % 2 for k in range(n)})
