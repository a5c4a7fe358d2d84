"""The task that judges each ballot in one part of a list by itself.

It has no roll, which would cost every worker as much as it costs the verifier. So it takes each
ballot's key on trust, and reports it for the verifier to look up.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import GenericAlias, SimpleNamespace
from typing import NamedTuple, Self

from selftrust.apps.election.ballots import check_rows, row_format, row_of, tracking_code
from selftrust.apps.election.definition import MIXED, Election
from selftrust.apps.election.record.ballots import parse_line
from selftrust.apps.election.record.text import Part, digest_of, lines_in
from selftrust.apps.election.secret.layout import BitLayout
from selftrust.apps.election.weeding import REASONS, authenticate
from selftrust.errors import InputError
from selftrust.forms import fits
from selftrust.protocols.ballots.rows import RowFormat
from selftrust.protocols.clients.envelope import Envelope
from selftrust.protocols.clients.roll import Roll
from selftrust.protocols.clients.wire import DIGEST_SIZE
from selftrust.protocols.mixnet.bytetree import Codec
from selftrust.protocols.mixnet.columns import only_columns
from selftrust.protocols.mixnet.elgamal import Ciphertexts
from selftrust.protocols.mixnet.exponential import sum_rows
from selftrust.protocols.mixnet.folder import Folder
from selftrust.tasks import Task, unreadable_result

TAIL_SIZE = 8
UNREADABLE = b""
"""The result for a part with a malformed line, whose number only the verifier knows."""


class Findings(NamedTuple):
    """Bytes are in hexadecimal."""

    source: str
    """The digest of the part, as the task has read it."""
    reasons: list[str | None]
    """For each line, why its ballot is bad, supposing that its name and key are on the roll."""
    senders: list[tuple[str, str] | None]
    """That name and key, if the ballot is for this election."""
    misstated: int | None
    """The first line with a good ballot and a wrong voter or code."""
    digests: str
    """Of the good ballots, as are the next two."""
    tails: str
    """The last bytes of each α."""
    rows: str
    """For a mixed count their `rows_digest`, and for a secret one the tree of their sums."""

    @classmethod
    def parse(cls, result: bytes, width: int) -> Self:
        """`width` is the number of ciphertexts in a ballot."""
        with suppress(ValueError, RecursionError):
            values, forms = json.loads(result), tuple(cls.__annotations__.values())
            if fits(values, GenericAlias(tuple, forms)) and (found := cls(*values))._add_up(width):
                return found
        raise unreadable_result()

    def _add_up(self, width: int) -> bool:
        pairs = list(zip(self.reasons, self.senders, strict=True))
        good = [sender for reason, sender in pairs if reason is None]
        for text in (self.rows, *(sender[1] for sender in self.senders if sender)):
            bytes.fromhex(text)
        return (
            all(good)
            and set(self.reasons) <= {None, *REASONS}
            and len(bytes.fromhex(self.digests)) == len(good) * DIGEST_SIZE
            and len(bytes.fromhex(self.tails)) == len(good) * TAIL_SIZE * width
        )


def tasks_for(election: Election, root: Path, name: str, parts: list[Part]) -> Iterable[Task]:
    voter = next(iter(election.roll.items()))
    terms = replace(election, roll=Roll([voter]), min_ballots=1).to_toml()
    common = (terms, election.digest, str(root.absolute()), name)
    return (Task(judge, (*common, *part)) for part in parts)


def judge(
    terms: str, digest: bytes, root: str, name: str, start: int, stop: int, encoding: str
) -> bytes:
    """`terms` is the definition with its roll cut short, and `digest` that of the whole."""
    election, form = _read_terms(terms)
    data, part = Folder(Path(root)).stored(name), Part(start, stop, encoding)
    try:
        lines = [parse_line(name, 0, text) for text in lines_in(data, part)]
    except (InputError, UnicodeError):
        return UNREADABLE
    occasion = SimpleNamespace(digest=digest, roll=None)
    opened = [authenticate(occasion, form, line.ballot) for line in lines]
    signed = {at: each for at, each in enumerate(opened) if isinstance(each, Envelope)}
    rows, false = check_rows(form, list(signed.values()))
    reasons = [each if isinstance(each, str) else None for each in opened]
    for row, at in enumerate(signed):
        reasons[at] = false.get(row)

    good = {at: each for at, each in signed.items() if reasons[at] is None}
    misstated = (
        at
        for at, each in good.items()
        if (lines[at].voter, lines[at].code) != (each.name, tracking_code(each.data))
    )
    alphas = (alpha for each in good.values() for alpha in form._alphas(row_of(each)))
    findings = Findings(
        digest_of(data, part),
        reasons,
        [_sender(line.ballot, each) for line, each in zip(lines, opened, strict=True)],
        next(misstated, None),
        b"".join(each.digest for each in good.values()).hex(),
        b"".join(alpha[-TAIL_SIZE:] for alpha in alphas).hex(),
        "" if rows is None else _summary(election, rows).hex(),
    )
    return json.dumps(findings).encode()


def rows_digest(columns: Iterable[bytes]) -> bytes:
    """Of some rows, given for each column as the trees of its elements."""
    digest = hashlib.sha256()
    for column in columns:
        digest.update(column)
    return digest.digest()


@lru_cache(maxsize=1)
def _read_terms(terms: str) -> tuple[Election, RowFormat]:
    election = Election.from_toml(terms)
    return election, row_format(election)


def _sender(ballot: bytes, opened: Envelope | str) -> tuple[str, str] | None:
    if opened == "signature":
        opened = Envelope.parse(ballot, any_name=True)
    return (opened.name, opened.key.hex()) if isinstance(opened, Envelope) else None


def _summary(election: Election, rows: Ciphertexts) -> bytes:
    if election.tally == MIXED:
        return rows_digest(map(Codec(election.key.group).element, rows.columns))
    summed = BitLayout(election).summed
    return sum_rows(only_columns(rows, summed)).to_bytes() if summed else b""
