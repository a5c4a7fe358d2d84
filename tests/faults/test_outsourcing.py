"""The files between an outsourcing client and its server, under the changes of any message.

One of the two refuses with a typed error, or the client has the right answer.
"""

import random

import pytest

from selftrust import InputError, VerificationError
from selftrust.apps.outsource import Query
from tests.apps.outsource.rig import Site, exact, expected, small  # noqa: F401
from tests.faults.mutations import MUTATIONS
from tests.faults.stage import SEEDS
from tests.faults.taps import MESSAGE, Item

QUERIES = {"variance": {}, "weighted": {"weights": [2, 3, 5]}, "polynomial": {"point": 7}}
PARTS = [3, 1], [4]


def changed(file, mutation, draw):
    """The files that arrive in its place. Its head is two lines."""
    data = file.read_bytes()
    head = data.index(b"\n", data.index(b"\n") + 1) + 1
    pieces = MUTATIONS[mutation](Item(MESSAGE, 1, 2, (), "", data, head), draw)
    paths = [file.with_suffix(f".{mutation}-{k}") for k in range(len(pieces))]
    for path, piece in zip(paths, pieces, strict=True):
        path.write_bytes(piece)
    return paths


@pytest.mark.services
@pytest.mark.usefixtures("small")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", QUERIES)
def test_a_changed_file(tmp_path, kind, seed):
    site, query = Site(tmp_path), Query(kind, **QUERIES[kind])
    uploads = [site.upload({"x": part}, query.purpose) for part in PARTS]
    result, draw = site.compute(query), random.Random(f"{kind} {seed}")
    right = expected(kind, {"x": [x for part in PARTS for x in part]}, **QUERIES[kind])
    assert exact(site.verify(result, query)["columns"]) == right

    def arriving(file, mutation):
        """What the client is given back. It reads one file."""
        paths = changed(file, mutation, draw)
        if file != result:
            return site.compute(query, [*paths, *(each for each in uploads if each != file)])
        joined = site.new("result")
        if paths:
            joined.write_bytes(b"".join(path.read_bytes() for path in paths))
        return joined

    for file in (*uploads, result):
        for mutation in MUTATIONS:
            try:
                answer = site.verify(arriving(file, mutation), query)
            except (InputError, VerificationError):
                continue
            assert exact(answer["columns"]) == right, f"{mutation} of {file.name}"
