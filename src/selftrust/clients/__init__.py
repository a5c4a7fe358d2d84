"""Outside clients: they share an input to the servers with one message, and go offline."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.clients.https.limits import Limits
    from selftrust.clients.https.sending import Answers, fetch, fetch_async, send, send_async
    from selftrust.clients.https.site import Site, serve
    from selftrust.net import Roster, load_identity
    from selftrust.protocols.clients.certificate import Listing, check_certificate
    from selftrust.protocols.clients.desk import Desk
    from selftrust.protocols.clients.envelope import Refused
    from selftrust.protocols.clients.event import Event
    from selftrust.protocols.clients.inbox import Inbox
    from selftrust.protocols.clients.keys import ClientKey
    from selftrust.protocols.clients.receipts import check_receipt
    from selftrust.protocols.clients.replies import read_replies
    from selftrust.protocols.clients.roll import Roll
    from selftrust.protocols.clients.shares import seal

__all__ = [
    "Answers",
    "ClientKey",
    "Desk",
    "Event",
    "Inbox",
    "Limits",
    "Listing",
    "Refused",
    "Roll",
    "Roster",
    "Site",
    "check_certificate",
    "check_receipt",
    "fetch",
    "fetch_async",
    "load_identity",
    "read_replies",
    "seal",
    "send",
    "send_async",
    "serve",
]

_HOMES = {
    "https.limits": ("Limits",),
    "https.sending": ("Answers", "fetch", "fetch_async", "send", "send_async"),
    "https.site": ("Site", "serve"),
    ".net": ("Roster", "load_identity"),
    ".protocols.clients.certificate": ("Listing", "check_certificate"),
    ".protocols.clients.desk": ("Desk",),
    ".protocols.clients.envelope": ("Refused",),
    ".protocols.clients.event": ("Event",),
    ".protocols.clients.inbox": ("Inbox",),
    ".protocols.clients.keys": ("ClientKey",),
    ".protocols.clients.receipts": ("check_receipt",),
    ".protocols.clients.replies": ("read_replies",),
    ".protocols.clients.roll": ("Roll",),
    ".protocols.clients.shares": ("seal",),
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES)
