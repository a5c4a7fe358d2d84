"""Computation on shares, in each group that `--group` offers."""

import pytest

from selftrust import BoundError, SecureInt, open_is_zero, stack
from selftrust.groups import get_group
from selftrust.options import CHOICES, Options
from selftrust.protocols import random_triple
from tests.injections.arena import Arena
from tests.parties import SMALL, agreed

pytestmark = pytest.mark.parametrize("group", CHOICES["group"])

WIDEST = {"ristretto255": (101, 185), "P-256": (104, 188), "secp256k1": (104, 188)}
"""Of a comparison with a bounded mask, and of any."""


def test_any_spelling_names_the_same_option(group):
    assert (
        Options(group=group.swapcase().replace("-", "_")).agreed() == Options(group=group).agreed()
    )


@pytest.mark.services
@pytest.mark.parametrize("options", [{"paillier": "main"}, {"random_share": "fpp"}], ids=str)
def test_distilled_triples_under_the_shortest_keys(group, options):
    async def main(rt):
        assert rt.group is get_group(group)
        return await rt.open(list(await random_triple(rt, 2)))

    a, b, c = agreed(3, main, group=group, **SMALL, **options)
    assert c == [x * y % get_group(group).order for x, y in zip(a, b, strict=True)]
    assert min(a + b) > 2**200


def test_products_and_comparisons_with_real_material(group):
    order = get_group(group).order

    async def main(rt):
        x, y = rt.input([1, 2], order - rt.id - 1)
        small, large = SecureInt.input(rt, [1, 2], 5 * rt.id - 8, bits=3, signed=True)
        return await rt.open([x * y, x * 0, small < large, small == large])

    assert agreed(2, main, group=group, **SMALL) == [6, 0, 1, 0]


def test_the_widest_comparisons(group):
    async def main(rt):
        results = []
        for bits in WIDEST[group]:
            top, zero = SecureInt.input(rt, [1, 2], (2**bits - 1) * (rt.id == 1), bits=bits)
            results += await rt.open(stack([top, zero]) > stack([zero, top]))
        with pytest.raises(BoundError, match=f"the most is {bits}"):
            _ = top * 2 > zero
        return results

    assert agreed(2, main, group=group, preprocessing="insecure") == [1, 0, 1, 0]


def test_the_identity_and_the_ends_of_the_field(group):
    async def main(rt):
        x = rt.input(1, [0, -1], shape=(2,))
        wide = SecureInt.input(rt, 1, 2**250 - 1, bits=250)
        return await rt.open(x - x), await rt.open(x), await open_is_zero(x), await rt.open(-wide)

    expected = [0, 0], [0, get_group(group).order - 1], [True, False], 1 - 2**250
    assert agreed(2, main, group=group, preprocessing="insecure", checks="eager") == expected


@pytest.mark.parametrize("label", ["opening", "mask", "commitments"])
def test_a_cheater_is_caught_and_named(group, label, monkeypatch):
    def change_last_scalar(data):
        return data[:-32] + (get_group(group).decode_scalars(data[-32:]) + 1).to_bytes()

    async def main(rt):
        x, y = rt.input([1, 2], 6)
        return await rt.open(x * y)

    arena = Arena(monkeypatch, 2, [2])
    arena.tamper(label, change_last_scalar)
    options = SMALL if label == "commitments" else {}
    arena.run(main, group=group, **options).assert_caught(named=True)
