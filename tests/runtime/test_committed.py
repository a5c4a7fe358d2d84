import pytest

from selftrust.commit import Pedersen
from selftrust.errors import InputError
from selftrust.groups import Indices
from selftrust.groups.ristretto import Ristretto255
from selftrust.runtime.committed import Committed

SCHEME = Pedersen(Ristretto255())
MEMBERS = (1, 3, 4)


def dealt(count):
    openings = {i: SCHEME.random_opening(count) for i in MEMBERS}
    return Committed.from_parties(openings[3], {i: SCHEME.commit(openings[i]) for i in MEMBERS})


def assert_same(found, expected):
    assert found.opening == expected.opening
    assert found.commitments == expected.commitments
    assert [found.by_party(i) for i in MEMBERS] == [expected.by_party(i) for i in MEMBERS]


@pytest.mark.parametrize("count", [0, 1, 5])
def test_bytes_give_the_same_values_back(count):
    values = dealt(count)
    assert_same(Committed.from_bytes(SCHEME, MEMBERS, values.to_bytes(MEMBERS)), values)


def test_the_layout_is_fixed():
    values = dealt(2)
    vectors = [*values.opening.columns(), values.commitments, *map(values.by_party, MEMBERS)]
    assert values.to_bytes(MEMBERS) == b"\x01" + b"".join(v.to_bytes() for v in vectors)


def test_other_bytes_are_refused():
    data = dealt(2).to_bytes(MEMBERS)
    for wrong in (b"", data[:-1], data + b"\0", b"\x02" + data[1:]):
        with pytest.raises(InputError):
            Committed.from_bytes(SCHEME, MEMBERS, wrong)


def test_cutting_picking_and_joining_decode_no_partys_commitments(monkeypatch):
    def rearranged(values):
        return Committed.concatenate(SCHEME, [values[3:], values.take(Indices([4, 0, 4, 1]))[1:]])

    values = dealt(5)
    loaded = Committed.from_bytes(SCHEME, MEMBERS, values.to_bytes(MEMBERS))
    with monkeypatch.context() as patch:
        patch.setattr(SCHEME.group, "decode_elements", None)
        assert rearranged(loaded).to_bytes(MEMBERS) == rearranged(values).to_bytes(MEMBERS)
    assert_same(rearranged(loaded), rearranged(values))
