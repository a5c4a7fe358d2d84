"""Parties that read the same field elements differently are stopped, not given other answers."""

import pytest

from selftrust import SecureFixed, SecureInt, SetupMismatch
from selftrust.protocols.integers.zero_test import open_is_zero
from tests.parties import run


def grid(party):
    return (2, 3) if party == 1 else (3, 2)


def fixed_input(rt, x, party):
    a, b = SecureFixed.input(rt, rt.players, 1.5, bits=8, fraction_bits=party)
    return rt.open(a == b)


def shaped_input(rt, x, party):
    rows, columns = grid(party)
    return rt.open(rt.input(1, [[1] * columns] * rows, shape=grid(party)).ravel())


@pytest.mark.parametrize(
    "program",
    [
        fixed_input,
        shaped_input,
        lambda rt, x, party: rt.open(SecureFixed.from_scaled(x, fraction_bits=party)),
        lambda rt, x, party: rt.open(SecureFixed.from_scaled(x, fraction_bits=party), receivers=1),
        lambda rt, x, party: rt.open(-x if party == 1 else -x.as_share()),
        lambda rt, x, party: rt.open(x.reshape(grid(party))),
        lambda rt, x, party: open_is_zero(x.reshape(grid(party))),
    ],
)
def test_what_changes_only_the_reading_is_part_of_the_schedule(program):
    def main(party_of):
        async def play(rt):
            await program(rt, SecureInt.constant(rt, range(6)), party_of(rt))

        return play

    run(2, main(lambda rt: 1))
    with pytest.raises(SetupMismatch, match="programs diverged"):
        run(2, main(lambda rt: rt.id))
