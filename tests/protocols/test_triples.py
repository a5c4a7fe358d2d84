from fractions import Fraction
from math import comb

import pytest

from selftrust import SecurityWarning, UsageError
from selftrust.protocols import leak_tolerant_mul, random_triple, triple_gen, triple_test
from selftrust.protocols.triples import bits, distilled, insecure
from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.plan import Plan, plan_batch
from selftrust.runtime.material import Needs, Triple
from tests.parties import GROUP, SMALL, P, agreed, run


def check_triples(n, make, count, **options):
    async def main(rt):
        return await rt.open(list(await make(rt, count)))

    a, b, c = agreed(n, main, **options)
    assert c == [x * y % P for x, y in zip(a, b, strict=True)]
    assert len({*a, *b}) == 2 * count
    assert min(a + b) > 2**200


@pytest.mark.parametrize("paillier", ["subgroup", "main"])
@pytest.mark.parametrize("make", [triple_gen, triple_test, random_triple])
def test_the_papers_protocols_give_triples(make, paillier):
    check_triples(3, make, 3, **SMALL, paillier=paillier)


@pytest.mark.parametrize(
    "options",
    [{"random_share": "fpp"}, {"checks": "eager"}, {"paillier_bits": 1031}, {"without": [1]}],
    ids=str,
)
def test_random_triple_under_other_options(options):
    check_triples(3, random_triple, 2, **SMALL | options)


@pytest.mark.services
def test_nine_parties():
    check_triples(9, random_triple, 1, **SMALL)


def test_default_security_and_keys(recwarn):
    check_triples(2, random_triple, 1, preprocessing="distilled")
    assert not [warning for warning in recwarn if warning.category is SecurityWarning]


@pytest.mark.services
def test_the_largest_keys():
    check_triples(2, triple_gen, 1, paillier_bits=4096)


@pytest.mark.parametrize("options", [{"security": 39}, {"paillier_bits": 2047}])
def test_weaker_settings_are_warned_of(options):
    async def main(rt):
        pass

    with pytest.warns(SecurityWarning, match="below"):
        run(2, main, preprocessing="distilled", **options)


@pytest.mark.parametrize("parameters", [{"d": 0, "lam": 1}, {"d": 2}, {"lam": 0.5}])
def test_the_papers_parameters_can_be_given(parameters):
    check_triples(2, lambda rt, count: random_triple(rt, count, **parameters), 2, **SMALL)


@pytest.mark.parametrize("parameters", [{"d": 0}, {"d": -1}, {"lam": 0}, {"count": 0}])
def test_parameters_that_cannot_work_are_refused(parameters):
    with pytest.raises(UsageError):
        run(2, lambda rt: random_triple(rt, **parameters))


@pytest.mark.parametrize("d", [0, 1, 4])
def test_leak_tolerant_multiplication(d):
    async def main(rt):
        x, y = rt.input(1, [3, -4], shape=2), rt.input(2, 5)
        products = [leak_tolerant_mul(rt, x, y, d), leak_tolerant_mul(rt, y, y, d)]
        return await rt.open(products), rt.stats.online.triples

    assert agreed(3, main) == ([[15, P - 20], 25], 3 * (2 * d + 1))


def test_a_large_request_is_cut_into_even_batches(monkeypatch):
    plans, distill = [], distilled.distill
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(8, 1000, largest=4))
    monkeypatch.setattr(
        distilled, "distill", lambda p, plan, *rest: plans.append(plan) or distill(p, plan, *rest)
    )
    run(2, lambda rt: rt.preprocess(triples=9), **SMALL)
    assert plans == [plan_batch(3, SMALL["security"])] * 3 * 2


def test_random_bits_are_bits_and_a_zero_square_is_discarded(monkeypatch):
    async def replenish(self, party, needs, *, foreseen):
        dealer = insecure._Dealer(party, b"fixed")
        a = GROUP.concatenate_scalars([GROUP.zeros(1), dealer._uniform(200)()])
        b = dealer._uniform(201)()
        triples = Triple(lambda: a, lambda: b, lambda: a * b).map(dealer._deal)
        made = await bits.random_bits(party, triples)
        opened.append((await party.opener.open_verified(party.share(made))).to_ints())
        expected[:] = [int(value <= P // 2) for value in a[1:].to_ints()]
        dealer.supply(Needs(bits=1))

    opened, expected = [], []
    monkeypatch.setattr(insecure.InsecureSource, "replenish", replenish)
    run(2, lambda rt: rt.preprocess(random_bits=1))
    assert opened == [expected] * 2
    assert 70 < sum(expected) < 130


@pytest.mark.parametrize(
    ("count", "degree", "opened"),
    [(30, 9, 252), (10**3, 5, 1992), (10**4, 4, 7877), (10**5, 3, 65910), (10**6, 3, 116134)],
)
def test_plans_for_40_bits_match_the_reference_table(count, degree, opened):
    assert plan_batch(count, 40) == Plan(count, degree, opened)


def chance(count, degree, opened):
    """The bound, term by term."""
    size = 2 * degree + 1
    kept = size * count

    def overfull(t):
        ways = sum(comb(t, j) * comb(kept - t, size - j) for j in range(degree + 1, size + 1))
        return min(1, Fraction(count * ways, comb(kept, size)))

    return max(
        Fraction(comb(kept, t), comb(kept + opened, t)) * overfull(t) for t in range(1, kept + 1)
    )


@pytest.mark.parametrize("security", [1, 8, 40, 56])
@pytest.mark.parametrize("count", [1, 2, 13])
def test_a_plan_just_reaches_its_security(count, security):
    plan = plan_batch(count, security)
    limit = Fraction(1, 2**security)
    assert chance(count, plan.degree, plan.opened) <= limit
    assert chance(count, plan.degree, plan.opened - 1) > limit
