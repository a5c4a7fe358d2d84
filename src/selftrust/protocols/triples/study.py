"""The paper's four triple protocols, callable from a program, for study and benchmarks.

They use the session's Paillier settings whatever its source of material is. Like any operation
they run all recorded work when awaited, and their cost is booked under preprocessing.
"""

import math
import operator
from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from twisted.internet.defer import Deferred

from selftrust.errors import UsageError
from selftrust.protocols.triples.distill import distill, distillation_cost, tolerant_multiply
from selftrust.protocols.triples.generate import generate, generation_cost, sacrifice
from selftrust.protocols.triples.keys import fresh_keys
from selftrust.protocols.triples.meter import Meter, making
from selftrust.protocols.triples.plan import Plan, plan_batch
from selftrust.runtime import Runtime, Secret, Share
from selftrust.runtime.committed import Committed
from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs, Triple
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing
from selftrust.runtime.tensor import Tensor


def triple_gen(rt: Runtime, count: int = 1) -> Deferred[Triple[Share]]:
    """TripleGen: `count` raw triples. A cheater can make them wrong, or learn them."""
    return _make(rt, _Generate(tested=False), count)


def triple_test(rt: Runtime, count: int = 1) -> Deferred[Triple[Share]]:
    """TripleTest: `count` correct triples, from two raw ones each. A cheater can learn them."""
    return _make(rt, _Generate(tested=True), count)


def random_triple(
    rt: Runtime, count: int = 1, *, d: int | None = None, lam: float | Fraction | None = None
) -> Deferred[Triple[Share]]:
    """RandomTriple: `count` triples that are correct and secret, as one batch.

    A bucket has 2d + 1 triples, and `lam` tests are opened for each that is kept. What is left
    out is chosen to reach the session's security level with the fewest tests. With both given,
    the level plays no part.
    """
    count, security = _at_least(1, count, "count"), rt._session.options.security
    d = None if d is None else _at_least(0, d, "d")
    if lam is None:
        return _make(rt, _Distill(plan_batch(count, security, d)), count)
    if not 0 < lam < math.inf:
        raise UsageError(f"lam must be a positive number, not {lam!r}")
    for degree in range(4 * security + 1) if d is None else [d]:
        plan = Plan(count, degree, math.ceil(Fraction(str(lam)) * (2 * degree + 1) * count))
        if d is not None or plan.achieves(security):
            return _make(rt, _Distill(plan), count)
    raise UsageError(f"lam = {lam} cannot reach {security} bits of security; raise it")


def leak_tolerant_mul(rt: Runtime, x: Secret, y: Secret, d: int = 1) -> Share:
    """LTMul: the product of `x` and `y`, still secret if `d` of its triples have leaked.

    It takes one round, and 2d + 1 triples and 2d random shares an element.
    """
    if not isinstance(x, Secret) or not isinstance(y, Secret):
        raise UsageError("leak_tolerant_mul multiplies two secrets")
    left = Tensor.of(rt._scheduler, x._tensor)
    return Share(left.apply(_TolerantMul(_at_least(0, d, "d")), y._tensor))


def _at_least(least: int, value: int, name: str) -> int:
    if operator.index(value) < least:
        raise UsageError(f"{name} must be at least {least}, not {value}")
    return operator.index(value)


class _MakesTriples(Operation):
    preprocesses = True

    async def run(self, party: Party, size: int, /, *operands: Any) -> Sharing:
        return Sharing.concatenate([*party.share_triple(await self.make(party, size // 3))])

    @abstractmethod
    async def make(self, party: Party, count: int) -> Triple[Committed]: ...


def _make(rt: Runtime, operation: _MakesTriples, count: int) -> Deferred[Triple[Share]]:
    shape = (3, _at_least(1, count, "count"))
    triple = Triple(*Share(Tensor.produce(rt._scheduler, operation, (), shape)))
    return rt._scheduler.result(lambda: triple)


@dataclass(frozen=True, eq=False)
class _Generate(_MakesTriples):
    tested: bool

    async def make(self, party: Party, count: int) -> Triple[Committed]:
        calls = 2 * count if self.tested else count
        meter = Meter(party, f"running TripleGen {calls:,} times", generation_cost(party, calls))
        async with fresh_keys(party) as keys:
            triples = (await generate(party, keys, calls, meter)).triples
        meter.finish()
        return await sacrifice(party, triples) if self.tested else triples


@dataclass(frozen=True, eq=False)
class _Distill(_MakesTriples):
    plan: Plan

    async def make(self, party: Party, count: int) -> Triple[Committed]:
        meter = Meter(party, making(count), distillation_cost(party, self.plan))
        triples = await distill(party, self.plan, meter)
        meter.finish()
        return triples


@dataclass(frozen=True)
class _TolerantMul(Operation):
    degree: int

    def needs(self, party: Party, size: int) -> Needs:
        return Needs(triples=(2 * self.degree + 1) * size, randoms=2 * self.degree * size)

    async def run(self, party: Party, size: int, /, *operands: Sharing) -> Sharing:
        needs = self.needs(party, size)
        coefficients = party.share(party.stock.randoms.take(needs.randoms))
        x, y = operands
        return await tolerant_multiply(party, x, y, coefficients, party.take_triples(needs.triples))
