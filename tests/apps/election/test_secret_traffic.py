"""All that the trustees send to each other while they count Takoma Park in secret."""

import math
from collections import defaultdict

import pytest

from selftrust.apps.election.ballots import seal_ballots
from selftrust.apps.election.counting import count_election
from selftrust.apps.election.files import read_ballots
from selftrust.apps.election.methods import count
from selftrust.apps.election.secret.layout import BitLayout
from selftrust.options import Options
from selftrust.protocols.mixnet.bytetree import TreeReader
from selftrust.runtime import Channel
from tests.apps.election.rig import Polling, contest
from tests.injections.arena import Arena
from tests.shared import shared_json, shared_path

pytestmark = pytest.mark.services

FILE = "takoma-park-2007-ward5.toi"


class Overheard:
    """A count by two trustees, with the messages of its rounds and those sent directly."""

    def __init__(self, monkeypatch, methods, reveal):
        [file] = read_ballots(shared_path(f"data/{FILE}")).contests
        self.rankings = [ranking for ranking, times in file.ballots for _ in range(times)]
        contests = [contest(method, file.candidates, method) for method in methods]
        options = Options(group="P-256", preprocessing="insecure")
        self.polling = polling = Polling(
            *contests, trustees=2, voters=204, tally="secret", reveal=reveal, options=options
        )
        election, self.group = polling.election, polling.election.key.group
        marks = [tuple(each.normal_form(r) for each in contests) for r in self.rankings]
        ballots, self.layout = seal_ballots(election, polling.keys, marks), BitLayout(election)
        self.rows = [self.layout.encode(each) for each in marks]

        self.arena, self.direct, send = Arena(monkeypatch, 2, []), defaultdict(list), Channel.send

        def overheard(channel, to, data):
            self.direct[channel.id].append(bytes(data))
            return send(channel, to, data)

        def main(rt):
            identity, share = polling.seats[rt.id].identity, polling.shares[rt.id]
            return count_election(rt, election, identity, share, ballots)

        monkeypatch.setattr(Channel, "send", overheard)
        self.record, _ = polling.run(main)

    def openings(self):
        """Every value that the shares on the wire add up to, each as near to zero as it can be."""
        one, two = (
            b"".join(sent.messages[3 - party] for sent in self.arena.sent(party, "opening"))
            for party in (1, 2)
        )
        values = (self.group.decode_scalars(one) + self.group.decode_scalars(two)).to_ints()
        return [min(value, self.group.order - value) for value in values]

    def decrypted(self, position, alpha, beta):
        """The plaintexts, if the factors at this position are those of exactly these α."""
        for party, share in self.polling.shares.items():
            reader = TreeReader("factors", self.direct[party][position])
            factors = share._setting(len(alpha)).read_plaintexts(reader, len(alpha[0]))
            # For two parties, a factor is α^(−x/4), and the key is 2·x1 − x2.
            assert [f**-4 for f in factors.columns] == [a**share._secret for a in alpha]
            assert sum(map(len, self.direct[party][position + 1 : position + 3])) < 2500
        x = self.polling.shares[1]._secret * 2 - self.polling.shares[2]._secret
        return [b / a**x for a, b in zip(alpha, beta, strict=True)]

    def assert_signs_are_uniform(self):
        group, columns = self.group, self.layout.columns(0)
        bits = [row[column] for column in columns for row in self.rows]
        size = len(bits) * group.element_size
        alpha, beta = (
            group.decode_elements(self.direct[1][0][k : k + size])
            * group.decode_elements(self.direct[2][0][k : k + size])
            for k in (0, size)
        )
        [signs] = self.decrypted(1, [alpha], [beta])
        ones = [signs[k] == group.generator for k in range(len(bits))]
        assert signs == group.g ** group.scalars([2 * one - 1 for one in ones])
        for bit in (0, 1):
            seen = [one for one, each in zip(ones, bits, strict=True) if each == bit]
            assert abs(sum(seen) - len(seen) / 2) < 3 * math.sqrt(len(seen))  # Six deviations.

    def assert_the_rest_is_too_short_for_ballots(self):
        """Settings, digests, signatures and the barriers' blindings."""
        others = [sent for sent in self.arena.traffic if sent.label != "opening"]
        assert "mask" not in {sent.label for sent in others}
        assert max(len(data) for sent in others for data in sent.messages.values()) < 400


def test_all_four_methods_open_only_masked_values_signs_and_totals(monkeypatch):
    heard = Overheard(monkeypatch, ["irv", "plurality", "approval", "schulze"], "rounds")
    expected, group = shared_json("data/expected.json")[FILE], heard.group
    counts = heard.record.result.counts
    assert counts == tuple(count(each.contest, heard.rankings) for each in counts)

    opened = heard.openings()
    totals = [n for each in expected["irv_rounds_skipping_eliminated"] for n in each.values()]
    assert [value for value in opened if value < 2**200] == totals
    masked = [value for value in opened if value >= 2**200]
    assert len(set(masked)) == len(masked) == 2 * 16 * 204

    # The blinded signs, and then the three messages of each of two decryptions.
    assert [len(messages) for messages in heard.direct.values()] == [7, 7]
    heard.assert_signs_are_uniform()
    rows, summed = heard.record.box.ciphertexts, heard.layout.summed
    halves = ([half.columns[c].product() for c in summed] for half in (rows.alpha, rows.beta))
    sums = [sum(row[c] for row in heard.rows) for c in summed]
    assert heard.decrypted(4, *halves) == [group.generator**total for total in sums]
    assert sums[:4] == [*expected["first_preferences"].values()]
    heard.assert_the_rest_is_too_short_for_ballots()


def test_with_only_the_winner_no_total_is_opened(monkeypatch):
    heard = Overheard(monkeypatch, ["irv"], "winner")
    [found] = heard.record.result.counts
    assert (found.winners, found.rounds) == ((2,), ())
    opened = heard.openings()
    assert [value for value in opened if value < 2**40] == [2]
    assert len(set(opened)) == len(opened)
    assert [len(messages) for messages in heard.direct.values()] == [4, 4]
    heard.assert_signs_are_uniform()
    heard.assert_the_rest_is_too_short_for_ballots()
