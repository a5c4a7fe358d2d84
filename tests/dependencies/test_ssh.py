"""What a user's configuration, or a destination, could make of the call to ssh."""

import os
import shlex

import pytest

from selftrust.bench.host import Host
from selftrust.bench.hosts import ssh
from selftrust.bench.hosts.link import HostFault, close_links
from tests.bench.sshd import sshd  # noqa: F401
from tests.services import program


@pytest.fixture
def called(monkeypatch):
    """`connect` gives its command, and runs nothing."""
    monkeypatch.setattr(ssh.shutil, "which", lambda name: "true")
    monkeypatch.setattr(ssh, "Link", lambda command, preamble: command)
    return lambda destination: ssh.Ssh(None).connect(Host(destination))


@pytest.mark.parametrize(
    "destination",
    ["-n1", "ann@-n1", "ssh://-n1", "ann@[-n1]", "ssh://a%3Bb@n1", "ssh://a+b@n1", "ssh://%2Da@n1"],
)
def test_no_part_of_a_destination_is_an_option_or_a_shell_s_syntax(called, destination):
    with pytest.raises(HostFault, match="no SSH destination"):
        called(destination)


@pytest.mark.parametrize(
    "destination",
    ["n-1", "a+b@n1", "ann@corp@n1", "fe80::1%10", "ssh://ann%40corp@n1:22", "ssh://[fe80::1%20]"],
)
def test_usual_destinations_pass(called, destination):
    assert called(destination)[-3:-1] == ["--", destination]


def greet(server, before=""):
    server.config.write_text(before + server.config.read_text())
    link = ssh.Ssh(server.config).connect(Host("n1"))
    try:
        answer = link.answer("hello", 60)
        assert link._process.poll() is None, "ssh has gone where it cannot be ended"
        return answer
    finally:
        close_links([link])


@pytest.mark.services
@pytest.mark.parametrize(
    "lines",
    [
        "StdinNull yes",
        "SessionType none",
        "ForkAfterAuthentication yes",
        "RequestTTY force",
        "IgnoreUnknown UseKeychain\nUseKeychain yes",
    ],
)
def test_a_configuration_for_other_uses_of_the_host(sshd, lines):  # noqa: F811
    assert "platform" in greet(sshd, f"{lines}\n")


@pytest.mark.services
def test_no_shared_connection_is_left_for_the_next_call_to_hang_on(sshd):  # noqa: F811
    sharing = f"ControlMaster auto\nControlPersist 20\nControlPath {sshd.folder}/shared\n"
    assert "platform" in greet(sshd, sharing)
    assert not (sshd.folder / "shared").exists()


@pytest.mark.services
def test_an_ssh_that_lacks_the_later_options(sshd, tmp_path, monkeypatch):  # noqa: F811
    old = tmp_path / "ssh"
    old.write_text(
        '#!/bin/sh\ncase "$*" in *StdinNull*|*SessionType*|*ForkAfter*) exit 255;; esac\n'
        f'exec {shlex.quote(str(program("ssh")))} "$@"\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert "platform" in greet(sshd)
