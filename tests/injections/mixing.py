"""Mixes among honest and cheating parties."""

from selftrust.protocols import mixnet
from tests.injections.arena import ACTING, casts

two_casts = casts((2, [1]), (3, [3]))
any_turn = casts((3, [1]), (3, [2]), (3, [3]))


def play(arena, main):
    async def program(rt):
        ACTING.set(rt.id)
        return await main(rt.channel("mix"), rt.id)

    return arena.run(program)


def generate(arena, group="P-256"):
    return play(arena, lambda channel, _: mixnet.generate_key(channel, group, threshold=2))


def mix(arena, keys, rows, max_rows=None):
    async def main(channel, party):
        key = keys[party]
        ready = max_rows and await mixnet.precompute(channel, key, max_rows, rows.width)
        return await mixnet.mix(channel, key, rows, precomputation=ready)

    return play(arena, main)


def alter_file(arena, owner, function, name, change):
    """The cheater publishes `change(file)`, of the files that the function gives."""

    def cheat(honest, *arguments):
        result = honest(*arguments)
        files = result[1] if isinstance(result, tuple) else result
        files[name] = change(files[name])
        return result

    arena.double(owner, function, cheat)


def flip_last_bit(data):
    return data[:-1] + bytes([data[-1] ^ 1])
