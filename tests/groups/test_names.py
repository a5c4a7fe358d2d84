"""Looking groups up by name."""

import subprocess
import sys

import pytest

from selftrust import UsageError
from selftrust.groups import get_group, group_names
from selftrust.options import fold_name


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("Ristretto-255", "ristretto255"),
        ("p256", "P-256"),
        ("P_521", "P-521"),
        ("prime256v1", "P-256"),
        ("SECP256K1", "secp256k1"),
        ("MODP_2048", "modp2048"),
        ("ElectionGuard", "electionguard"),
    ],
)
def test_any_spelling_gives_the_one_group(spelling, name):
    assert get_group(spelling) is get_group(name)
    assert get_group(spelling).name == name
    assert name in group_names()


def test_no_two_names_are_spelled_alike():
    assert len(set(map(fold_name, group_names()))) == len(group_names())


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("ristreto", "mean ristretto255"),
        ("ffdhe2084", "mean ffdhe2048"),
        ("", "try"),
        (None, "try"),
    ],
)
def test_an_unknown_name_gets_a_hint(name, hint):
    with pytest.raises(UsageError, match=f"there is no group {name!r}; .*{hint}"):
        get_group(name)


def test_the_default_group_loads_no_other():
    code = (
        "import sys, selftrust.groups as g; g.get_group('ristretto255');"
        "print([m for m in sys.modules if 'curves' in m or 'modular' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
