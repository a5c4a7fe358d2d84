import json
import os

import pytest

from selftrust.blobs import MEMORY, Space, reading
from selftrust.errors import InputError, UsageError
from selftrust.protocols.mixnet import chunks, encode_messages, formats
from selftrust.protocols.mixnet.formats import decimal, text_lists
from tests.protocols.mixnet.secret_key import SecretKey
from tests.shared import shared_path

KINDS = {
    "publicKey": (lambda path, *_: formats.load_public_key(path), formats.dump_public_key),
    "ciphertexts": (formats.load_ciphertexts, formats.dump_ciphertexts),
    "plaintexts": (formats.load_plaintexts, formats.dump_plaintexts),
}
SAVED = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: (text + "\n").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: ("\ufeff" + text).encode("utf-32-be"),
    "blank lines": lambda text: f"\n{text}\n \n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def sample(name):
    folder, _, file = name.partition("/")
    return shared_path(f"verificatum/{folder}") / file


def key_of(name):
    return formats.load_public_key(sample(name).with_name("publicKey.raw"))


@pytest.fixture(params=["whole", "in pieces"])
def space(request, tmp_path_factory, monkeypatch):
    """In memory at once, or through the disk by a few bytes and a few rows at a time."""
    if request.param == "whole":
        return MEMORY
    monkeypatch.setattr(reading, "PIECE_SIZE", 8 * 97)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1500)
    monkeypatch.setattr(text_lists, "_OPENING", 1500)
    return Space(tmp_path_factory.mktemp("space"))


@pytest.fixture
def load(tmp_path, space):
    """Loads bytes as if they were the sample of that name."""

    def load(name, data, key=None):
        (path := tmp_path / "given").write_bytes(data)
        return KINDS[sample(name).stem][0](path, key or key_of(name), space)

    return load


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("folder", ["p256-mix", "p256-mix-kw2-w2", "modp2048-mix"])
def test_each_of_verificatums_files_converts_to_each_other(folder, kind, space):
    (read, dump), key = KINDS[kind], key_of(f"{folder}/x")
    paths = list(sample(f"{folder}/").glob(f"{kind}.*"))
    assert len(paths) > 1
    for source in paths:
        if source.name != "plaintexts.native":
            for target in paths:
                assert dump(read(source, key, space), target.suffix[1:]) == target.read_bytes()


@pytest.mark.parametrize(
    ("group", "width", "key_width"),
    [("P-521", 1, 2), ("P-224", 2, 1), ("P-256", 2, 3), ("modp2048", 2, 1), ("modp2048", 1, 2)],
)
@pytest.mark.parametrize("count", [1, 2])
def test_every_shape_is_detected_in_every_format(tmp_path, group, width, key_width, count):
    key, path = SecretKey(group, key_width).public, tmp_path / "file"
    plaintexts = encode_messages(key, ["a"] * count, width=width)
    values = key, key.encrypt(plaintexts), plaintexts
    for (read, dump), value in zip(KINDS.values(), values, strict=True):
        for format in formats.FORMATS:
            if format.startswith("json") and (group, key_width) != ("modp2048", 1):
                with pytest.raises(UsageError, match="only modular groups with key width 1"):
                    dump(value, format)
            elif value is plaintexts and format in ("native", "seqhex", "jsondecode"):
                assert dump(value, format) == b"a\n" * count
            else:
                path.write_bytes(dump(value, format))
                assert read(path, key) == value


TEXTS = [
    *(f"p256-mix/{kind}.seqjson" for kind in KINDS),
    *(f"modp2048-mix/{kind}.json" for kind in KINDS),
    "p256-mix/publicKey.native",
    "p256-mix/ciphertexts.native",
]


@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(load, name):
    text = sample(name).read_text()
    clean = load(name, text.encode())
    for how, save in SAVED.items():
        assert load(name, save(text)) == clean, how
    if not name.endswith(".json"):
        assert load(name, text.upper().encode()) == clean


def test_seqjson_as_other_programs_write_it(load):
    name = "p256-mix/plaintexts.seqjson"
    valid = json.loads(sample(name).read_text().replace("]\n  [", "],["))
    assert load(name, json.dumps(valid).encode()) == load(name, sample(name).read_bytes())


def test_a_records_folder_stands_for_its_key():
    assert formats.load_public_key(sample("p256-mix-kw2-w2/")) == key_of("p256-mix-kw2-w2/x")


def test_numbers_beyond_pythons_limit_of_digits():
    digits = decimal.text(10**4932)
    assert (digits, decimal.number(digits, "p")) == ("1" + "0" * 4932, 10**4932)


def line(number, change):
    def edit(data):
        lines = data.split(b"\n")
        lines[number - 1] = change(lines[number - 1])
        return b"\n".join(lines)

    return edit


NATIVE, SEQ = "p256-mix/ciphertexts.native", "p256-mix/ciphertexts.seqjson"
RAW, JSON = "p256-mix/ciphertexts.raw", "modp2048-mix/ciphertexts.json"
FAULTS = [
    (NATIVE, lambda _: b"", "it has no rows"),
    (NATIVE, line(3, lambda x: x[:-2]), "line 3: the row is cut short"),
    (NATIVE, line(3, lambda x: x[:-1]), "line 3: a hex digit is missing"),
    (NATIVE, line(1, lambda x: x + x), "line 1: the row is too long"),
    (NATIVE, line(4, lambda x: b"\x1b" + x), r"line 4: '\\x1b' is not a hex digit"),
    (NATIVE, line(7, lambda x: x[:-8] + b"0" * 8), "line 7: the row is not in P-256"),
    (NATIVE, line(10, lambda x: b"01" + x[2:]), "line 10: the row is not in P-256"),
    (NATIVE, line(1, lambda x: b"007fffffff" + x[10:]), "line 1: it is cut short"),
    (NATIVE, lambda _: b"0000000001" * 10_000, "line 1: a leaf should start"),
    (SEQ, lambda x: b"// a comment\n" + x, "or seqjson ciphertexts do; `selftrust mix encrypt`"),
    (SEQ, lambda _: b"[]", "it has no rows"),
    (SEQ, lambda x: x[:2000], "it is cut short"),
    (SEQ, lambda x: x[:-2], "line 110, column 3: it is cut short"),
    (SEQ, line(15, lambda x: x[:-1]), "line 16, column 7: it is not JSON"),
    (SEQ, line(15, lambda _: b"null,"), "line 13: a tree may hold only lists and strings"),
    (SEQ, lambda _: b"[" * 100_000 + b"]" * 100_000, "nested too deeply"),
    (SEQ, lambda _: b"[" * 50 + b"]" * 50, "nested too deeply"),
    (RAW, lambda x: x[:-1], "it is cut short"),
    (RAW, lambda x: x + b"\n", "1 surplus byte after"),
    (RAW, lambda x: x[:6] + bytes(4), "it has no rows"),
    (RAW, lambda x: x[:6] + b"\x7f" + x[7:], "it is cut short"),
    (JSON, line(2, lambda x: x.replace(b"beta", b"b")), "line 2: beta is missing"),
    (JSON, line(2, lambda x: x.replace(b"beta", b"alpha")), "line 2: .* same name twice"),
    (JSON, line(3, lambda x: x.replace(b':"', b':"-')), "line 3: alpha is not a decimal"),
    (JSON, line(3, lambda x: x.replace(b':"', b':"99')), "line 3: alpha is not below the modulus"),
    (JSON, line(3, lambda _: b'{"alpha":%b}' % (b"9" * 10**6)), "line 3: alpha is not a decimal"),
    (JSON, line(4, lambda _: b'{"alpha":"0","beta":"1"}'), "line 4: the row is not in"),
    (JSON, line(5, lambda x: b"[%b,%b]" % (x, x)), "line 5: the row has width 2, but the first"),
    (JSON, lambda x: b"[%b]" % b",\n".join(x.split()), "a list spans several lines"),
    (JSON, line(5, lambda _: b"[]"), "line 5: the row is empty"),
    (JSON, line(5, lambda _: b'"7"'), "line 5: a ciphertext is"),
    ("p256-mix/plaintexts.native", bytes, "it holds no group elements"),
    ("p256-mix/publicKey.native", lambda _: b"\n", "it is empty"),
    ("p256-mix/publicKey.native", lambda x: x[:-2], "no public key .* cut short"),
    ("p256-mix/publicKey.native", lambda _: b"Alice\n", "no public key .* not a hex digit"),
    ("p256-mix/publicKey.raw", lambda _: sample(RAW).read_bytes(), "no public key"),
    ("modp2048-mix/publicKey.json", lambda x: x + x, "more than one value"),
    ("modp2048-mix/publicKey.json", lambda x: x.replace(b'"y"', b'"z"'), "y is missing"),
    ("modp2048-mix/publicKey.json", lambda x: x.replace(b'"q":"', b'"q":"1'), "no public key"),
]


@pytest.mark.parametrize(("name", "change", "words"), FAULTS)
def test_a_fault_is_named_with_its_file_and_line(load, name, change, words):
    with pytest.raises(InputError, match=f"given: .*{words}"):
        load(name, change(sample(name).read_bytes()))


@pytest.mark.parametrize("name", [RAW, NATIVE, SEQ, JSON])
@pytest.mark.parametrize(
    ("group", "key_width"), [("P-384", 1), ("secp256k1", 1), ("modp2048", 1), ("P-256", 2)]
)
def test_ciphertexts_for_another_key(load, name, group, key_width):
    key = SecretKey(group, key_width).public
    with pytest.raises(InputError, match=r"another group|key's group|key width"):
        load(name, sample(name).read_bytes(), key)


def test_a_huge_file_is_not_read(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(1 << 43)
    for path in tmp_path / "huge", "/dev/zero":
        with pytest.raises(InputError, match=r"more than 16,777,216 bytes|zero: it is blank"):
            formats.load_public_key(path)
    with pytest.raises(InputError, match="huge: it has more than"):
        formats.load_ciphertexts(tmp_path / "huge", SecretKey().public)


def failing(*_):
    raise OSError(28, "No space left on device")


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing)
    with pytest.raises(UsageError, match="No space left"):
        formats.write_file(tmp_path / "out", b"data")
    assert not list(tmp_path.iterdir())


def test_writing_without_links(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "link", failing)
    formats.write_file(tmp_path / "out", b"data")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"data"]


def test_a_file_that_appears_during_the_write_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "out").write_bytes(b"theirs"))
    with pytest.raises(UsageError, match="exists already"):
        formats.write_file(tmp_path / "out", b"ours")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"theirs"]
