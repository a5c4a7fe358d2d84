"""Encryption and decryption, against the formulas in gmpy2."""

from concurrent.futures import ThreadPoolExecutor

import gmpy2
import pytest

from selftrust._kernel import bignum
from selftrust.errors import InputError, SecurityWarning, UsageError
from selftrust.paillier import Naturals, PrivateKey, PublicKey
from tests.shared import shared_json

pytestmark = pytest.mark.filterwarnings("ignore::selftrust.errors.SecurityWarning")


def numbers(ciphertexts):
    size = ciphertexts.public_key.ciphertext_size
    return Naturals.from_bytes(ciphertexts.to_bytes(), 8 * size).to_ints()


def decode(public, values):
    return public.decode(Naturals.from_ints(values, 8 * public.ciphertext_size).to_bytes())


def by_formula(public, messages, randomizers):
    n, eta = public.n, public.eta
    return [
        (1 + m * n) * gmpy2.powmod(*((r, n) if eta is None else (eta, r)), n * n) % (n * n)
        for m, r in zip(messages.to_ints(), randomizers.to_ints(), strict=True)
    ]


@pytest.fixture(params=bignum.available_paths())
def path(request):
    before = bignum.active_path()
    bignum.use_path(request.param)
    yield request.param
    bignum.use_path(before)


def test_the_known_answers(path):
    known = shared_json("vectors/paillier-known-answer.json")
    with pytest.warns(SecurityWarning):
        key = PrivateKey.from_primes(known["p"], known["q"])
    m, r, c = ([vector[name] for vector in known["vectors"]] for name in "mrc")
    assert key.public_key.n == known["n"] == known["g"] - 1
    assert numbers(key.public_key.encrypt(m, Naturals.from_ints(r))) == c
    assert numbers(key.encrypt(m, Naturals.from_ints(r))) == c
    assert key.decrypt(decode(key.public_key, c)).to_ints() == m


def test_an_oblivious_product_on_every_path(key, path):
    key = PrivateKey.from_primes(*key.to_primes())
    peer = PublicKey.from_bytes(key.public_key.to_bytes())
    widths = 253, peer.randomizer_bits, 253, 759, peer.flooding_bits(256)
    a, r, b, d, x = (Naturals.random(3, bits) for bits in widths)
    alpha = key.encrypt(a, r)
    gamma = peer.decode(alpha.to_bytes()) * b + peer.encrypt(d, x)
    assert numbers(alpha) == by_formula(peer, a, r)
    assert gamma == key.encrypt_affine(a, r, b, d, x)
    assert key.decrypt(gamma) == a * b + d


@pytest.mark.parametrize(
    ("count", "message_bits", "randomizer_bits"),
    [(0, 253, 576), (1, 1, 1), (9, 253, 576), (2, 1024, 904), (2, 3000, 1152), (1, 64, 5000)],
)
def test_both_keys_encrypt_by_the_formula(key, public, count, message_bits, randomizer_bits):
    messages = Naturals.random(count, message_bits)
    randomizers = Naturals.random(count, randomizer_bits) + 1
    ciphertexts = public.encrypt(messages, randomizers)
    assert numbers(ciphertexts) == by_formula(public, messages, randomizers)
    assert key.encrypt(messages, randomizers) == ciphertexts
    assert key.decrypt(ciphertexts).to_ints() == [m % public.n for m in messages.to_ints()]


def test_both_keys_agree_on_degenerate_randomizers(key, public):
    randomizers = Naturals.from_ints([0, 1, public.n, *key.to_primes()[:4]])
    messages = Naturals.random(len(randomizers), 64)
    expected = by_formula(public, messages, randomizers)
    assert numbers(public.encrypt(messages, randomizers)) == expected
    assert numbers(key.encrypt(messages, randomizers)) == expected


def test_plain_integers_are_taken_modulo_n(key, public):
    n = public.n
    for encrypt in (public.encrypt, key.encrypt):
        assert key.decrypt(encrypt([0, n - 1, n, -2])).to_ints() == [0, n - 1, 0, n - 2]
        assert key.decrypt(encrypt(7)).to_ints() == [7]
        assert len(set(numbers(encrypt([7, 7])) + numbers(encrypt([7, 7])))) == 4


def test_a_randomizer_is_never_shared_between_messages(key, public):
    one, two = Naturals.random(1, 576), Naturals.random(2, 576)
    for call in (
        lambda: public.encrypt([1, 2], one),
        lambda: key.encrypt([1, 2], one),
        lambda: key.encrypt_affine(two, one, two, two, two),
        lambda: key.encrypt_affine(two, two, two, two, one),
    ):
        with pytest.raises(UsageError, match="one a message"):
            call()


@pytest.mark.parametrize("messages", [1.5, [1.0], "12", b"12", None])
def test_only_integers_are_messages(public, messages):
    with pytest.raises(TypeError):
        public.encrypt(messages)


def test_anything_in_range_decrypts_to_the_rounded_down_quotient(key, public):
    p, q, *subgroup = key.to_primes()
    orders = subgroup[:2] or (p - 1, q - 1)
    n = public.n
    values = [1, 2, p, q, n, p * p, q * q, n * p, n * n - 1, *Naturals.random(4, 2040).to_ints()]
    plaintexts = key.decrypt(decode(public, values)).to_ints()
    assert max(plaintexts) < n
    for factor, order in zip((p, q), orders, strict=True):
        scale = pow(order * (n // factor), -1, factor)
        quotients = [(gmpy2.powmod(c, order, factor**2) - 1) // factor for c in values]
        assert [m % factor for m in plaintexts] == [each * scale % factor for each in quotients]


def test_bad_ciphertexts_are_refused(public):
    top = 2 ** (8 * public.ciphertext_size) - 1
    for value in (0, public.n**2, top):
        with pytest.raises(InputError, match="ciphertext 1 "):
            decode(public, [1, value, 1])
    with pytest.raises(InputError, match="whole number"):
        public.decode(b"\1" * (public.ciphertext_size + 1))
    assert len(public.decode(b"")) == 0


def test_bits_beyond_a_ciphertext_are_refused_not_dropped():
    with pytest.raises(InputError):
        decode(PublicKey(2**1024 + 1), [2**2055 + 1])


@pytest.mark.parametrize("eta", [None, 1, 2])
@pytest.mark.parametrize("n", [3**646, 2**1024 - 1], ids=["prime power", "all ones"])
def test_a_malicious_key_still_follows_the_formulas(n, eta):
    public = PublicKey.from_bytes(PublicKey(n, eta).to_bytes(), bits=1024)
    alphas = [1, 3, n, n * n - n, n * n - 1]
    b, d, x = (Naturals.random(5, bits) for bits in (253, 759, public.flooding_bits(256)))
    terms = zip(alphas, b.to_ints(), by_formula(public, d, x), strict=True)
    expected = [gmpy2.powmod(alpha, e, n * n) * mask % (n * n) for alpha, e, mask in terms]
    assert numbers(decode(public, alphas) * b + public.encrypt(d, x)) == expected


def test_threads_share_a_key_while_its_table_grows(key):
    public = PublicKey.from_bytes(key.public_key.to_bytes())
    messages = Naturals.random(2, 64)
    randomizers = [Naturals.random(2, bits) for bits in (100, 576, 200, 904, 300, 576)]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda r: numbers(public.encrypt(messages, r)), randomizers))
    assert results == [by_formula(public, messages, r) for r in randomizers]
