"""The campaign's hosts."""

import dataclasses
import re
from collections.abc import Sequence

from selftrust.bench.campaign.node import Node, refuse_unknown
from selftrust.bench.host import Host
from selftrust.net.address import is_ip_address, split_address

_KEYS = [field.name for field in dataclasses.fields(Host)]
_MOST_SLOTS = 1024


def read_hosts(node: Node | None, chosen: Sequence[str]) -> list[Host]:
    """The hosts of the file, or those `chosen`, with what the file says of them."""
    hosts = _distinct(node) if node else {}
    if chosen:
        named = _distinct(Node(list(chosen), "--host"))
        hosts = {name: hosts.get(name, host) for name, host in named.items()}
    return list(hosts.values())


def _distinct(node: Node) -> dict[str, Host]:
    hosts: dict[str, Host] = {}
    for item in node.items():
        host = _read_host(item)
        if hosts.setdefault(host.ssh, host) is not host:
            raise item.mistake(
                f"the host {host.ssh!r} is named twice; for two parties at a time, write "
                "{ ssh = NAME, slots = 2 } in hosts"
            )
    return hosts


def _read_host(node: Node) -> Host:
    if not isinstance(node.value, dict):
        return Host(_destination(node))
    table = node.table()
    advice = dict.fromkeys(("name", "host", "hostname"), "is called ssh in a host's table")
    advice["user"] = 'goes into the destination, as in ssh = "ann@n1"'
    advice["port"] = "is not a key; ports is for the parties, and ssh's configuration has its own"
    refuse_unknown(table, _KEYS, "in a host", advice)
    if "ssh" not in table:
        raise node.mistake('a host needs ssh, its destination, as in { ssh = "n1" }')
    slots = table["slots"].whole(1, _MOST_SLOTS) if "slots" in table else Host.slots
    return Host(
        ssh=_destination(table["ssh"]),
        address=_address(table["address"]) if "address" in table else None,
        slots=slots,
        python=table["python"].text() if "python" in table else Host.python,
        ports=_ports(table["ports"], slots) if "ports" in table else None,
    )


def _destination(node: Node) -> str:
    name = node.text()
    if name.startswith("-"):
        raise node.mistake(f"the host {name!r} starts with '-', so ssh would take it for an option")
    if re.search(r"[\s,]", name) or not name.isprintable():
        raise node.mistake(
            f"the host {name!r} has a space, a comma or a control character; "
            "give each host by itself, and put ssh's options in its configuration"
        )
    return name


def _address(node: Node) -> str:
    if is_ip_address(text := node.text()):
        return text
    with node.blamed():
        host, port = split_address(text)
    if not host or port is not None:
        raise node.must_be("a host name or an IP address without a port (ports has those)")
    return host


def _ports(node: Node, slots: int) -> range:
    text = str(node.storable())
    match = re.fullmatch(r"\s*([0-9]{1,5})\s*(?:-\s*([0-9]{1,5})\s*)?", text)
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 0 < first <= last < 1 << 16:
        raise node.must_be('a range within 1 to 65535, such as "9000-9100"')
    if last - first + 1 < slots:
        raise node.mistake(f"ports must have a port for each of the host's {slots} slots")
    return range(first, last + 1)
