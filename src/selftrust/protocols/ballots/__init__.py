"""Encrypted rows from senders whom nobody trusts, with proofs that tie each row to its sender."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.protocols.ballots.rows import RowFormat
    from selftrust.protocols.ballots.validity import AtMost, Order, Validity

__all__ = ["AtMost", "Order", "RowFormat", "Validity"]

__getattr__, __dir__ = lazy.exports(
    __name__, {"rows": ("RowFormat",), "validity": ("AtMost", "Order", "Validity")}
)
