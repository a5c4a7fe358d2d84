"""The start of a run: compare settings, and derive the run's identifier from everyone's nonces."""

import json
import os
from collections.abc import Mapping

from selftrust.broadcast import Rounds
from selftrust.errors import InputError, SetupMismatch
from selftrust.groups import tuple_hash
from selftrust.net import Mesh
from selftrust.runtime.stats import PhaseStats

PROTOCOL_VERSION = "2"
PROGRAM = "program"
_STORED = "stored material"
"""Told among the settings, but parties may differ in it."""
_NONCE_SIZE = 32
_MAX_HELLO = 4096


async def shake_hands(
    mesh: Mesh, settings: Mapping[str, str], stats: PhaseStats, has_stored: bool
) -> tuple[bytes, bool]:
    """The run's identifier, which every later hash includes, and whether any party `has_stored`.

    It takes two rounds.
    """
    settings = {"protocol version": PROTOCOL_VERSION, **settings}
    if has_stored:
        settings[_STORED] = "yes"
    rounds = Rounds(mesh, b"", ["handshake"], stats._count_round)
    with stats._timed():
        return await rounds.run(_agree(rounds, settings, mesh.identities))


async def _agree(
    rounds: Rounds, settings: dict[str, str], identities: tuple[bytes, ...]
) -> tuple[bytes, bool]:
    hello = os.urandom(_NONCE_SIZE) + json.dumps(settings).encode()
    limits = dict.fromkeys(rounds.peers, _MAX_HELLO)
    hellos = await rounds.announce("settings", hello, limits, exact=False)
    any_stored = _STORED in settings
    for peer in rounds.peers:
        with rounds.blaming(peer):
            theirs = _read_settings(hellos[peer])
        _compare(rounds, peer, settings, theirs)
        any_stored |= _STORED in theirs
    await rounds.sync()
    return tuple_hash("run", rounds.members, identities, list(hellos.values())), any_stored


def _read_settings(hello: bytes) -> dict[str, str]:
    try:
        settings = json.loads(hello[_NONCE_SIZE:])
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict) or not all(
        isinstance(value, str) and (name + value).isprintable() for name, value in settings.items()
    ):
        raise InputError("its settings cannot be read")
    return settings


def _compare(rounds: Rounds, peer: int, ours: dict[str, str], theirs: dict[str, str]) -> None:
    them, us = rounds.describe(peer), rounds.describe(rounds.me)
    differences = [
        f"{them} runs a different program from {us}"
        if name == PROGRAM
        else f"{them} has {name} {theirs.get(name)} where {us} has {ours.get(name)}"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name) and name != _STORED
    ]
    if differences:
        raise SetupMismatch("; ".join(differences) + "; all parties need the same", [peer])
