"""Cheating in the mix-net: injections 38, 40, 41 and 43 to 46, and faults in publishing."""

import copy
from dataclasses import replace

import pytest

from selftrust import Channel, CheatingDetected, UsageError, VerificationError
from selftrust.groups import Indices
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import admission, decrypting, keygen, shuffle_proof, transfer
from selftrust.protocols.mixnet import precomputation as precomputing
from selftrust.protocols.mixnet.bytetree import TreeReader, leaf
from selftrust.protocols.mixnet.decryption import FACTORS, Decryption, Decryptor
from selftrust.protocols.mixnet.elgamal import Ciphertexts
from selftrust.protocols.mixnet.keygen import Dealer
from selftrust.protocols.mixnet.permutation import Permutation
from selftrust.protocols.mixnet.polynomial import Polynomial
from selftrust.protocols.mixnet.setting import Setting
from selftrust.protocols.mixnet.shuffle_proof import KEEP_LIST, OUTPUT
from tests.injections.arena import ACTING, casts, one_cast
from tests.protocols.mixnet.sessions import MESSAGES, encrypted, make_keys, messages_of, using

two_casts = casts((2, [1]), (3, [3]))
any_turn = casts((3, [1]), (3, [2]), (3, [3]))


@pytest.fixture(autouse=True)
def decryptors(monkeypatch):
    """The parties that have applied their share to a list. No factor is made in any other way."""
    parties, compute, factors = [], Channel.compute, Decryptor.factors

    def acting(party, function):
        token = ACTING.set(party)
        try:
            return function()
        finally:
            ACTING.reset(token)

    monkeypatch.setattr(Channel, "compute", lambda c, f: compute(c, lambda: acting(c.id, f)))
    monkeypatch.setattr(Decryptor, "factors", lambda d: parties.append(ACTING.get()) or factors(d))
    return parties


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


# 38: key generation.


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


# 40: elements outside the group.


def negate_last(group):
    """In a safe-prime group −x is no member. On a curve, y + 1 is not on it."""

    def change(data):
        size = group.coordinate_size
        last = int.from_bytes(data[-size:])
        wrong = group.modulus - last if group.coordinates == 1 else last + 1
        return data[:-size] + wrong.to_bytes(size)

    return change


@casts((2, [1]), (2, [2]))
@pytest.mark.parametrize("group", ["P-256", "modp1536"])
def test_40_a_ciphertext_outside_the_group(arena, decryptors, group):
    keys = make_keys(2, group=group)
    alter_file(arena, shuffle_proof, "shuffle", OUTPUT, negate_last(keys[1].parameters.group))
    mix(arena, keys, encrypted(keys, [b"a"])).assert_caught(named=True, saying=f"{OUTPUT}: from")
    assert not decryptors


@casts((2, [2]))
def test_40_a_factor_outside_the_group(arena):
    keys = make_keys(2, group="modp1536")
    alter_file(arena, Decryptor, "factors", FACTORS, negate_last(keys[1].parameters.group))
    arena.double(Decryption, "add_factors", lambda *_: None)
    arena.double(Decryptor, "commitment", lambda *_: {"DecrFactCommitment": b""})
    mix(arena, keys, encrypted(keys, [b"a"])).assert_caught(named=True, saying=f"{FACTORS}: from")


# 41: a mixer that changes the list.


def replace_a_row(keys, rows):
    forged = encrypted(keys, [b"forged"], rows.width)
    group = rows.alpha.group

    def join(first, second):
        pairs = zip(first.columns, second.columns, strict=True)
        return first.with_columns([group.concatenate_elements(pair) for pair in pairs])

    return Ciphertexts(join(rows.alpha[1:], forged.alpha), join(rows.beta[1:], forged.beta))


def duplicate_a_row(_, rows):
    return rows.take(Indices([0, 0, 2, 3, 4]))


def permute_one_column(_, rows):
    def swap(half):
        return half.with_columns([half.columns[0], half.columns[1].take(Indices([1, 0, 2, 3, 4]))])

    return Ciphertexts(swap(rows.alpha), swap(rows.beta))


@any_turn
@pytest.mark.parametrize("max_rows", [None, 6])
@pytest.mark.parametrize("change", [replace_a_row, duplicate_a_row, permute_one_column])
def test_41_a_changed_list(arena, decryptors, change, max_rows):
    keys = make_keys(3, 2)
    arena.double(Permutation, "apply", lambda honest, *a: change(keys, honest(*a)))
    mix(arena, keys, encrypted(keys, width=2), max_rows)
    arena.assert_caught(named=True, saying="in its shuffle, equation F")
    assert not decryptors


@any_turn
def test_41_a_dropped_row(arena, decryptors):
    keys = make_keys(3, 2)
    arena.double(shuffle_proof, "shuffle", lambda honest, setting, rows: honest(setting, rows[1:]))
    mix(arena, keys, encrypted(keys)).assert_caught(named=True, saying="has 4 children, not 5")
    assert not decryptors


@one_cast
def test_41_a_commitment_to_something_that_is_no_permutation(arena, decryptors):
    def commit(honest, setting, permutation):
        return honest(setting, replace(permutation, u=permutation.u.take(Indices([0, 0, 2, 3, 4]))))

    keys = make_keys(3, 2)
    arena.double(precomputing, "prove_commitment", commit)
    mix(arena, keys, encrypted(keys), 5)
    arena.assert_caught(named=True, saying="in its commitment to a permutation, equation")
    assert not decryptors


@one_cast
def test_41_a_keep_list_that_drops_a_row(arena, decryptors):
    keys = make_keys(3, 2)
    alter_file(arena, shuffle_proof, "shuffle_committed", KEEP_LIST, lambda _: leaf(b"\1\1\1\1\0"))
    mix(arena, keys, encrypted(keys), 5).assert_caught(named=True, saying="it keeps 4 rows")
    assert not decryptors


@one_cast
def test_41_control_without_verification_the_forged_row_is_counted(arena):
    keys = make_keys(3, 2)
    arena.double(Permutation, "apply", lambda honest, *a: replace_a_row(keys, honest(*a)))
    arena.without(shuffle_proof, "_verify", lambda *_: None)
    assert b"forged" in messages_of(mix(arena, keys, encrypted(keys)).results()[0])


# 43: a proof that holds, but for another statement.


def another_key(honest, setting, rows):
    key = replace(setting.key, y=setting.key.y * setting.group.generator)
    return honest(Setting(setting.parameters, key, setting.width), rows)


def another_session(honest, setting, rows):
    return honest(Setting(replace(setting.parameters, sid="old"), setting.key, setting.width), rows)


def another_list(honest, setting, rows):
    return honest(setting, rows.take(Indices([1, 0, 2, 3, 4])))


def own_generators(honest, setting, rows):
    own = copy.copy(setting)
    own.generators = lambda count: setting.group.g ** setting.group.scalars(range(2, count + 2))
    return honest(own, rows)


@two_casts
@pytest.mark.parametrize("cheat", [another_key, another_session, another_list, own_generators])
def test_43_a_proof_of_another_statement(arena, decryptors, cheat):
    keys = make_keys(arena.n, 2)
    arena.double(shuffle_proof, "shuffle", cheat)
    mix(arena, keys, encrypted(keys)).assert_caught(named=True, saying="in its shuffle, equation")
    assert not decryptors


@casts((3, [2]), (3, [3]))
def test_43_another_mixers_proof(arena, decryptors):
    keys, made, shuffle = make_keys(3, 2), [], shuffle_proof.shuffle
    arena.without(shuffle_proof, "shuffle", lambda *a: made.append(shuffle(*a)) or made[-1])
    arena.double(shuffle_proof, "shuffle", lambda *_: made[-1])
    mix(arena, keys, encrypted(keys)).assert_caught(named=True, saying="in its shuffle, equation")
    assert not decryptors


# 44: the identity permutation.


@casts((3, [1, 2]), (3, [2, 3]), (3, [1, 2, 3]))
def test_44_the_identity_is_accepted_and_one_honest_mixer_hides_the_order(arena, decryptors):
    def identity(_, setting, count, seed):
        return Permutation.commit(setting, Indices(range(count)), seed)

    keys, messages = make_keys(3), [b"%02d" % number for number in range(20)]
    arena.double(Permutation, "derive", identity)
    mixed = messages_of(mix(arena, keys, encrypted(keys, messages)).outcomes[1])
    assert sorted(mixed) == messages
    assert (mixed == messages) == (not arena.honest)
    assert sorted(decryptors) == [1, 2, 3]


# 45: requests to decrypt something else. Party 1 is honest, and party 2 asks.


def output_of(record, party):
    reader = TreeReader(OUTPUT, record.shuffles[party][OUTPUT])
    return record.setting.read_ciphertexts(reader, None)


def forge_chain(record, rows, parties):
    """Valid shuffles under these parties' numbers, all made by the cheater, who knows the order."""
    source, shuffles = rows, {}
    for party in parties:
        permutation = Permutation.commit(record.setting, Indices(range(len(rows))), b"known")
        before, rows = rows, permutation.apply(rows)
        shuffles[party] = shuffle_proof.prove_shuffle(record.setting, permutation, before, rows)
    return replace(record, ciphertexts=source, shuffles=shuffles, shuffled=rows)


def cut_after(record, last):
    shuffles = {party: files for party, files in record.shuffles.items() if party <= last}
    return replace(record, shuffles=shuffles, shuffled=output_of(record, last))


def with_a_false_proof(record):
    """In place: the very object that the party's own shuffle returned."""
    record.shuffles[2]["PoSReply"] = flip_last_bit(record.shuffles[2]["PoSReply"])
    return record


def under_threshold_one(record):
    parameters = replace(record.setting.parameters, threshold=1)
    return replace(record, setting=Setting(parameters, record.setting.key, 1))


REQUESTS = {
    "the bare input": (lambda r: r.ciphertexts, "only the record of a shuffle"),
    "the bare output": (lambda r: r.shuffled, "only the record of a shuffle"),
    "no shuffles": (lambda r: replace(r, shuffles={}), "only the record of a shuffle"),
    "the input as output": (lambda r: replace(r, shuffled=r.ciphertexts), "not the output of"),
    "an intermediate output": (lambda r: replace(r, shuffled=output_of(r, 1)), "not the output of"),
    "too short a chain": (lambda r: cut_after(r, 1), "takes shuffles by 2 parties"),
    "a cut chain": (lambda r: cut_after(r, 2), "does not end where a session"),
    "a false proof": (with_a_false_proof, "shuffle by party 2, equation"),
    "a gap": (lambda r: replace(r, shuffles={p: r.shuffles[p] for p in (1, 3)}), "party 3, equat"),
    "without party 1": (lambda r: forge_chain(r, r.ciphertexts, [2, 3]), "party 1 made itself"),
    "in party 1's name": (lambda r: forge_chain(r, r.ciphertexts, [1, 2]), "party 1 made itself"),
    "one ballot": (lambda r: forge_chain(r, r.ciphertexts[:1], [1, 2]), "another input list"),
    "no proofs": (lambda r: replace(r, shuffles={1: {}, 2: {}}), "without its proofs"),
    "other parameters": (under_threshold_one, "other parameters"),
}


def request(arena, make):
    keys = make_keys(3, 2)
    wanted = make(using(keys, mixnet.shuffle, encrypted(keys))[1])
    keys[2]._purpose = "plain"
    arena.double(decrypting, "admit", lambda _, key, claim: (claim.setting, wanted.shuffled))
    return play(arena, lambda channel, party: mixnet.decrypt(channel, keys[party], wanted))


@casts((2, [2]))
@pytest.mark.parametrize("name", REQUESTS)
def test_45_a_request_is_refused(arena, decryptors, name):
    make, saying = REQUESTS[name]
    [error] = request(arena, make).errors()
    assert isinstance(error, UsageError | VerificationError)
    assert saying in str(error)
    assert not decryptors


@casts((2, [2]))
def test_45_control_without_its_history_a_party_opens_the_ballots_in_order(arena):
    arena.without(admission, "check_history", lambda *_: None)
    [record] = request(arena, REQUESTS["in party 1's name"][0]).results()
    assert messages_of(record) == MESSAGES


@one_cast
def test_45_a_party_that_confirms_another_list(arena, decryptors):
    keys = make_keys(3, 2)
    records = using(keys, mixnet.shuffle, encrypted(keys))
    arena.double(decrypting, "admit", lambda _, key, claim: (claim.setting, records[3].ciphertexts))
    play(arena, lambda channel, party: mixnet.decrypt(channel, keys[party], records[party]))
    assert [error.culprits for error in arena.errors()] == [(3,), (3,)]
    assert not decryptors


# 46: a wrong decryption share.


def another_secret(arena):
    arena.double(Decryptor, "__init__", lambda honest, self, public, x: honest(self, public, x + 1))


def one_wrong_factor(arena):
    def factors(honest, decryptor):
        setting = decryptor._setting
        right = setting.read_plaintexts(TreeReader("", honest(decryptor)[FACTORS]), 5)
        error = setting.group.g ** setting.group.scalars([0, 0, 1, 0, 0])
        return {FACTORS: right.with_columns([right.columns[0] * error]).to_bytes()}

    arena.double(Decryptor, "factors", factors)


def a_wrong_reply(arena):
    alter_file(arena, Decryptor, "reply", "DecrFactReply", flip_last_bit)


def believe(decryption, party, _):
    decryption._proved.add(party)


@any_turn
@pytest.mark.parametrize("cheat", [another_secret, one_wrong_factor, a_wrong_reply])
def test_46_the_party_is_named_and_the_others_finish_without_it(arena, tmp_path, cheat):
    keys = make_keys(3, 2)
    records = using(keys, mixnet.shuffle, encrypted(keys))
    cheat(arena)
    arena.double(Decryption, "verify_reply", lambda _, *arguments: believe(*arguments))
    play(arena, lambda channel, party: mixnet.decrypt(channel, keys[party], records[party]))
    arena.assert_caught(named=True, saying="in its decryption")
    using(keys, mixnet.decrypt, records, members=arena.honest)[arena.honest[0]].save(tmp_path / "r")
    assert sorted(messages_of(mixnet.verify(tmp_path / "r"))) == MESSAGES


@casts((2, [1]))
def test_46_control_without_the_proof_a_plaintext_changes(arena):
    keys = make_keys(2)
    one_wrong_factor(arena)
    arena.without(Decryption, "verify_reply", believe)
    [record] = mix(arena, keys, encrypted(keys)).results()
    assert len(set(messages_of(record)) & set(MESSAGES)) == 4


# Publishing.


@one_cast
@pytest.mark.parametrize("change", [flip_last_bit, lambda data: data[:-1], lambda data: data * 2])
def test_other_bytes_for_one_party_than_were_announced(arena, decryptors, change):
    def send(honest, channel, to, data):
        return honest(channel, to, change(bytes(data)) if to == 2 else data)

    keys = make_keys(3, 2)
    arena.double(Channel, "send", send)
    mix(arena, keys, encrypted(keys)).assert_caught(named=True)
    assert not decryptors


@casts((3, [1]))
def test_announcements_that_differ_convict_nobody(arena, decryptors):
    keys = make_keys(3, 2)
    arena.tamper("broadcast", flip_last_bit, nth=3, victims=[2])
    mix(arena, keys, encrypted(keys)).assert_caught(named=False, saying="disagree on a broadcast")
    assert not decryptors


@one_cast
def test_a_file_that_claims_to_be_huge(arena):
    keys = make_keys(3, 2)
    arena.double(transfer, "_manifest", lambda honest, files: b"\x7f" + honest(files)[1:])
    mix(arena, keys, encrypted(keys)).assert_caught(named=True, saying="where at most")


@one_cast
@pytest.mark.parametrize("junk", [None, b"", {"step": "\x1b[2J"}, {"step": 1}])
@pytest.mark.parametrize("nth", [0, 1])
def test_a_broadcast_of_the_wrong_kind(arena, junk, nth):
    keys, calls = make_keys(3, 2), iter(range(100))

    def broadcast(honest, channel, senders, receivers, message):
        return honest(channel, senders, receivers, junk if next(calls) == nth else message)

    arena.double(Channel, "broadcast", broadcast)
    mix(arena, keys, encrypted(keys)).assert_caught(named=True)


@one_cast
def test_a_program_that_catches_cheating_cannot_go_on(arena):
    async def main(channel, party):
        with pytest.raises(CheatingDetected):
            await mixnet.mix(channel, keys[party], rows)
        return await channel.broadcast(1, None, "again")

    keys = make_keys(3, 2)
    rows = encrypted(keys)
    alter_file(arena, shuffle_proof, "shuffle", "PoSReply", flip_last_bit)
    play(arena, main).assert_caught(named=True, saying="in its shuffle")
