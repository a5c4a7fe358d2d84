"""The runtime's own interactive operations: Rand, Input, Mul, Open and broadcast."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

from selftrust.broadcast import Rounds, weak_crusader
from selftrust.broadcast.rounds import of_party
from selftrust.broadcast.values import decode_value
from selftrust.commit import Opening, prove_range, verify_range
from selftrust.commit.ranges import range_proof_size
from selftrust.groups import Scalars
from selftrust.groups.reader import Reader
from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs, Triple
from selftrust.runtime.opener import Opener
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing

MAX_SLICE = 2**17
"""The most values that one of these operations works on at a time, which bounds its memory."""


async def multiply(x: Sharing, y: Sharing, triple: Triple[Sharing], opener: Opener) -> Sharing:
    """Beaver multiplication: one triple, one round. The result's record is the triple's alone."""
    d, e = await opener.open_differences((x, triple.a), (y, triple.b))
    return triple.c.plus_multiples((triple.a, e), (triple.b + e, d))


class _Sliced(Operation):
    """Takes a long vector slice by slice, each in rounds of its own."""

    @property
    def _slice_size(self) -> int:
        return MAX_SLICE

    @abstractmethod
    async def _run_slice(self, party: Party, size: int, /, *operands: Any) -> Any: ...

    async def run(self, party: Party, size: int, /, *operands: Any) -> Any:
        step = self._slice_size
        if size <= step:
            return await self._run_slice(party, size, *operands)
        results = []
        for start in range(0, size, step):
            slices = [operand[start : start + step] for operand in operands]
            results.append(await self._run_slice(party, min(step, size - start), *slices))
        if isinstance(results[0], Sharing):
            return Sharing.concatenate(results)
        return party.group.concatenate_scalars(results)


@dataclass(frozen=True)
class Mul(_Sliced):
    def needs(self, party: Party, size: int) -> Needs:
        return Needs(triples=size)

    async def _run_slice(self, party: Party, size: int, /, *operands: Sharing) -> Sharing:
        x, y = operands
        return await multiply(x, y, party.take_triples(size), party.opener)


class _UsesRandoms(_Sliced):
    def needs(self, party: Party, size: int) -> Needs:
        return Needs(randoms=size)


@dataclass(frozen=True)
class Rand(_UsesRandoms):
    async def _run_slice(self, party: Party, size: int, /, *operands: Any) -> Sharing:
        return party.share(party.stock.randoms.take(size))


@dataclass(frozen=True)
class Refresh(_UsesRandoms):
    """The same values with a record of one step, in one round."""

    async def _run_slice(self, party: Party, size: int, /, *operands: Sharing) -> Sharing:
        r = party.share(party.stock.randoms.take(size))
        [masked] = await party.opener.open_masked(operands[0] - r)
        return r + masked


@dataclass(frozen=True)
class Input(_UsesRandoms):
    """The owner's values, in two rounds. With `bits`, it proves them to be in [0, 2^bits)."""

    owner: int
    bits: int | None = None

    @property
    def _slice_size(self) -> int:
        """A proof has three commitments for each bit."""
        return max(1, MAX_SLICE // (self.bits or 1))

    async def _run_slice(self, party: Party, size: int, /, *operands: Scalars) -> Sharing:
        rounds, scheme, bits = party.rounds, party.scheme, self.bits
        r = party.stock.randoms.take(size)
        mask = await party.opener.open_committed(r, [self.owner])
        context = of_party(rounds.context("input"), self.owner)

        message = b""
        if mask is not None:
            x = Opening(operands[0], mask.blind1, mask.blind2)
            message = (x.value - mask.value).to_bytes()
            if bits:
                message += await party.compute(lambda: prove_range(scheme, context, x, bits))
        proof_size = range_proof_size(scheme, size, bits or 0)
        sizes = {self.owner: size * party.group.scalar_size + proof_size}
        reader = Reader(party.group, (await rounds.announce("input", message, sizes))[self.owner])

        with rounds.blaming(self.owner):
            delta, proof = reader.scalars(size), reader.take(proof_size)
            if bits and party.me != self.owner:
                await party.compute(
                    lambda: verify_range(
                        scheme, context, r.commitments * party.group.g**delta, bits, proof
                    )
                )
        return party.share(r) + delta


@dataclass(frozen=True)
class OpenToAll(_Sliced):
    async def _run_slice(self, party: Party, size: int, /, *operands: Sharing) -> Scalars:
        return await party.opener.open_verified(operands[0])


@dataclass(frozen=True)
class OpenToSome(_UsesRandoms):
    """The receivers learn a fresh [r], and everyone x + r. So anyone can name a cheater."""

    receivers: tuple[int, ...]

    async def _run_slice(self, party: Party, size: int, /, *operands: Sharing) -> Scalars:
        r = party.stock.randoms.take(size)
        mask = await party.opener.open_committed(r, self.receivers)
        masked = await party.opener.open_verified(operands[0] + party.share(r))
        return party.group.zeros(size) if mask is None else masked - mask.value


@dataclass(frozen=True, eq=False)
class Broadcast(Operation):
    senders: tuple[int, ...]
    receivers: tuple[int, ...]
    message: bytes = field(repr=False)

    async def run(self, party: Party, size: int, /, *operands: Any) -> list[Any]:
        return await self.deliver(party.rounds)

    async def deliver(self, rounds: Rounds) -> list[Any]:
        """Each sender's value; nothing at a party that is no receiver."""
        messages = await weak_crusader(rounds, self.senders, self.receivers, self.message)
        values = []
        for sender, message in zip(self.senders, messages or (), strict=False):
            with rounds.blaming(sender):
                values.append(decode_value(message))
        return values
