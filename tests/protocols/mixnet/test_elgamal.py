import pytest

from selftrust.errors import InputError, UsageError
from selftrust.groups import Indices
from selftrust.protocols.mixnet import Ciphertexts, Plaintexts, PublicKey
from selftrust.protocols.mixnet.bytetree import Codec, TreeReader, node
from tests.protocols.mixnet.secret_key import SecretKey


def random_rows(key, count=3, width=1):
    group, key_width = key.group, key.public.key_width
    columns = [group.g ** group.random_scalars(count) for _ in range(width * key_width)]
    return Plaintexts(group, tuple(columns), key_width)


@pytest.mark.parametrize(
    ("group", "width", "key_width"),
    [("P-256", 1, 1), ("P-256", 3, 2), ("secp256k1", 1, 3), ("modp2048", 2, 1)],
)
def test_column_c_is_elgamal_under_component_c_modulo_the_key_width(group, width, key_width):
    key = SecretKey(group, key_width)
    plaintexts = random_rows(key, 2, width)
    ciphertexts = key.public.encrypt(plaintexts)
    assert (len(ciphertexts), ciphertexts.width) == (2, width)
    assert key.decrypt(ciphertexts) == plaintexts
    reader = TreeReader("list", ciphertexts.to_bytes())
    assert Ciphertexts.read(reader, key.group, width, key_width, 2) == ciphertexts


def test_every_element_gets_fresh_randomness():
    key = SecretKey(key_width=2)
    ones = Plaintexts(key.group, (key.group.identity.take(Indices([0] * 3)),) * 4, 2)
    columns = key.public.encrypt(ones).columns + key.public.encrypt(ones).columns
    assert len({column[i].to_bytes() for column in columns for i in range(3)}) == 48


def test_a_product_of_ciphertexts_encrypts_the_product():
    key = SecretKey()
    a, b = random_rows(key), random_rows(key)
    product = key.decrypt(key.public.encrypt(a) * key.public.encrypt(b))
    assert product.columns == (a.columns[0] * b.columns[0],)


def test_lists_are_cut_joined_and_reordered_by_rows():
    key = SecretKey(key_width=2)
    plaintexts = random_rows(key, 4, 2)
    rows = key.public.encrypt(plaintexts)
    assert Ciphertexts.concatenate([rows[:1], rows[1:3], rows[3:]]) == rows
    swapped = Plaintexts.concatenate([plaintexts[3:], plaintexts[:1]])
    assert key.decrypt(rows.take(Indices([3, 0]))) == swapped


def test_lists_of_other_shapes_are_refused():
    key = SecretKey()
    with pytest.raises(UsageError, match="no lists"):
        Ciphertexts.concatenate([])
    with pytest.raises(UsageError, match="different widths, 1 and 2"):
        Plaintexts.concatenate([random_rows(key), random_rows(key, width=2)])
    for other in random_rows(SecretKey("P-384")), random_rows(SecretKey(key_width=2)):
        with pytest.raises(UsageError, match="different groups or key widths"):
            random_rows(key) * other
        with pytest.raises(UsageError, match="another group or key width"):
            key.public.encrypt(other)


def test_columns_must_have_rows_and_equally_many():
    key = SecretKey()
    column, codec = random_rows(key).columns[0], Codec(key.group)
    for alpha, beta, words in (column[:0], column[:0], "no rows"), (column, column[:2], "not 3"):
        tree = node(codec.elements(alpha), codec.elements(beta))
        with pytest.raises(InputError, match=words):
            Ciphertexts.read(TreeReader("list", tree), key.group, 1, 1, None)


def test_a_key_must_have_the_generator_and_hide_something():
    key = SecretKey()
    group, y, codec = key.group, key.public.y, Codec(key.group)
    assert PublicKey.read(TreeReader("key", key.public.tree()), group, 1) == key.public
    for pair, words in ((y, y), "generator"), ((group.generator, group.identity), "identity"):
        with pytest.raises(InputError, match=words):
            PublicKey.read(TreeReader("key", node(*map(codec.element, pair))), group, 1)
