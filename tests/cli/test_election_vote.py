"""The commands around a deployed election, with its trustees in this process."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

from selftrust.apps.election import enquiry
from selftrust.apps.election.announcement import FATES, RESULT, SIGNED, Announcement, encode_fates
from selftrust.apps.election.definition import Election
from selftrust.apps.election.record import layout as names
from selftrust.apps.election.record.signatures import Signatures, box_statement, result_statement
from selftrust.apps.election.server import Trustee
from selftrust.errors import CheatingDetected, PeerLost, UsageError, VerificationError
from selftrust.launch.observer import Observer
from selftrust.options import Options
from selftrust.protocols.clients import wire
from tests.cli.election_rig import Hall, code_in
from tests.net.commands import invoke


@pytest.fixture
def hall(tmp_path):
    return Hall(tmp_path)


def says(result, status, text):
    assert (result.exit_code, text in result.output) == (status, True), result.output


def count(trustees, *without):
    options = Options(group="P-256", listen="127.0.0.1", without=without, wait=60)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda trustee: trustee.count(options, Observer()), trustees))


def test_create_refuses_mistakes_and_writes_nothing(hall):
    says(hall.create("--opens", "2h"), 2, "open before it closes")
    says(hall.create("--closes", "2001-01-01T00:00Z"), 2, "--closes 2001-01-01T00:00Z has passed")
    says(hall.create("--opens", "soon"), 2, "--opens takes a date")
    says(hall.create("--threshold", 4), 2, "threshold must be")
    says(hall.create("--method", "stv", "--tally", "secret"), 2, "no secret count")
    says(hall.create("--contests", hall.public), 2, "each contest's candidates")
    says(hall.create(contests=()), 2, "give --candidates")
    assert not hall.file.exists()


def test_names_with_another_separator_get_a_warning(hall):
    says(hall.create(contests=("--candidates", "Ann;Bo", "--method", "irv")), 0, "one candidate")
    hall.file.unlink()
    assert "one candidate" not in hall.create().output


def test_a_replaced_ballot_is_explained_and_an_absent_trustee_named(hall, monkeypatch):
    hall.create("--min-ballots", 2)
    with hall.trustees(1, 2) as trustees:
        for name, choice in (("dee", "Ann"), ("dee", "Bo"), ("eli", "Bo")):
            hall.vote(name, choice)
        with monkeypatch.context() as patch:
            later = SimpleNamespace(time=lambda: 2**40, monotonic=lambda: 0)
            patch.setattr(enquiry, "time", later)
            says(hall.result(), 4, "Error: server 3 (cy): ")
        count(trustees, 3)
        for done in hall.result(), invoke("verify", hall.record(1)):
            says(done, 0, "2 cast, 1 rejected")
            assert "of the same voter has replaced" in done.stderr


def test_contests_come_from_a_file_as_an_editor_saves_it(hall):
    table = '[[contest]]\r\nname = "{}"\r\nmethod = "stv"\r\ncandidates = ["Lee, A", "Bo"]\r\n'
    file = hall.folder / "contests.toml"
    file.write_bytes((table.format("North") + table.format("South")).encode("utf-8-sig"))
    created = hall.create(contests=("--contests", file))
    says(created, 0, "--purpose mix")
    election = Election.load(hall.file)
    assert [each.name for each in election.contests] == ["North", "South"]
    assert (election.contests[1].candidates, election.min_ballots) == (("Lee, A", "Bo"), 3)
    assert invoke("election", "show", hall.file).stdout == created.stdout


@pytest.mark.parametrize(
    ("options", "status", "text"),
    [
        ((), 0, "holds share 2"),
        (("--threshold", 3), 2, "its key takes 2"),
        (("--tally", "secret"), 2, "purpose convert"),
    ],
)
def test_a_trustee_confirms_the_key(hall, options, status, text):
    hall.create(*options)
    says(invoke("election", "show", hall.file, "--party", hall.club.folders[1]), status, text)


def test_a_trustee_does_not_confirm_a_key_that_serve_would_refuse(hall):
    hall.create()
    hall.shares[1].reserve(bytes(32))
    hall.shares[2].reserve(Election.load(hall.file).digest)
    first, second = (
        invoke("election", "show", hall.file, "--party", hall.club.folders[n]) for n in (0, 1)
    )
    says(first, 2, "reserved for another election")
    says(second, 0, "holds share 2")


def test_serve_refuses_at_its_start_what_would_fail_at_the_count(hall):
    hall.create()
    says(invoke(*hall.serving(1, "--without", "2,3")), 2, "threshold is 2")
    says(invoke(*hall.serving(1, "--without", 1)), 2, "this party")
    says(invoke(*hall.serving(1, "--out", hall.folder / "dee")), 2, "dee")
    hall.shares[1].reserve(bytes(32))
    says(invoke(*hall.serving(1)), 2, "election")
    shutil.rmtree(hall.club.folders[1] / "mix-keys")
    says(invoke(*hall.serving(2)), 2, "no share of this election's key")
    assert not list(hall.folder.glob("*/elections"))


def test_a_folder_without_a_voters_key_is_told_where_one_comes_from(hall):
    hall.create()
    (hall.folder / "trustee").mkdir()
    says(hall.vote("trustee", "Bo"), 2, "has no client-key.toml; a voter's folder comes from")


def test_a_voter_resends_revotes_and_recovers_from_a_lost_folder(hall):
    hall.create()
    says(hall.vote("dee"), 2, "give your choices")
    says(hall.vote("dee", "Bo"), 4, "No trustee has confirmed")
    with hall.trustees(1):
        says(first := hall.vote("dee"), 0, "could count without this ballot")
    with hall.trustees(2, 3) as (second, _):
        says(again := hall.vote("dee"), 0, "from 3 of 3")
        assert code_in(again.stdout) == code_in(first.stdout)
        says(hall.vote("dee", "-", input="\n"), 2, "give --blank")
        says(later := hall.vote("dee", "-", input="\ufeffcy\r\n1\r\n"), 0, "1. Cy  2. Ann")
        says(later, 0, "any count needs a trustee who has this ballot")
        assert code_in(later.stdout) != code_in(first.stdout)
        shutil.rmtree(hall.folder / "dee" / "ballots")
        says(hall.vote("dee", "Ann"), 2, "a ballot of dee with counter 2")
        says(hall.vote("dee", "--blank", "--counter", 100), 0, "Chair: (blank)")
        says(hall.vote("dee", "Ann"), 2, "final")
        assert len(second.desk) == 3


def test_one_refusal_for_the_counter_is_an_error_but_hides_no_receipt(hall):
    hall.create()
    with hall.trustees(1):
        hall.vote("dee", "Ann")
    shutil.rmtree(hall.folder / "dee" / "ballots")
    with hall.trustees(1, 2):
        says(clash := hall.vote("dee", "Bo"), 2, "it may not count")
        assert "Tracking code" in clash.stdout
        says(hall.vote("dee", "Bo"), 0, "Ballot 2 of dee has receipts from 2 of 3")


def test_a_voter_must_agree_to_insecure_triples(hall):
    hall.create("--tally", "secret", "--preprocessing", "insecure")
    says(hall.vote("dee", "Bo"), 2, "--allow-insecure")
    assert not (hall.folder / "dee" / "ballots").exists()


def test_result_says_what_became_of_each_ballot(hall):
    hall.create("--min-ballots", 2)
    with hall.trustees(3):
        hall.vote("gus", "Cy")
    with hall.trustees(1, 2) as trustees:
        for name in ("dee", "eli", "fay"):
            hall.vote(name, "Bo")
        says(hall.result(), 4, "no result yet")
        for trustee in trustees:
            del trustee.desk._held["fay", 1]
        count(trustees, 3)
        says(hall.vote("eli", "Ann"), 2, "closed")

        says(found := hall.result("dee", "--json"), 0, "was cast")
        assert json.loads(found.stdout)["winners"] == ["Bo"]
        says(hall.result("eli"), 0, "has no receipt, and was not cast.\nThe ballot 1 of eli")
        says(hall.result("fay"), 1, "gave a receipt for it and took part")
        says(hall.result("gus"), 1, "reached only server 3")
        says(hall.result("hal"), 2, "holds no ballot")

        election = trustees[0].desk.event
        lie = Announcement(election.fingerprint, [1, 2], {}, "\x1b[2JAnn").to_bytes()
        trustees[0].site.publish(election, RESULT, lie)
        says(hall.result(), 0, "server 1 (ann) gave something else")
        trustees[1].site.publish(election, RESULT, lie)
        says(hall.result(), 2, "not a result of this election")


def test_result_keeps_the_word_of_a_trustee_who_leaves_while_another_is_awaited(hall, monkeypatch):
    hall.create("--min-ballots", 1)
    with ExitStack() as serving:
        (first,) = serving.enter_context(hall.trustees(1))
        with hall.trustees(2) as (second,):
            hall.vote("dee", "Bo")
            count([first, second], 3)
        clock = SimpleNamespace(monotonic=lambda: 0)

        def sleep(_):
            serving.close()
            clock.monotonic = lambda: 600

        clock.sleep = sleep
        monkeypatch.setattr(enquiry, "time", clock)
        says(found := hall.result("dee", "--wait", 600), 0, "was cast")
    assert ("Elected: Bo" in found.stdout, "no result from server 2" in found.stderr) == (
        True,
        True,
    )


def signed_lie(trustees, signers):
    """A well-formed result with another winner, and these trustees' signatures on it."""
    election, truth = trustees[0].desk.event, trustees[0].announcement
    text = truth.text.replace("Elected: Bo", "Elected: Cy")
    lie = replace(truth, trustees=signers, result=truth.result | {"winners": ["Cy"]}, text=text)
    table = names.dump_json(names.result_heading(election.fingerprint) | lie.result)
    files = {names.RESULT: names.file_digest(names.RESULT, table)}
    statement = result_statement(box_statement(election, signers, bytes(32)), files)
    signed = {n: wire.sign(trustees[n - 1]._seat.identity.private_key, statement) for n in signers}
    return lie, Signatures(election.digest, bytes(32), files, signed, signed).to_bytes()


def test_the_signatures_overrule_a_lying_trustee(hall, monkeypatch):
    hall.create("--min-ballots", 1)
    with hall.trustees(1, 2, 3) as trustees:
        hall.vote("dee", "Bo")
        count(trustees)
        election, truth, liar = trustees[0].desk.event, trustees[0].announcement, trustees[0].site
        lie, alone = signed_lie(trustees, [1])
        genuine = (hall.record(1) / names.SIGNATURES).read_bytes()
        for answer, signatures in [
            (replace(lie, trustees=[1, 2, 3]).to_bytes(), genuine),
            (replace(truth, text=lie.text).to_bytes(), b"junk"),
            (replace(truth, trustees=[1, 2]).to_bytes(), alone.replace(b'e": 1', b'e": 2')),
            (b"junk", alone),
        ]:
            liar.publish(election, RESULT, answer)
            liar.publish(election, SIGNED, signatures)
            liar.publish(election, FATES, encode_fates({}), "dee")
            says(found := hall.result("dee"), 0, "server 1 (ann) gave something else")
            assert (found.stdout, "was cast" in found.stderr) == (truth.text + "\n", True)

        # The liar speaks first, and the others have their result only after a pause.
        fetch, asked = enquiry.fetch, []

        def slow(*arguments, **keywords):
            answers = fetch(*arguments, **keywords)
            asked.append(answers)
            late = dict.fromkeys((2, 3), PeerLost("not yet"))
            return answers if asked[1:] else replace(answers, received={1: b"junk"}, failures=late)

        with monkeypatch.context() as patch:
            patch.setattr(enquiry, "fetch", slow)
            patch.setattr(enquiry, "_PAUSE", 0)
            assert enquiry.hear_result(election, 60).overruled == [1]

        # As many as the threshold can sign a second result, but not overrule an honest trustee.
        lie, signatures = signed_lie(trustees, [1, 2])
        for trustee in trustees[:2]:
            trustee.site.publish(election, RESULT, lie.to_bytes())
            trustee.site.publish(election, SIGNED, signatures)
        says(refused := hall.result(), 1, "different answers")
        assert refused.stdout == ""

        # Nor can one, even if it is the threshold, when the others show no signatures.
        for trustee in trustees:
            trustee.site.publish(election, SIGNED, alone)
        liar.publish(election, RESULT, signed_lie(trustees, [1])[0].to_bytes())
        object.__setattr__(election, "threshold", 1)
        with pytest.raises(VerificationError, match="different answers"):
            enquiry.hear_result(election, 0)


def test_a_trustee_that_was_killed_while_it_moved_its_record_in_publishes_it(hall):
    hall.create("--min-ballots", 1)
    with hall.trustees(1, 2) as trustees:
        hall.vote("dee", "Bo")
        count(trustees, 3)
    (whole := hall.record(1) / ".selftrust-partial-x" / "whole").mkdir(parents=True)
    for name in (names.DEFINITION, names.SIGNATURES):
        (hall.record(1) / name).rename(whole / name)
    (hall.record(1) / names.DEFINITION).touch()
    says(invoke(*hall.serving(1, "--linger", 0)), 0, "Elected: Bo")
    assert not whole.parent.exists()


@pytest.mark.parametrize("exists", [False, True])
def test_trustees_on_one_machine_can_share_the_records_folder(hall, exists):
    hall.create("--min-ballots", 1)
    out = hall.folder / "record"
    hall.record = lambda _: out
    if exists:
        out.mkdir()
    with hall.trustees(1, 2) as trustees:
        hall.vote("dee", "Bo")
        count(trustees, 3)
        assert all(trustee.announcement for trustee in trustees)
    says(invoke("verify", out), 0, "Elected: Bo")
    assert not list(hall.folder.rglob(".selftrust-*"))


def test_another_record_in_the_folder_is_not_taken_for_a_peers(hall):
    hall.create("--min-ballots", 1)
    with hall.trustees(1, 2) as trustees:
        hall.vote("dee", "Bo")
        hall.record(1).mkdir()
        (hall.record(1) / names.SIGNATURES).write_text("{}")
        with pytest.raises(UsageError, match="holds a record"):
            count(trustees, 3)
        assert trustees[0].announcement is None


def test_a_voter_who_asks_too_late_learns_why_nobody_answers(hall):
    hall.create("--closes", "2999-01-01T00:00Z")
    hall.file.write_text(hall.file.read_text().replace("2999-01-01", "2001-01-01"))
    says(hall.result(), 4, "--linger")


def test_a_voter_in_the_place_of_the_name_is_pointed_out(hall, monkeypatch):
    monkeypatch.chdir(hall.folder)
    assert "left off" not in hall.create().stderr
    shutil.copytree("dee", "Chair")
    says(hall.create("--out", "other.toml"), 0, "left off the list of voters")


def test_no_trustee_is_accused_on_the_word_of_another(hall):
    hall.create("--min-ballots", 1)
    with hall.trustees(2) as (liar,):
        with hall.trustees(1) as (honest,):
            hall.vote("dee", "Bo")
            next(hall.folder.glob("dee/ballots/*/receipt-1-2.bin")).unlink()
            count([honest, liar], 3)
        liar.site.publish(liar.desk.event, FATES, encode_fates({}), "dee")
        says(denied := hall.result("dee"), 1, "run selftrust verify")
        assert "gave a receipt" not in denied.stderr


@pytest.mark.parametrize(
    ("absent", "error", "advice"),
    [
        ([2], PeerLost("no answer", [2]), "--without 2."),
        ([], CheatingDetected("a false proof", [3]), "--without 3."),
        ([], PeerLost("it stopped", [2]), "together with the other trustees"),
    ],
)
def test_a_trustee_that_was_made_to_stop_is_not_left_out(hall, monkeypatch, absent, error, advice):
    def fail(trustee, options, observer):
        observer.waiting([trustee.desk.event.roster.describe(each) for each in absent])
        raise error

    hall.create()
    monkeypatch.setattr(Trustee, "wait_for_deadline", lambda trustee: None)
    monkeypatch.setattr(Trustee, "count", fail)
    assert advice in invoke(*hall.serving(1)).stderr
