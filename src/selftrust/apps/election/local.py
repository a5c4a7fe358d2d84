"""A whole election on this machine. The launcher plays the voters, and alone has their rankings."""

import dataclasses
import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selftrust.apps.deployment.settings import AGREED
from selftrust.apps.election import local_trustee
from selftrust.apps.election.ballots import payload_size, seal_ballots
from selftrust.apps.election.definition import Election, named_group, purpose_for
from selftrust.apps.election.local_trustee import BALLOTS, DEFINITION
from selftrust.apps.election.poll import Poll
from selftrust.apps.election.record.folder import check_free
from selftrust.apps.mix.checks import check_new_key, present_members
from selftrust.errors import CheatingDetected, InputError, PeerLost, UsageError
from selftrust.groups.field_group import FieldGroup
from selftrust.launch.observer import Observer
from selftrust.launch.processes import run_for_roster, run_processes
from selftrust.memory import require_memory
from selftrust.net import Roster
from selftrust.options import MIN_PARTIES, Options
from selftrust.protocols.clients.keys import ClientKey
from selftrust.protocols.clients.roll import Roll
from selftrust.protocols.mixnet import PublicKey
from selftrust.wording import counted

_ENROLLING, _SEALING = "making voters' keys", "encrypting ballots"
_CHUNK_BYTES = 1 << 19
_KEYS_AT_ONCE = 2000


@dataclass(frozen=True)
class Report:
    fingerprint: str
    json: dict[str, Any]
    text: str


def run_poll(
    poll: Poll,
    trustees: int,
    threshold: int,
    group_name: str,
    out: Path | None,
    options: Options,
    observer: Observer,
) -> Report:
    """The trustees make a key in one session, and count in another."""
    if out is not None:
        check_free(out)
    group, purpose = named_group(group_name), purpose_for(poll.contests, poll.tally)
    check_new_key(group, trustees, threshold, 1, allow_weak=None)
    members = present_members(trustees, threshold, options.without)
    if len(members) < MIN_PARTIES:
        raise UsageError(f"--without must leave at least {MIN_PARTIES} trustees")
    # The options about triples mean nothing to other counts, so they are not warned of.
    plain = dataclasses.replace(options, **{name: getattr(Options(), name) for name in AGREED})
    options = dataclasses.replace(options, group=group.name) if purpose == "convert" else plain

    # The shares in this folder show nothing that the ballot files do not.
    with tempfile.TemporaryDirectory(prefix="selftrust-") as folder:
        order = {"folder": folder, "group": group.name, "threshold": threshold, "purpose": purpose}
        quiet = dataclasses.replace(plain, without=(), stats=False)
        made = run_processes(local_trustee.KEY_MAKER, [order] * trustees, quiet, observer, str)

        def payloads(roster: Roster) -> list[Any]:
            key = _public_key(group, made[1])
            _vote(poll, Path(folder), roster, key, threshold, options, observer)
            writes = {members[0]: None if out is None else str(out)}
            return [{"folder": folder, "out": writes.get(n)} for n in range(1, trustees + 1)]

        reports = run_for_roster(
            local_trustee.COUNTER, trustees, payloads, options, observer, Report
        )
    first, *others = (Report(**report) for report in reports.values())
    if any(other != first for other in others) or first.json.get("ballots") != poll.voters:
        raise CheatingDetected("the trustees disagree on the result, or have left out a ballot")
    return first


def _public_key(group: FieldGroup, text: str) -> PublicKey:
    try:
        return PublicKey(group, group.decode_elements(bytes.fromhex(text)))
    except (ValueError, InputError, UsageError):
        raise PeerLost("party 1 gave a key that cannot be read", [1]) from None


def _vote(
    poll: Poll,
    folder: Path,
    roster: Roster,
    key: PublicKey,
    threshold: int,
    options: Options,
    observer: Observer,
) -> None:
    """Leave the definition and every voter's sealed ballot in the folder."""
    # An election of one voter shows how large a ballot is, before any work is done for the rest.
    keys = [ClientKey.generate("voter-1")]
    election = Election(
        name=poll.name,
        contests=poll.contests,
        roster=roster,
        key=key,
        threshold=threshold,
        roll=_roll_of(keys),
        tally=poll.tally,
        reveal=poll.reveal,
        options=options,
    )
    size = payload_size(election)
    needed = 2 * len(roster) * poll.voters * size
    require_memory(needed, counted(poll.voters, "such ballot"), "count fewer, or use --tally mixed")

    for number in range(2, poll.voters + 1):
        keys.append(ClientKey.generate(f"voter-{number}"))
        if number % _KEYS_AT_ONCE == 0:
            observer.progress(_ENROLLING, number / (poll.voters + 1))
    election = dataclasses.replace(election, roll=_roll_of(keys))
    election.save(folder / DEFINITION)
    observer.progress(_ENROLLING, 1.0)

    marks, step = poll.marks(), max(1, _CHUNK_BYTES // size)
    for start in range(0, poll.voters, step):
        observer.progress(_SEALING, start / poll.voters)
        voters = keys[start : start + step]
        sealed = seal_ballots(election, voters, list(itertools.islice(marks, step)))
        local_trustee.deposit(folder / BALLOTS, sealed)
    observer.progress(_SEALING, 1.0)


def _roll_of(keys: list[ClientKey]) -> Roll:
    return Roll((key.name, key.public) for key in keys)
