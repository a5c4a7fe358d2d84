"""The parts of a definition that say who serves, when, and under which options."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from selftrust.errors import InputError, UsageError
from selftrust.net import Address, Roster
from selftrust.net.documents import Table, located, text_field
from selftrust.options import Options

LARGEST_DEFINITION = 1 << 28
AGREED = (
    "preprocessing",
    "group",
    "security",
    "paillier",
    "paillier_bits",
    "checks",
    "random_share",
)
"""The fields of `Options` that a definition fixes."""


def options_table(options: Options) -> dict[str, Any]:
    return {name: getattr(options, name) for name in AGREED}


def read_options(table: object) -> Options:
    if not isinstance(table, dict) or set(table) != set(AGREED):
        raise InputError(f"the options must have exactly the keys {', '.join(AGREED)}")
    try:
        return Options(**table)
    except UsageError as error:
        raise InputError(str(error)) from None


def server_tables(roster: Roster, addresses: Sequence[Address]) -> list[Table]:
    """Each card, with its HTTPS address if there are any."""
    if not addresses:
        return [card.to_table() for card in roster.cards]
    pairs = zip(roster.cards, addresses, strict=True)
    return [{**card.to_table(), "https": str(address)} for card, address in pairs]


def read_servers(
    tables: object, heading: str, *, https: bool = True
) -> tuple[Roster, list[Address]]:
    """Without `https`, the tables may all lack that key."""
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"each {heading} must be a table under the heading [[{heading}]]")
    addresses = []
    if https or any("https" in table for table in tables):
        for number, table in enumerate(tables, 1):
            with located(f"{heading} {number}"):
                addresses.append(Address.parse(text_field(table, "https")))
                del table["https"]
    return Roster.from_tables(tables), addresses


def check_addresses(roster: Roster, addresses: Sequence[Address]) -> None:
    taken = {card.address for card in roster.cards}
    for address in addresses:
        if address in taken:
            raise InputError(
                f"{address} is used twice; each server needs an HTTPS address of its own, "
                "apart from that of its card"
            )
        taken.add(address)


def in_utc(moment: object, key: str) -> datetime:
    if not isinstance(moment, datetime) or moment.tzinfo is None:
        raise InputError(f"{key} must be a time with its zone, as in 2030-01-31T12:00:00Z")
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise InputError(f"the {key} is out of range") from None
