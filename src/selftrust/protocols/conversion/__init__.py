"""From encrypted bits to shares, so that a program can compute on ballots without opening them."""

from selftrust.protocols.conversion.converting import to_shares

__all__ = ["to_shares"]
