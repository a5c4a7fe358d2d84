"""Set-up, shares, broadcasts, channels and numbers."""

from fractions import Fraction

from selftrust import CheatingDetected, InputError, SecureFixed, SecureInt, open_is_zero
from selftrust.apps import AuctionResult, second_price_auction
from selftrust.apps.auction import Outcome, double_auction, first_price, uniform_price
from selftrust.broadcast.values import decode_value, encode_value
from selftrust.net.frames import CHUNK, WINDOW
from selftrust.runtime import flush
from tests.faults.stage import Run, always
from tests.faults.taps import MESSAGE, STATEMENT
from tests.parties import GROUP, P

NOTHING = object()
"""In place of a result, where a change amounts to no input that a party could have given."""


def set_up(stage):
    async def program(rt):
        yield stage.agrees("run", rt.channel("any").hash("run"))

    return Run(program, always(True))


def plain_input(value, owner, change):
    """An input without a range is announced less its mask. So to announce another number to all
    is to put in a value that differs by as much."""
    if change is None or change.sender != owner or change.item.kind != (STATEMENT, ("input",), ""):
        return value
    before, after = (int.from_bytes(x, "little") for x in (change.item.data, *change.pieces))
    assert GROUP.decode_scalars(change.item.data).to_ints() == [before]
    return (value + after - before) % P


def shares(stage, checks="lazy"):
    async def program(rt):
        x, y = rt.input([1, stage.n], 5 + rt.id)
        product = x * y
        yield await rt.open(product)
        yield await rt.open(product * x, receivers=[stage.n])
        yield await rt.open(y, receivers=rt.players[:-1])
        await rt.synchronize()

    def results(party, change):
        x, y = (plain_input(5 + owner, owner, change) for owner in (1, stage.n))
        return [x * y % P, *([x * x * y % P, None] if party == stage.n else [None, y])]

    return Run(program, results, {"checks": checks})


def eager_shares(stage):
    return shares(stage, "eager")


def refreshing(stage):
    """A product is settled with nothing opened, and shared afresh before its next use."""
    stage.patch.setattr(flush, "MAX_DEPTH", 0)

    async def program(rt):
        x = SecureInt.input(rt, 1, 3, bits=2)
        square = x * x
        await rt.synchronize()
        yield await rt.open(square + 1)

    return Run(program, always(10))


def heard(value, sender, change, *, echoed=True):
    """A broadcast's sender may say anything to all. It may also change its one message, if that
    goes to a single receiver and the sender has no echo to give."""
    if change is None or change.sender != sender or change.item.labels != ("broadcast",):
        return value
    item, data = change.item, encode_value(value)
    if not item.data.endswith(data) or (item.level == MESSAGE and echoed) or not change.pieces:
        return value
    try:
        return decode_value(change.pieces[0][len(item.data) - len(data) :])
    except InputError:
        return NOTHING


def broadcasts(stage):
    long = bytes(range(256)) * 240  # It travels apart from its round's header.

    async def program(rt):
        yield await rt.broadcast(rt.players, None, {"from": rt.id})
        yield await rt.broadcast(1, rt.players[1:], "aside")
        yield await rt.broadcast(stage.n, None, long)

    def results(party, change):
        aside = None if party == 1 else heard("aside", 1, change, echoed=stage.n > 2)
        all_said = [heard({"from": sender}, sender, change) for sender in stage.players]
        return [all_said, aside, heard(long, stage.n, change)]

    return Run(program, results)


def coins(stage):
    async def program(rt):
        for name in ("first", "second"):
            yield stage.agrees(name, await rt.channel("dice").coin(16))

    return Run(program, always(True, True))


def fork_and_channel(stage):
    async def program(rt):
        fork, channel = rt.fork("side"), rt.channel("post")
        x = SecureInt.input(fork, 1, 3, bits=2)
        # A callback starts the fork's work. This one keeps a failure from being logged as unseen.
        square = fork.open(x * x).addErrback(lambda failure: failure.value)
        for text in (b"one", b"two"):
            await channel.send(rt.id % stage.n + 1, text)
        for _ in range(2):
            yield await channel.receive((rt.id - 2) % stage.n + 1, max_size=3)
        yield await channel.broadcast(1, None, "hello")
        if isinstance(result := await square, Exception):
            raise result
        yield result

    def received(text, party, change):
        """What follows a direct message's tag is its sender's choice."""
        item = change and change.item
        ours = item and (item.labels, item.receiver) == (("direct",), party) and change.pieces
        return change.pieces[0][item.head :] if ours and item.data[item.head :] == text else text

    def results(party, change):
        texts = [received(text, party, change) for text in (b"one", b"two")]
        return [*texts, heard("hello", 1, change), 9]

    return Run(program, results)


def flow_control(stage):
    """One message in parts, and more than a window of messages before any is asked for."""
    block, count = bytes(range(256)) * (CHUNK // 256 - 1), WINDOW // CHUNK + 1

    async def program(rt):
        bulk, other = rt.channel("bulk"), rt.channel("other")
        if rt.id == 1:
            for _ in range(count):
                await bulk.send(2, block)
            await other.send(2, block * 2)
        if rt.id == 2:
            came = [await other.receive(1, max_size=2 * CHUNK)]
            came += [await bulk.receive(1, max_size=CHUNK) for _ in range(count)]
            if came != [block * 2, *[block] * count]:
                raise CheatingDetected("these are not the agreed blocks", [1])
        await rt.synchronize()
        yield rt.id

    return Run(program, lambda party, change: [party])


def _numbers(stage, compute, *results):
    """Inputs with a range proof, which no change can turn into other inputs."""

    async def program(rt):
        x, y = SecureInt.input(rt, [1, stage.n], 7 if rt.id == 1 else 2, bits=3)
        yield await compute(rt, x, y)

    return Run(program, always(list(results)))


def comparison(stage):
    return _numbers(stage, lambda rt, x, y: rt.open([x < y, x == y, x > y]), 0, 0, 1)


def division(stage):
    return _numbers(stage, lambda rt, x, y: rt.open([x // y, x % 4]), 3, 3)


def splitting_into_bits(stage):
    return _numbers(stage, lambda rt, x, y: rt.open((x + y).to_bits(4)), 1, 0, 0, 1)


def zero_test(stage):
    return _numbers(
        stage, lambda rt, x, y: rt.gather(open_is_zero(x - 7), open_is_zero(y)), True, False
    )


def fixed_point(stage):
    async def program(rt):
        x, y = SecureFixed.input(
            rt, [1, stage.n], 1.5 if rt.id == 1 else 0.5, bits=3, fraction_bits=2
        )
        yield await rt.open(x * y)

    return Run(program, always(Fraction(3, 4)))


def auction(stage):
    async def program(rt):
        yield await second_price_auction(rt, [2, 3, 1][rt.id - 1], bits=2)

    return Run(program, always(AuctionResult(winner=2, price=2)))


def _sale(stage, rule, outcome, **terms):
    """Ann bids 1, and Bo 0."""

    async def program(rt):
        ann, bo = SecureInt.input(rt, [1, stage.n], int(rt.id == 1), bits=1)
        yield await rule(rt, {"ann": ann, "bo": bo}, **terms)

    return Run(program, always(outcome))


def first_price_sale(stage):
    return _sale(stage, first_price, Outcome(("ann",), (1,), ("buy",), 1))


def uniform_price_sale(stage):
    return _sale(stage, uniform_price, Outcome(("ann",), (1,), ("buy",), 0), units=1)


def double_sale(stage):
    trade = Outcome(("ann", "bo"), (1, 1), ("buy", "sell"), 0)
    return _sale(stage, double_auction, trade, sells={"ann": 0, "bo": 1})


RUNS = (
    *(set_up, shares, eager_shares, refreshing, broadcasts, coins, fork_and_channel, flow_control),
    *(comparison, division, splitting_into_bits, zero_test, fixed_point),
    *(auction, first_price_sale, uniform_price_sale, double_sale),
)
