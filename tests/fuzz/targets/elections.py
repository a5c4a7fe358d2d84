"""Elections: ballot files, definitions, ballots, and what voters and trustees send and keep."""

import zipfile
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

from selftrust.apps.election import Contest, Election, closing, seal_ballot, weed
from selftrust.apps.election.announcement import Announcement, decode_fates, encode_fates
from selftrust.apps.election.choices import describe_choices, parse_choices
from selftrust.apps.election.definition_text import load_contests, summary, weaknesses
from selftrust.apps.election.desk import BallotDesk
from selftrust.apps.election.encoding import decode, encode
from selftrust.apps.election.files import read_ballots
from selftrust.apps.election.methods import count_ballots
from selftrust.apps.election.outcome import Result
from selftrust.apps.election.record import layout as names
from selftrust.apps.election.record.signatures import Signatures, box_statement, result_statement
from selftrust.apps.election.signed_result import is_signed, sound_signatures
from selftrust.apps.election.voter import Voter
from selftrust.clients import Roll
from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.protocols.clients import intake, wire
from selftrust.protocols.clients.envelope import Envelope, Refused
from selftrust.protocols.clients.journal import Journal
from tests.fuzz.oracle import target
from tests.fuzz.rig import (
    ANN,
    CONTESTS,
    EXAMPLES,
    RECORDS,
    ROLL,
    ROSTER,
    SERVERS,
    as_text,
    files_in,
    ignore,
    in_file,
    protected,
    replacing,
    signed,
    stable,
)
from tests.protocols.mixnet.secret_key import SecretKey

BLT = [
    (EXAMPLES / "data/club.blt").read_text(),
    '4 2 # two\n-3\n12 1 2 0\n(b7) 1 4 - 1=2 0\n0\n"Ann Lee" "Red"\nBob Ray\n"Cy"\n"Di"\n"Ward"\n',
    '2,1,\n3,1,2,\n1,2,\n"Candidate 1","Ann","Red",\n"Candidate 2","Bo","Blue",\n"Ward",\n',
]
PREFLIB = [
    "# TITLE: Mayor\n# DATA TYPE: toi\n# NUMBER ALTERNATIVES: 3\n# NUMBER VOTERS: 3\n"
    "# ALTERNATIVE NAME 1: Ann\n# ALTERNATIVE NAME 2: Bob\n# ALTERNATIVE NAME 3: Cy\n"
    "2: 1,2\n1: 3,{1,2}\n",
    "2\n1,Ann\n2,Bob\n3,3,2\n2,1,2\n1,{1,2}\n",
]
SHEETS = [
    "Ballot,1st choice,2nd choice,3rd choice\n1,Ann,Bob,\n2,Cy,Ann|Bob,undervote\n3,overvote,,\n",
    "Voter,Mayor\n1,Ann > Bob\n2,Cy > Ann = Bob\n",
    "Timestamp,Snacks\n2030-01-01 12:00,Tea;Jam\n2030-01-01 12:01,Jam\n",
    "Precinct;Ann;Bob;Cy;Count\nNorth;1;2;;3\nSouth;2nd;2nd;1st;1\n",
    "Results\n\nMayor [Ann]\tMayor [Bo]\tTea?\tChair Rank 1\nX\t\tYes\tDi\n\tx\tNo\tEd\n",
]


def club(key=None, **settings):
    key = key or SecretKey().public
    people = {"roster": ROSTER, "threshold": 2, "roll": Roll(ROLL)}
    return Election(name="Club", contests=CONTESTS, key=key, **people, **settings)


def ballot_files(path, seeds):
    def parse(data):
        file = in_file(path, read_ballots)(data)
        assert len(file) > 0
        assert all(note.isprintable() for note in file.notes), "a note has what a terminal obeys"
        for each in file.contests:
            contest = Contest(each.name, each.candidates, "schulze", each.seats or 1)
            assert len(each.ballots) == len(file.contests[0].ballots)
            for ranking, weight in each.ballots + each.approvals():
                assert weight > 0
                assert contest.normal_form(ranking) == ranking

    return [(seed.encode(), parse) for seed in seeds]


@target(runs=150)
def blt_files(folder):
    return ballot_files(folder / "ballots.txt", BLT)


@target(runs=150)
def preflib_files(folder):
    return ballot_files(folder / "ballots.toi", PREFLIB)


@target(runs=150)
def csv_ballots(folder):
    return ballot_files(folder / "ballots.csv", SHEETS)


@target(runs=100)
def election_definitions(folder):
    def load(path):
        election = Election.load(path)
        summary(election), weaknesses(election)
        return election

    with zipfile.ZipFile(RECORDS) as archive:
        seeds = [archive.read(f"{kind}/election.toml") for kind in ("mixed", "runoff")]
    seeds[0] = b"opens = 2030-01-01T00:00:00Z\ncloses = 2030-01-02T00:00:00+01:00\n" + seeds[0]
    for seed in seeds:
        yield stable(seed, in_file(folder / "e.toml", load), lambda e: e.to_toml().encode())
    contests = b'[[contest]]\nname = "A"\ncandidates = ["B", "C"]\nmethod = "stv"\nseats = 2\n'
    yield contests, in_file(folder / "contests.toml", load_contests)


@target(runs=200)
def choices(folder):
    def parse(data):
        describe_choices(CONTESTS, parse_choices(CONTESTS, as_text(data).split(",")))

    yield b"bo li=#3,1,/,Yes", parse


@target(Refused, runs=40)
def sealed_ballots(folder):
    """The voter signs whatever it has become. A desk and the weeding must agree on it."""
    for election in (club(), club(tally="secret")):

        def cast(body, election=election):
            ballot = signed(body, ANN)
            is_cast = bool(weed(election, [ballot]).cast)
            try:
                BallotDesk(election, SERVERS[1]).accept(None, ballot)
            except Refused:
                assert not is_cast
                raise
            assert is_cast

        seed = seal_ballot(election, ANN, [[2, 0], [1]])
        yield protected(seed[: -wire.SIGNATURE_SIZE], cast)


@target((), runs=60)
def mixed_ballots(folder):
    """Nothing proves what a mixed ballot holds, so any message may come out of the mix."""
    election = club()
    plaintexts, group = encode(election, [(((2,), (0, 1)), ((1,),))]), election.key.group
    size = group.message_capacity

    def parse(data):
        columns = [group.vartime_embed([part[:size]]) for part in (data + b"|").split(b"|")[:2]]
        counts = decode(election, plaintexts.with_columns(columns[: plaintexts.width]))
        for contest, count in zip(CONTESTS, counts, strict=True):
            assert count.total() == 1
            assert all(each is None or contest.normal_form(each) == each for each in count)

    yield b"|".join(group.extract(column)[0] for column in plaintexts.columns), parse


@target(runs=200)
def announcements(folder):
    election = club()
    seed = Announcement(election.fingerprint, [1, 2], {"ballots": 2}, "Ann wins\n").to_bytes()
    yield stable(seed, lambda data: Announcement.from_bytes(election, data), Announcement.to_bytes)
    yield stable(encode_fates({"ABCD-EFGH": "cast"}), decode_fates, encode_fates)


@target((InputError, VerificationError), runs=100)
def signed_results(folder):
    """What a voter is shown in a dispute. The trustees sign whatever the result has become."""
    election = club()
    counts = (count_ballots(CONTESTS[0], Counter({((0,), (1,)): 2, ((1,),): 2, ((2,), (1,)): 1})),)
    counts += (count_ballots(CONTESTS[1], Counter({((0,),): 3, ((1,),): 2})),)
    honest = Announcement.of(election, SERVERS, Result(5, 1, counts))

    def signatures(announcement):
        table = names.result_heading(election.fingerprint) | announcement.result
        files = {names.RESULT: names.file_digest(names.RESULT, names.dump_json(table))}
        statement = result_statement(box_statement(election, [1, 2], bytes(32)), files)
        both = {n: wire.sign(key.private_key, statement) for n, key in SERVERS.items()}
        return Signatures(election.digest, bytes(32), files, both, both)

    def announced(data):
        announcement, shown = Announcement.from_bytes(election, data), true
        with suppress(UnicodeError):
            shown = signatures(announcement)
        if not is_signed(election, announcement, shown):
            raise VerificationError("it is not the signed result")
        assert announcement.result != honest.result or announcement.text == honest.text

    def listed(data):
        if (found := sound_signatures(election, data)) is None:
            raise VerificationError("they are not sound")
        assert (found.box, found.files) == (true.box, true.files), "it accepts a changed list"

    true = signatures(honest)
    return [(honest.to_bytes(), announced), (true.to_bytes(), listed)]


@target((InputError, VerificationError))
def endorsements(folder):
    election = club()
    body = closing._body(election, [bytes(32)])

    def parse(data):
        assert closing._endorsed(election, data) == body, "it accepts another list"

    each = (bytes([n]) + wire.sign(key.private_key, body) for n, key in SERVERS.items())
    yield body + b"".join(each), parse


@target((InputError, UsageError), runs=40)
def kept_ballots(folder):
    """A voter's folder, and the records in a trustee's journal."""
    election = club()
    ANN.save(folder / "ann")
    voter = Voter(election, folder / "ann")
    ballot = voter.seal(ANN, [[2, 0], [1]]).envelope.data
    with BallotDesk(election, SERVERS[1]) as desk:
        (voter.folder / "receipt-1-1.bin").write_bytes(desk.accept(None, ballot))

    def read(*_):
        with patch.object(voter, "_counters", lambda: [1]):
            for each in voter.ballots():
                assert each.envelope.payload == Envelope.parse(ballot).payload
                assert voter.holders(each) == [1]

    def replay(data):
        """A mark stands between the records, which are past their checksums."""
        with (
            patch.multiple(Journal, open=lambda _: data.split(b"|||"), append=ignore),
            BallotDesk(election, SERVERS[1], folder / "store") as desk,
        ):
            weed(election, [each.data for each in desk._holdings().values()])

    yield from (replacing(path, read) for path in files_in(voter.folder))
    kinds = (intake._SUBMISSION, b"F", b"P")
    yield b"|||".join([*(kind + ballot for kind in kinds), b"X" + bytes(32), b"Llist"]), replay
