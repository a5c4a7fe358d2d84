"""The bits that a secret keeps, when coroutines under `gather` share it."""

import pytest
from twisted.internet.defer import Deferred

from selftrust import SecureInt
from tests.parties import agreed

SPLIT = 2 * 4 - 3
"""The triples of splitting four bits."""


def split(x):
    return SecureInt.from_bits(x.to_bits())


@pytest.mark.parametrize(
    ("use", "expected"),
    [(split, 13), (lambda x: x >> 2, 3), (lambda x: x & -4, 12), (lambda x: x ^ 6, 11)],
)
@pytest.mark.parametrize("sibling", [True, False])
def test_it_does_not_matter_which_coroutine_comes_first(use, expected, sibling):
    """Its sibling or its parent splits the secret: after it at party 1, and before it at 2."""

    async def main(rt):
        x, turns = SecureInt.input(rt, 1, 13, bits=4), [Deferred(), Deferred(), Deferred()]

        async def in_turn(function, turn):
            await turns[turn]
            result = function(x)
            turns[turn + 1].callback(None)
            return result

        user, splitter = in_turn(use, rt.id - 1), in_turn(split, 2 - rt.id)
        results = rt.gather(user, splitter) if sibling else rt.gather(user)
        turns[0].callback(None)
        if not sibling:
            await splitter
        return await rt.open((await results)[0])

    assert agreed(2, main) == expected


def test_bits_from_before_a_gather_are_free_in_it_and_a_result_keeps_its_own():
    async def main(rt):
        x = SecureInt.input(rt, 1, 13, bits=4)
        x.to_bits()

        async def inner():
            return x >> 1

        async def outer():
            return (await rt.gather(inner()))[0]

        halves = await rt.gather(inner(), outer())
        return await rt.open([half >> 1 for half in halves]), rt.stats.online.triples

    assert agreed(2, main) == ([3, 3], SPLIT)
