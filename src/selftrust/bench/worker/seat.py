"""A party's key, port and roster for one run. The key is made here and stays here."""

import errno
import socket
from pathlib import Path
from typing import Any

from selftrust.errors import UsageError
from selftrust.net import Address, Card, Identity, Roster

from .control import Control


def take_seat(order: dict[str, Any], control: Control) -> tuple[Path, Path, str]:
    """Exchange cards, and give the party's folder, the roster's file and where to listen."""
    scratch, bind = Path(order["scratch"]), order["bind"]
    folder, roster = scratch / "party", scratch / "roster.toml"
    with _reserve_port(bind, order["ports"]) as reserved:
        host, port = order["address"].strip("[]"), reserved.getsockname()[1]
        own = Identity.generate(f"party-{order['party']}").save(folder, Address(host, port))
        spares = [
            Identity.generate(f"absent-{spare}").card(f"absent-{spare}.invalid:1")
            for spare in range(1, order["spares"] + 1)
        ]
        control.send({"cards": [card.to_toml() for card in (own, *spares)]})
        texts = control.receive()["cards"]
    files = [scratch / f"card-{number}.toml" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, encoding="utf-8")
    Roster(map(Card.load, files)).save(roster)
    return folder, roster, str(Address(bind, port) if bind else port)


def _reserve_port(bind: str | None, ports: list[int] | None) -> socket.socket:
    """Listen on a free port, so that no other party of this host chooses it."""
    family = socket.AF_INET6 if bind and ":" in bind else socket.AF_INET
    for port in [0] if ports is None else range(ports[0], ports[1] + 1):
        try:
            return socket.create_server((bind or "", port), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UsageError(f"cannot listen on {bind or 'any address'}: {error}") from None
    raise UsageError("every port in this host's `ports` is in use; give it more")
