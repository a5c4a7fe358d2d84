"""The widest operands in each group, the masks that hide them, and what is refused."""

import math

import pytest

from selftrust import BoundError, SecureInt, UsageError
from selftrust.commit.slack import proved_bound
from selftrust.groups import get_group
from selftrust.options import CHOICES, MAX_PARTIES
from selftrust.protocols.integers import masking
from selftrust.runtime.opener import Opener
from tests.parties import agreed, run
from tests.protocols.integers.ranges import check, check_model, secret

WIDEST = {"ristretto255": (101, 185), "P-256": (104, 188), "secp256k1": (104, 188)}
"""The sign aside: under a bounded mask, and under any."""
each_group = pytest.mark.parametrize("group", CHOICES["group"])


def ends(bits):
    return [-(2**bits), -1, 2**bits - 1]


@each_group
def test_no_mask_can_wrap_whatever_the_cheaters_contribute(group):
    group = get_group(group)
    k = masking.widest_with_slack(group)
    for m in range(1, k + 1):
        high = 2 * MAX_PARTIES * proved_bound(k - m + 64)
        assert 2**k + 2**m + (high << m) < group.order
    k = masking.widest(group)
    assert 2**k + 2 ** (k + 64) < group.order


@each_group
@pytest.mark.parametrize("extra", [0, pytest.param(1, marks=pytest.mark.services)])
def test_masks_are_64_bits_longer_than_what_they_hide(group, extra, monkeypatch):
    """Zeros are opened, so all that varies is the mask. Of 32 masks, two are far apart."""
    k, spreads, honest = WIDEST[group][0] + 1 + extra, [], Opener.open_statistically_masked

    async def watched(opener, sharing):
        opened = await honest(opener, sharing)
        spreads.append(max(opened.to_ints()) - min(opened.to_ints()))
        return opened

    async def main(rt):
        x = secret(rt, [0] * 32, 0, 2**k - 1)
        for operation in (lambda: x >> 2, lambda: x.to_bits(2)):
            operation()
            await rt.synchronize()
        return rt.stats.online.triples

    monkeypatch.setattr(Opener, "open_statistically_masked", watched)
    assert agreed(2, main, group=group) == 2 * 32 * (1 + (k + 64 if extra else 2))
    assert len(spreads) == 4
    assert all(2 ** (k + 63) < spread < 2 ** (k + 66) for spread in spreads)


@each_group
def test_the_widest_shifts(group):
    for bits in WIDEST[group]:
        check(lambda x: [x >> 1, x & 5], [-(2**bits), 2**bits - 1], group=group)


@pytest.mark.services
@each_group
def test_the_widest_divisions_roots_and_bits(group):
    bits = WIDEST[group][1]
    top, d = 2**bits - 1, 2 ** (bits - 10) - 1
    check_model(
        lambda x: [*divmod(x, 7), *divmod(x, d), x >> bits - 1, x ^ -3], ends(bits), group=group
    )
    check(divmod, cases=[(top, d), (-top - 1, 2 ** (bits - 20))], group=group)
    check_model(divmod, ends(bits), [1, 3, d // 3, d], group=group)
    values = [0, top]
    check(SecureInt.isqrt, values, reference=math.isqrt, group=group)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda x: x // 0, ZeroDivisionError, "by zero"),
        (lambda x: x % [3, 0], UsageError, "by zero"),
        (lambda x: (x << 86) // 3, BoundError, "dividend could have 186 bits.*185.*clip"),
        (lambda x: (x << 86) % x, BoundError, "dividend could have 186 bits"),
        (lambda x: (x << 85) % -x, BoundError, "dividend could have 185 bits.*184"),
        (lambda x: x // (x << 76), BoundError, "divisor could have 176 bits.*175"),
        (lambda x: (x << 85) // (2**175 + 1), BoundError, "divisor could have 176 bits"),
        (lambda x: (x << 86) >> 1, BoundError, "186 bits"),
        (lambda x: (x << 86).to_bits(), BoundError, "186 bits"),
        (lambda x: (x << 86).isqrt(), BoundError, "186 bits"),
        (lambda x: (x - 1).isqrt(), BoundError, r"could be -1; take clip\(0\)"),
        (lambda x: x << 151, BoundError, "251 bits"),
        (lambda x: x << 10**12, BoundError, "shift by less"),
        (lambda x: 1 << x, BoundError, "clip"),
        (lambda x: x >> -1, UsageError, "not -1"),
        (lambda x: x << [1, -2], UsageError, "not -2"),
        (lambda x: x >> x - 1, BoundError, r"clip\(0\)"),
        (lambda x: x >> 1.5, TypeError, "float"),
        (lambda x: x // 2.5, TypeError, "float"),
        (lambda x: x // x.as_share(), TypeError, "Share has no range"),
        (lambda x: x.as_share() % x, TypeError, "Share has no range"),
        (lambda x: ~x, BoundError, "-1 - x"),
        (lambda x: x.to_bits(0), UsageError, "1 bit or more"),
        (lambda x: SecureInt.from_bits(x), BoundError, "0 or 1"),
        (lambda x: SecureInt.from_bits(x[0] > 1), UsageError, "last axis"),
        (lambda x: SecureInt.from_bits([1, 0]), TypeError, "SecureInt of zeros and ones"),
        (lambda x: SecureInt.from_bits(x.to_bits(251)), BoundError, "251 bits"),
        (lambda x: SecureInt.constant(5, x), UsageError, "runtime comes first"),
        (lambda x: x // [1, 2, 3], UsageError, "do not broadcast"),
    ],
)
def test_misuse_is_refused_when_it_is_written(misuse, error, message):
    async def main(rt):
        misuse(secret(rt, [1, 2], 0, 2**100 - 1))

    with pytest.raises(error, match=message):
        run(2, main)
