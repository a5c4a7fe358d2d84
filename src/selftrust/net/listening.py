"""The socket on which a party waits for its peers."""

import errno
import os
import socket

from selftrust.errors import InputError, UsageError
from selftrust.net.address import Address, split_address

_BACKLOG = 128


def open_listener(listen: str | None, card_port: int, flag: str = "--listen") -> socket.socket:
    """Listen at PORT, HOST or HOST:PORT. The defaults are every interface and the card's port."""
    text = "" if listen is None else str(listen)
    try:
        host, port = split_address(f":{text}" if text.isdigit() else text)
    except InputError as error:
        raise UsageError(f"{flag}: {error}") from None
    port = port or card_port
    try:
        return _bind(host, port)
    except OSError as error:
        place = Address(host, port) if host else f"port {port}"
        raise UsageError(f"cannot listen on {place}: {_explain(error, flag)}") from None


def _bind(host: str, port: int) -> socket.socket:
    if host:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    both = socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both else socket.AF_INET
    return socket.create_server(("", port), family=family, backlog=_BACKLOG, dualstack_ipv6=both)


def _explain(error: OSError, flag: str) -> str:
    if isinstance(error, socket.gaierror):
        return f"the name does not resolve; check {flag}"
    match error.errno:
        case errno.EADDRINUSE:
            return (
                "the port is in use\nStop the program that has it, which may be another "
                "selftrust command, such as `serve`, `run` or `check`, "
                f"or give {flag} another port."
            )
        case errno.EADDRNOTAVAIL:
            return f"that is not an address of this machine; check {flag}"
        case errno.EACCES:
            return "permission denied; use a port above 1023"
    return os.strerror(error.errno) if error.errno else str(error)
