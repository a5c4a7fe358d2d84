"""The protocol info file, and the descriptions of groups in it."""

import re
from dataclasses import replace

import pytest

from selftrust.errors import InputError, UsageError
from selftrust.groups import get_group
from selftrust.groups.curves import curve
from selftrust.groups.modular import ModularGroup
from selftrust.protocols.mixnet.bytetree import TreeReader
from selftrust.protocols.mixnet.descriptions import describe, marshal, parse_description, read_group
from selftrust.protocols.mixnet.info import info_xml, make_parameters, parse_info, weaknesses
from tests.protocols.mixnet.plain_verifier import decode, encode
from tests.protocols.mixnet.records import sample, small_group


def parameters(group=None, **others):
    values = {"sid": "Test", "parties": 3, "threshold": 2} | others
    return make_parameters(group or curve("P-256"), **values)


def changed(tag, text):
    xml = info_xml(parameters()).decode()
    return re.sub(f"<{tag}>.*?</{tag}>", lambda _: f"<{tag}>{text}</{tag}>", xml, count=1)


def refusal(xml):
    with pytest.raises(InputError, match=r"^info: ") as caught:
        parse_info("info", xml.encode())
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 200
    return str(caught.value)


def test_parameters_come_back_as_they_were_written():
    comment = " <b>&amp; \r\n]]> é :: "
    lengths = {"padding_bits": 0, "challenge_bits": 131, "batch_bits": 2047}
    written = parameters(small_group(), key_width=2, width=5, prg="SHA-384", **lengths)
    written = replace(written, description=comment + written.description)
    assert parse_info("info", info_xml(written)) == written


def test_the_elements_are_verificatums_in_their_order():
    ours, theirs = info_xml(parameters()), (sample("p256-mix") / "protInfo.xml").read_bytes()
    assert re.findall(rb"</\w+>", ours) == re.findall(rb"</\w+>", theirs)
    assert parse_info("info", theirs) == parameters(sid="Sample")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(encoding):
    xml = changed("sid", "Te<!-- a note -->st").replace("\n", "\r\n")
    assert parse_info("info", xml.encode(encoding)) == parameters()


@pytest.mark.parametrize(
    "dtd",
    [
        '<!DOCTYPE protocol [<!ENTITY a "Test"><!ENTITY b "&a;&a;">]>',
        '<!DOCTYPE protocol [<!ENTITY b SYSTEM "absent.txt">]>',
        '<!DOCTYPE protocol SYSTEM "absent.dtd">',
    ],
)
def test_no_entity_is_expanded(dtd):
    assert "a DTD is not allowed" in refusal(dtd + changed("sid", "&b;"))


@pytest.mark.parametrize(
    ("tag", "text", "cause"),
    [
        ("version", "3.0.4", "only 3.1.0"),
        ("sid", "&b;", "undefined entity"),
        ("sid", " Test", "<sid> must be"),
        ("sid", "Te<b/>st", "stands where text should"),
        ("sid", "A</sid><sid>Test", "'sid' comes twice"),
        ("sid", "Test</sid>text<sid>", "text between"),
        ("descr", "</descr><party>" + "<a>" * 10000, "stands where text should"),
        ("descr", "x" * 2**20, "too large"),
        ("nopart", "26", "<nopart> must be a number from 1 to 25"),
        ("nopart", "2", "the file lists 3 parties"),
        ("thres", "4", "<thres> must be a number from 1 to 3"),
        ("thres", "0", "<thres> must"),
        ("thres", "٢", "<thres> must"),
        ("statdist", "257", "<statdist> must"),
        ("vbitlenro", "0", "<vbitlenro> must"),
        ("ebitlenro", "2147483647", "<ebitlenro> must"),
        ("keywidth", "9" * 5000, "<keywidth> must"),
        ("width", "2147483648", "<width> must"),
        ("prg", "SHA-1", "<prg> must be one of"),
        ("rohash", "\u009b2J", "<rohash> must be one of"),
        ("pgroup", "ECqPGroup(P-256)", "hex digits"),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_a_wrong_value(tag, text, cause):
    assert cause in refusal(changed(tag, text))


def test_a_wrong_structure():
    xml = info_xml(parameters()).decode()
    for line in xml.splitlines()[1:20]:
        assert f"{re.search('<.*?>', line)[0]} is missing" in refusal(xml.replace(line, "", 1))
    assert "attributes" in refusal(xml.replace("<sid>", '<sid a="b">'))
    assert "does not belong" in refusal(xml.replace("<sid>", "<Thres>3</Thres><sid>"))
    assert "starts with <protocol>" in refusal(xml.replace("protocol>", "private>"))
    for encoding in ("nonsense", "shift_jis"):
        assert "encoding" in refusal(f'<?xml version="1.0" encoding="{encoding}"?>{xml}')


def test_made_parameters_are_checked():
    with pytest.raises(UsageError, match="threshold must be a number from 1 to 3, not 4"):
        parameters(threshold=4)
    with pytest.raises(UsageError, match="cannot use ristretto255"):
        parameters(get_group("ristretto255"))
    with pytest.raises(UsageError, match="greater than the number of parties"):
        parameters(ModularGroup(23, 11, 2), parties=11)


def test_where_weakness_starts():
    assert weaknesses(parameters(curve("P-224"), challenge_bits=128, batch_bits=128)) == []
    assert weaknesses(parameters(get_group("modp2048"))) == []
    assert weaknesses(parameters(get_group("modp1536"))) == [
        "the modulus has 1,536 bits, below 2,048"
    ]
    assert weaknesses(parameters(curve("P-192"), challenge_bits=127, batch_bits=127)) == [
        "a challenge has 127 bits, below 128",
        "a batching exponent has 127 bits, below 128",
        "the group's order has 192 bits, below 224",
    ]


@pytest.mark.parametrize("name", ["p256-mix", "modp2048-mix", "p256-mix-kw2-w2"])
def test_groups_are_marshalled_as_in_verificatums_keys(name):
    info = parse_info("info", (sample(name) / "protInfo.xml").read_bytes())
    assert describe(info.group).split("::")[1] == info.description.split("::")[1]
    path = min(sample(name).glob("publicKey.[nr]a*"))
    key = path.read_bytes() if path.suffix == ".raw" else bytes.fromhex(path.read_text())
    assert marshal(info.group, info.key_width) == encode(decode(key)[0])
    reader = TreeReader("key", key[5:])
    assert read_group(reader) == (info.group, info.key_width)


def test_the_comment_is_not_believed():
    digits = marshal(curve("P-192")).hex()
    assert parse_description(f"ECqPGroup(P-521)::{digits}") is parse_description(digits)
    assert parse_description(digits).name == "P-192"


def modular(p, q, g, encoding=0):
    numbers = [n.to_bytes(n.bit_length() // 8 + 1, signed=True) for n in (p, q)]
    body = [*numbers, g.to_bytes(len(numbers[0])), encoding.to_bytes(4)]
    return encode([b"com.verificatum.arithm.ModPGroup", body])


@pytest.mark.parametrize(
    "tree",
    [
        *(modular(23, 11, g) for g in (0, 1, 5, 22, 25)),
        *(modular(23, q, 2) for q in (0, -11, 7, 22)),
        modular(23 * 89, 11, 2),
        modular(-23, 11, 2),
        modular(23, 11, 2, encoding=3),
        modular(2**200000 + 1, 11, 2),
        modular(23, 2**200000 + 1, 2),
        modular(23, 11, 2) + b"\0",
        encode([b"com.verificatum.arithm.ECqPGroup", b"\x1b[2J"]),
        encode([b"java.lang.Runtime", b""]),
    ],
    ids=lambda tree: tree[-24:].hex(),
)
def test_a_group_is_validated(tree):
    assert parse_description(modular(23, 11, 2).hex()).order == 11
    assert "the group's description" in refusal(changed("pgroup", tree.hex()))
