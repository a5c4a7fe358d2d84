"""Making ahead the material that `rt.preprocess` does not offer.

This reaches into the runtime. A revision whose insides differ makes the material on demand, and
that shows under the preprocessing phase.
"""

import contextlib

from selftrust import Runtime


async def prepare_inputs(rt: Runtime, count: int) -> None:
    """A random share for each value."""
    with contextlib.suppress(ImportError, AttributeError):
        from selftrust.runtime.material import Needs

        await rt._scheduler.reserve(Needs(randoms=count))


async def prepare_comparisons(rt: Runtime, count: int, bits: int) -> None:
    """Triples, random bits and masks."""
    with contextlib.suppress(ImportError, AttributeError):
        from selftrust.protocols.integers.comparison import IsNonNegative

        await rt._scheduler.reserve(IsNonNegative(bits).needs(rt._scheduler.party, count))
