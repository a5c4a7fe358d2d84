"""Secret integers of known range, and their comparison."""

from selftrust.protocols.integers.indexing import lookup
from selftrust.protocols.integers.ordering import maximum, minimum, sort
from selftrust.protocols.integers.secure_int import SecureInt
from selftrust.protocols.integers.zero_test import open_is_zero

__all__ = ["SecureInt", "lookup", "maximum", "minimum", "open_is_zero", "sort"]
