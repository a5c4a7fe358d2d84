"""A whole mix on this machine, with a process for each party."""

import base64
import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from selftrust.apps.mix import trial
from selftrust.apps.mix.checks import check_memory, check_new_key, present_members
from selftrust.apps.mix.group_choice import choose_group
from selftrust.apps.mix.message_file import MessageFile, blank_ending, scan_messages
from selftrust.apps.mix.outputs import Written
from selftrust.apps.mix.room import Sizes, check_room
from selftrust.apps.mix.step import Summary
from selftrust.apps.mix.trial import Order
from selftrust.apps.mix.working import check_apart, say, what_is_kept, working_in
from selftrust.blobs import Stored, digest
from selftrust.errors import InputError, PeerLost, UsageError
from selftrust.forms import fits
from selftrust.groups import tuple_hash
from selftrust.launch.job import Job
from selftrust.launch.observer import Observer
from selftrust.launch.processes import run_processes
from selftrust.options import Options
from selftrust.protocols.mixnet import KeyShare
from selftrust.protocols.mixnet.descriptions import describe
from selftrust.protocols.mixnet.record import check_free
from selftrust.protocols.mixnet.resuming.journal import Journal
from selftrust.protocols.mixnet.resuming.kept_decryption import DECRYPTED
from selftrust.protocols.mixnet.resuming.workspace import Workspace


def run_mix(
    file: Path,
    out: Path,
    options: Options,
    observer: Observer,
    *,
    parties: int,
    threshold: int,
    group: str,
    key_width: int,
    width: int | None,
    precompute: int | None,
    allow_weak: bool,
    workspace: Path | None = None,
) -> Summary:
    """`precompute` is a number of rows, or 0 for as many as there are messages."""
    with working_in(workspace or out, "run") as home:
        check_apart(home, out)
        if home.exists:
            home.open()
        # Once all is decrypted, what is in `out` may be this very record, or the start of it.
        if not any(_of(home, party).has_note(DECRYPTED) for party in range(1, parties + 1)):
            check_free(out)
        messages = scan_messages(file)
        chosen = choose_group(group)
        check_new_key(chosen, parties, threshold, key_width, allow_weak=allow_weak)
        members = present_members(parties, threshold, options.without)
        width = messages.fitting_width(chosen.message_capacity * key_width, width)
        if precompute and precompute < len(messages):
            raise UsageError(
                f"--precompute {precompute} is too few: {file} has {len(messages):,} messages"
            )
        check_memory(chosen, precompute or len(messages), len(members))
        if warning := blank_ending(file, messages):
            say(warning)

        max_rows = None if precompute is None else precompute or len(messages)
        # A key serves one list, and without the first shuffle nothing else is worth keeping.
        plan = [parties, threshold, key_width, width, max_rows or 0, members[0]]
        name = tuple_hash("trial", describe(chosen), plan, digest(messages.content))[:16].hex()
        home.open()
        if not (has_key := _can_resume(home, name, parties, members[0])):
            check_free(out)
            home.clear()
        sizes = Sizes(chosen, len(messages), width * key_width)
        record = sizes.shuffling(len(members)) + sizes.decryption(parties)
        check_room(home, len(members) * record, out, record)
        order = Order(
            group=describe(chosen),
            threshold=threshold,
            key_width=key_width,
            rows=len(messages),
            width=width,
            max_rows=max_rows,
            out=str(out),
            folder=str(home.path),
            key=name,
            has_key=has_key,
        )
        try:
            summary = _mix(order, _hand_over(file, messages), parties, members, options, observer)
        except BaseException:
            if home.has_steps:
                say(what_is_kept(home))
            raise
        home.remove()
        return summary


def _of(home: Workspace, party: int) -> Workspace:
    return Workspace(home.path, party)


def _can_resume(home: Workspace, name: str, parties: int, first: int) -> bool:
    """Whether every share of the key is there, and the list that the key may be bound to."""
    with suppress(InputError, UsageError):
        keys = {n: KeyShare.load(_of(home, n).path, name) for n in range(1, parties + 1)}
        kept = Journal(_of(home, first), keys[first]).find(trial.LIST_STEP, name.encode())
        return kept is not None and len({key.fingerprint for key in keys.values()}) == 1
    return False


def _hand_over(file: Path, messages: MessageFile) -> dict[str, str]:
    """A name such as /dev/stdin means something else in another process."""
    path = os.path.realpath(file)
    if isinstance(messages.content, Stored) and os.path.isfile(path):
        return {"path": path, "sha256": messages.content.digest.hex()}
    return {"content": base64.b64encode(bytes(messages.content)).decode()}


def _mix(
    order: Order,
    messages: dict[str, str],
    parties: int,
    members: Sequence[int],
    options: Options,
    observer: Observer,
) -> Summary:
    def launch(entry: Callable[[Any], Job], options: Options) -> dict[int, Summary]:
        payloads = [vars(each) for each in orders]
        return run_processes(
            f"{trial.__name__}:{entry.__name__}", payloads, options, observer, Summary
        )

    orders = [replace(order, party=party) for party in range(1, parties + 1)]
    if len(members) < parties and not order.has_key:
        # The absent parties hold shares too.
        launch(trial.key_maker, replace(options, without=()))
        orders = [replace(each, has_key=True) for each in orders]
    first = orders[members[0] - 1] = replace(orders[members[0] - 1], messages=messages)
    if len(members) > 1:
        summary = launch(trial.mixer, options)[first.party]
        if not fits(summary, Written) or summary["members"] != list(members):
            raise PeerLost(f"party {first.party} gave a result that cannot be read", [first.party])
        return summary
    with closing(first.workspace()) as workspace:
        return trial.mixing(first, workspace).run_alone(observer.progress)
