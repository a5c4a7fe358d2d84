"""The separate steps. Each function finds the party's own mistakes before there is a session."""

import os
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from selftrust.apps.mix import outputs
from selftrust.apps.mix.checks import check_memory
from selftrust.apps.mix.step import Step, Summary
from selftrust.errors import InputError, SecurityWarning, UsageError
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import KeyShare, Precomputation, Record, formats, layout, readiness
from selftrust.protocols.mixnet.committee import Progress
from selftrust.protocols.mixnet.folder import Folder
from selftrust.protocols.mixnet.key_share import MIX
from selftrust.protocols.mixnet.opening import check_purpose
from selftrust.protocols.mixnet.record import check_free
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


def precompute(key: KeyShare, rows: int, width: int) -> Step:
    check_purpose(key)
    check_memory(key.parameters.group, rows, width * key.parameters.key_width)

    async def together(channel: Channel | None, progress: Progress) -> Precomputation:
        return await mixnet.precompute(channel, key, rows, width, progress=progress)

    def finish(precomputation: Precomputation) -> Summary:
        precomputation.save()
        return {}

    return Step("precompute", together, finish)


def shuffle(key: KeyShare, members: list[int], file: Path, out: Path) -> Step:
    readiness.check_mixing(key)
    check_free(out)
    ciphertexts = formats.load_ciphertexts(file, key.public_key)
    readiness.check_input(key, ciphertexts)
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
            channel, key, ciphertexts, precomputation=ready, progress=progress
        )

    return Step("shuffle", together, partial(outputs.write_record, folder=out))


def _note_no_precomputation(reason: str) -> None:
    print(f"Shuffling without the precomputation: {reason}.", file=sys.stderr)


def decrypt(
    key: KeyShare,
    members: list[int],
    source: Path,
    out: Path | None,
    format: str | None,
    progress: Progress,
) -> Step:
    """Without `out`, the record at `source` is completed."""
    readiness.check_mixing(key)
    if format is not None:
        formats.check_format(format, key.parameters.group, key.parameters.key_width)
    if out is not None:
        check_free(out)
    rows: Record | mixnet.Ciphertexts
    if source.is_dir() or not source.exists():
        folder = Folder.find(source)
        _check_unfinished(folder)
        if out is None:
            _check_room(folder.root, format)
        progress("verifying", 0.0)
        rows = readiness.admitted_record(key, folder.root)
        progress("verifying", 1.0)
        if key.purpose == MIX and (others := [n for n in members if n not in rows.shuffles]):
            absent = ",".join(str(n) for n in key.holders if n in others or n not in members)
            raise UsageError(
                f"the record has no shuffle by party {others[0]}, and only those who shuffled "
                f"decrypt; give --without {absent}"
            )
        target = out or folder.root
    elif key.purpose == MIX:
        raise UsageError(
            f"{source} is not a record's folder, and a mix key decrypts only what mix shuffle has "
            "written; a bare list takes a key made with --purpose plain"
        )
    elif out is None:
        raise UsageError("give --out DIR, the folder for the record of this list's decryption")
    else:
        rows, target = formats.load_ciphertexts(source, key.public_key), out

    async def together(channel: Channel | None, progress: Progress) -> Record:
        return await mixnet.decrypt(channel, key, rows, progress=progress)

    finish = partial(outputs.write_record, folder=target, format=format, completing=out is None)
    return Step("decrypt", together, finish)


def _check_unfinished(folder: Folder) -> None:
    try:
        kind = folder.text(layout.TYPE, f"{layout.MIXING}|{layout.DECRYPTION}", "")
    except InputError:  # If it is no shuffling record either, the verifier will say so.
        return
    where = (
        f"its messages are in {folder.root / outputs.PLAINTEXTS}"
        if folder.has(outputs.PLAINTEXTS)
        else f"mix convert reads its messages from {folder.root / layout.PLAINTEXTS}"
    )
    raise UsageError(f"{folder.root} is decrypted already: it is a {kind} record, and {where}")


def _check_room(folder: Path, format: str | None) -> None:
    for name in outputs.plaintext_names(format):
        formats.check_new(folder / name)
    for path in (folder, folder / layout.PROOFS, (folder / layout.POLYNOMIAL).parent):
        if path.is_dir() and not os.access(path, os.W_OK | os.X_OK):
            raise UsageError(f"{path} is not writable; give --out DIR for the finished record")
