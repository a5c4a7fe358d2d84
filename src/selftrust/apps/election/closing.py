"""The close of the polls: the trustees who are present fix one list of ballots, for good.

Two counts of lists that differ in one ballot would show that ballot. So a trustee binds its store
to the first list that it goes on with, and a later session takes that list over. To take it over
on one peer's word would let that peer drop ballots, so a list comes with an endorsement: the
signatures of at least the threshold of trustees, each of whom saw all its own ballots on it.
"""

from collections.abc import Iterable, Mapping
from functools import partial

from selftrust.apps.election.ballots import MAX_COUNTER
from selftrust.apps.election.definition import Election
from selftrust.apps.election.desk import BallotDesk
from selftrust.apps.election.weeding import weed
from selftrust.broadcast import Rounds
from selftrust.errors import InputError, SetupMismatch, UsageError
from selftrust.options import MIN_PARTIES
from selftrust.protocols.clients import wire
from selftrust.protocols.clients.envelope import Envelope
from selftrust.protocols.clients.receipts import check_server_signature
from selftrust.protocols.clients.union import Compute, compare_events, exchange_inventories, pool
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
    shown = await _earlier_endorsements(rounds, desk)
    if not shown:
        holders = await exchange_inventories(rounds, sorted(held), MOST_EACH * election.capacity)
        union = await pool(rounds, compute, desk, held, holders, most_each=MOST_EACH)
        await compute(partial(_check_length, election, union.envelopes.values()))
        endorsement = await _endorse(rounds, desk, _body(election, union.envelopes))
    else:
        most = MOST_EACH * election.capacity * len(election.roster)
        mine = held if rounds.me in shown else {}
        holders = await exchange_inventories(rounds, sorted(mine), most)
        await compute(partial(_check_inventories, rounds, election, shown, holders))
        union = await pool(rounds, compute, desk, mine, holders)
        endorsement = shown[min(shown)]
    if desk._agreed is None:
        await compute(partial(desk._fix_list, union.envelopes, endorsement))
    await rounds.sync()
    return [envelope.data for _, envelope in sorted(union.envelopes.items())]


def _body(election: Election, labels: Iterable[bytes]) -> bytes:
    return _LABEL.line + election.digest + wire.hash_of("ballot list", b"".join(sorted(labels)))


def _check_length(election: Election, ballots: Iterable[Envelope]) -> None:
    """A list that cannot be counted is not fixed: an absent trustee may hold what it lacks."""
    by_voter: dict[str, list[bytes]] = {}
    for envelope in ballots:
        by_voter.setdefault(envelope.name, []).append(envelope.data)
    voters = [by_voter[name] for name in election.roll if name in by_voter]
    # No ballot's fate depends on later voters of the roll, so the first few mostly settle it.
    for some in (voters[: 2 * election.min_ballots], voters):
        cast = len(weed(election, [data for voter in some for data in voter]).cast)
        if cast >= election.min_ballots:
            return
    raise UsageError(
        f"the trustees have good ballots of {counted(cast, 'voter')}, and this election is not "
        f"counted with fewer than {election.min_ballots:,}; nothing was decrypted"
    )


def _check_inventories(
    rounds: Rounds,
    election: Election,
    shown: Mapping[int, bytes],
    holders: Mapping[bytes, list[int]],
) -> None:
    """Whoever has shown an endorsement brings exactly its list, and the others bring nothing."""
    for trustee in rounds.members:
        labels = [label for label, trustees in holders.items() if trustee in trustees]
        if trustee in shown:
            sound = shown[trustee].startswith(_body(election, labels))
        else:
            sound = not labels
        if not sound:
            raise rounds.accuse([trustee], "its ballots are not the list that was fixed before")


async def _endorse(rounds: Rounds, desk: BallotDesk, body: bytes) -> bytes:
    signatures = await rounds.announce("endorsement", wire.sign(desk._identity.private_key, body))
    await rounds.sync()
    for peer in rounds.peers:
        with rounds.blaming(peer):
            check_server_signature(desk.event, peer, body, signatures[peer])
    if len(rounds.members) < desk.event.threshold:
        raise UsageError(f"it takes {desk.event.threshold} trustees to close this election")
    return body + b"".join(bytes([each]) + signatures[each] for each in sorted(rounds.members))


async def _earlier_endorsements(rounds: Rounds, desk: BallotDesk) -> dict[int, bytes]:
    """Of each trustee who is bound to a list. They are all of the same list."""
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
    return {trustee: endorsement for trustee, endorsement in shown.items() if endorsement}


def _endorsed(election: Election, endorsement: bytes) -> bytes:
    """The body, if enough trustees have signed it."""
    reader = _LABEL.reader(endorsement)
    if reader.take(wire.DIGEST_SIZE) != election.digest:
        raise InputError("its list of ballots is of another election")
    reader.take(wire.DIGEST_SIZE)
    body = reader.consumed()
    signatures = {each[0]: each[1:] for each in wire.pieces(endorsement[len(body) :], _SIGNER_SIZE)}
    # No session is smaller. With the threshold 1, one trustee could else bind all to any list.
    needed = max(election.threshold, MIN_PARTIES)
    if len(signatures) < needed or not signatures.keys() <= set(election.servers):
        raise InputError("its list of ballots is not signed by enough trustees")
    for trustee, signature in signatures.items():
        check_server_signature(election, trustee, body, signature)
    return body
