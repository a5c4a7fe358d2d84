# The instance methods of this class are those of the protocol in selftrust.groups.vectors.

from collections.abc import Sequence

from selftrust.groups import vectors

class Elements:
    @staticmethod
    def generator() -> vectors.Elements: ...
    @staticmethod
    def from_uniform_bytes(data: bytes) -> vectors.Elements: ...
    @staticmethod
    def decode(data: bytes) -> vectors.Elements: ...
    @staticmethod
    def concatenate(parts: Sequence[vectors.Elements]) -> vectors.Elements: ...
    @staticmethod
    def vartime_power_product(
        parts: Sequence[vectors.Elements], exponents: vectors.Scalars, /
    ) -> vectors.Elements: ...
