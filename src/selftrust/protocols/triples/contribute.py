"""Sharings to which every party contributes a committed share of its own choice."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from selftrust.broadcast.rounds import of_party
from selftrust.commit import Opening, Pedersen, prove_openings, verify_openings
from selftrust.commit.fischlin import prove_extractable, verify_extractable
from selftrust.commit.slack import prove_small, proved_bound, verify_small
from selftrust.groups import Elements
from selftrust.runtime.committed import Committed, Undecoded
from selftrust.runtime.party import Party


@dataclass(frozen=True)
class FurtherProof:
    """Something that each party proves of its commitments, besides that it can open them."""

    prove: Callable[[Pedersen, bytes, Elements, Opening], bytes]
    verify: Callable[[Pedersen, bytes, Elements, bytes], None]


async def contribute(
    party: Party, opening: Opening, further: FurtherProof | None = None, *, compact: bool = False
) -> Committed:
    """Broadcast commitments to this party's shares with their proofs, and verify the others'.

    With `compact`, each party's commitments stay encoded, in a fifth of the room, until asked for.
    """
    rounds, scheme, count = party.rounds, party.scheme, len(opening)
    context = rounds.context("commitments")

    def prove() -> tuple[Elements, bytes, bytes]:
        bound = of_party(context, party.me)
        mine, message = prove_openings(scheme, bound, opening)
        return mine, message, further.prove(scheme, bound, mine, opening) if further else b""

    mine, message, proof = await party.compute(prove)
    received = await rounds.announce("commitments", message + proof)

    def verify() -> Committed:
        joint, decoded = mine, {party.me: mine}
        for peer in party.peers:
            bound, data = of_party(context, peer), received[peer]
            with rounds.blaming(peer):
                theirs = verify_openings(scheme, bound, data[: len(message)], count)
                if further:
                    further.verify(scheme, bound, theirs, data[len(message) :])
            joint *= theirs
            if not compact:
                decoded[peer] = theirs
        if not compact:
            return Committed(opening, joint, decoded.__getitem__)
        # A message begins with its sender's commitments.
        encoded = {i: received[i][: count * party.group.element_size] for i in party.members}
        return Committed(opening, joint, Undecoded(party.group, encoded))

    return await party.compute(verify)


async def rand(party: Party, count: int, kind: str = "rand") -> Committed:
    """Uniform shared values, in one round. The kind "fpp" is the paper's F_PP."""
    further = FurtherProof(prove_extractable, verify_extractable) if kind == "fpp" else None
    return await contribute(party, party.scheme.random_opening(count), further)


async def bounded_masks(party: Party, count: int, bits: int) -> Committed:
    """Shared values to which each honest party adds `bits` random bits, in one round.

    A cheater's part may be negative, within the proof's slack. The offset makes up for that.
    """
    values = party.group.random_below(count, bits)
    further = FurtherProof(partial(prove_small, bits=bits), partial(verify_small, bits=bits))
    masks = await contribute(party, party.scheme.blind(values), further)
    return party.shift(masks, party.group.scalars([len(party.members) * proved_bound(bits)]))
