"""The part of a shuffle that needs no list: committing to a permutation, and proving it one."""

import os
from functools import partial
from typing import Self

from selftrust.blobs import Space, digest
from selftrust.errors import InputError, UsageError
from selftrust.groups import Elements
from selftrust.net.documents import Format, located
from selftrust.protocols.mixnet.bytetree import (
    LONGEST_LEAF,
    Column,
    TreeReader,
    leaf_header,
    node_header,
)
from selftrust.protocols.mixnet.chain import commitment_limits, files_digest
from selftrust.protocols.mixnet.checking.shuffle_check import verify_commitment
from selftrust.protocols.mixnet.committee import Committee, Progress
from selftrust.protocols.mixnet.info import LARGEST_COUNT
from selftrust.protocols.mixnet.jobs import Tell
from selftrust.protocols.mixnet.key_folder import KeyFolder
from selftrust.protocols.mixnet.key_share import KeyShare
from selftrust.protocols.mixnet.opening import check_purpose, compare_setup, convene
from selftrust.protocols.mixnet.proving.permutation import Permutation
from selftrust.protocols.mixnet.proving.secret_columns import SEED_SIZE
from selftrust.protocols.mixnet.proving.shuffle_proof import prove_commitment
from selftrust.protocols.mixnet.resuming.journal import Place, journal_in
from selftrust.protocols.mixnet.setting import Files, Setting, source_of
from selftrust.protocols.mixnet.shuffle_statement import COMMITMENT
from selftrust.protocols.mixnet.task_meter import TaskMeter
from selftrust.protocols.mixnet.transfer import publish
from selftrust.runtime.channel import Channel
from selftrust.wording import counted

SECRET_FILE, PROOFS_FILE = "precomputation.toml", "precomputation.bt"

_FORMAT = Format("selftrust-precomputation", 1, secret=True)
_KEYS = ("key", "party", "parties", "max_rows", "width", "identifier")


class Precomputation:
    """A secret permutation, and every party's verified commitment to its own. It serves once.

    `parties` made it, for `max_rows` rows of this `width`.
    """

    def __init__(
        self,
        key: KeyShare,
        setting: Setting,
        permutation: Permutation,
        files: dict[int, Files],
        commitments: dict[int, Column[Elements]],
    ) -> None:
        self.max_rows, self.width = len(permutation.sigma), setting.width
        self.parties = tuple(files)
        self._key, self._setting = key, setting
        self._files, self._commitments = files, commitments
        self._permutation: Permutation | None = permutation
        self._identifier = files_digest(files)

    def __repr__(self) -> str:
        return f"<Precomputation for up to {counted(self.max_rows, 'row')} of width {self.width}>"

    def save(self) -> None:
        """Keep it beside its key, sealed if that is, in the place of any earlier one."""
        folder = _folder_of(self._key)
        table = {
            "key": self._key.fingerprint.hex(),
            "party": self._key.party,
            "parties": list(self.parties),
            "max_rows": self.max_rows,
            "width": self.width,
            "identifier": self._identifier.hex(),
        }
        names = commitment_limits(self._setting, self.max_rows)
        parts = [files[name] for files in self._files.values() for name in names]
        check_storable(max(map(len, parts)))
        leaves = [piece for part in parts for piece in (leaf_header(len(part)), part)]
        with self._key._ledger.open() as state:
            state.check_unspent(self._identifier)
            assert self._permutation is not None
            text = folder.dumps(_FORMAT, table, self._permutation.seed)
            folder.remove(SECRET_FILE)
            folder.replace(PROOFS_FILE, node_header(len(parts)), *leaves)
            folder.replace(SECRET_FILE, text.encode())

    @staticmethod
    def is_stored(key: KeyShare) -> bool:
        """Whether there is one beside the key. A shuffle removes the one that it spends."""
        folder = key._ledger.folder
        return folder is not None and os.path.lexists(folder.path / SECRET_FILE)

    @staticmethod
    def discard(key: KeyShare) -> None:
        """Remove the one that is stored beside the key, if any."""
        folder = _folder_of(key)
        with folder.locked():
            folder.remove(SECRET_FILE, PROOFS_FILE)

    @classmethod
    def load(cls, key: KeyShare) -> Self:
        """Only the permutation's seed is stored: this derives the re-encryption factors again.

        That takes three fixed-base powers a row of width 1, so load it ahead of the list if the
        time matters. The proofs stay on the disk, and two columns of elements go into nameless
        files in the key's folder.
        """
        folder = _folder_of(key)
        if not cls.is_stored(key):
            raise InputError(f"{folder.path} has no precomputation; make one with mix precompute")
        with key._ledger.open() as state:
            document, proofs = folder.read(SECRET_FILE), folder.open(PROOFS_FILE)
        with located(folder.path / SECRET_FILE):
            table = folder.loads(_FORMAT, document, _KEYS)
            if (table["key"], table["party"]) != (key.fingerprint.hex(), key.party):
                raise InputError("it belongs to another key or party")
            state.check_unspent(bytes.fromhex(table["identifier"]))
            seed = folder.secret(_FORMAT, table)
        setting, max_rows = key._setting(table["width"]), table["max_rows"]
        reader = TreeReader(str(folder.path / PROOFS_FILE), proofs)
        names = commitment_limits(setting, max_rows)
        reader.node(len(names) * len(table["parties"]))
        files = {party: {name: reader.leaf_blob() for name in names} for party in table["parties"]}
        reader.end()
        if files_digest(files).hex() != table["identifier"]:
            raise reader.fault("the file is damaged; precompute again")
        commitments: dict[int, Column[Elements]] = {
            party: TreeReader(reader.name, each[COMMITMENT]).element_array(setting.codec, max_rows)
            for party, each in files.items()
        }
        # The generators and the commitment are public, and as long as a column of the list.
        permutation = Permutation.derive(setting.within(Space(folder.path)), max_rows, seed)
        if digest(permutation.commitment.tree) != digest(files[key.party][COMMITMENT]):
            raise reader.fault("the stored secret does not open this party's commitment")
        permutation.prepare()
        return cls(key, setting, permutation, files, commitments)

    def _check(self, key: KeyShare, members: list[int], rows: int, width: int) -> None:
        if (self._key.fingerprint, self._key.party) != (key.fingerprint, key.party):
            raise UsageError("the precomputation belongs to another key or party")
        if rows > self.max_rows or width != self.width:
            raise UsageError(
                f"the precomputation is for up to {counted(self.max_rows, 'row')} "
                f"of width {self.width}, "
                f"but the list has {rows:,} of width {width}; precompute again"
            )
        if not set(members) <= set(self.parties):
            raise UsageError("not all of these parties took part in the precomputation")
        self._key._ledger.read().check_unspent(self._identifier)

    def _spend(self) -> Permutation:
        """The permutation, once it is marked spent and its seed is off the disk."""
        with self._key._ledger.open() as state:
            state.check_unspent(self._identifier)
            state.spent.append(self._identifier.hex())
        permutation, self._permutation = self._permutation, None
        assert permutation is not None
        if (folder := self._key._ledger.folder) is not None:
            with folder.locked():
                # A later precomputation may have taken this one's place.
                stored = folder.read(SECRET_FILE) if self.is_stored(self._key) else b""
                if self._identifier.hex().encode() in stored:
                    folder.remove(SECRET_FILE, PROOFS_FILE)
        return permutation


def check_storable(longest_file: int) -> None:
    if longest_file > LONGEST_LEAF:
        raise UsageError("a precomputation with a file of 4 GiB cannot be stored; mix without")


def _folder_of(key: KeyShare) -> KeyFolder:
    if key._ledger.folder is None:
        raise UsageError("a precomputation is stored beside its key; save the key first")
    return key._ledger.folder


async def precompute(
    channel: Channel | None,
    key: KeyShare,
    max_rows: int,
    width: int = 1,
    *,
    progress: Progress | None = None,
    workspace: Place = None,
) -> Precomputation:
    """Prepare one shuffle of up to `max_rows` rows, by these parties or by some of them.

    With a `workspace`, the commitments and their proofs stay in that folder.
    """
    check_purpose(key)
    committee = convene(channel, key, progress)
    for name, value in (("number of rows", max_rows), ("width", width)):
        if type(value) is not int or not 1 <= value <= LARGEST_COUNT:
            raise UsageError(f"the {name} must be a whole number from 1 to {LARGEST_COUNT:,}")

    with journal_in(workspace, key) as journal:
        async with committee.in_step():
            sizes = {"row limit": str(max_rows), "width": str(width)}
            await compare_setup(committee, key, "precompute", sizes)
            return await _commit_together(
                committee, key, key._setting(width, journal.space), max_rows
            )


async def _commit_together(
    committee: Committee, key: KeyShare, setting: Setting, max_rows: int
) -> Precomputation:
    def derive(tell: Tell) -> Permutation:
        return Permutation.derive(setting, max_rows, os.urandom(SEED_SIZE), tell)

    weights = {"derive": 1.0, "prove": 3.0, "prepare": 1.0} | {str(n): 1.0 for n in committee.peers}
    meter = TaskMeter(partial(committee.progress, "precomputing"), weights)
    permutation = await committee.run(derive, meter.part("derive"))
    ours = await committee.run(partial(prove_commitment, setting, permutation), meter.part("prove"))
    await committee.run(permutation.prepare, meter.part("prepare"))
    limits = commitment_limits(setting, max_rows)
    files = await publish(committee, committee.members, ours, limits, setting.space)
    commitments = {committee.me: permutation.u}
    for peer in committee.peers:
        with committee.blaming(peer, "commitment to a permutation"):
            verify = partial(verify_commitment, setting, max_rows, source_of(files[peer]))
            commitments[peer] = await committee.run(verify, meter.part(str(peer)))
    make = partial(Precomputation, key, setting, permutation, files, commitments)
    precomputation = await committee.compute(make)
    await committee.confirm("precomputation", precomputation._identifier)
    meter.finish()
    return precomputation
