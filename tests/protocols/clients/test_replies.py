"""Private outputs to clients."""

from fractions import Fraction

import pytest

from selftrust import InputError, SecureFixed, SecureInt, UsageError, VerificationError
from selftrust.clients import read_replies
from selftrust.commit import Opening
from selftrust.protocols.clients import replies
from tests.parties import SMALL, P
from tests.protocols.clients.rig import Scene, flipped


def answers(scene, questions, value=-3, **options):
    """For each of `questions(ann's input)`, by label, the servers' replies."""
    data = scene.seal("ann", value)

    async def main(rt):
        inbox = rt.inbox(scene.event)
        await inbox.accept("ann", data)
        asked = questions((await inbox.close())["ann"])
        before = rt.stats.online.rounds
        given = await rt.gather(*[inbox.reply("ann", x, label=key) for key, x in asked.items()])
        return dict(zip(asked, given, strict=True)), rt.stats.online.rounds - before

    results = scene.run(main, **options)
    return {key: [given[key] for given, _ in results] for key in results[0][0]}, results[0][1]


@pytest.mark.parametrize(("n", "roll"), [(2, True), (3, False), (9, True)])
def test_a_client_reads_what_open_would_give(n, roll):
    scene = Scene(n, signed=True, roll=roll)
    given, _ = answers(
        scene,
        lambda x: {
            "int": x * 2**240,
            "array": [[x, 1], [x + 10, -x]],
            "field": x.as_share(),
            "fixed": SecureFixed(x, fraction_bits=4) + Fraction(1, 16),
        },
    )
    key = scene.keys["ann"]
    read = {k: read_replies(scene.event, key, given[k][::-1], label=k) for k in given}
    expected = {"int": -3 * 2**240, "array": [[-3, 1], [7, 3]], "field": P - 3}
    assert read == expected | {"fixed": Fraction(-47, 16)}


def test_a_reply_takes_at_most_three_rounds_and_works_on_real_material():
    scene = Scene(2, signed=True)
    assert answers(scene, lambda x: {"": x})[1] <= 3
    given = answers(scene, lambda x: {"": x * x}, **SMALL)[0]
    assert read_replies(scene.event, scene.keys["ann"], given[""]) == 9


def test_replies_that_are_missing_mixed_altered_or_anothers():
    scene = Scene(2, signed=True)
    first, second = (answers(scene, lambda x: {"": x})[0][""] for _ in range(2))
    event, key = scene.event, scene.keys["ann"]
    with pytest.raises(InputError, match=r"reply of party 2 \(local-2\) is missing"):
        read_replies(event, key, [first[0], first[0]])
    with pytest.raises(VerificationError, match="disagree"):
        read_replies(event, key, [first[0], second[1]])
    with pytest.raises(VerificationError, match="another event, client or label"):
        read_replies(event, scene.keys["eve"], first)
    with pytest.raises(VerificationError, match="another event, client or label"):
        read_replies(event, key, first, label="other")
    for position in range(0, len(first[1]), 7):
        with pytest.raises(VerificationError):
            read_replies(event, key, [first[0], flipped(first[1], position)])


@pytest.mark.parametrize(
    ("recommit", "message"), [(False, "party 2 .* is wrong"), (True, "disagree")]
)
def test_a_server_cannot_shift_a_reply(monkeypatch, recommit, message):
    scene, honest = Scene(2, signed=True), replies.make_reply

    def make_reply(server, identity, address, key, statement, mine):
        if server == 2:
            mine = Opening(mine.value + 1, mine.blind1, mine.blind2)
            if recommit:
                statement.commitments[1] = scene.event.scheme.commit(mine)
        return honest(server, identity, address, key, statement, mine)

    monkeypatch.setattr(replies, "make_reply", make_reply)
    given = answers(scene, lambda x: {"": x})[0][""]
    with pytest.raises(VerificationError, match=message):
        read_replies(scene.event, scene.keys["ann"], given)


@pytest.mark.parametrize(
    ("name", "secret", "message"), [("bob", True, "not on the roll"), ("ann", False, "is a secret")]
)
def test_mistakes_in_replying(name, secret, message):
    scene = Scene(2)

    async def main(rt):
        x = SecureInt.input(rt, 1, 1, bits=1) if secret else 1
        await rt.inbox(scene.event).reply(name, x)

    with pytest.raises(UsageError, match=message):
        scene.run(main)
