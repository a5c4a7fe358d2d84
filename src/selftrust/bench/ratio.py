"""The ratio of two sets of runs, with its confidence interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from selftrust.bench.student import critical_value
from selftrust.bench.summary import Summary, summarise

_LARGEST_LOGARITHM = 700


@dataclass(frozen=True)
class Ratio:
    a: float
    b: float
    """The geometric means, or the ordinary ones if any value is not positive."""
    value: float | None
    """b / a. It is infinite if only a is zero, and None if either is negative."""
    low: float | None = None
    high: float | None = None
    """There is no interval with one run on a side, or a value that is not positive."""


def ratio(a: Sequence[float], b: Sequence[float], confidence: float) -> Ratio:
    """Welch's interval for the difference of the mean logarithms, carried back."""
    if min(*a, *b) <= 0:
        before, after = _summary(a).mean, _summary(b).mean
        if min(before, after) < 0:
            return Ratio(before, after, None)
        return Ratio(before, after, after / before if before else math.inf if after else 1.0)
    x, y = (_summary([math.log(value) for value in side]) for side in (a, b))
    # What never varies, such as a count of rounds, is kept exactly.
    before = math.exp(x.mean) if x.deviation else a[0]
    after = math.exp(y.mean) if y.deviation else b[0]
    value = after / before
    if x.deviation is None or y.deviation is None:
        return Ratio(before, after, value)
    u, v = x.deviation**2 / x.count, y.deviation**2 / y.count
    if u + v == 0:
        return Ratio(before, after, value, value, value)
    freedom = (u + v) ** 2 / (u**2 / (x.count - 1) + v**2 / (y.count - 1))
    margin = critical_value(confidence, freedom) * math.sqrt(u + v)
    factor = math.exp(min(margin, _LARGEST_LOGARITHM))
    return Ratio(before, after, value, value / factor, value * factor)


def _summary(values: Sequence[float]) -> Summary:
    summary = summarise(values)
    assert summary is not None
    return summary
