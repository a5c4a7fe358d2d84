"""Conversions in memory."""

from selftrust.protocols import conversion, mixnet
from tests.parties import run

BITS = [[1, 0, 1], [0, 0, 1], [1, 1, 0], [0, 1, 1], [0, 0, 0]]


def encrypted(keys, rows=BITS):
    return mixnet.encrypt_numbers(keys[min(keys)].public_key, rows)


def converting(keys, rows, *arguments):
    """A program that converts the list and opens the result."""

    async def main(rt):
        return await rt.open(await conversion.to_shares(rt, keys[rt.id], rows, *arguments))

    return main


def convert(keys, rows, *arguments, **options):
    return run(len(keys), converting(keys, rows, *arguments), **{"group": "P-256", **options})
