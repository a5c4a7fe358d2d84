"""Statements of peers that have a reader of their own. tests/faults changes them in whole runs."""

from functools import partial

from selftrust.clients import Desk, Event, seal
from selftrust.commit import fischlin, knowledge, ranges, slack
from selftrust.commit.pedersen import Pedersen
from selftrust.errors import InputError, VerificationError
from selftrust.groups import get_group
from selftrust.paillier import generate_key
from selftrust.protocols.clients import union
from selftrust.protocols.clients.envelope import Envelope
from selftrust.protocols.conversion.blinding import Blinding, column_of
from selftrust.protocols.mixnet import keygen
from selftrust.protocols.mixnet.info import make_parameters
from selftrust.protocols.store import comparing
from selftrust.protocols.store.inventory import Inventory, Lot, Span
from selftrust.protocols.triples import range_proof
from selftrust.protocols.triples.packing import HONEST_BITS, Preimages
from tests.fuzz.oracle import target
from tests.fuzz.rig import ANN, BO, ROLL, ROSTER, SERVERS, protected
from tests.protocols.mixnet.records import small_group
from tests.protocols.mixnet.secret_key import SecretKey

ERRORS = (InputError, VerificationError)


@target(ERRORS, runs=60)
def commitment_proofs(folder):
    for scheme in (Pedersen(get_group(name)) for name in ("ristretto255", "P-256")):
        opening = scheme.blind(scheme.group.scalars([1, 2]))
        commitments, message = knowledge.prove_openings(scheme, b"run", opening)
        yield protected(message, partial(knowledge.verify_openings, scheme, b"run", count=2))
        statement = scheme, b"run", commitments
        proof = ranges.prove_range(scheme, b"run", opening, 2)
        yield protected(proof, partial(ranges.verify_range, *statement, 2))
        proof = fischlin.prove_extractable(*statement, opening)
        yield protected(proof, partial(fischlin.verify_extractable, *statement))
        proof = slack.prove_small(*statement, opening, 2)
        yield protected(proof, partial(slack.verify_small, *statement, bits=2))


@target(ERRORS, runs=10, is_quick=False)
def paillier_proofs(folder):
    """A proof is longer than an input can be, so an input is its start, its end or its claim."""
    key = generate_key()
    witness = Preimages.random(2, HONEST_BITS)
    alpha = witness.encrypt(key).to_bytes()
    proof = range_proof.prove_preimages(b"run", key, alpha, witness)
    verify = partial(range_proof.verify_preimages, b"run", key.public_key)
    yield protected(alpha, lambda data: verify(data, proof))
    yield protected(proof[:1024], lambda data: verify(alpha, data + proof[1024:]))
    yield protected(proof[-1024:], lambda data: verify(alpha, proof[:-1024] + data))


@target(ERRORS)
def key_dealings(folder):
    for group in (get_group("P-256"), small_group()):
        parameters = make_parameters(group, sid="Fuzz", parties=2, threshold=2, key_width=2)
        dealer = keygen.Dealer(parameters)

        def dealing(data, parameters=parameters):
            keygen.read_dealing(parameters, b"run", 1, data)

        def value(data, polynomial=dealer.polynomial):
            if len(data) > 2 * polynomial.group.scalar_size:
                raise InputError("the channel takes no more")
            keygen.read_value(polynomial, 2, data)

        yield protected(dealer.reveal(b"run", 1), dealing)
        yield protected(dealer.value(2).to_bytes(), value)


@target(ERRORS, runs=50)
def blindings(folder):
    key = SecretKey("P-256").public
    scheme, powers = Pedersen(key.group), key.group.generator ** key.group.scalars([2, 3])
    blinding = Blinding(scheme, key, b"run", column_of(key, powers, powers))
    signs = scheme.blind(key.group.scalars([1, -1]))
    commitments = scheme.commit(signs)
    _, seed = blinding.prove(1, signs, commitments)
    yield protected(seed, lambda data: blinding.verify(1, commitments, data))


@target(runs=50)
def forwarded_submissions(folder):
    event = Event(ROSTER, "sale", bits=2, roll=ROLL)
    envelopes = [Envelope.parse(seal(event, key.name, 1, key)) for key in (ANN, BO)]
    by_digest, desk = {each.digest: each for each in envelopes}, Desk(event, SERVERS[2])

    def parse(data):
        judged = union._judge(desk, data, list(by_digest), None)
        assert [each.payload for each, _ in judged] == [each.payload for each in envelopes]

    yield union._pack(by_digest, list(by_digest)), parse


@target()
def store_positions(folder):
    """The round fixes the length, at a byte for each lot."""
    lots = [Lot(bytes([n]) * 16, 1) for n in range(3)]

    def parse(data):
        codes = dict(zip(lots, data.ljust(3, b"\0"), strict=False))
        found = comparing._read_position(Inventory([Span(lots[0], 0, 5)]), codes)
        assert lots[0] in found.known - found.destroyed
        assert found.destroyed <= found.known

    yield b"\1\0\2", parse
