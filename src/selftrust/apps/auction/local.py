"""A file's auctions on this machine: a process for each server, and the bidders as clients.

Only the launcher has the bids. A server gets the events and the sealed submissions.
"""

import dataclasses
import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any, TypedDict

from selftrust.apps.auction.fitting import Sale
from selftrust.apps.auction.rules import decide
from selftrust.apps.auction.terms import Outcome, Side, Terms
from selftrust.clients import ClientKey, Event, Refused, check_certificate, check_receipt, seal
from selftrust.errors import CheatingDetected, PeerLost, VerificationError
from selftrust.launch.job import Job
from selftrust.launch.observer import Observer
from selftrust.launch.processes import run_for_roster
from selftrust.net import Roster
from selftrust.net.members import session_members
from selftrust.options import Options
from selftrust.runtime import Runtime

_SEALING, _ACCEPTING = "Sealing bids", "Accepting bids"
_BATCH = 500


@dataclass(frozen=True)
class _Sealed:
    event: Event
    submissions: dict[str, bytes]

    def to_json(self) -> dict[str, Any]:
        submissions = {name: _text(data) for name, data in self.submissions.items()}
        return {"event": self.event.to_bytes().decode(), "submissions": submissions}

    @staticmethod
    def from_json(table: dict[str, Any]) -> "_Sealed":
        submissions = {name: b64decode(text) for name, text in table["submissions"].items()}
        return _Sealed(Event.from_bytes(table["event"].encode()), submissions)


class _Report(TypedDict):
    """A server's, of one auction."""

    receipts: list[str]
    certificate: str
    outcome: tuple[list[str], list[int], list[Side], int | None]


def run_sale(
    sale: Sale, servers: int, options: Options, observer: Observer
) -> dict[str | None, Outcome]:
    """The outcome of each auction, once every bidder has checked the receipts and the list."""
    # A file's names can be any text, and a roll's cannot, so the servers know bidders by number.
    names = dict.fromkeys(name for bids in sale.auctions.values() for name in bids)
    keys = {name: ClientKey.generate(f"bidder-{k}") for k, name in enumerate(names, 1)}
    sealed: list[_Sealed] = []

    def payloads(roster: Roster) -> list[Any]:
        sealed.extend(_seal_all(sale, keys, roster, options, observer))
        return [[auction.to_json() for auction in sealed]] * servers

    entry = f"{__name__}:{server.__name__}"
    results = run_for_roster(entry, servers, payloads, options, observer, list[_Report])
    for party, result in results.items():
        if len(result) != len(sealed):
            raise _unreadable(party)
    real_names = {key.name: name for name, key in keys.items()}
    outcomes = {}
    for k, (name, auction) in enumerate(zip(sale.auctions, sealed, strict=True)):
        outcome = _checked(auction, {party: result[k] for party, result in results.items()})
        winners = tuple(real_names[winner] for winner in outcome.winners)
        outcomes[name] = dataclasses.replace(outcome, winners=winners)
    return outcomes


def _seal_all(
    sale: Sale, keys: dict[str, ClientKey], roster: Roster, options: Options, observer: Observer
) -> list[_Sealed]:
    terms, sealed, done = sale.terms, [], 0
    total = sum(map(len, sale.auctions.values()))
    for number, bids in enumerate(sale.auctions.values(), 1):
        event = Event(
            roster,
            f"auction-{number}",
            bits=terms.width,
            group=options.group,
            servers=session_members(len(roster), options.without),
            roll={keys[name].name: keys[name].public for name in bids},
            terms=json.dumps(terms.to_table()).encode(),
        )
        submissions = {}
        for name, bid in bids.items():
            key = keys[name]
            submissions[key.name] = seal(event, key.name, terms.encode(bid), key)
            observer.progress(_SEALING, (done := done + 1) / total)
        sealed.append(_Sealed(event, submissions))
    return sealed


def _checked(auction: _Sealed, reports: dict[int, _Report]) -> Outcome:
    event = auction.event
    for party, report in reports.items():
        try:
            for data, receipt in zip(auction.submissions.values(), report["receipts"], strict=True):
                if check_receipt(event, data, b64decode(receipt)) != party:
                    raise VerificationError("the receipt is another server's")
            listed = check_certificate(event, b64decode(report["certificate"]))
            if listed.names != list(auction.submissions):
                raise VerificationError("a bidder is missing from the list")
            winners, quantities, sides, _ = report["outcome"]
            trades = list(zip(winners, quantities, sides, strict=True))
            if any(winner not in auction.submissions for winner, *_ in trades):
                raise VerificationError("a winner has not bid")
        except ValueError:
            raise _unreadable(party) from None
        except VerificationError as error:
            raise CheatingDetected(f"party {party}: {error}", [party]) from None
    first, *others = (report["outcome"] for report in reports.values())
    if any(other != first for other in others):
        raise CheatingDetected("the servers disagree on the winners or the price")
    winners, quantities, sides, price = first
    return Outcome(tuple(winners), tuple(quantities), tuple(sides), price)


def _unreadable(party: int) -> PeerLost:
    return PeerLost(f"party {party} gave a result that cannot be read", [party])


def server(payload: list[dict[str, Any]]) -> Job:
    auctions = [_Sealed.from_json(table) for table in payload]
    total = sum(len(auction.submissions) for auction in auctions)

    async def main(rt: Runtime) -> list[dict[str, Any]]:
        inboxes = [rt.inbox(auction.event) for auction in auctions]
        receipts: list[list[str]] = [[] for _ in auctions]
        done = 0
        for inbox, auction, given in zip(inboxes, auctions, receipts, strict=True):
            waiting = list(auction.submissions.items())
            for start in range(0, len(waiting), _BATCH):
                answers = await inbox.accept_many(waiting[start : start + _BATCH])
                given += map(_receipt_text, answers)
                rt._session.progress(_ACCEPTING, (done := done + len(answers)) / total)
        await rt.gather(*(inbox.close() for inbox in inboxes))
        outcomes = await rt.gather(
            *(decide(rt, _terms_of(inbox.event), inbox.names, inbox.bits) for inbox in inboxes)
        )
        return [
            {
                "receipts": given,
                "certificate": _text(inbox.certificate),
                "outcome": dataclasses.astuple(outcome),
            }
            for inbox, given, outcome in zip(inboxes, receipts, outcomes, strict=True)
        ]

    return Job(main, "auctions of a file")


def _terms_of(event: Event) -> Terms:
    return Terms.from_table(json.loads(event.terms))


def _receipt_text(answer: bytes | Refused) -> str:
    if isinstance(answer, Refused):
        raise answer
    return _text(answer)


def _text(data: bytes) -> str:
    return b64encode(data).decode()
