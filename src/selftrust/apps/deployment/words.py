"""Times and addresses as people give them, and the lines of a definition's summary."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from selftrust.errors import UsageError
from selftrust.net import Address, Roster
from selftrust.net.documents import located

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}

ASK_AGAIN = (
    "If they are still at work, try again with a longer --wait. "
    "If their --linger has run out, ask them to run serve again."
)
"""For a client that gets no result after the deadline, and cannot tell which is the case."""


def parse_time(text: str, now: datetime, flag: str) -> datetime:
    """A time such as "2030-01-31T12:00Z", local if it has no zone, or a span such as "90m"."""
    text = text.strip()
    try:
        if span := re.fullmatch(r"\+?([0-9]+) ?([smhd])", text):
            moment = now + timedelta(seconds=int(span[1]) * _UNITS[span[2]])
        elif ":" in text:  # A bare date could mean its first moment or its last.
            moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
        else:
            raise ValueError
        moment = moment.astimezone(UTC).replace(microsecond=0)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{flag} takes a date and time, as in 2030-01-31T12:00+01:00, or a span from now, "
            f"as in 90s, 10m, 2h or 7d; not {text!r}"
        ) from None
    return moment


def parse_deadline(text: str, now: datetime, flag: str = "--deadline") -> datetime:
    """As `parse_time`, for a time that is still to come."""
    if (deadline := parse_time(text, now, flag)) <= now:
        raise UsageError(f"{flag} {text.strip()} has passed")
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


def time_text(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"


def server_rows(heading: str, roster: Roster, addresses: Sequence[Address]) -> dict[str, str]:
    places = [f" at {address}" for address in addresses] or [""] * len(roster)
    return {
        f"{heading} {number}": f"{card.name}{place}, key {card.fingerprint.hex()}"
        for number, (card, place) in enumerate(zip(roster.cards, places, strict=True), 1)
    }


def aligned(rows: Mapping[str, str]) -> str:
    """Further lines of a text stand under its first."""
    lines = (f"{label + ':':<13}{text}" for label, text in rows.items())
    return "\n".join(line.replace("\n", "\n" + " " * 13) for line in lines)
