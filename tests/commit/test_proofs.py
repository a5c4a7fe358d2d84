import pytest

from selftrust import InputError, UsageError, VerificationError
from selftrust.commit import (
    Opening,
    Pedersen,
    fischlin,
    prove_openings,
    prove_range,
    ranges,
    slack,
    verify_openings,
    verify_range,
)
from selftrust.groups import get_group
from selftrust.options import CHOICES

CONTEXT = b"here"
WIDEST = {"ristretto255": 252, "P-256": 255, "secp256k1": 255}


@pytest.fixture(scope="module", params=CHOICES["group"])
def scheme(request):
    return Pedersen(get_group(request.param))


def test_a_commitment_is_the_product_of_three_powers(scheme):
    opening = Opening(*(scheme.group.scalars([n]) for n in (5, 7, -1)))
    h1, h2 = scheme.group.hash_to_group(b"pedersen/1"), scheme.group.hash_to_group(b"pedersen/2")
    assert scheme.commit(opening) == scheme.group.generator**5 * h1**7 / h2


def test_commitments_hide_and_are_homomorphic(scheme):
    x, y = scheme.blind([3, 3]), scheme.blind([4, 5])
    assert repr(x) == "<Opening: 2 redacted>"
    assert scheme.commit(x)[0] != scheme.commit(x)[1]
    scheme.verify(scheme.commit(x) ** 2 * scheme.commit(y), x * 2 + y)


@pytest.mark.parametrize("column", range(3))
def test_errors_that_cancel_do_not_open_a_commitment(scheme, column):
    opening = scheme.blind([3, 4])
    errors = [
        scheme.group.scalars([1, -1]) if k == column else scheme.group.zeros(2) for k in range(3)
    ]
    with pytest.raises(VerificationError):
        scheme.verify(scheme.commit(opening), opening + Opening(*errors))


def knowledge(scheme):
    commitments, message = prove_openings(scheme, CONTEXT, scheme.blind([1, 2, 3]))
    assert verify_openings(scheme, CONTEXT, message, 3) == commitments
    return message, lambda context, proof: verify_openings(scheme, context, proof, 3)


def exact_range(scheme):
    opening = scheme.blind([0, 5])
    commitments = scheme.commit(opening)
    proof = prove_range(scheme, CONTEXT, opening, 3)
    assert len(proof) == ranges.range_proof_size(scheme, 2, 3)
    return proof, lambda context, proof: verify_range(scheme, context, commitments, 3, proof)


def extractable(scheme):
    opening = scheme.blind([9])
    c = scheme.commit(opening)
    proof = fischlin.prove_extractable(scheme, CONTEXT, c, opening)
    return proof, lambda context, proof: fischlin.verify_extractable(scheme, context, c, proof)


def small(scheme):
    opening = scheme.blind([0, 2**65 - 1])
    c = scheme.commit(opening)
    proof = slack.prove_small(scheme, CONTEXT, c, opening, 65)
    return proof, lambda context, proof: slack.verify_small(scheme, context, c, proof, 65)


@pytest.mark.parametrize(
    ("kind", "elements"),
    [(knowledge, 4), (exact_range, 18), (extractable, 16), (small, slack.ROWS)],
)
def test_a_proof_holds_only_whole_and_in_its_context(scheme, kind, elements):
    proof, verify = kind(scheme)
    verify(CONTEXT, proof)
    with pytest.raises(VerificationError):
        verify(b"there", proof)
    for damaged in (proof[:-32], proof + bytes(32), b""):
        with pytest.raises(InputError):
            verify(CONTEXT, damaged)
    # The elements come first. Zeros decode as either kind, so the equations have to catch them.
    sizes = [scheme.group.element_size] * elements
    sizes += [32] * ((len(proof) - sum(sizes)) // 32)
    assert sum(sizes) == len(proof)
    for field in range(0, len(sizes), 1 + len(sizes) // 30):
        start, size = sum(sizes[:field]), sizes[field]
        altered = proof[:start] + bytes(size) + proof[start + size :]
        if altered != proof:
            with pytest.raises(VerificationError):
                verify(CONTEXT, altered)


@pytest.mark.parametrize("bits", [1, 2, 20, "widest"])
def test_a_range_is_exact(scheme, bits, monkeypatch):
    bits = WIDEST[scheme.group.name] if bits == "widest" else bits

    def check(value):
        opening = scheme.blind([0, value])
        proof = prove_range(scheme, CONTEXT, opening, bits)
        verify_range(scheme, CONTEXT, scheme.commit(opening), bits, proof)

    check(2**bits - 1)
    for value in (2**bits, -1):
        with pytest.raises(InputError, match="cannot be proved"):
            check(value)
    monkeypatch.setattr(ranges, "_check_fits", lambda *arguments: None)
    for value in (2**bits, -1):
        with pytest.raises(VerificationError):
            check(value)


def test_a_range_that_would_wrap_is_refused(scheme):
    widest = WIDEST[scheme.group.name]
    with pytest.raises(UsageError, match=f"1 to {widest}"):
        prove_range(scheme, CONTEXT, scheme.blind([1]), widest + 1)


def test_the_slack_proof_covers_every_block(scheme, monkeypatch):
    monkeypatch.setattr(slack, "BLOCK", 2)

    def check(*values):
        opening = scheme.blind(values)
        c = scheme.commit(opening)
        slack.verify_small(scheme, CONTEXT, c, slack.prove_small(scheme, CONTEXT, c, opening, 8), 8)

    check(1, 2, 255)
    with pytest.raises(VerificationError):
        check(1, 2, 2**89)


def test_fischlin_refuses_a_transcript_that_was_only_simulated(scheme):
    """Its equations hold, as anyone can arrange. Only the hash condition tells it apart."""
    commitment = scheme.group.hash_to_group(b"nobody can open this")
    e, response = scheme.group.scalars(range(16)), scheme.random_opening(16)
    t = scheme.commit(response) / commitment**e
    proof = t.to_bytes() + e.to_bytes() + response.to_bytes()
    with pytest.raises(VerificationError):
        fischlin.verify_extractable(scheme, CONTEXT, commitment, proof)
