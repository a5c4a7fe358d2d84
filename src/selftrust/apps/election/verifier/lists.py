"""A record's list of ballots, which stays in its file and is read a part at a time."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import overload

from selftrust.apps.election.ballots import row_format, row_of
from selftrust.apps.election.definition import Election
from selftrust.apps.election.record.ballots import Line, parse_line
from selftrust.apps.election.record.text import lines_in, split
from selftrust.apps.election.weeding import Box, Rejected
from selftrust.blobs import Blob
from selftrust.net.documents import located
from selftrust.protocols.clients.envelope import Envelope
from selftrust.protocols.mixnet.elgamal import Ciphertexts


class Listing:
    """Lines count from 0. They are known as far as the parts have been counted."""

    def __init__(self, name: str, data: Blob) -> None:
        with located(name):
            self.parts = parts = split(data)
        self.name, self.data = name, data
        self._starts = [0]
        self._texts = lru_cache(maxsize=1)(lambda part: lines_in(data, parts[part]))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Line:
        part = bisect.bisect_right(self._starts, index) - 1
        return parse_line(self.name, index + 1, self._texts(part)[index - self._starts[part]])

    def count_next(self) -> int:
        """The lines of the next part."""
        lines = len(self._texts(len(self._starts) - 1))
        self._starts.append(len(self) + lines)
        return lines

    def parse_next(self) -> None:
        """Raise the error of the next part's first malformed line."""
        for number, text in enumerate(self._texts(len(self._starts) - 1), len(self) + 1):
            parse_line(self.name, number, text)


class CastBallots(Sequence[Envelope]):
    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    def __len__(self) -> int:
        return len(self._listing)

    @overload
    def __getitem__(self, index: int) -> Envelope: ...
    @overload
    def __getitem__(self, index: slice) -> list[Envelope]: ...
    def __getitem__(self, index: int | slice) -> Envelope | list[Envelope]:
        chosen = range(len(self))[index]
        return self._read(chosen) if isinstance(chosen, int) else list(map(self._read, chosen))

    def __iter__(self) -> Iterator[Envelope]:
        return map(self._read, range(len(self)))

    def _read(self, index: int) -> Envelope:
        return Envelope.parse(self._listing[index].ballot, any_name=True)


class CheckedBox(Box):
    """The verifier has no use for the rows, so they are decoded only if its caller asks."""

    _election: Election

    def __init__(
        self, election: Election, cast: Sequence[Envelope], rejected: list[Rejected], digest: bytes
    ) -> None:
        vars(self).update(_election=election, cast=cast, rejected=rejected, digest=digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Box) and _content(self) == _content(other)

    @cached_property
    def ciphertexts(self) -> Ciphertexts:
        form = row_format(self._election)
        parts = (list(map(row_of, self.cast[part])) for part in form.chunks(len(self.cast)))
        return Ciphertexts.concatenate(list(map(form.ciphertexts, parts)))


def _content(box: Box) -> Iterable[object]:
    return box.digest, list(box.cast), box.rejected
