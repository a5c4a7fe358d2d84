"""What the steps write. Parties on one machine may all be told to write to the same place."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from selftrust.apps.mix.message_file import PLAINTEXTS, draft_messages
from selftrust.apps.mix.step import Summary
from selftrust.blobs import Blob
from selftrust.errors import UsageError
from selftrust.protocols.mixnet import formats
from selftrust.protocols.mixnet.publishing import holds, taking_turn
from selftrust.protocols.mixnet.record import Record


class Written(TypedDict):
    """The form of what `write_record` gives."""

    record: str
    type: Literal["mixing", "shuffling", "decryption"]
    group: str
    rows: int
    width: int
    parties: int
    threshold: int
    members: list[int]
    precomputed: bool
    invalid: NotRequired[int]


def plaintext_names(format: str | None) -> list[str]:
    """The files beside a decrypted record. The native format is that of the first."""
    return [PLAINTEXTS] if format in (None, "native") else [PLAINTEXTS, f"plaintexts.{format}"]


def write_record(
    record: Record, folder: Path, *, format: str | None = None, completing: bool = False
) -> Summary:
    """`completing` says that the folder holds the shuffling record which this one decrypts."""
    parameters = record.setting.parameters
    summary = {
        "record": str(folder),
        "type": record.type,
        "group": parameters.group.name,
        "rows": len(record.ciphertexts),
        "width": record.setting.width,
        "parties": parameters.parties,
        "threshold": parameters.threshold,
        "members": sorted(record.decrypted_by or record.shuffles),
        "precomputed": record.max_rows is not None,
    }
    extra = {}
    if record.plaintexts is not None:
        space = record.setting.space
        extra[PLAINTEXTS], summary["invalid"] = draft_messages(record.plaintexts, space)
        for name in plaintext_names(format)[1:]:
            extra[name] = formats.draft_list(record.plaintexts, str(format), space)
    if completing:
        record.complete(folder, extra)
    else:
        _save(record, folder, extra)
    return summary


def write_file(path: Path, data: Blob) -> None:
    """A new file, unless another party has just written the very same."""
    try:
        formats.write_file(path, data)
    except UsageError:
        if not holds(path, data):
            raise


def _save(record: Record, folder: Path, extra: Mapping[str, Blob]) -> None:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with taking_turn(folder):
        try:
            record.save(folder, extra)
        except UsageError:
            if not all(holds(folder / path, data) for path, data in record.blobs().items()):
                raise
            for name, data in extra.items():
                write_file(folder / name, data)
