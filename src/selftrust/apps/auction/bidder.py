"""A bidder's record of one auction: the sealed bid, its receipts, and the list that it is on."""

import base64
import hmac
from dataclasses import dataclass
from pathlib import Path

from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.terms import Bid
from selftrust.apps.deployment.client_folder import Receipts, beside_key
from selftrust.apps.deployment.keeping import keep, kept
from selftrust.clients import Answers, ClientKey, seal
from selftrust.errors import InputError, UsageError
from selftrust.groups import tuple_hash
from selftrust.net.documents import Format, base64_field, decode_text, located, text_field

_FORMAT = Format("selftrust-bid", 1)
_BID_FILE = "bid.toml"


@dataclass(frozen=True)
class SealedBid:
    name: str
    submission: bytes
    tag: bytes
    """With the bidder's private key, it tells whether a bid is this one. It shows nothing else."""


class Bidder:
    """A bidder who signs two bids may lose both, so the first is kept and no second is sent."""

    def __init__(self, definition: Definition, key_path: Path) -> None:
        """The record is beside the key, whose file or folder `key_path` is."""
        home = beside_key(key_path, "bids", "a bidder's folder comes from auction keygen")
        self._definition = definition
        self.folder = home / definition.fingerprint

    def sealed(self) -> SealedBid | None:
        data = kept(self.folder / _BID_FILE)
        return None if data is None else self._parse(data)

    def seal(self, key: ClientKey, bid: Bid) -> SealedBid:
        """The bid, sealed and on the disk. If one is there already, it must be the same."""
        definition = self._definition
        if definition.bidders.get(key.name) != key.public:
            how = "has another key in" if key.name in definition.bidders else "is no bidder in"
            raise InputError(f"{key.name} {how} this auction; only the keys of its list can bid")
        value = definition.terms.encode(bid)
        secret = key.private_key.private_numbers().private_value
        tag = tuple_hash("auction bid tag", secret, definition.event.digest, value)
        submission = seal(definition.event, key.name, value, key)
        table = {"name": key.name, "tag": _text(tag), "submission": _text(submission)}
        sealed = self._parse(keep(self.folder / _BID_FILE, _FORMAT.dumps(table).encode()))
        if not hmac.compare_digest(sealed.tag, tag):
            raise UsageError(
                f"{key.name} has sealed another bid in this auction, and a bid is final\n"
                "To send that one again, leave out the amount."
            )
        return sealed

    def send(self, sealed: SealedBid, wait: float) -> Answers:
        """Send the bid to every server, and keep the receipts."""
        return self._receipts(sealed).collect(sealed.name, self._definition.addresses, wait)

    def receipts(self, sealed: SealedBid) -> dict[int, bytes]:
        """Those that have been kept, by server."""
        return self._receipts(sealed).read("bid again")

    def keep_certificate(self, certificate: bytes) -> None:
        keep(self.folder / "certificate.bin", certificate)

    def _receipts(self, sealed: SealedBid) -> Receipts:
        return Receipts(self._definition.event, sealed.submission, self.folder / "receipt")

    def _parse(self, data: bytes) -> SealedBid:
        with located(self.folder / _BID_FILE):
            table = _FORMAT.loads(decode_text(data), ("name", "tag", "submission"))
            submission, tag = base64_field(table, "submission"), base64_field(table, "tag")
            return SealedBid(text_field(table, "name"), submission, tag)


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
