"""Protocols that plug into the runtime. Those of the Orlandi paper are public under its names."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.protocols.triples.study import (
        leak_tolerant_mul,
        random_triple,
        triple_gen,
        triple_test,
    )
    from selftrust.runtime.material import Triple

__all__ = ["Triple", "leak_tolerant_mul", "random_triple", "triple_gen", "triple_test"]

# Verifying a record needs neither the runtime nor Twisted.
__getattr__, __dir__ = lazy.exports(__name__, {"triples.study": __all__}, ("mixnet", "triples"))
