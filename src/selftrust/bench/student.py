"""Student's t distribution. SciPy would be a large dependency for this one function."""

import functools
import math


@functools.lru_cache(maxsize=1024)
def critical_value(confidence: float, freedom: float) -> float:
    """The t for which P(|T| ≤ t) = `confidence`. The degrees of freedom need not be whole."""
    low, high = 0.0, 1.0
    while _both_tails(high, freedom) > 1 - confidence:
        low, high = high, 2 * high
    for _ in range(48):
        middle = (low + high) / 2
        if _both_tails(middle, freedom) > 1 - confidence:
            low = middle
        else:
            high = middle
    return high


def _both_tails(t: float, freedom: float) -> float:
    x, y = freedom / (freedom + t * t), t * t / (freedom + t * t)
    a, b = freedom / 2, 0.5
    # The series is quick for a small argument, and I_x(a, b) = 1 − I_y(b, a).
    if x < (a + 1) / (a + b + 2):
        return _incomplete_beta(x, y, a, b)
    return 1 - _incomplete_beta(y, x, b, a)


def _incomplete_beta(x: float, y: float, a: float, b: float) -> float:
    """I_x(a, b) = x^a y^b F(a + b, 1; a + 1; x) / (a B(a, b)), where y = 1 − x."""
    total, term, n = 0.0, 1.0, 0
    while term > total * 1e-17:
        total += term
        term *= x * (a + b + n) / (a + 1 + n)
        n += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return total * math.exp(a * math.log(x) + b * math.log(y) - log_beta) / a
