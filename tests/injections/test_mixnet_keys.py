"""Cheating in the mix-net's key generation: injection 38."""

from dataclasses import replace

import pytest

from selftrust import CheatingDetected, VerificationError
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import keygen
from selftrust.protocols.mixnet.keygen import Dealer
from selftrust.protocols.mixnet.polynomial import Polynomial
from tests.injections.arena import ACTING, casts, one_cast
from tests.injections.mixing import (
    generate,
    play,
    two_casts,
)

# It also carries the acting party over to the threads that compute.
pytestmark = pytest.mark.usefixtures("decryptors")


def cancel_the_honest_key(arena):
    """Party 2 waits for party 1's part, and makes the key g^42 with a share that fits for 1."""
    dealers, init = {}, Dealer.__init__

    def note(dealer, parameters):
        init(dealer, parameters)
        dealers[ACTING.get()] = dealer

    def reveal(honest, dealer, *arguments):
        group = dealer.polynomial.group
        constant = group.generator**42 / dealers[1].polynomial.coefficients[0]
        dealer.polynomial = Polynomial(group, (constant, group.generator**7 / constant))
        dealer.value = lambda party: group.scalars([7])
        return honest(dealer, *arguments)

    arena.monkeypatch.setattr(Dealer, "__init__", note)
    arena.double(Dealer, "reveal", reveal)


def without_pledges(arena):
    arena.without(keygen, "pledge_to", lambda *_: bytes(32))


def without_proofs(arena):
    arena.without(keygen, "_challenge", lambda _, __, polynomial, t: polynomial.group.zeros(1))


@casts((2, [2]))
@pytest.mark.parametrize(
    ("weaken", "saying"),
    [
        (without_pledges, "knows its secret is false"),
        (without_proofs, "that it committed to"),
    ],
)
def test_38_either_defence_stops_a_share_that_cancels_the_others(arena, weaken, saying):
    cancel_the_honest_key(arena)
    generate(arena).assert_caught(named=True)
    weaken(arena)
    generate(arena).assert_caught(named=True, saying=saying)


@casts((2, [2]))
def test_38_control_without_both_the_cheater_knows_the_key(arena):
    cancel_the_honest_key(arena)
    without_pledges(arena)
    without_proofs(arena)
    keys = {}

    async def main(channel, party):
        keys[party] = await mixnet.generate_key(channel, threshold=2)

    play(arena, main).results()
    assert keys[1].public_key.y == keys[1].parameters.group.generator ** 42


@two_casts
def test_38_a_proof_made_for_another_party(arena):
    arena.double(Dealer, "reveal", lambda honest, dealer, context, _: honest(dealer, context, 2))
    generate(arena).assert_caught(named=True, saying="knows its secret is false")


@two_casts
def test_38_a_wrong_sub_share_for_one_party(arena):
    arena.double(Dealer, "value", lambda honest, dealer, to: honest(dealer, to) + int(to == 2))
    generate(arena).assert_caught(named=True, saying="share for party 2 does not fit")


@two_casts
@pytest.mark.parametrize(("threshold", "saying"), [(3, "at most"), (1, "its part of the key")])
def test_38_a_polynomial_of_another_length(arena, threshold, saying):
    def deal(honest, dealer, parameters):
        honest(dealer, replace(parameters, threshold=threshold))

    async def quietly(honest, committee, senders, files, limits):
        published = await honest(committee, senders, files, dict.fromkeys(limits, 10_000))
        await committee.channel.receive(committee.peers[0], max_size=100)
        return published

    arena.double(Dealer, "__init__", deal)
    arena.double(keygen, "publish", quietly)
    generate(arena).assert_caught(named=True, saying=saying)


@one_cast
def test_38_a_false_complaint_ends_the_run_and_convicts_nobody(arena):
    def complain(*_):
        raise VerificationError("the share for party 3 does not fit the polynomial")

    arena.double(keygen, "read_value", complain)
    for error in generate(arena).errors():
        assert isinstance(error, CheatingDetected)
        assert error.culprits == ()
        assert "party 3 reports: party 1 broke" in str(error)
