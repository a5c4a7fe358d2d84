"""The rankings of a mixed count as group elements, and back.

Each contest has elements of its own, so nonsense in one spoils no other. Its message has a mark
for each candidate named, best first: the candidate's number from 1, with the top bit set if the
rank is that of the mark before.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from selftrust.apps.election.contest import Contest, Ranking
from selftrust.apps.election.definition import Election
from selftrust.errors import InputError, UsageError
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols.clients.wire import pieces
from selftrust.protocols.mixnet.elgamal import Plaintexts, require
from selftrust.protocols.mixnet.messages import decode_messages, encode_messages

Marks: TypeAlias = tuple[Ranking, ...]
"""A voter's whole ballot: a ranking for each contest."""

_MOST_IN_A_BYTE = 127


def width(election: Election) -> int:
    """The elements in a row."""
    return sum(contest_width(contest, election.key.group) for contest in election.contests)


def contest_width(contest: Contest, group: FieldGroup) -> int:
    return -(-contest.marks * _mark_size(contest) // group.message_capacity)


def encode(election: Election, ballots: Sequence[Marks]) -> Plaintexts:
    """A row for each ballot, whose rankings are in normal form. The time depends on them."""
    group, by_contest = election.key.group, zip(*ballots, strict=True)
    parts = (_embed(*pair, group) for pair in zip(election.contests, by_contest, strict=True))
    return Plaintexts(group, tuple(column for part in parts for column in part.columns))


def decode(election: Election, plaintexts: Plaintexts) -> list[Counter[Ranking | None]]:
    """For each contest, how often each ranking was cast. None stands for an invalid one."""
    require(plaintexts, Plaintexts)
    group = election.key.group
    if (plaintexts.group, len(plaintexts.columns)) != (group, width(election)):
        raise UsageError(f"this election's rows have width {width(election)} in {group.name}")
    counters, start = [], 0
    for contest in election.contests:
        stop = start + contest_width(contest, group)
        counters.append(_decode(contest, Plaintexts(group, plaintexts.columns[start:stop])))
        start = stop
    return counters


def _decode(contest: Contest, plaintexts: Plaintexts) -> Counter[Ranking | None]:
    messages = decode_messages(plaintexts)
    read = {message: _ranking(contest, message) for message in set(messages) if message is not None}
    valid = {message: ranking for message, ranking in read.items() if ranking is not None}
    # Many elements hold the same message. If all counted, a voter could sign a valid ballot.
    proper: dict[tuple[bytes, ...], Ranking] = {}
    if valid:
        rows = _rows(_embed(contest, list(valid.values()), plaintexts.group))
        proper = dict(zip(rows, valid.values(), strict=True))
    return Counter(map(proper.get, _rows(plaintexts)))


def _rows(plaintexts: Plaintexts) -> Iterable[tuple[bytes, ...]]:
    size = plaintexts.group.element_size
    return zip(*(pieces(column.to_bytes(), size) for column in plaintexts.columns), strict=True)


def _embed(contest: Contest, rankings: Sequence[Ranking], group: FieldGroup) -> Plaintexts:
    messages = {ranking: _message(contest, ranking) for ranking in set(rankings)}
    columns = contest_width(contest, group)
    return encode_messages(group, [messages[ranking] for ranking in rankings], width=columns)


def _mark_size(contest: Contest) -> int:
    return 1 if len(contest.candidates) <= _MOST_IN_A_BYTE else 2


def _message(contest: Contest, ranking: Ranking) -> bytes:
    size = _mark_size(contest)
    shared = 1 << 8 * size - 1
    return b"".join(
        (candidate + 1 + (shared if place else 0)).to_bytes(size)
        for rank in ranking
        for place, candidate in enumerate(rank)
    )


def _ranking(contest: Contest, message: bytes) -> Ranking | None:
    """The only ranking that may have this message. The caller encodes it again to be sure."""
    size, ranks = _mark_size(contest), list[list[int]]()
    try:
        for mark in pieces(message, size):
            shared, number = divmod(int.from_bytes(mark), 1 << 8 * size - 1)
            if not (shared and ranks):
                ranks.append([])
            ranks[-1].append(number - 1)
        return contest.normal_form(ranks)
    except InputError:
        return None
