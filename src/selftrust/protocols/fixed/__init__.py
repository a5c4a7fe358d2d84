"""Secret fixed-point numbers."""

from selftrust.protocols.fixed.secure_fixed import SecureFixed

__all__ = ["SecureFixed"]
