"""A definition in people's words: the arguments that make one, and the summary of one."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.report import amount
from selftrust.errors import UsageError
from selftrust.net import Address, Roster
from selftrust.net.documents import located
from selftrust.wording import counted

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_deadline(text: str, now: datetime) -> datetime:
    """A time such as "2030-01-31T12:00Z", local if it has no zone, or a span such as "90m"."""
    text = text.strip()
    try:
        if span := re.fullmatch(r"\+?([0-9]+) ?([smhd])", text):
            deadline = now + timedelta(seconds=int(span[1]) * _UNITS[span[2]])
        elif ":" in text:  # A bare date could mean its first moment or its last.
            deadline = datetime.fromisoformat(text.replace(" UTC", "Z"))
        else:
            raise ValueError
        deadline = deadline.astimezone(UTC).replace(microsecond=0)
    except (ValueError, OverflowError):
        raise UsageError(
            "--deadline takes a date and time, as in 2030-01-31T12:00+01:00, or a span from now, "
            f"as in 90s, 10m, 2h or 7d; not {text!r}"
        ) from None
    if deadline <= now:
        raise UsageError(f"--deadline {text} has passed")
    return deadline


def parse_addresses(values: Sequence[str], roster: Roster) -> list[Address]:
    """HOST:PORT for each server. A bare port is on the card's host, and may stand for all."""
    items = [item.strip() for value in values for item in value.split(",")]
    if len(items) == 1 and items[0].isdigit():
        items *= len(roster)
    if len(items) != len(roster):
        raise UsageError(
            f"--https needs an address for each of the {len(roster)} servers, in the roster's "
            "order, or one port for all"
        )
    hosts = [str(card.address).rpartition(":")[0] for card in roster.cards]
    with located("--https"):
        return [
            Address.parse(f"{host}:{item}" if item.isdigit() else item)
            for host, item in zip(hosts, items, strict=True)
        ]


def summary(definition: Definition) -> str:
    terms, decimals = definition.terms, definition.decimals
    units = f", {counted(terms.units, 'unit')}" if terms.rule == "uniform-price" else ""
    rows = {
        "Auction": definition.name,
        "Rule": f"{terms.rule}{units}, reserve {amount(terms.reserve, decimals)}",
        "Prices": f"{amount(0, decimals)} to {amount((1 << terms.bits) - 1, decimals)}",
    }
    if terms.quantity_bits:
        rows["Quantities"] = f"up to {(1 << terms.quantity_bits) - 1:,}"
    rows |= {
        "Deadline": definition.closing_time,
        "Bidders": f"{len(definition.bidders):,}",
        "Triples": definition.options.preprocessing,
    }
    servers = zip(definition.roster.cards, definition.addresses, strict=True)
    for number, (card, address) in enumerate(servers, 1):
        rows[f"Server {number}"] = f"{card.name} at {address}, key {card.fingerprint.hex()}"
    rows["Fingerprint"] = definition.fingerprint
    return "\n".join(f"{label + ':':<13}{text}" for label, text in rows.items())
