"""A protocol of one's own: all reveal a guess, and none can choose it after seeing another's.

selftrust run examples/sealed_guesses.py --local 3 --each 30,12,21
"""

import os

from selftrust import Channel, CheatingDetected, Runtime

SALT_SIZE = 32


async def reveal_together(channel: Channel, value: bytes) -> list[bytes]:
    # With the party's number in the hash, nobody can pass off another's pledge as its own.
    opening = os.urandom(SALT_SIZE) + value
    pledge = channel.hash("pledge", channel.id, opening)
    pledges = await channel.broadcast(channel.players, None, pledge)
    openings = await channel.broadcast(channel.players, None, opening)
    for party, pledged, opened in zip(channel.players, pledges, openings, strict=True):
        if not isinstance(opened, bytes) or channel.hash("pledge", party, opened) != pledged:
            message = f"{channel.describe(party)} revealed something else than it pledged"
            await channel.abort(CheatingDetected(message, [party]))
    return [opened[SALT_SIZE:] for opened in openings]


async def main(rt: Runtime) -> None:
    guesses = await reveal_together(rt.channel("guesses"), int(rt.args[0]).to_bytes(4))
    print("the guesses are", ", ".join(str(int.from_bytes(guess[:4])) for guess in guesses))
