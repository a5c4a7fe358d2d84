"""Openings, and the barriers that check them.

To open, a party sends only its share of the value and notes the claim that the shares add up to
what was committed. A barrier settles all claims with one multi-scalar multiplication. An opening
may go ahead of that only if it is uniform whatever errors a cheater has injected, so each method
here is one kind of opening, with the barriers that this kind needs. Each has the row of its name
in docs/security.md, "Openings and barriers", which also lists its callers.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

from selftrust.broadcast import Rounds
from selftrust.commit import Opening, Pedersen
from selftrust.errors import CheatingDetected, InputError, VerificationError
from selftrust.groups import Elements, Scalars
from selftrust.groups.reader import Reader
from selftrust.runtime.committed import Committed
from selftrust.runtime.sharing import Sharing
from selftrust.runtime.wire import Wire, combine

MAX_CLAIMS = 1024
MAX_CLAIMED_VALUES = 2**18
"""Past either number a barrier is forced, so that the record's size stays bounded."""
MAX_TERMS = 2**19
"""A barrier multiplies about so many committed values at a time."""
_DISK_TERM = 8
"""What one counts for if it has to be fetched, since memory is short then."""
_FEW_TERMS = 1000


@dataclass(slots=True)
class _Claim:
    wire: Wire
    values: Scalars
    shares: Mapping[int, bytes]
    """As each peer sent them."""


@dataclass(frozen=True, slots=True)
class _Terms:
    """Committed values, and their weights end to end."""

    bases: Sequence[Committed]
    weights: Scalars


@dataclass(frozen=True, slots=True)
class _Check:
    """The claims under the weights χ, which amount to `constant` plus the weighted terms."""

    claims: Sequence[_Claim]
    chi: Scalars
    constant: Scalars
    terms: Sequence[_Terms]


class Opener:
    def __init__(
        self,
        rounds: Rounds,
        scheme: Pedersen,
        compute: Callable[[Callable[[], Any], int], Awaitable[Any]],
        eager: bool,
    ) -> None:
        self._rounds = rounds
        self._scheme = scheme
        self._group = scheme.group
        self._compute = compute
        self._eager = eager
        self._claims: list[_Claim] = []
        self._claimed_values = 0
        self._barriers_running = 0

    @property
    def settled(self) -> bool:
        """Whether every opening so far is verified."""
        return not (self._claims or self._barriers_running)

    async def open_masked(self, *sharings: Sharing) -> list[Scalars]:
        """Open values that fresh uniform field elements hide. They are not yet verified."""
        return _cut(await self._open(Sharing.concatenate(sharings)), sharings)

    async def open_differences(self, *pairs: tuple[Sharing, Sharing]) -> list[Scalars]:
        """As `open_masked` on each value less its mask, with a shorter record."""
        return _cut(await self._open(Sharing.differences(pairs)), [x for x, _ in pairs])

    async def open_material(self, sharing: Sharing) -> Scalars:
        """Open values that depend on no secret of the program, to make material from them."""
        values = await self._open(sharing)
        await self.barrier()
        return values

    async def open_statistically_masked(self, sharing: Sharing) -> Scalars:
        """Open values that a bounded mask hides. They are not yet verified.

        An earlier error could have pushed a secret above the mask, hence the barrier first.
        """
        await self.barrier()
        return await self._open(sharing)

    async def open_verified(self, sharing: Sharing) -> Scalars:
        """Open values that anyone may see, or act on."""
        await self.barrier()
        values = await self._open(sharing)
        await self.barrier()
        return values

    async def open_committed(self, base: Committed, receivers: Sequence[int]) -> Opening | None:
        """Give the receivers the whole opening of `base`, privately. Each verifies it at once."""
        rounds, message = self._rounds, base.opening.to_bytes()
        receiving = rounds.me in receivers
        sizes = dict.fromkeys(rounds.peers, len(message)) if receiving else {}
        received = await rounds.whisper("mask", dict.fromkeys(receivers, message), sizes)
        if not receiving:
            return None
        openings = {}
        for party, data in received.items():
            with rounds.blaming(party):
                openings[party] = Opening.read(Reader(self._group, data), len(base))
        total = reduce(add, openings.values())
        await self._compute(lambda: self._verify_private(base, total, openings), len(base))
        return total

    def _verify_private(
        self, base: Committed, total: Opening, openings: Mapping[int, Opening]
    ) -> None:
        try:
            self._scheme.verify(base.commitments, total)
        except VerificationError:
            for party in self._rounds.peers:
                with self._rounds.blaming(party):
                    self._scheme.verify(base.by_party(party), openings[party])
            raise CheatingDetected("the opening of a mask does not match its commitment") from None

    async def _open(self, sharing: Sharing) -> Scalars:
        rounds, group = self._rounds, self._group
        received = await rounds.announce("opening", sharing.shares.to_bytes())
        sums, shares = group.accumulator(sharing.wire.size), {}
        sums.add(sharing.shares)
        for party in rounds.peers:
            shares[party] = received[party]
            try:
                sums.add(group.decode_scalars(shares[party]))
            except InputError as error:
                raise rounds.accuse([party], str(error)) from None
        values = sums.finish()
        self._claims.append(_Claim(sharing.wire, values, shares))
        self._claimed_values += len(values)
        full = len(self._claims) >= MAX_CLAIMS or self._claimed_values >= MAX_CLAIMED_VALUES
        if self._eager or full:
            await self.barrier()
        return values

    async def barrier(self) -> None:
        """Verify every opening so far, and that all parties saw the same. At most one round."""
        if self._claims:
            claims, self._claims, self._claimed_values = self._claims, [], 0
            self._barriers_running += 1
            await self._settle(claims)
            self._barriers_running -= 1
        elif self._barriers_running or not self._rounds.agreed:
            # A task before this one settles the claims. It takes its turn first after the round.
            await self._rounds.sync()

    async def _settle(self, claims: Sequence[_Claim]) -> None:
        rounds, seed = self._rounds, self._rounds.context("barrier")
        extent = sum(claim.wire.extent for claim in claims)
        check, mine = await self._compute(lambda: self._combine(claims, seed), extent)
        received = await rounds.whisper("barrier", dict.fromkeys(rounds.members, mine.to_bytes()))
        blinds = {}
        for party, data in received.items():
            with rounds.blaming(party):
                blinds[party] = self._group.decode_scalars(data)
        size = len(check.chi) + sum(len(terms.weights) for terms in check.terms)
        await self._compute(lambda: self._verify(check, blinds), size)

    def _combine(self, claims: Sequence[_Claim], seed: bytes) -> tuple[_Check, Scalars]:
        """The one equation that settles the claims, and this party's two blindings in it."""
        group, join, start, weighted = self._group, self._group.concatenate_scalars, 0, []
        chi = group.derive_weights(seed, sum(claim.wire.size for claim in claims))
        for claim in claims:
            weighted.append((claim.wire, chi[start : (start := start + claim.wire.size)]))
        combination = combine(group, weighted)
        check = _Check(claims, chi, combination.constant, list(self._grouped(combination.terms)))
        mine = group.zeros(2)
        for terms in check.terms:
            columns = zip(*[base.blinds for base in terms.bases], strict=True)
            mine += join([join(column).dot(terms.weights) for column in columns])
        return check, mine

    def _grouped(self, terms: list[tuple[Committed, Scalars]]) -> Iterator[_Terms]:
        """Uses up `terms`, so that no weight is held twice for long."""
        bases, weights, size = [], [], 0
        while terms:
            (base, all_weights), start = terms.pop(), 0
            for part in base.parts:
                count = len(part)
                run = all_weights[start : (start := start + count)]
                if count > _FEW_TERMS and run.vartime_count_zeros() == count:
                    continue
                bases.append(part)
                weights.append(run)
                size += count * _DISK_TERM if part.on_disk else count
                if size >= MAX_TERMS:
                    yield _Terms(bases, self._group.concatenate_scalars(weights))
                    bases, weights, size = [], [], 0
        if bases:
            yield _Terms(bases, self._group.concatenate_scalars(weights))

    def _verify(self, check: _Check, blinds: Mapping[int, Scalars]) -> None:
        group, rounds = self._group, self._rounds

        def holds(commitments: Callable[[Committed], Elements], opening: Opening) -> bool:
            products = [
                group._vartime_power_product([*map(commitments, terms.bases)], terms.weights)
                for terms in check.terms
            ]
            return self._scheme.vartime_opens(
                group.concatenate_elements(products).product(), opening
            )

        def claimed(values: Scalars, blinds: Scalars, leads: bool) -> Opening:
            value = values.dot(check.chi)
            return Opening(value - check.constant if leads else value, blinds[0], blinds[1])

        def is_honest(party: int) -> bool:
            shares = group.decode_scalars(b"".join(claim.shares[party] for claim in check.claims))
            opening = claimed(shares, blinds[party], leads=party == rounds.members[0])
            return holds(lambda base: base.by_party(party), opening)

        values = group.concatenate_scalars([claim.values for claim in check.claims])
        if holds(
            lambda base: base.commitments, claimed(values, reduce(add, blinds.values()), True)
        ):
            return
        if culprits := [party for party in rounds.peers if not is_honest(party)]:
            raise rounds.accuse(culprits, "the shares it opened are not those committed to")
        raise CheatingDetected("the opened shares are not those committed to")


def _cut(joined: Scalars, like: Sequence[Sharing]) -> list[Scalars]:
    parts, start = [], 0
    for sharing in like:
        parts.append(joined[start : (start := start + sharing.wire.size)])
    return parts
