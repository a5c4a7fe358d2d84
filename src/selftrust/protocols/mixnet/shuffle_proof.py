"""The proofs of a shuffle, from lists to files and back.

A verifier raises `InputError` for a file that is malformed, and `VerificationError` for a proof
that is false.
"""

import os
from collections.abc import Sequence

from selftrust.groups import Elements, Indices, Scalars
from selftrust.protocols.mixnet.arguments import (
    Chain,
    ChainProver,
    Checker,
    Exponents,
    OpeningProver,
    ReencryptionProver,
)
from selftrust.protocols.mixnet.bytetree import TreeReader, leaf, node
from selftrust.protocols.mixnet.elgamal import Ciphertexts
from selftrust.protocols.mixnet.permutation import SEED_SIZE, Permutation
from selftrust.protocols.mixnet.setting import Files, Setting, Source
from selftrust.wording import counted

OUTPUT = "Ciphertexts"
COMMITMENT = "PermutationCommitment"
KEEP_LIST = "KeepList"


def shuffle(setting: Setting, source: Ciphertexts) -> tuple[Ciphertexts, Files]:
    """Re-encrypt and permute a list, and prove it."""
    permutation = Permutation.derive(setting, len(source), os.urandom(SEED_SIZE))
    output = permutation.apply(source)
    return output, prove_shuffle(setting, permutation, source, output)


def prove_shuffle(
    setting: Setting, permutation: Permutation, source: Ciphertexts, output: Ciphertexts
) -> Files:
    proof = _prove(setting, "PoS", permutation, (source, output))
    return {OUTPUT: output.to_bytes(), COMMITMENT: setting.codec.elements(permutation.u), **proof}


def verify_shuffle(setting: Setting, source: Ciphertexts, files: Source) -> Ciphertexts:
    """The output of a shuffle of `source`."""
    output = _read_output(setting, files, len(source))
    _verify(setting, "PoS", _read_commitment(setting, files, len(source)), (source, output), files)
    return output


def prove_commitment(setting: Setting, permutation: Permutation) -> Files:
    """Ahead of a shuffle: commit to a permutation, and prove that it is one."""
    proof = _prove(setting, "PoSC", permutation, ())
    return {COMMITMENT: setting.codec.elements(permutation.u), **proof}


def verify_commitment(setting: Setting, count: int, files: Source) -> Elements:
    """A party's commitment to a permutation of `count` rows."""
    u = _read_commitment(setting, files, count)
    _verify(setting, "PoSC", u, (), files)
    return u


def shuffle_committed(
    setting: Setting, permutation: Permutation, source: Ciphertexts
) -> tuple[Ciphertexts, Files]:
    """As `shuffle`, with a permutation of at least as many rows that has been proved already."""
    flags, permutation = permutation.shrink(len(source))
    output = permutation.apply(source)
    proof = _prove(setting, "CCPoS", permutation, (source, output))
    return output, {OUTPUT: output.to_bytes(), KEEP_LIST: leaf(flags), **proof}


def verify_committed_shuffle(
    setting: Setting, u: Elements, source: Ciphertexts, files: Source
) -> Ciphertexts:
    """As `verify_shuffle`, for a commitment that `verify_commitment` has given."""
    reader = files(KEEP_LIST, len(leaf(b"")) + len(u))
    kept = Indices.from_flags(reader.flags(len(u)))
    reader.end()
    if len(kept) != len(source):
        raise reader.fault(
            f"it keeps {counted(len(kept), 'row')}, but the list has {len(source):,}"
        )
    output = _read_output(setting, files, len(source))
    _verify(setting, "CCPoS", u.take(kept), (source, output), files)
    return output


def _read_output(setting: Setting, files: Source, count: int) -> Ciphertexts:
    most = setting.codec.most(elements=2 * setting.columns * count)
    return setting.read_ciphertexts(files(OUTPUT, most), count)


def _read_commitment(setting: Setting, files: Source, count: int) -> Elements:
    reader = files(COMMITMENT, setting.codec.most(elements=count))
    u = reader.elements(setting.codec, count)
    reader.end()
    return u


def _seed(setting: Setting, u: Elements, lists: Sequence[Ciphertexts]) -> bytes:
    codec, h = setting.codec, setting.generators(len(u))
    statement = [codec.element(setting.group.generator), codec.elements(h), codec.elements(u)]
    if lists:
        statement += [setting.key.tree(setting.width), *(rows.to_bytes() for rows in lists)]
    return setting.oracle.seed(*statement)


# The fields of each proof's two messages, in their order.
_FIELDS = {
    "PoS": ("B A' B' C' D' F'", "kA kB kC kD kE kF"),
    "PoSC": ("B A' B' C' D'", "kA kB kC kD kE"),
    "CCPoS": ("A' F'", "kA kF kE"),
}


def _prove(
    setting: Setting, kind: str, permutation: Permutation, lists: Sequence[Ciphertexts]
) -> Files:
    codec, count = setting.codec, len(permutation.u)
    first, second = (names.split() for names in _FIELDS[kind])
    h, seed = setting.generators(count), _seed(setting, permutation.u, lists)
    e = Exponents(setting, setting.oracle.batch(seed, count).take(permutation.sigma))

    opening = OpeningProver(setting, h, permutation.r, e)
    trees = {"A'": codec.element(opening.a)}
    if "B" in first:
        linker = ChainProver(setting, h, permutation.r, e)
        chain = linker.chain
        trees |= {"B": codec.elements(chain.b), "B'": codec.elements(chain.b_nonces)}
        trees |= {"C'": codec.element(chain.c), "D'": codec.element(chain.d)}
    if lists:
        reencryption = ReencryptionProver(setting, lists[1], permutation.s, e)
        f, half = [codec.element(column) for column in reencryption.f], setting.columns
        trees["F'"] = node(setting.table(f[:half]), setting.table(f[half:]))
    commitment = node(*(trees[name] for name in first))

    v = setting.oracle.challenge(seed, commitment)
    trees = {"kA": codec.scalar(opening.reply(v)), "kE": codec.scalars(e.reply(v))}
    if "B" in first:
        k_b, k_c, k_d = linker.reply(v)
        trees |= {"kB": codec.scalars(k_b), "kC": codec.scalar(k_c), "kD": codec.scalar(k_d)}
    if lists:
        trees["kF"] = setting.table([codec.scalar(k) for k in reencryption.reply(v)])
    reply = node(*(trees[name] for name in second))
    return {f"{kind}Commitment": commitment, f"{kind}Reply": reply}


def _verify(
    setting: Setting, kind: str, u: Elements, lists: Sequence[Ciphertexts], files: Source
) -> None:
    codec, count, columns = setting.codec, len(u), setting.columns
    first, second = (names.split() for names in _FIELDS[kind])
    commitment = files(f"{kind}Commitment", codec.most(elements=2 * (count + columns) + 3))
    sent = _read_elements(setting, commitment, first, count)
    reply = files(f"{kind}Reply", codec.most(scalars=2 * count + columns + 3))
    k = _read_scalars(setting, reply, second, count)

    seed = _seed(setting, u, lists)
    e, v = setting.oracle.batch(seed, count), setting.oracle.challenge(seed, commitment.data)
    check = Checker(setting, setting.generators(count), u, e, v, k["kE"][0])
    check.opening(sent["A'"][0], k["kA"][0])
    if "B" in first:
        chain = Chain(*(sent[name][0] for name in ("B", "B'", "C'", "D'")))
        check.chain(chain, k["kB"][0], k["kC"][0], k["kD"][0])
    if lists:
        check.reencryption(lists[0], lists[1], sent["F'"], k["kF"])


def _read_elements(
    setting: Setting, reader: TreeReader, names: Sequence[str], count: int
) -> dict[str, Sequence[Elements]]:
    def read(name: str) -> Sequence[Elements]:
        if name == "F'":
            reader.node(2)
            return [f for _ in range(2) for f in setting.read_table(reader, reader.element)]
        is_array = name in ("B", "B'")
        return [
            reader.elements(setting.codec, count) if is_array else reader.element(setting.codec)
        ]

    reader.node(len(names))
    fields = {name: read(name) for name in names}
    reader.end()
    return fields


def _read_scalars(
    setting: Setting, reader: TreeReader, names: Sequence[str], count: int
) -> dict[str, Sequence[Scalars]]:
    def read(name: str) -> Sequence[Scalars]:
        if name == "kF":
            return setting.read_table(reader, reader.scalar)
        is_array = name in ("kB", "kE")
        return [reader.scalars(setting.codec, count) if is_array else reader.scalar(setting.codec)]

    reader.node(len(names))
    fields = {name: read(name) for name in names}
    reader.end()
    return fields
