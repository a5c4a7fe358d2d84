"""Records of every shape verify, and what is unsound or hostile is refused with a message."""

import os
import tracemalloc
from dataclasses import replace

import pytest

from selftrust.errors import InputError, UsageError
from selftrust.groups import Indices, get_group
from selftrust.groups.curves import curve
from selftrust.groups.modular import ModularGroup
from selftrust.protocols.mixnet import PublicKey, verify
from selftrust.protocols.mixnet.bytetree import node_header
from selftrust.protocols.mixnet.info import info_xml
from selftrust.protocols.mixnet.setting import Setting
from tests.protocols.mixnet import plain_verifier
from tests.protocols.mixnet.records import (
    Dealer,
    both_accept,
    both_reject,
    edit_tree,
    rejection,
    rows_of,
    small_group,
)

SHAPES = [
    {"parties": 1, "threshold": 1, "by": [1], "rows": 1},
    {"parties": 1, "threshold": 1, "by": [1], "rows": 1, "max_rows": 1, "width": 2},
    {"parties": 3, "threshold": 2, "by": [2, 3], "key_width": 3, "auxsid": "round_2"},
    {"parties": 3, "threshold": 1, "by": [2], "width": 3, "key_width": 2, "max_rows": 7},
    {"parties": 5, "threshold": 3, "by": [1, 2, 4, 5], "prg": "SHA-512", "rohash": "SHA-384"},
    {"parties": 9, "threshold": 9, "by": range(1, 10), "prg": "SHA-384", "rohash": "SHA-512"},
    {"parties": 25, "threshold": 3, "by": [7, 24, 25], "prg": "SHA-512"},
    {"padding_bits": 0, "challenge_bits": 129, "batch_bits": 135, "rohash": "SHA-512"},
    {"padding_bits": 255, "challenge_bits": 2047, "batch_bits": 1001},
    {"padding_bits": 3, "challenge_bits": 21, "batch_bits": 13},
]


def round_trip(folder, group=None, by=(1, 2), rows=3, max_rows=None, type="mixing", **shape):
    dealer = Dealer.of(group, **shape)
    plaintexts = dealer.plaintexts(rows)
    made = dealer.setting.key.encrypt(plaintexts)
    made = made if type == "decryption" else dealer.shuffle(made, by, max_rows)
    made = made if type == "shuffling" else dealer.decrypt(made, by)
    made.save(folder)
    record = both_accept(folder)
    assert record.type == type
    assert list(record.shuffles) == ([] if type == "decryption" else list(by))
    if type != "shuffling":
        assert record.files() == made.files()
        assert rows_of(record.plaintexts) == rows_of(plaintexts)


@pytest.mark.parametrize("type", ["mixing", "shuffling", "decryption"])
@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: "-".join(map(str, shape.values())))
def test_any_shape(shape, type, tmp_path):
    round_trip(tmp_path, type=type, **shape)


@pytest.mark.parametrize(
    "name", ["P-224", "P-384", "P-521", "secp256k1", "secp224k1", "prime239v1"]
)
def test_any_curve(name, tmp_path):
    round_trip(tmp_path, curve(name), by=[2], rows=2, parties=2, threshold=1)


@pytest.mark.parametrize("bits", [(127, 64), (128, 65), (521, 256), (1024, 700)], ids=str)
def test_any_modular_group(bits, tmp_path):
    round_trip(tmp_path, small_group(*bits), rows=2, max_rows=3)


def test_a_named_modular_group(tmp_path):
    round_trip(tmp_path, get_group("electionguard"), by=[1], rows=1, parties=1, threshold=1)


@pytest.fixture
def folder(tmp_path):
    Dealer.of().mix(max_rows=4).save(tmp_path)
    return tmp_path


def test_weak_parameters_need_consent(folder):
    message = rejection(folder, allow_weak=False)
    assert "order has 96 bits, below 224; the modulus has 160 bits" in message
    assert "--allow-weak" in message


def test_what_is_demanded_must_be_there(tmp_path):
    dealer = Dealer.of(width=2)
    made = dealer.mix()
    made.save(tmp_path)
    right = {"session": "Test", "auxsid": "default", "width": 2, "type": "mixing"}
    right |= {"key": dealer.setting.key, "ciphertexts": made.ciphertexts}
    assert verify(tmp_path, allow_weak=True, **right).type == "mixing"
    for option, value, file in [
        ("session", "", "protInfo.xml"),
        ("auxsid", "Default", "auxsid"),
        ("width", 1, "width"),
        ("type", "shuffling", "type"),
        ("key", Dealer.of().setting.key, "FullPublicKey.bt"),
        ("key", Dealer.of(curve("P-256")).setting.key, "FullPublicKey.bt"),
        ("ciphertexts", made.ciphertexts.take(Indices([1, 0, 2])), "Ciphertexts.bt"),
        ("ciphertexts", lambda _: made.shuffled, "Ciphertexts.bt"),
    ]:
        message = rejection(tmp_path, **right | {option: value})
        assert f"{file}: " in message
        assert message.endswith("was demanded")


def test_without_its_proofs_a_record_has_its_facts_but_cannot_be_saved(folder):
    record = verify(folder, allow_weak=True, keep_proofs=False)
    assert (record.type, record.shuffles, record.decrypted_by) == ("mixing", {1: {}, 2: {}}, [1, 2])
    with pytest.raises(UsageError, match="without its proofs"):
        record.save(folder / "again")


def test_a_shuffle_beyond_the_last_shuffler_is_not_ignored(tmp_path):
    dealer = Dealer.of()
    dealer.shuffle(dealer.ciphertexts(), by=(1, 2, 3)).save(tmp_path)
    (tmp_path / "nizkp/proofs/activethreshold").write_text("2")
    (tmp_path / "nizkp/proofs/Ciphertexts02.bt").replace(tmp_path / "nizkp/ShuffledCiphertexts.bt")
    assert "but there is nizkp/proofs/PoSCommitment03.bt" in both_reject(tmp_path)[0]


def test_a_lost_proof_is_named_when_the_next_shuffle_fails(tmp_path):
    Dealer.of().mix(by=(1, 2, 3)).save(tmp_path)
    (tmp_path / "nizkp/proofs/PoSCommitment01.bt").unlink()
    assert "there is no nizkp/proofs/PoSCommitment01.bt" in both_reject(tmp_path)[0]


def test_the_last_shuffler_may_be_raised_over_absent_parties(folder):
    (folder / "nizkp/proofs/activethreshold").write_text("3")
    assert list(both_accept(folder).shuffles) == [1, 2]


def test_a_decryption_under_another_key_is_rejected(tmp_path):
    dealer, other = Dealer.of(), Dealer.of()
    Dealer(dealer.setting, other.coefficients).decrypt(dealer.ciphertexts()).save(tmp_path)
    assert "PolynomialInExponent.bt: it shares another key" in both_reject(tmp_path)[0]


def test_a_key_that_is_the_identity_is_rejected(tmp_path):
    dealer, group = Dealer.of(), small_group()
    dealer.setting = Setting(dealer.setting.parameters, PublicKey(group, group.identity), 1)
    dealer.shuffle(dealer.ciphertexts()).save(tmp_path)
    assert "FullPublicKey.bt: the key is the identity" in both_reject(tmp_path)[0]


def test_in_a_tiny_group_both_refuse_the_same_generators(tmp_path):
    group, refused = ModularGroup(23, 11, 2), 0
    (tmp_path / "nizkp").mkdir()
    for name, text in {"version": "3.1.0", "auxsid": "default", "width": "1"}.items():
        (tmp_path / "nizkp" / name).write_text(text)
    for session in range(40):
        setting = Dealer.of(group, sid=f"s{session}").setting
        (tmp_path / "protInfo.xml").write_bytes(info_xml(setting.parameters))
        try:
            expected = plain_verifier.Verifier(tmp_path).generators(4)
        except plain_verifier.Rejected:
            refused += 1
            with pytest.raises(InputError, match="generator is zero or one"):
                setting.generators(4)
        else:
            assert list(group.to_coordinates(setting.generators(4))) == expected
    assert 0 < refused < 40


def test_plaintexts_must_be_in_the_order_of_the_list(tmp_path):
    made = Dealer.of().mix()
    replace(made, plaintexts=made.plaintexts.take(Indices([1, 0, 2]))).save(tmp_path)
    assert "nizkp/Plaintexts.bt: it is not" in both_reject(tmp_path)[0]


def test_an_absent_party_cannot_be_marked_correct(folder):
    edit_tree(folder / "nizkp/proofs/CorrectIndices.bt", lambda _: bytes([1, 1, 1, 1]))
    assert both_reject(folder)[0].startswith("checking the decryption of party 3")


def test_no_rows(folder):
    edit_tree(folder / "nizkp/Ciphertexts.bt", lambda _: [[], []])
    assert "nizkp/Ciphertexts.bt: it has no rows" in both_reject(folder)[0]


def frugal_rejection(folder):
    tracemalloc.start()
    try:
        message = rejection(folder)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
    assert message.replace("\n", "").isprintable()
    return message


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        *(("width", n, "from 1 to 2,147,483,647") for n in ("0", "-1", "01", "", "2147483648")),
        ("width", "2147483647", "gives the width 2147483647"),
        ("width", "9" * 5000, "at most 1,024"),
        ("width", "1\n", "no line end"),
        ("type", "\ufeffmixing\r\n", "byte-order mark"),
        ("auxsid", "\x1b[2J", r"but holds '\x1b[2J'"),
        ("version", "3.0.4", "must hold 3.1.0"),
        ("proofs/activethreshold", "4", "from 2 to 3"),
        ("proofs/maxciph", "2", "from 3 to"),
        ("proofs/maxciph", "2147483648", "from 3 to"),
        ("proofs/maxciph", "2147483647", "gives 2,147,483,647 rows"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_wrong_text_file(folder, file, text, cause):
    (folder / "nizkp" / file).write_bytes(text.encode())
    message = frugal_rejection(folder)
    assert f"nizkp/{file}" in message
    assert cause in message


def test_no_huge_file_is_read(folder):
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        if path.name != "DecrFactReply03.bt":
            size = path.stat().st_size
            os.truncate(path, 100 << 30)
            assert f"{path.name}: it has 107,374,182,400 bytes" in frugal_rejection(folder)
            os.truncate(path, size)


@pytest.mark.parametrize("file", ["Ciphertexts.bt", "proofs/PermutationCommitment01.bt"])
def test_nor_is_a_sparse_file_whose_counts_fit_its_size(folder, file):
    rows, path, halves = 2**31 - 1, folder / "nizkp" / file, 1 + (file == "Ciphertexts.bt")
    (folder / "nizkp/proofs/maxciph").write_text(str(rows))
    path.write_bytes(node_header(2) * (halves - 1) + node_header(rows))
    assert f"{file}: it is cut short" in frugal_rejection(folder)
    os.truncate(path, halves * (5 + rows * (5 + small_group().coordinate_size)) + 5 * (halves - 1))
    assert f"{file}: it is blank" in frugal_rejection(folder)


def test_a_huge_key_width_allocates_nothing(folder):
    info = folder / "protInfo.xml"
    info.write_text(info.read_text().replace("<keywidth>1<", "<keywidth>2147483647<"))
    assert "key width are from protInfo.xml" in frugal_rejection(folder)


@pytest.mark.parametrize(
    "file",
    ["protInfo.xml", "nizkp/type", "nizkp/Ciphertexts.bt", "nizkp/proofs/CCPoSCommitment02.bt"],
)
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.symlink_to(os.devnull), "not a regular file"),
        (lambda path: path.symlink_to(path), "cannot be read"),
        (lambda path: path.symlink_to("nowhere"), "missing"),
    ],
    ids=["pipe", "folder", "device", "loop", "dangling"],
)
def test_what_is_no_file(folder, file, make, cause):
    (folder / file).unlink()
    make(folder / file)
    message = rejection(folder)
    assert f"{file}: " in message
    assert cause in message


def test_a_record_is_found_from_its_parts(folder):
    assert verify(folder / "nizkp", allow_weak=True).type == "mixing"
    renamed = (folder / "protInfo.xml").rename(folder / "info.xml")
    assert verify(renamed, allow_weak=True).type == "mixing"
    for path in (folder / "absent", folder / "nizkp/proofs", folder / "nizkp/type"):
        with pytest.raises(UsageError, match=str(path)):
            verify(path)
