"""The separate steps. Each function finds the party's own mistakes before there is a session."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from selftrust.apps.mix import outputs
from selftrust.apps.mix.checks import check_memory
from selftrust.apps.mix.room import check_room, sizes_for
from selftrust.apps.mix.step import Step, Summary
from selftrust.apps.mix.working import open_for, say, write_and_leave
from selftrust.errors import InputError, SecurityWarning, UsageError
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import KeyShare, Precomputation, Record, formats, readiness
from selftrust.protocols.mixnet.committee import Progress
from selftrust.protocols.mixnet.opening import check_purpose
from selftrust.protocols.mixnet.precomputation import check_storable
from selftrust.protocols.mixnet.record import check_free
from selftrust.protocols.mixnet.resuming.journal import Journal
from selftrust.protocols.mixnet.resuming.workspace import Workspace
from selftrust.protocols.mixnet.shuffling import SHUFFLED, concluded_shuffle
from selftrust.runtime.channel import Channel


async def new_key(channel: Channel | None, group: FieldGroup, **settings: Any) -> KeyShare:
    """`generate_key`, after `check_new_key` has given its warning."""
    with warnings.catch_warnings(action="ignore", category=SecurityWarning):
        return await mixnet.generate_key(channel, group, **settings)


def keygen(
    group: FieldGroup,
    folder: Path,
    name: str,
    passphrase: str | None,
    *,
    out: Path,
    format: str | None,
    threshold: int,
    key_width: int,
    purpose: str,
) -> Step:
    KeyShare.check_free(folder, name)
    formats.check_new(out)
    if not os.access(out.parent, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write {out}: {out.parent} is not writable")
    format = format or formats.format_for(out, group, key_width)
    formats.check_format(format, group, key_width)

    async def together(channel: Channel | None, _: Progress) -> KeyShare:
        key = await new_key(
            channel, group, threshold=threshold, key_width=key_width, purpose=purpose
        )
        # Within the session, so that no public key appears before every share is on a disk.
        key.save(folder, name, passphrase)
        return key

    def finish(key: KeyShare) -> Summary:
        outputs.write_file(out, formats.dump_public_key(key.public_key, format))
        return {
            "fingerprint": key.fingerprint.hex(),
            "sha256": key.public_key.sha256,
            "format": format,
        }

    return Step("keygen", together, finish)


def precompute(
    key: KeyShare, members: list[int], rows: int, width: int, workspace: Workspace
) -> Step:
    check_purpose(key)
    sizes = sizes_for(key, rows, width)
    check_storable(2 * sizes.vector)  # The proof's commitment has two elements a row.
    check_memory(key.parameters.group, rows)
    workspace.open()
    proofs = len(members) * sizes.proof
    folder = key._ledger.folder
    check_room(workspace, proofs, None if folder is None else folder.path, proofs)

    async def together(channel: Channel | None, progress: Progress) -> Precomputation:
        return await mixnet.precompute(
            channel, key, rows, width, progress=progress, workspace=workspace
        )

    def finish(precomputation: Precomputation) -> Summary:
        precomputation.save()
        return {}

    return Step("precompute", together, finish)


def shuffle(key: KeyShare, members: list[int], file: Path, out: Path, workspace: Workspace) -> Step:
    readiness.check_mixing(key)
    # Once all have shuffled, what is in `out` may be this very record, or the start of it.
    may_be_concluded = workspace.has_note(SHUFFLED)
    open_for(workspace, None if may_be_concluded else out)
    ciphertexts = formats.load_ciphertexts(file, key.public_key, workspace.space)
    readiness.check_input(key, ciphertexts)
    finish = partial(write_and_leave, workspace, folder=out)
    if may_be_concluded:
        if record := concluded_shuffle(key, members, ciphertexts, Journal(workspace, key)):
            say("Resuming after all shuffles; only the record is left to write.")
            return Step.concluded("shuffle", record, finish)
        check_free(out)
    check_memory(key.parameters.group, len(ciphertexts))
    sizes = sizes_for(key, len(ciphertexts), ciphertexts.width)
    size = sizes.shuffling(len(members))
    check_room(workspace, size - sizes.list, out, size + sizes.list)
    stored = identifier = None
    if Precomputation.is_stored(key):
        try:
            stored, identifier = readiness.fitting_precomputation(key, members, ciphertexts)
        except (InputError, UsageError) as error:
            _note_no_precomputation(str(error).removesuffix("; precompute again"))

    async def together(channel: Channel | None, progress: Progress) -> Record:
        ready = stored
        if channel is not None:
            # After a broadcast all have the same list, so all decide alike.
            theirs = await channel.broadcast(members, None, identifier)
            if ready is not None and any(each != identifier for each in theirs):
                _note_no_precomputation("not every party has it")
                ready = None
        return await mixnet.shuffle(
            channel, key, ciphertexts, precomputation=ready, progress=progress, workspace=workspace
        )

    return Step("shuffle", together, finish)


def _note_no_precomputation(reason: str) -> None:
    say(f"Shuffling without the precomputation: {reason}.")
