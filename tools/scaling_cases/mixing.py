"""The mix-net: its files, its work and its record."""

from functools import partial

from selftrust.apps.mix.message_file import scan_messages
from selftrust.groups import get_group
from selftrust.protocols import mixnet

from .common import at_parties, case, written


@case("Message file", "Lines", 100_000, lines=None)
@case("Message file", "A line's length", 200_000, lines=10)
def messages(n, lines):
    texts = ["x" * n] * lines if lines else (f"message {k}" for k in range(n))
    return partial(scan_messages, written("messages.txt", texts))


def some_key():
    group = get_group("P-256")
    return mixnet.PublicKey(group, group.g ** group.random_scalars(1))


def encrypted(key, rows, width):
    return key.encrypt(mixnet.encode_messages(key, [f"row {k}" for k in range(rows)], width=width))


@case("Byte tree", "Rows", 10_000, form="raw")
@case("Byte tree", "Width", 100, form="raw", rows=10)
@case("List in hex", "Rows", 5000, form="native")
@case("List in JSON", "Rows", 2000, form="seqjson")
def ciphertexts(n, form, rows=None):
    key = some_key()
    data = mixnet.dump_ciphertexts(encrypted(key, rows or n, n if rows else 1), form)
    return partial(mixnet.parse_ciphertexts, data, key)


@case("Encrypting messages", "Rows", 2000)
def encrypting(n):
    return partial(encrypted, some_key(), n, 1)


@case("Mixing and decrypting", "Rows", 500, verify=False)
@case("Verifying a mix", "Rows", 1000, verify=True)
def mix_record(n, verify):
    async def main(rt):
        channel = rt.channel("mix")
        share = await mixnet.generate_key(channel, threshold=2)
        box = encrypted(share.public_key, n, 1).to_bytes() if rt.id == 1 else None
        rows = mixnet.parse_ciphertexts(await channel.broadcast(1, None, box), share.public_key)
        return await mixnet.mix(channel, share, rows)

    if not verify:
        return partial(at_parties, main)
    at_parties(main)[0].save("record")
    return partial(mixnet.verify, "record")
