"""An auction's definition: the one public file that its servers and bidders all have."""

import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from selftrust.apps.auction.report import amount
from selftrust.apps.auction.terms import Terms
from selftrust.clients import Event, Roll
from selftrust.errors import InputError, UsageError
from selftrust.net import Address, Roster
from selftrust.net.card import checked_name
from selftrust.net.documents import (
    Format,
    StrPath,
    Table,
    located,
    read_text,
    text_field,
    write_new,
)
from selftrust.options import Options

MAX_DECIMALS = 18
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

_FORMAT = Format("selftrust-auction", 1, cure="give the file that `auction create` wrote")
_KEYS = ("name", "nonce", "deadline", "decimals", "terms", "options", "server", "bidders")
_LARGEST_FILE = 1 << 28


@dataclass(frozen=True)
class Definition:
    name: str
    roster: Roster
    addresses: Sequence[Address]
    """Where each server takes bids over HTTPS."""
    bidders: Roll
    """A tie goes to the earlier one."""
    deadline: datetime
    terms: Terms
    decimals: int = 2
    """A price of 1 in `terms` is an amount of 10^−decimals."""
    options: Options = field(default_factory=Options)
    nonce: str = field(default_factory=lambda: os.urandom(16).hex())
    """It keeps the bids of one auction from counting in another that is otherwise the same."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", checked_name(self.name))
        check_decimals(self.decimals)
        if not self.bidders:
            raise InputError("an auction needs at least one bidder")
        if not isinstance(self.deadline, datetime) or self.deadline.tzinfo is None:
            raise InputError("deadline must be a time with its zone, as in 2030-01-31T12:00:00Z")
        try:
            object.__setattr__(self, "deadline", self.deadline.astimezone(UTC))
        except OverflowError:
            raise InputError("the deadline is out of range") from None
        taken = {card.address for card in self.roster.cards}
        for address in self.addresses:
            if address in taken:
                raise InputError(
                    f"{address} is used twice; each server needs an HTTPS address of its own, "
                    "apart from that of its card"
                )
            taken.add(address)

    @cached_property
    def event(self) -> Event:
        """Its digest, to which every bid is bound, covers all of this but the addresses."""
        table = self._settings() | {"deadline": self.deadline.isoformat()}
        terms = json.dumps([_FORMAT.name, _FORMAT.version, table], sort_keys=True).encode()
        group, bits = self.options.group, self.terms.width
        return Event(self.roster, self.name, bits=bits, group=group, roll=self.bidders, terms=terms)

    @property
    def fingerprint(self) -> str:
        return self.event.digest.hex()

    @property
    def closing_time(self) -> str:
        return f"{self.deadline:%Y-%m-%d %H:%M:%S} UTC"

    def seconds_left(self) -> float:
        """Until the deadline, by this machine's clock. After it, they are negative."""
        return self.deadline.timestamp() - time.time()

    def save(self, path: StrPath) -> None:
        """An existing file is never replaced: its nonce could not be made again."""
        servers = [
            {**card.to_table(), "https": str(address)}
            for card, address in zip(self.roster.cards, self.addresses, strict=True)
        ]
        table = {"name": self.name, "deadline": self.deadline, **self._settings()}
        table |= {"server": servers, "bidders": self.bidders.to_table()}
        write_new(Path(path), _FORMAT.dumps(table), 0o644)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        text = read_text(path, _LARGEST_FILE)
        with located(path):
            table = _FORMAT.loads(text, _KEYS)
            for key in _KEYS:
                if key not in table:
                    raise InputError(f"{key} is missing")
            return cls(
                text_field(table, "name"),
                *_servers(table["server"]),
                Roll.from_table(table["bidders"]),
                table["deadline"],
                Terms.from_table(table["terms"]),
                table["decimals"],
                _options(table["options"]),
                text_field(table, "nonce"),
            )

    def _settings(self) -> dict[str, Any]:
        return {
            "nonce": self.nonce,
            "decimals": self.decimals,
            "terms": self.terms.to_table(),
            "options": {name: getattr(self.options, name) for name in AGREED},
        }


def check_decimals(decimals: object) -> None:
    if type(decimals) is not int or not 0 <= decimals <= MAX_DECIMALS:
        raise InputError(f"decimals must be a whole number from 0 to {MAX_DECIMALS}")


def price_of(value: Decimal, decimals: int, bits: int, what: str) -> int:
    """An amount as a whole number of the smallest unit. It is never rounded, or quoted."""
    most = amount((1 << bits) - 1, decimals)
    if not 0 <= value <= Decimal(most):
        raise InputError(f"{what} must be from 0 to {most}")
    price = Fraction(value) * 10**decimals
    if price.denominator > 1:
        raise InputError(f"{what} must be a multiple of {amount(1, decimals)}")
    return int(price)


def _servers(tables: object) -> tuple[Roster, list[Address]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError("each server must be a table under the heading [[server]]")
    addresses = []
    for number, table in enumerate(tables, 1):
        with located(f"server {number}"):
            addresses.append(Address.parse(text_field(table, "https")))
            del table["https"]
    return Roster.from_tables(tables), addresses


def _options(table: Table) -> Options:
    if not isinstance(table, dict) or set(table) != set(AGREED):
        raise InputError(f"the options must have exactly the keys {', '.join(AGREED)}")
    try:
        return Options(**table)
    except UsageError as error:
        raise InputError(str(error)) from None
