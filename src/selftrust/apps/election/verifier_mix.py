"""The verifier ties a record's Verificatum directory to its election and its ballots."""

from collections.abc import Callable, Sequence

from selftrust.apps.election.definition import MIXED, Election
from selftrust.apps.election.record_layout import CAST, MIX, MIX_INFO
from selftrust.apps.election.secret.layout import BitLayout
from selftrust.errors import VerificationError
from selftrust.protocols.mixnet import layout
from selftrust.protocols.mixnet.columns import only_columns
from selftrust.protocols.mixnet.elgamal import Ciphertexts
from selftrust.protocols.mixnet.exponential import sum_rows
from selftrust.protocols.mixnet.folder import Folder
from selftrust.protocols.mixnet.record import Record
from selftrust.protocols.mixnet.verifier import verify


def check_mix(
    folder: Folder,
    election: Election,
    cast: Ciphertexts,
    signers: Sequence[int],
    allow_weak: bool,
    progress: Callable[[str, float], object] | None,
) -> Record | None:
    """The mix of the cast ballots or the decryption of their sums, unless nothing is summed."""
    if election.tally == MIXED:
        type, rows, what = layout.MIXING, cast, "list"
    elif summed := BitLayout(election).summed:
        type, rows, what = layout.DECRYPTION, sum_rows(only_columns(cast, summed)), "sums"
    elif folder.has(MIX):
        raise VerificationError(f"{MIX}: this election decrypts nothing, so it has no such folder")
    else:
        return None

    # The mix-net's verifier would refuse these too, in words that do not fit an election.
    folder.head(MIX_INFO, 0)
    source, due = f"{MIX}/{layout.INPUT}", rows.to_bytes()
    if folder.head(source, len(due)) != (due, len(due)):
        raise VerificationError(f"{source}: it is not the {what} of the ballots in {CAST}")
    try:
        record = verify(
            folder.root / MIX,
            type=type,
            key=election.key,
            width=rows.width,
            ciphertexts=rows,
            allow_weak=allow_weak,
            keep_proofs=False,
            progress=progress,
        )
    except VerificationError as error:
        raise VerificationError(f"in {MIX}/, {error}") from None

    parameters = record.setting.parameters
    if parameters.threshold != election.threshold or parameters.parties > len(election.roster):
        raise VerificationError(
            f"{MIX_INFO}: its key takes {parameters.threshold} of {parameters.parties} parties, "
            f"but the election's takes {election.threshold} of {len(election.roster)}"
        )
    deeds = {"shuffled": sorted(record.shuffles)} if type == layout.MIXING else {}
    for deed, parties in (deeds | {"decrypted": sorted(record.decrypted_by)}).items():
        if parties != list(signers):
            raise VerificationError(
                f"{MIX}/ was {deed} by the trustees {', '.join(map(str, parties))}, "
                f"but the ballots were signed by {', '.join(map(str, signers))}"
            )
    return record
