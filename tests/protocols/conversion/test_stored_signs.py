"""A conversion needs each party's commitments to its bits, which a store must have kept."""

import pytest

from selftrust.protocols.conversion import converting, to_shares
from tests.protocols.conversion.rig import BITS, encrypted
from tests.protocols.mixnet.sessions import make_keys
from tests.protocols.store.rig import Depot


@pytest.mark.parametrize("stored", [{"bits": 30}, {"triples": 30}, {"bits": 7, "triples": 23}])
def test_each_stored_item_serves_one_conversion(monkeypatch, tmp_path, stored):
    monkeypatch.setattr(converting, "CHUNK_BITS", 6)
    keys, depot = make_keys(2, purpose="convert"), Depot(monkeypatch, tmp_path, 2)
    depot.options["group"], rows, blindings = "P-256", encrypted(keys), []
    prove = converting.Blinding.prove

    def noting(self, party, signs, commitments):
        blindings.extend(each.to_bytes() for each in commitments)
        return prove(self, party, signs, commitments)

    async def main(rt):
        bits = await rt.open(await to_shares(rt, keys[rt.id], rows))
        return bits, rt.stats.preprocessing.triples

    monkeypatch.setattr(converting.Blinding, "prove", noting)
    depot.fill(**stored)
    for _ in range(2):
        assert depot.run(main).outcomes == dict.fromkeys(keys, (BITS, 0))
    assert len(set(blindings)) == 2 * 2 * 15
