"""A whole mix on this machine, with a process for each party."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from selftrust.apps.message_file import blank_ending, read_messages
from selftrust.apps.mix import outputs
from selftrust.apps.mix.checks import check_memory, check_new_key, present_members
from selftrust.apps.mix.group_choice import choose_group
from selftrust.apps.mix.step import Step, Summary
from selftrust.apps.mix.steps import new_key
from selftrust.errors import UsageError
from selftrust.launch.job import Job
from selftrust.launch.observer import Observer
from selftrust.launch.processes import run_processes
from selftrust.net.documents import located
from selftrust.options import Options
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import Ciphertexts, KeyShare, Record
from selftrust.protocols.mixnet.bytetree import Codec, TreeReader
from selftrust.protocols.mixnet.committee import Committee, Progress
from selftrust.protocols.mixnet.descriptions import describe, parse_description
from selftrust.protocols.mixnet.messages import encode_messages, fitting_width
from selftrust.protocols.mixnet.record import check_free
from selftrust.protocols.mixnet.transfer import publish
from selftrust.runtime.channel import Channel

_INPUT = "input list"


@dataclass(frozen=True, kw_only=True, repr=False)
class Order:
    """What one party is told."""

    group: str
    """Its description."""
    threshold: int
    key_width: int
    rows: int
    width: int
    max_rows: int | None
    out: str
    party: int = 1
    messages: list[str] | None = None
    """Only the first member has them. It encrypts them, and writes the record."""
    keys: str | None = None
    """The folder of the shares, if the key has a session of its own."""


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
) -> Summary:
    """`precompute` is a number of rows, or 0 for as many as there are messages."""
    check_free(out)
    messages = read_messages(file)
    chosen = choose_group(group)
    check_new_key(chosen, parties, threshold, key_width, allow_weak=allow_weak)
    members = present_members(parties, threshold, options.without)
    with located(file):
        width = fitting_width(messages, chosen.message_capacity * key_width, width, "line")
    if precompute and precompute < len(messages):
        raise UsageError(
            f"--precompute {precompute} is too few: {file} has {len(messages):,} messages"
        )
    check_memory(chosen, precompute or len(messages), width * key_width, len(members))
    if warning := blank_ending(file, messages):
        print(warning, file=sys.stderr)
    order = Order(
        group=describe(chosen),
        threshold=threshold,
        key_width=key_width,
        rows=len(messages),
        width=width,
        max_rows=None if precompute is None else precompute or len(messages),
        out=str(out),
    )

    def mix(order: Order) -> Summary:
        orders = [replace(order, party=party) for party in range(1, parties + 1)]
        first = replace(order, party=members[0], messages=[line.decode() for line in messages])
        if len(members) == 1:
            return _mixing(first).run_alone(observer.progress)
        orders[first.party - 1] = first
        return _launch(mixer, orders, options, observer)[first.party]

    if len(members) == parties:
        return mix(order)
    # The absent parties hold shares too. These show nothing that the file of messages does not.
    with tempfile.TemporaryDirectory(prefix="selftrust-") as keys:
        order = replace(order, keys=keys)
        _launch(key_maker, [order] * parties, replace(options, without=()), observer)
        return mix(order)


def _launch(
    entry: Callable[[Any], Job], orders: Sequence[Order], options: Options, observer: Observer
) -> dict[int, Summary]:
    payloads = [vars(order) for order in orders]
    return run_processes(f"{__name__}:{entry.__name__}", payloads, options, observer)


def key_maker(payload: dict[str, Any]) -> Job:
    order = Order(**payload)

    def finish(key: KeyShare) -> Summary:
        key.save(str(order.keys), str(key.party))
        return {}

    return Step("keygen", lambda channel, _: _generate(channel, order), finish).job()


def mixer(payload: dict[str, Any]) -> Job:
    return _mixing(Order(**payload)).job()


def _mixing(order: Order) -> Step:
    async def together(channel: Channel | None, progress: Progress) -> Record:
        if order.keys is None:
            key = await _generate(channel, order)
        else:
            key = KeyShare.load(order.keys, str(order.party))
        ready = None
        if order.max_rows is not None:
            ready = await mixnet.precompute(
                channel, key, order.max_rows, order.width, progress=progress
            )
        ciphertexts = await _share_input(Committee(channel, key.party, progress), key, order)
        return await mixnet.mix(channel, key, ciphertexts, precomputation=ready, progress=progress)

    def finish(record: Record) -> Summary:
        return {} if order.messages is None else outputs.write_record(record, Path(order.out))

    return Step("run", together, finish)


async def _generate(channel: Channel | None, order: Order) -> KeyShare:
    group = parse_description(order.group)
    return await new_key(channel, group, threshold=order.threshold, key_width=order.key_width)


async def _share_input(committee: Committee, key: KeyShare, order: Order) -> Ciphertexts:
    public, sender = key.public_key, committee.members[0]
    limits = {_INPUT: Codec(public.group).most(2 * order.rows * order.width * order.key_width)}
    if (messages := order.messages) is not None:
        committee.progress("encrypting", 0.0)
        ciphertexts = await committee.compute(
            lambda: public.encrypt(encode_messages(public, messages, width=order.width))
        )
        committee.progress("encrypting", 1.0)
        await publish(committee, [sender], {_INPUT: ciphertexts.to_bytes()}, limits)
        return ciphertexts
    reader = TreeReader(_INPUT, (await publish(committee, [sender], {}, limits))[sender][_INPUT])
    with committee.blaming(sender, "encryption"):
        return await committee.compute(
            lambda: Ciphertexts.read(reader, public.group, order.width, order.key_width, order.rows)
        )
