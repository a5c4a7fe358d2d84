"""Every path of the kernel's curves against the plain arithmetic."""

import random

import pytest

from selftrust._kernel import bignum
from selftrust.errors import InputError
from selftrust.groups import Indices
from selftrust.groups.curve_constants import CURVES
from selftrust.groups.curves import curve
from tests.groups.plain import PlainCurve, numbers, square_root

# One for each multiplier, size class, shape of doubling and kind of square root.
KINDS = ["P-256", "secp256k1", "secp224k1", "P-224", "brainpoolp320r1", "P-521"]


@pytest.fixture(params=bignum.available_paths(), autouse=True)
def path(request):
    before = bignum.active_path()
    bignum.use_path(request.param)
    yield request.param
    bignum.use_path(before)


@pytest.fixture(params=KINDS)
def group(request):
    return curve(request.param)


def plain_twin(group):
    p, a, b, x, y, order = group.constants
    return PlainCurve(p, a, b, order, (x, y))


def assert_same(group, ours, theirs):
    assert group.to_coordinates(ours) == theirs.to_bytes()


def uniform(group, count, seed=0):
    rng = random.Random(seed)
    return [rng.randrange(group.order) for _ in range(count)]


def points_with(group, logarithms):
    return group.g ** group.scalars(logarithms)


def edge_scalars(q):
    """With those at which the last addition of a power meets an equal or opposite point."""
    near = [sign * k % q for k in range(66) for sign in (1, -1)]
    top = 6 * ((q.bit_length() - 1) // 6)
    wrapped = [sign * (2 * d << top) % q for d in range(1, 64, 2) for sign in (1, -1)]
    return [*near, *wrapped, q // 2, q // 2 + 1, 2**64 - 1, 2**64, 2**128 - 1, 2**191]


def progression(plain, count):
    """The generator to the powers 0, 1, and so on."""
    points = [None]
    while len(points) < count:
        points.append(plain.multiply(points[-1], plain.generator.items[0]))
    return plain.generator.like(points)


@pytest.mark.parametrize("name", CURVES)
def test_a_generator_has_its_order_and_the_plain_powers(name):
    group = curve(name)
    plain, exponents = plain_twin(group), [0, 1, group.order - 1, *uniform(group, 2)]
    expected = plain.generator ** plain.scalars(exponents)
    bases = group.concatenate_elements([group.generator] * 5)
    assert_same(group, bases ** group.scalars(exponents), expected)
    assert_same(group, points_with(group, exponents), expected)
    assert group.generator ** (group.order - 1) * group.generator == group.identity
    assert group.from_coordinates(expected.to_bytes()) == points_with(group, exponents)


def test_all_ways_to_a_power_agree_at_the_edges(group, path):
    plain, exponents = plain_twin(group), edge_scalars(group.order)
    scalars = group.scalars(exponents)
    powers = group.g**scalars
    small = progression(plain, 66)
    assert_same(group, powers.take(Indices(range(0, 132, 2))), small)
    assert_same(
        group,
        powers.take(Indices(range(1, 132, 2))),
        small.like(point and (point[0], group.modulus - point[1]) for point in small.items),
    )
    if path == "imitation" and group.name != "P-256":
        # It is too slow for all of them, and the other curves differ only in their field.
        scalars, powers = scalars[:8], powers[:8]
    assert group.concatenate_elements([group.generator] * len(scalars)) ** scalars == powers
    assert group.g ** scalars.tile(2) == group.concatenate_elements([powers] * 2)
    few = [group.g ** scalars[start : start + 30] for start in range(0, len(scalars), 30)]
    assert group.concatenate_elements(few) == powers


def test_products_and_quotients_of_identical_opposite_and_absent_points(group):
    plain = plain_twin(group)
    some = plain.generator ** plain.scalars([0, 1, -1, 2, -2, 3])
    # A point with x = 0 shares that with the identity's row.
    some = plain.concatenate_elements([some, plain.vartime_derive_elements(b"\0", 1)])
    left = some.like(a for a in some.items for _ in some.items)
    right = some.like(some.items * len(some))
    a, b = (group.from_coordinates(side.to_bytes()) for side in (left, right))
    assert_same(group, a * b, left * right)
    assert a / b * b == a
    assert_same(group, a / a, left.like([None] * len(left)))
    assert_same(group, a.product(), left.product())
    assert group.concatenate_elements([a[i] * b[i] for i in range(len(a))]) == a * b
    assert_same(group, a * b[1], left * right[1])
    assert_same(group, b[1] * a, left * right[1])


def test_powers_of_the_identity():
    group = curve("P-256")
    scalars = group.scalars([0, 1, -1, *uniform(group, 6)])
    nine = group.concatenate_elements([group.identity] * 9)
    assert nine**scalars == group.identity**scalars == nine
    assert group.identity.fixed_base() ** scalars == nine
    assert group.identity**5 == group.identity.fixed_base() ** 5 == group.identity
    assert points_with(group, [3, 0, 5]) ** 7 == points_with(group, [21, 0, 35])


@pytest.mark.parametrize("count", [0, 1, 2, 3, 7, 8, 9, 16, 17, 39, 40, 65, 129, 313, 1_100])
def test_every_length(count, path):
    if path == "imitation":
        count = min(count, 320)
    group = curve("P-256")
    logarithms, exponents = (group.scalars(uniform(group, count, seed)) for seed in (1, 2))
    points, total = group.g**logarithms, group.generator ** logarithms.dot(exponents)
    assert len(points) == count
    assert points**exponents == group.g ** (logarithms * exponents)
    assert points * group.generator**exponents == group.g ** (logarithms + exponents)
    assert points.product() == group.generator ** logarithms.sum()
    assert points.multi_power(exponents) == points.vartime_multi_power(exponents) == total
    assert group.decode_elements(points.to_bytes()) == points
    assert group.from_coordinates(group.to_coordinates(points)) == points


def test_vectors_of_several_pieces(path):
    group = curve("P-256")
    logarithms = group.scalars(uniform(group, 100))
    times = 45 if path == "imitation" else 700
    points = (group.g**logarithms).take(Indices(list(range(100)) * times))
    short = group.derive_scalars(b"", len(points)).to_bytes()[: 3 * len(points)]
    exponents = group.reduce_scalars(short, 3)
    assert points.vartime_multi_power(exponents) == group.g ** logarithms.tile(times).dot(exponents)
    assert (points * points).product() == group.g ** (logarithms.sum() * 2 * times)


@pytest.mark.parametrize("case", ["any", "equal", "opposite", "absent", "few", "zeros", "edges"])
def test_multi_powers_where_points_collide(group, case):
    rng, count = random.Random(3), 26
    logarithms, exponents = uniform(group, count, 4), uniform(group, count, 5)
    logarithms, exponents = {
        "any": (logarithms, exponents),
        "equal": (logarithms[:1] * count, exponents[:1] * count),
        "opposite": ([1] * 13 + [-1] * 13, exponents[:13] * 2),
        "absent": ([0] * count, exponents),
        "few": (rng.choices([0, 1, -1, 2, -2], k=count), rng.choices(range(9), k=count)),
        "zeros": (logarithms, [0] * count),
        "edges": (logarithms, rng.choices([0, 1, -1, 2**128 - 1, 2**127], k=count)),
    }[case]
    points, exponents = points_with(group, logarithms), group.scalars(exponents)
    expected = group.generator ** group.scalars(logarithms).dot(exponents)
    assert points.multi_power(exponents) == expected
    assert points.vartime_multi_power(exponents) == expected


def test_public_powers(group):
    logarithms = group.scalars([5, 0, -1])
    for exponent in [0, 1, -1, 2, -6, 2**70 + 1, group.order, group.order // 2, -(3**400)]:
        assert group.vartime_power(group.g**logarithms, exponent) == group.g ** (
            logarithms * exponent
        )


def test_carries_at_every_limb(group):
    """x is all ones or all zeros below a limb's edge, as it is or in either Montgomery form."""
    plain, p, size = plain_twin(group), group.modulus, group.coordinate_size
    edges = sorted({*range(0, p.bit_length(), 52), *range(0, p.bit_length(), 64)})
    patterns = [sign * (2**edge - less) for edge in edges for less in (0, 1) for sign in (1, -1)]
    radix_bits = (256, 260) if size <= 33 else (384, 416) if size <= 49 else (576, 572)
    xs = [x * pow(2, -bits, p) % p for x in patterns for bits in (0, *radix_bits)]
    data = b"".join(x.to_bytes(size, "little") for x in xs)
    expected, points = (
        plain.vartime_derive_elements(data, size),
        group.vartime_derive_elements(data, size),
    )
    assert_same(group, points, expected)
    assert_same(group, points * points, expected * expected)
    assert_same(group, points[3:] * points[:-3], expected[3:] * expected[:-3])
    assert_same(group, group.vartime_power(points, 5), expected**5)


@pytest.mark.parametrize("width", [1, 24, 45, 72, 81])
def test_derived_elements(group, width):
    data = b"\xff" * width + random.Random(6).randbytes(12 * width)
    expected = plain_twin(group).vartime_derive_elements(data, width)
    assert_same(group, group.vartime_derive_elements(data, width), expected)


def test_bad_encodings_are_named(group):
    plain, p, size = plain_twin(group), group.modulus, group.element_size - 1
    xs = {pow(plain.y_squared(x), p // 2, p) == 1: x for x in range(1, 40)}
    good = points_with(group, [1, 0, 2]).to_bytes()
    assert good[size + 1 : 2 * size + 2] == bytes(size + 1)
    faults = [(prefix, xs[True]) for prefix in (0, 1, 4, 6, 0x82)]
    faults += [(2, xs[False]), (3, xs[False]), (2, p + xs[True]), (2, 256**size - 1), (1, 0)]
    for prefix, x in faults:
        with pytest.raises(InputError, match="item 4 is not a point"):
            group.decode_elements(good + bytes([prefix]) + x.to_bytes(size) + good)
    with pytest.raises(InputError, match="no multiple"):
        group.decode_elements(good[:-1])


def test_bad_coordinates_are_named(group):
    p, size = group.modulus, group.coordinate_size
    good = group.to_coordinates(points_with(group, [1, 0, 2]))
    x, y, ones = *numbers(good, size)[:2], 256**size - 1
    faults = [(0, 0), (x, 0), (x, y + 1), (x + p, y), (x, y + p), (ones, y), (x, ones), (p, p)]
    for fault in [*faults, (x + (128 << 8 * size - 8), y), (ones, ones - 1)]:
        bad = b"".join(number.to_bytes(size, "little") for number in fault)
        with pytest.raises(InputError, match="item 4 is not a point"):
            group.from_coordinates(good + bad + good + bad)
    with pytest.raises(InputError, match="no multiple"):
        group.from_coordinates(good[:-size])


def test_messages_take_the_first_x_that_is_a_point(group):
    plain, p, most = plain_twin(group), group.modulus, group.message_capacity
    messages = [b"", b"\0", b"\0a\0", b"\xff" * most, *(b"%d" % n for n in range(9))]
    points = group.vartime_embed(messages)
    assert group.extract(points) == group.extract(group.identity / points) == messages
    rows = numbers(group.to_coordinates(points), group.coordinate_size)
    for message, x, y in zip(messages, rows[::2], rows[1::2], strict=True):
        start = int.from_bytes(message + len(message).to_bytes(2) + b"\0")
        assert x == next(
            x for x in range(start, start + 256) if pow(plain.y_squared(x), p // 2, p) == 1
        )
        root = square_root(plain.y_squared(x), p)
        assert y in (root, p - root)
