"""A host as the pool holds it: its connection, and what is known about it."""

import ipaddress
import re
import socket
import sys
from pathlib import Path

from selftrust.bench.environments.environment import Environment
from selftrust.bench.host import Host, Platform
from selftrust.bench.hosts.agent.wire import Message
from selftrust.bench.hosts.link import BOOTSTRAP, PATIENCE, HostFault, Link
from selftrust.bench.hosts.ssh import NO_PYTHON, SSH_FAILED, Ssh
from selftrust.options import MAX_PARTIES

_LOOPBACK = "127.0.0.1"


class Station:
    """Without `ssh` it is this machine, whose parties use the coordinator's folders in place."""

    def __init__(self, host: Host, ssh: Ssh | None) -> None:
        self.host, self.name = host, host.ssh
        self.is_local = ssh is None
        self.link: Link
        self.platform: Platform | None = None
        self._ssh, self._address = ssh, host.address

    @classmethod
    def local(cls) -> "Station":
        return cls(Host(socket.gethostname(), _LOOPBACK, MAX_PARTIES, sys.executable), None)

    def dial(self) -> Link:
        """Begin to connect. `greet` completes it, so that all hosts connect at the same time."""
        if self._ssh is None:
            self.link = Link([self.host.python, "-E", "-S", "-c", BOOTSTRAP])
        else:
            self.link = self._ssh.connect(self.host)
        return self.link

    def greet(self) -> None:
        try:
            facts = self.link.answer("hello", 2 * PATIENCE)["platform"]
        except ConnectionError as error:
            if self.link.status in NO_PYTHON:
                wanted = "install Python 3.11 or later there, or set `python`"
                raise HostFault(f"it cannot run {self.host.python!r}; {wanted}") from None
            if self.link.status == SSH_FAILED:
                wanted = f"`ssh {self.name}` must log in without asking anything"
                raise HostFault(f"{str(error).removesuffix('.')}; {wanted}") from None
            raise HostFault(str(error)) from None
        if self._ssh is not None:
            pairs = {name: tuple(facts[name]) for name in ("version", "libc")}
            self.platform = Platform(**{**facts, **pairs})
            _check_versions(self.platform)
            self._address = self._address or self._ssh.host_name(self.host)

    def network(self) -> Message:
        """The part of a worker's order that says where it listens."""
        assert self._address is not None
        bind, ports = loopback(self._address), self.host.ports
        return {
            "address": bind or self._address,
            "bind": bind,
            "ports": None if ports is None else [ports[0], ports[-1]],
        }

    def folders(self, environment: Environment, *, is_committed: bool) -> Message:
        """Where the agent finds an environment."""

        def locate(folder: Path) -> str:
            return str(folder.absolute()) if self.is_local else folder.name

        return {
            "libraries": [locate(folder) for folder in environment.libraries],
            "files": None if environment.files is None else locate(environment.files),
            "workdir": environment.workdir,
            "copy_files": is_committed or not self.is_local,
        }


def _check_versions(platform: Platform) -> None:
    """They are compared, and wheels are chosen for each version of glibc up to the host's."""
    library, version = platform.libc
    if len(version) > 50 or (library == "glibc" and not re.match(r"[0-9]\.[0-9]{1,3}\b", version)):
        raise HostFault(f"the version of its C library, {version[:50]!a}, cannot be read")


def loopback(address: str) -> str | None:
    """The loopback address that a host's address stands for, if it does."""
    if address.lower().removesuffix(".") == "localhost":
        return _LOOPBACK
    try:
        parsed = ipaddress.ip_address(address.strip("[]"))
    except ValueError:
        return None
    return str(parsed) if parsed.is_loopback else None
