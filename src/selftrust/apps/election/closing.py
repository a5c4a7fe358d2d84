"""The close of the polls: the trustees who are present fix one list of ballots, for good.

Two counts of lists that differ in one ballot would show that ballot. So a trustee binds its store
to the first list that it goes on with, and a later session takes that list over. To take it over
on one peer's word would let that peer drop ballots, so a list comes with an endorsement: the
signatures of at least the threshold of trustees, each of whom saw all its own ballots on it.
"""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from selftrust.apps.election.ballots import MAX_COUNTER
from selftrust.apps.election.definition import Election
from selftrust.apps.election.desk import BallotDesk
from selftrust.broadcast import Rounds
from selftrust.errors import CheatingDetected, InputError, SetupMismatch, UsageError
from selftrust.protocols.clients import wire
from selftrust.protocols.clients.receipts import check_server_signature
from selftrust.protocols.clients.union import Compute, Union, compare_events, pool
from selftrust.runtime import Runtime
from selftrust.wording import counted

MOST_EACH = MAX_COUNTER + 1
"""What one trustee takes from one voter: a ballot for each counter, and a faulty one."""

_LABEL = wire.Label("ballot-list", 1)
_SIGNER_SIZE = 1 + wire.SIGNATURE_SIZE


async def close_polls(rt: Runtime, desk: BallotDesk) -> list[bytes]:
    """The ballots to count, the same at every trustee of the session. They are on its disk."""
    channel = rt.channel("selftrust/polls")
    protocol = partial(_close, channel._rounds, rt._session.compute, desk)
    return await channel._run("close", protocol)


async def _close(rounds: Rounds, compute: Compute, desk: BallotDesk) -> list[bytes]:
    election = desk.event
    await compare_events(rounds, desk)
    held = await compute(desk._holdings)
    endorsement = await _earlier_endorsement(rounds, desk)
    if endorsement is None:
        union = await pool(rounds, compute, desk, held, MOST_EACH * election.capacity)
        await compute(partial(_check_union, rounds, election, union))
        endorsement = await _endorse(rounds, desk, _body(election, union.envelopes))
    else:
        most = MOST_EACH * election.capacity * len(election.roster)
        union = await pool(rounds, compute, desk, {} if desk._agreed is None else held, most)
        if not endorsement.startswith(_body(election, union.envelopes)):
            raise CheatingDetected(
                "the ballots that the trustees bring are not the list that was fixed before"
            )
    if desk._agreed is None:
        await compute(partial(desk._fix_list, union.envelopes, endorsement))
    await rounds.sync()
    return [envelope.data for _, envelope in sorted(union.envelopes.items())]


def _body(election: Election, labels: Iterable[bytes]) -> bytes:
    return _LABEL.line + election.digest + wire.hash_of("ballot list", b"".join(sorted(labels)))


def _check_union(rounds: Rounds, election: Election, union: Union[None]) -> None:
    brought = Counter(
        (trustee, union.envelopes[label].name)
        for label, trustees in union.holders.items()
        for trustee in trustees
    )
    for (trustee, name), number in brought.items():
        if number > MOST_EACH:
            raise rounds.accuse([trustee], f"it lists {number:,} ballots of {name}")
    # Such a list is not fixed, since an absent trustee may hold the ballots that it lacks.
    if (voters := len({name for _, name in brought})) < election.min_ballots:
        raise UsageError(
            f"the trustees have ballots of {counted(voters, 'voter')}, and this election is not "
            f"counted with fewer than {election.min_ballots:,}; nothing was decrypted"
        )


async def _endorse(rounds: Rounds, desk: BallotDesk, body: bytes) -> bytes:
    signatures = await rounds.announce("endorsement", wire.sign(desk._identity.private_key, body))
    await rounds.sync()
    for peer in rounds.peers:
        with rounds.blaming(peer):
            check_server_signature(desk.event, peer, body, signatures[peer])
    if len(rounds.members) < desk.event.threshold:
        raise UsageError(f"it takes {desk.event.threshold} trustees to close this election")
    return body + b"".join(bytes([each]) + signatures[each] for each in sorted(rounds.members))


async def _earlier_endorsement(rounds: Rounds, desk: BallotDesk) -> bytes | None:
    """That of the list to which some of those present are bound, if any is."""
    election = desk.event
    longest = len(_body(election, ())) + len(election.roster) * _SIGNER_SIZE
    limits = dict.fromkeys(rounds.peers, longest)
    shown = await rounds.announce("fixed list", desk._agreed or b"", limits, exact=False)
    bound: dict[bytes, int] = {}
    for trustee in rounds.members:
        if shown[trustee]:
            with rounds.blaming(trustee):
                bound.setdefault(_endorsed(election, shown[trustee]), trustee)
    if len(bound) > 1:
        first, second, *_ = map(rounds.describe, bound.values())
        raise SetupMismatch(
            f"{first} and {second} have fixed different lists of ballots, and a second count "
            "could expose a vote; only trustees with the same list can count together",
            [trustee for trustee in bound.values() if trustee != rounds.me],
        )
    return next((shown[trustee] for trustee in bound.values()), None)


def _endorsed(election: Election, endorsement: bytes) -> bytes:
    """The body, if enough trustees have signed it."""
    reader = _LABEL.reader(endorsement)
    if reader.take(wire.DIGEST_SIZE) != election.digest:
        raise InputError("its list of ballots is of another election")
    reader.take(wire.DIGEST_SIZE)
    body = reader.consumed()
    signatures = {each[0]: each[1:] for each in wire.pieces(endorsement[len(body) :], _SIGNER_SIZE)}
    if len(signatures) < election.threshold or not signatures.keys() <= set(election.servers):
        raise InputError("its list of ballots is not signed by enough trustees")
    for trustee, signature in signatures.items():
        check_server_signature(election, trustee, body, signature)
    return body
