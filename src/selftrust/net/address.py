"""Where a party can be reached."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self

from selftrust.errors import InputError

# Underscores are not legal in DNS, but container networks use them.
_LABEL = re.compile(r"(?!-)[a-z0-9_-]{1,63}(?<!-)")
_HOST_AND_PORT = re.compile(r"(?P<host>\[[^\]]*\]|[^:\[\]]*)(?::(?P<port>[^:]*))?")
_LONGEST_NAME = 253
_TOO_LONG = f"a host's name has at most {_LONGEST_NAME} characters"


@dataclass(frozen=True)
class Address:
    """A host and a port. `parse` gives the host in one spelling: ASCII, lower case, no brackets."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST:PORT, where HOST is a name, an IPv4 address or an IPv6 address in brackets."""
        host, port = split_address(text)
        if not host or port is None:
            raise InputError(f"{text!r} needs a host and a port, as in ann.example.org:9001")
        if is_ip_address(host) and ipaddress.ip_address(host).is_unspecified:
            raise InputError(f"{text!r} is no address that other parties can connect to")
        return cls(host, port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def split_address(text: str) -> tuple[str, int | None]:
    """The host and port of HOST:PORT, HOST or :PORT. What is left out is empty or None."""
    if len(text) > 4 * _LONGEST_NAME:  # The other errors would quote it all.
        raise InputError(_TOO_LONG)
    if "/" in text:
        raise InputError(f"{text!r} is not HOST:PORT; leave out any scheme and path")
    match = _HOST_AND_PORT.fullmatch(text.strip())
    if match is None:
        raise InputError(f"{text!r} is not HOST:PORT; an IPv6 address is written as [::1]:9001")
    host, port = match["host"], match["port"]
    if port is not None and not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 1 << 16):
        raise InputError(f"the port in {text!r} must be a number from 1 to 65535")
    try:
        return host and _canonical_host(host), None if port is None else int(port)
    except ValueError:
        raise InputError(f"{host!r} is neither a host name nor an IP address") from None


def _canonical_host(host: str) -> str:
    if host.startswith("["):
        if not re.fullmatch(r"[\w:.%-]+", host[1:-1], re.ASCII):
            raise ValueError
        return str(ipaddress.IPv6Address(host[1:-1]))
    if not host.isascii():
        import idna  # Python's own codec follows the rules of 2003, which turn ß into ss.

        host = idna.encode(host, uts46=True).decode()
    labels = host.lower().removesuffix(".").split(".")
    if labels[-1].isdigit():
        return str(ipaddress.IPv4Address(host))
    if len(".".join(labels)) > _LONGEST_NAME:
        raise InputError(_TOO_LONG)
    if not all(map(_LABEL.fullmatch, labels)):
        raise ValueError
    return host.lower()
