"""Student's t distribution. SciPy would be a large dependency for this one function."""

import functools
import itertools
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
    # The fraction converges quickly for a small argument, and I_x(a, b) = 1 − I_y(b, a).
    if x < (a + 1) / (a + b + 2):
        return _incomplete_beta(x, y, a, b)
    return 1 - _incomplete_beta(y, x, b, a)


def _incomplete_beta(x: float, y: float, a: float, b: float) -> float:
    """I_x(a, b) = x^a y^b / (a B(a, b)) / (1 + d₁/(1 + d₂/(1 + …))), where y = 1 − x."""
    # Lentz's method: the ratios of successive numerators, and of successive denominators.
    fraction, upper, lower = 1.0, 1.0, math.inf
    for n in itertools.count(1):
        m = n // 2
        d = x * (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) / ((a + n - 1) * (a + n))
        upper, lower = 1 + d / upper, 1 + d / lower
        fraction *= upper / lower
        if n % 2 and abs(upper / lower - 1) < 1e-14:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log(y) - log_beta) / (a * fraction)
