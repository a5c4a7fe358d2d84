"""A record, a group or a step of the mix-net past a limit is refused under the caps."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from selftrust.errors import UsageError, VerificationError
from selftrust.groups import get_group
from selftrust.memory import usable_memory
from selftrust.protocols import mixnet
from tests.limits.commands import command_refuses, invoke
from tests.limits.rows import MiB, cases, past, refused, services, sparse

RECORD = Path(__file__).parents[1] / "protocols/mixnet/stored/record"


@past("The info file")
@pytest.mark.parametrize(
    ("part", "times", "words"),
    [
        ("<a>", 300_000, "stands where text should"),
        ('<!DOCTYPE p [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>', 1, "DTD"),
        (" ", MiB, "at most 1,048,576"),
    ],
    ids=["deep", "entities", "long"],
)
def test_an_info_file(part, times, words):
    start = "" if words == "DTD" else "<protocol>"
    Path("protInfo.xml").write_text(f"{start}{part * times}<protocol/>")
    with refused(VerificationError, words):
        mixnet.verify(".")


COUNTS = {
    "nopart 26": ("Parties in a record", "1 to 25"),
    f"width {2**31}": ("Rows, or a record", "2,147,483,647"),
    f"keywidth {2**31}": ("Rows, or a record", "2,147,483,647"),
    f"keywidth {2**31 - 1}": ("Rows, or a record", "FullPublicKey"),
    "statdist 257": ("Statistical padding", "0 to 256"),
    "ebitlenro 2049": ("Challenges and", "2,048"),
    f"vbitlenro {2**32}": ("Challenges and", "2,048"),
    "vbitlenro 127": ("Weak parameters", "a challenge has 127 bits, below 128.*--allow-weak"),
    "ebitlenro 127": ("Weak parameters", "exponent has 127 bits, below 128.*--allow-weak"),
}


@cases(COUNTS)
def test_a_count_in_an_info_file(name):
    tag, number = name.split()
    info = shutil.copytree(RECORD, Path("record")) / "protInfo.xml"
    info.write_text(re.sub(f"<{tag}>[0-9]+", f"<{tag}>{number}", info.read_text()))
    with refused(VerificationError, COUNTS[name][1]):
        mixnet.verify("record")


GROUPS = {
    "16,385 bits": ("A modular group's", f"{2**16384 + 3:x}", "16,385 bits; the most is 16,384"),
    "4 million bits": ("A modular group's", "f" * 10**6, "the most is 16,384"),
    "weak": ("Weak parameters", f"{2**64 - 1469:x}", "order has 63 bits.*modulus has 64 bits"),
}


@services
@cases(GROUPS)
def test_a_group(name):
    _, prime, words = GROUPS[name]
    Path("lines.txt").write_text("yes\n")
    Path("prime.txt").write_text(prime)
    command_refuses("mix run lines.txt --local 2 --out record --group prime.txt", words)


@services
@past("A shuffle in")
def test_a_mix_that_the_disk_cannot_hold():
    shutil.disk_usage = lambda _: SimpleNamespace(total=MiB, free=MiB)
    Path("lines.txt").write_text("yes\n" * 10_000)
    command_refuses("mix run lines.txt --local 2 --out record", "on the disk of .* make room")


@services
@past("A file of a stored", "A shuffle in", "Rows, or a record", "A server's journal")
def test_a_party_with_a_key():
    assert invoke("keygen ann --address 127.0.0.1:1 --out ann").exit_code == 0
    assert invoke("mix keygen --party ann --key k --threshold 1 --out k.key").exit_code == 0
    precompute = "mix precompute --party ann --key k --rows"
    command_refuses(f"{precompute} {2**31}", "2,?147,?483,?647")
    command_refuses(f"{precompute} {30 * 10**6}", "a file of 4 GiB .* mix without")
    command_refuses(f"{precompute} {usable_memory() // 36 + 1}", "choose fewer rows")
    [state] = Path("ann").rglob("state*")
    sparse(state, usable_memory() // 2 + 1)
    command_refuses(f"{precompute} 1", "half of the memory")


@past("The range of")
def test_the_range_of_numbers():
    group = get_group("P-256")
    key = mixnet.PublicKey(group, group.g ** group.scalars([5]))
    plaintexts = mixnet.Plaintexts(group, (group.g ** group.scalars([7]),), 1)
    assert mixnet.decode_numbers(key, plaintexts, most=100) == [[7]]
    for most in (2**40 + 1, 2**250):
        with refused(UsageError, r"2\^40"):
            mixnet.decode_numbers(key, plaintexts, most=most)
