"""From encrypted bits to shares."""

from itertools import combinations

import pytest

from selftrust import SetupMismatch, UsageError, VerificationError
from selftrust.protocols import mixnet
from selftrust.protocols.conversion import converting, to_shares
from selftrust.protocols.mixnet.readiness import key_state
from tests.parties import SOURCES, agreed, run, shorten_range_proofs
from tests.protocols.conversion.rig import BITS, convert, encrypted
from tests.protocols.mixnet.sessions import make_keys, stored, using


@pytest.fixture
def keys():
    return make_keys(2, purpose="convert")


@pytest.mark.parametrize("source", SOURCES)
def test_with_each_source_of_triples(keys, source, monkeypatch):
    shorten_range_proofs(monkeypatch)
    assert convert(keys, encrypted(keys), **SOURCES[source]) == [BITS] * 2


def test_in_the_other_group():
    keys = make_keys(2, group="secp256k1", purpose="convert")
    assert convert(keys, encrypted(keys), group="secp256k1") == [BITS] * 2


@pytest.mark.parametrize("members", [(1, 2, 3), *combinations((1, 2, 3), 2)])
def test_with_every_subset_of_a_threshold_key(members):
    keys = make_keys(3, 2, purpose="convert")
    without = tuple(set(keys) - set(members))
    assert convert(keys, encrypted(keys), without=without) == [BITS] * len(members)


@pytest.mark.parametrize(("chunk", "steps"), [(1, [0, 0.2, 0.4, 0.6, 0.8]), (5, [0, 0.4, 0.8])])
def test_chunks_of_chosen_columns(keys, monkeypatch, chunk, steps):
    monkeypatch.setattr(converting, "CHUNK_BITS", chunk)
    rows = encrypted(keys)

    async def main(rt):
        told = []
        bits = await to_shares(rt, keys[rt.id], rows, [2, 0], lambda *step: told.append(step))
        triples = rt.stats.online.triples
        return told, bits.bounds, triples, await rt.open([bits, bits[:, 0] @ bits[:, 1]])

    told, bounds, triples, opened = agreed(2, main, group="P-256")
    assert told == [("converting", done) for done in [*steps, 1]]
    assert (bounds, triples) == ((0, 1), 10)
    assert opened == [[[row[2], row[0]] for row in BITS], 1]


def test_what_is_decrypted_is_a_fresh_uniform_sign(keys, monkeypatch):
    seen, read = [], converting._read_signs
    monkeypatch.setattr(converting, "_read_signs", lambda *a: seen.append(read(*a)) or seen[-1])
    rows = encrypted(keys, [1] * 128)
    for _ in range(2):
        convert(keys, rows)
    first, _, second, _ = seen
    # Each bound is over six standard deviations from the mean.
    assert abs(sum(first)) < 72
    assert abs(sum(a * b for a, b in zip(first, second, strict=True))) < 72


def test_one_list_for_sums_and_conversion_alike(tmp_path, keys):
    load, rows = stored(keys, tmp_path), encrypted(keys)
    assert convert(load(), rows, [0]) == [[[row[0]] for row in BITS]] * 2
    record = using(load(), mixnet.decrypt_sums, rows, [1, 2])[1]
    assert mixnet.decode_numbers(keys[1].public_key, record.plaintexts, most=5) == [[2, 3]]
    with pytest.raises(UsageError, match="bound to another input list"):
        convert(load(), rows[:4])
    with pytest.raises(UsageError, match="bound to another input list"):
        using(load(), mixnet.decrypt_sums, rows[:1])


def test_parties_that_differ_bind_and_spend_nothing(keys):
    rows = encrypted(keys)

    async def main(rt):
        with pytest.raises(SetupMismatch, match="has columns"):
            await to_shares(rt, keys[rt.id], rows, [rt.id])
        with pytest.raises(SetupMismatch, match="has input list"):
            await to_shares(rt, keys[rt.id], rows[: rt.id])
        return key_state(keys[rt.id]).input, rt.stats.preprocessing.triples

    assert agreed(2, main, group="P-256") == ("", 0)


@pytest.mark.parametrize("number", [2, -1])
def test_a_number_that_is_no_bit_is_named(keys, number, monkeypatch):
    monkeypatch.setattr(converting, "CHUNK_BITS", 4)
    rows = encrypted(keys, [*BITS[:3], [0, 1, number]])
    with pytest.raises(VerificationError, match=r"neither 0 nor 1 at \[3, 2\]"):
        convert(keys, rows, [1, 2])


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        ({"purpose": "sum"}, "a sum key cannot turn ciphertexts into shares"),
        ({"purpose": "mix"}, "a mix key cannot"),
        ({"purpose": "plain"}, "a plain key cannot"),
        ({"purpose": "convert", "key_width": 3}, "the key width 1"),
        ({"purpose": "convert", "group": "P-384"}, "in P-384 and the shares are in P-256"),
    ],
)
def test_keys_that_cannot_convert(settings, saying):
    keys = make_keys(2, **settings)
    with pytest.raises(UsageError, match=saying):
        convert(keys, encrypted(keys))


def test_a_channel_in_the_place_of_the_runtime(keys):
    with pytest.raises(UsageError, match="the runtime comes first"):
        run(2, lambda rt: to_shares(rt.channel("c"), keys[rt.id], encrypted(keys)))
