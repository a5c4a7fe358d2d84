"""--group with a group of the user's own."""

from pathlib import Path

import pytest
from Crypto.IO import PEM
from Crypto.Util.asn1 import DerSequence

from selftrust.apps.mix.group_choice import choose_group
from selftrust.errors import InputError, SecurityWarning
from selftrust.groups import get_group
from selftrust.protocols.mixnet import verify
from selftrust.protocols.mixnet.descriptions import describe
from tests.cli.mix.rig import mix, succeeded, write_messages
from tests.net.commands import assert_refused

# From `openssl dhparam 512`.
OPENSSL = """\
-----BEGIN DH PARAMETERS-----
MEYCQQDlTRpkJp2WvxF6Zz2fCDuuqa7nu0BGoEfWMhkzfuDka8xf5LHl8aebMakx
97xwKdZSzVsGmkLh+Hfby6Ayz9Y/AgEC
-----END DH PARAMETERS-----
"""
PRIME = int(
    "e54d1a64269d96bf117a673d9f083baea9aee7bb4046a047d63219337ee0e46b"
    "cc5fe4b1e5f1a79b31a931f7bc7029d652cd5b069a42e1f877dbcba032cfd63f",
    16,
)
OLD_PRIME = 2**255 + 0x3889B
"""A safe prime modulo which 2 is no square."""


def pem(*numbers, label="DH PARAMETERS"):
    return PEM.encode(DerSequence(numbers).encode(), label)


def constants(group):
    generator = int.from_bytes(group.to_coordinates(group.generator), "little")
    return group.modulus, group.order, generator


@pytest.mark.parametrize(
    "text",
    [
        OPENSSL,
        f"DH Parameters: (512 bit)\n{OPENSSL}",
        pem(PRIME, 2, PRIME // 2, label="X9.42 DH PARAMETERS"),
        f"{PRIME:#x}",
        PRIME.to_bytes(64).hex(" ", 4).upper().replace(" ", "\n  ", 3),
        PRIME.to_bytes(65).hex(":"),
    ],
    ids=["OpenSSL", "after text", "X9.42", "hex", "as in an RFC", "with colons"],
)
def test_a_safe_prime_as_text_or_in_a_file(text):
    Path("group").write_text(text, encoding="utf-8-sig", newline="\r\n")
    for choice in (text, "group"):
        assert constants(choose_group(choice))[:2] == (PRIME, PRIME // 2)


def test_a_generator_is_kept_or_else_squared():
    assert constants(choose_group(pem(PRIME, 9)))[2] == 9
    assert constants(choose_group(pem(OLD_PRIME, 2))) == (OLD_PRIME, OLD_PRIME // 2, 4)


def test_a_description():
    group = get_group("P-384")
    Path("group").write_text(describe(group) + "\n")
    assert choose_group("group") == choose_group(describe(group)) == group


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no Verificatum group description"),
        (f"{PRIME + 2:x}", "prime"),
        ("f" * 4097, "16,384"),
        (pem(PRIME), "damaged"),
        (OPENSSL.replace("\n", "\nAAAA", 1), "damaged"),
        ("ModPGroup::00", "description"),
    ],
    ids=["empty", "composite", "too large", "no generator", "altered", "cut"],
)
def test_a_bad_file_is_named(text, words):
    Path("mine").write_text(text)
    with pytest.raises(InputError, match=f"^mine: .*{words}"):
        choose_group("mine")


def test_a_weak_group_must_be_allowed():
    Path("dh.pem").write_text(OPENSSL)
    arguments = ["run", write_messages(), "--local", 1, "--group", "dh.pem", "--out", "record"]
    assert_refused(mix(*arguments), "the modulus has 512 bits")
    with pytest.warns(SecurityWarning, match="the modulus has 512 bits") as given:
        succeeded(mix(*arguments, "--allow-weak"))
    assert len(given) == 1
    assert verify("record", allow_weak=True).setting.group.modulus == PRIME
