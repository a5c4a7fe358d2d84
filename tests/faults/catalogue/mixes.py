"""The mix-net's joint steps."""

import base64
import copy
from functools import cache

from selftrust import VerificationError
from selftrust.apps.mix import steps, trial
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import transfer
from selftrust.protocols.mixnet.descriptions import describe
from selftrust.protocols.mixnet.resuming.workspace import Workspace
from tests.faults.stage import Run, Stage, always, restore, snapshot
from tests.protocols.mixnet.sessions import encrypted, make_keys, messages_of, using

MESSAGES = [b"ann", b"bob"]


def copied(keys):
    """Shares with ledgers of their own, so that one run does not bind the next."""
    copies = {party: copy.copy(key) for party, key in keys.items()}
    for key in copies.values():
        key._ledger, key._verified = copy.copy(key._ledger), set()
    return copies


def key_generation(stage):
    async def program(rt):
        key = await mixnet.generate_key(rt.channel("mix"), threshold=2)
        fits = key.public_key.group.generator**key._secret == key._polynomial.at(rt.id)
        yield fits, stage.agrees("key", key.fingerprint)

    return Run(program, always((True, True)))


def files_in_chunks(stage):
    """A dealing is then long enough for its receivers to acknowledge a chunk."""
    stage.patch.setattr(transfer, "CHUNK_SIZE", 40)
    return key_generation(stage)


@cache
def _keys_and_rows(parties, **settings):
    keys = make_keys(parties, **settings)
    return keys, encrypted(keys, MESSAGES)


def _recording(stage, step, shuffles=True, decrypts=True):
    """`step` is a coroutine of a channel, which gives a record."""
    records = {}

    async def program(rt):
        record = records[rt.id] = await step(rt.channel("mix"))
        messages = messages_of(record) if decrypts else []
        yield sorted(messages), list(record.shuffles)
        yield stage.agrees("order", (messages, bytes(record.last_list.tree)))

    def aftermath(honest):
        for party in records.keys() & honest:
            records[party].save(stage.folder / f"record-{party}")
            try:
                mixnet.verify(stage.folder / f"record-{party}")
            except VerificationError as error:
                yield f"the record of party {party} is false: {error}"

    result = MESSAGES if decrypts else [], list(stage.players) if shuffles else []
    return Run(program, always(result, True), aftermath=aftermath)


def _mixing(stage, keys, rows, max_rows=None, workspace=None):
    async def step(channel):
        key = keys[channel.id]
        ready = max_rows and await mixnet.precompute(channel, key, max_rows)
        return await mixnet.mix(channel, key, rows, precomputation=ready, workspace=workspace)

    return _recording(stage, step)


def shuffle_and_decryption(stage):
    keys, rows = _keys_and_rows(stage.n)
    return _mixing(stage, copied(keys), rows)


def precomputed_mix(stage):
    keys, rows = _keys_and_rows(stage.n)
    return _mixing(stage, copied(keys), rows, max_rows=3)


def decryption_with_one_absent(stage):
    """Of a bare list."""
    keys, rows = _keys_and_rows(stage.n + 1, threshold=stage.n, purpose="plain")
    keys = copied(keys)
    return _recording(
        stage, lambda channel: mixnet.decrypt(channel, keys[channel.id], rows), shuffles=False
    )


def _workspace(stage, party):
    workspace = Workspace(stage.folder, party)
    stage.callback(workspace.close)
    return workspace


def shuffle_command(stage):
    """It first asks who has a precomputation."""
    keys, rows = _keys_and_rows(stage.n)
    keys, file, out = copied(keys), stage.folder / "list.bt", stage.folder / "out"
    file.write_bytes(bytes(rows.tree))

    async def step(channel):
        key, workspace = keys[channel.id], _workspace(stage, channel.id)
        return await steps.shuffle(key, channel.players, file, out, workspace).together(
            channel, None
        )

    return _recording(stage, step, decrypts=False)


def run_command(stage):
    """The first party encrypts the messages, and hands the list to the others."""
    keys, rows = _keys_and_rows(stage.n)
    content = {"content": base64.b64encode(b"\n".join(MESSAGES)).decode()}
    settings = {"group": describe(keys[1].public_key.group), "threshold": stage.n, "key_width": 1}
    settings |= {"rows": len(rows), "width": rows.width, "max_rows": None, "out": "", "folder": ""}

    async def step(channel):
        workspace, messages = _workspace(stage, channel.id), content if channel.id == 1 else None
        workspace.open()
        copied(keys)[channel.id].save(workspace.path, "key")
        order = trial.Order(**settings, key="key", has_key=True, messages=messages)
        return await trial.mixing(order, workspace).together(channel, None)

    return _recording(stage, step)


@cache
def _left_after(step, parties):
    keys, rows = _keys_and_rows(parties)
    with Stage(parties) as stage:
        using(keys := copied(keys), step, rows, workspace=stage.folder)
        return keys, rows, snapshot(stage.folder)


def _resuming(stage, step):
    keys, rows, files = _left_after(step, stage.n)
    restore(files, stage.folder / "work")
    return _mixing(stage, copied(keys), rows, workspace=stage.folder / "work")


def resuming_after_shuffles(stage):
    return _resuming(stage, mixnet.shuffle)


def resuming_after_decryption(stage):
    return _resuming(stage, mixnet.mix)


RUNS = (
    *(key_generation, files_in_chunks, shuffle_and_decryption, precomputed_mix),
    *(decryption_with_one_absent, shuffle_command, run_command),
    *(resuming_after_shuffles, resuming_after_decryption),
)
