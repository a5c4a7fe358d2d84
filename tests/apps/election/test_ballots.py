from collections import Counter
from itertools import product

import pytest

from selftrust import InputError, UsageError
from selftrust.apps.election import ballots, encoding
from selftrust.apps.election.secret.layout import BitLayout
from selftrust.clients import ClientKey
from selftrust.protocols.clients.envelope import Envelope, header_for
from selftrust.protocols.mixnet import Plaintexts, encode_messages
from tests.apps.election import stranger
from tests.apps.election.forgery import Booth, cast, payload, reasons
from tests.apps.election.rig import contest


def names(count):
    return [f"c{number}" for number in range(count)]


@pytest.mark.parametrize("group", ["P-256", "P-192", "secp256k1", "P-521", "modp2048"])
def test_marks_come_back_and_all_ballots_have_one_size(group):
    booth = Booth(contest(candidates=names(40)), contest("plurality", name="B"), group=group)
    marks = [(range(40), [2, 1]), ([], []), ([[5, 3], 9], [[0, 1]])]
    sealed = ballots.seal_ballots(booth.election, booth.keys[:3], marks, counter=100)
    assert {len(payload(data)) for data in sealed} == {ballots.payload_size(booth.election)}
    assert ballots.counter_of(Envelope.parse(sealed[0])) == 100
    full = tuple((number,) for number in range(40))
    expected = [{full: 1, (): 1, ((3, 5), (9,)): 1}, {((2,),): 1, (): 2}]
    assert booth.counted(booth.weed(*sealed)) == expected


@pytest.mark.parametrize(
    ("count", "settings", "width"),
    [
        (28, {}, 1),
        (29, {}, 2),
        (127, {}, 5),
        (128, {}, 10),
        (1000, {"max_marks": 14}, 1),
        (1000, {"method": "plurality"}, 1),
    ],
)
def test_the_longest_ballot_fits(count, settings, width):
    question = contest(candidates=names(count), **settings)
    election = Booth(question, voters=1).election
    ranking = question.normal_form([range(count - question.marks, count)])
    rows = encoding.encode(election, [(ranking,)])
    assert encoding.width(election) == rows.width == width
    assert encoding.decode(election, rows) == [{ranking: 1}]


def test_34_contests_share_a_row():
    booth = Booth(*(contest(name=name) for name in names(34)))
    box = booth.weed(booth.seal(0, *([number % 3] for number in range(34))))
    assert box.ciphertexts.width == 34
    assert booth.counted(box) == [{((number % 3,),): 1} for number in range(34)]


@pytest.mark.parametrize(
    ("count", "ranking", "message"),
    [(3, ((2,), (0, 1)), "030182"), (3, (), ""), (128, ((0, 127),), "00018080")],
)
def test_the_elements_are_those_of_the_docs(count, ranking, message):
    election = Booth(contest(candidates=names(count)), voters=1).election
    first, *rest = encoding.encode(election, [(ranking,)]).columns
    assert first.to_bytes() == stranger.embed(bytes.fromhex(message))
    assert all(column.to_bytes() == stranger.embed(b"") for column in rest)


@pytest.mark.parametrize(
    ("settings", "valid"),
    # Of three candidates there are 1 + 3 + 3·3 + 13 rankings with ties, and 2³ sets.
    [({}, 26), ({"max_marks": 2}, 13), ({"method": "approval"}, 8), ({"method": "plurality"}, 4)],
)
def test_each_ranking_has_one_message(settings, valid):
    booth = Booth(contest(**settings), voters=1)
    marks = [0, 1, 2, 3, 4, 0x80, 0x81, 0x82, 0x83]
    messages = [bytes(each) for length in range(5) for each in product(marks, repeat=length)]
    [found] = encoding.decode(booth.election, encode_messages(booth.group, messages))
    assert found.pop(None) == len(messages) - valid
    assert list(found.values()) == [1] * valid


def test_nonsense_spoils_only_its_own_contest():
    booth = Booth(contest(candidates=names(200), max_marks=20), contest(name="B"), voters=1)
    group = booth.group
    first, second, last = encoding.encode(booth.election, [(((1,),), ((2,),))]).columns
    noise, [half] = group.g**12345, encode_messages(group, [b"\2"]).columns
    assert group.extract(group.identity / first) == group.extract(first)
    spoiled = [
        (group.identity / first, second),
        (second, first),
        (first, noise),
        (half, second),
        (group.identity, group.identity),
    ]
    rows = [Plaintexts(group, (*pair, last)) for pair in [(first, second), *spoiled]]
    expected = [Counter({((1,),): 1, None: 5}), Counter({((2,),): 6})]
    assert encoding.decode(booth.election, Plaintexts.concatenate(rows)) == expected
    with pytest.raises(UsageError, match="width 3"):
        encoding.decode(booth.election, Plaintexts(group, (first,)))


def test_a_secret_count_takes_only_bits_that_obey_the_rules():
    booth = Booth(contest("plurality"), contest("schulze", name="B"), tally="secret")
    election, form = booth.election, ballots.row_format(booth.election)
    honest = booth.seal(0, [1], [2, 0])
    bits = BitLayout(election).encode([[1], [2, 0]])
    assert len(payload(honest)) == ballots.payload_size(election)

    def by_hand(voter, row):
        [sealed] = form.seal_bits([header_for(election, booth.keys[voter]) + b"\1"], [row])
        return booth.sign(voter, b"\1" + sealed)

    control, double = by_hand(1, bits), by_hand(2, [1, *bits[1:]])
    copy = booth.sign(3, payload(honest))
    box = booth.weed(honest, control, double, copy)
    assert (cast(box), reasons(box)) == ([honest, control], {double: "proof", copy: "proof"})
    powers = [booth.group.g ** booth.group.scalars([bit, bit]) for bit in bits]
    assert list(booth.decrypt(box.ciphertexts).columns) == powers


def test_what_cannot_be_sealed():
    booth = Booth()
    for counter in (0, 101, True, "1"):
        with pytest.raises(InputError, match="from 1 to 100"):
            booth.seal(0, [0], counter=counter)
    for marks in ([], [[0], [1]], [0], None):
        with pytest.raises(UsageError, match="one ranking for each contest"):
            ballots.seal_ballot(booth.election, booth.keys[0], marks)
    with pytest.raises(InputError, match="numbered from 0 to 2"):
        booth.seal(0, [3])
    with pytest.raises(InputError, match="voter-0 is not on the roll of Club with this key"):
        ballots.seal_ballot(booth.election, ClientKey.generate("voter-0"), [[0]])
    with pytest.raises(UsageError, match="4 keys for 1"):
        ballots.seal_ballots(booth.election, booth.keys, [[[0]]])


def test_a_code_may_be_typed_loosely():
    code = "0123-4567-89AB-CDEF-GHJK-MNPQ-RSTV-WXYZ"
    assert ballots.read_code(" ol23 456789abcdef-ghjk-mnpq-rstv-wxyz\n") == code
    for wrong in (code[:-1], code + "0", code[:-1] + "U"):
        with pytest.raises(InputError, match="not a tracking code"):
            ballots.read_code(wrong)
