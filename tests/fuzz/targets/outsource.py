"""Outsourcing: what a server is given, what a client is given back, and what it keeps."""

import zlib
from unittest.mock import patch

from selftrust.apps import outsource
from selftrust.apps.outsource import Query
from selftrust.apps.outsource.layouts import layout
from selftrust.errors import BoundError, InputError, UsageError, VerificationError
from tests.fuzz.oracle import target
from tests.fuzz.rig import copy_of, ignore, replacing

QUERIES = [Query("variance"), Query("weighted", weights=[2, 3]), Query("polynomial", point=-1)]


def sites(folder):
    for query in QUERIES:
        yield query, copy_of(f"apps/outsource/samples/{query.purpose}", folder / query.purpose)


def few_slots():
    """As the samples have."""
    return patch.object(layout, "SLOTS", 8)


def with_checksums(data, seed):
    """As if the client had written it, with ciphertexts of the size that the seed's has."""
    first, _, rest = data.partition(b"\n")
    fields, _, body = rest.partition(b"\n")
    head, size = b"%b\n%b\n" % (first, fields), len(seed.split(b"\n", 2)[2]) - 4
    name = fields.partition(b'"name": "')[2][:32]
    try:
        label = bytes.fromhex(name.decode())
    except ValueError:
        label = b""
    pieces = [head, zlib.crc32(head).to_bytes(4, "little")]
    for position, at in enumerate(range(4, len(body), size)):
        item = body[at : at + size][:-4]
        checksum = zlib.crc32(label + position.to_bytes(8, "little") + item)
        pieces += item, checksum.to_bytes(4, "little")
    return b"".join(pieces)


@target((InputError, UsageError, BoundError), runs=60)
def uploads(folder):
    for query, site in sites(folder):

        def compute(data, seed, query=query, site=site):
            (site / "new.result").unlink(missing_ok=True)
            files, out = sorted(site.glob("*.upload")), site / "new.result"
            with few_slots():
                outsource.compute(files, query, out=out, warn=ignore)

        for name in ("first.upload", "second.upload"):
            seed, parse = replacing(site / name, compute)
            yield seed, lambda data, seed=seed, parse=parse: parse(with_checksums(data, seed))


def verifying(folder, *names):
    for query, site in sites(folder):

        def answer(query=query, site=site):
            (site / "client/rejected.toml").unlink(missing_ok=True)
            result, client = site / "stored.result", site / "client"
            with few_slots():
                return outsource.verify(result, query, client=client, warn=ignore).to_json()

        right = answer()
        for name in names:

            def check(data, seed, answer=answer, right=right, name=name):
                assert answer() == right, "it gives a wrong answer"
                if name.endswith(".result"):
                    assert data.split(b"\n", 2)[2] == seed.split(b"\n", 2)[2], "it accepts a change"

            yield replacing(site / name, check)


@target((InputError, VerificationError), runs=60)
def outsourced_results(folder):
    return verifying(folder, "stored.result")


@target((InputError, UsageError), runs=60)
def client_states(folder):
    return verifying(folder, "client/key.toml", "client/state.toml")
