"""Controls: with a defence patched out or a fault planted, the judge of mutations objects."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from twisted.internet.defer import fail
from twisted.logger import Logger

from selftrust import CheatingDetected, PeerLost
from selftrust.broadcast import Rounds
from selftrust.net import connect, mesh, probe
from selftrust.net.watchdog import Watchdog
from selftrust.runtime import operations
from selftrust.runtime.opener import Opener
from tests.faults import tcp
from tests.faults.mutations import MUTATIONS, Fault, attempt, survey
from tests.faults.taps import FRAME, MESSAGE, STATEMENT


def fault_in(run, label, mutation, level=MESSAGE, parties=2, nth=0):
    items = survey(run, parties, 0, level)
    places = [k for k, item in enumerate(items) if (item.sender, item.labels) == (1, (label,))]
    return Fault(run, parties, 0, level, places[nth], mutation)


def frame_fault(run, kind, sender, mutation, parties=2):
    items = survey(run, parties, 0, FRAME)
    index = [(item.labels[0], item.sender) for item in items].index((kind, sender))
    fault = Fault(run, parties, 0, FRAME, index, mutation)
    assert not attempt(fault).complaints
    return fault


def assert_objects(fault, words):
    assert words in str(attempt(fault))


def accusing(monkeypatch, error):
    monkeypatch.setattr(Rounds, "accuse", lambda rounds, parties, deed: error(rounds, parties))


def test_a_wrong_value(monkeypatch):
    fault = fault_in("shares", "opening", "flip-body", STATEMENT, nth=1)
    assert not attempt(fault).complaints
    monkeypatch.setattr(Opener, "_verify", lambda *_: None)
    assert_objects(fault, "party 2 has a wrong value")


def test_another_input_excuses_only_the_result_of_that_input(monkeypatch):
    fault = fault_in("shares", "input", "flip-body", STATEMENT)
    verdict = attempt(fault)
    assert (verdict.outcome, verdict.complaints) == ("the result of another input", [])

    async def off_by_one(x, y, triple, opener, honest=operations.multiply):
        return await honest(x, y, triple, opener) + x

    monkeypatch.setattr(operations, "multiply", off_by_one)
    assert_objects(fault, "party 2 has a wrong value")


def test_a_changed_input_with_a_range_proof_is_not_excused(monkeypatch):
    def change_the_value(item, draw):
        return [bytes([item.data[0] ^ 1]) + item.data[1:]]

    fault = fault_in("zero_test", "input", "flip-body", STATEMENT)
    monkeypatch.setitem(MUTATIONS, "flip-body", change_the_value)
    assert not attempt(fault).complaints
    monkeypatch.setattr(operations, "verify_range", lambda *_: None)
    assert_objects(fault, "party 2 has a wrong value")


def test_a_hang(monkeypatch):
    fault = fault_in("fork_and_channel", "direct", "drop", nth=1)
    assert not attempt(fault).complaints
    monkeypatch.setattr(Watchdog, "_deadlines", lambda *_: [])
    monkeypatch.setattr("selftrust.net.mesh.Mesh._diverged", lambda *_: None)
    assert_objects(fault, "party 2 hangs")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (lambda rounds, _: IndexError(), "an error that is not about a peer: IndexError"),
        (lambda rounds, _: CheatingDetected("it", [5 - rounds.me]), "accuses an honest party"),
        (lambda rounds, named: PeerLost("it", named), "waited for a time-out"),
    ],
    ids=["untyped", "slander", "family"],
)
def test_a_wrong_error(monkeypatch, error, words):
    fault = fault_in("shares", "opening", "cut", parties=3)
    accusing(monkeypatch, error)
    assert_objects(fault, words)


@pytest.mark.parametrize(
    "lose",
    [lambda: fail(KeyError("lost")), lambda: Logger().error("lost")],
    ids=["deferred", "log"],
)
def test_an_error_that_reaches_nobody(monkeypatch, lose):
    def losing(rounds, parties):
        lose()
        return CheatingDetected("it", parties)

    fault = fault_in("shares", "opening", "cut")
    accusing(monkeypatch, losing)
    assert_objects(fault, "an error reached nobody")


def test_a_meeting_that_never_ends(monkeypatch):
    fault = frame_fault("connecting", "READY", 1, "drop")
    monkeypatch.setattr(connect._Gathering, "_time_out", lambda _: None)
    monkeypatch.setattr(connect._Gathering, "_fail", lambda *_: None)
    assert_objects(fault, "party 2 hangs")


def test_a_port_that_stays_open(monkeypatch):
    fault = frame_fault("connecting", "CHOSEN", 1, "repeat")
    monkeypatch.setattr(tcp._Port, "stopListening", lambda _: None)
    assert_objects(fault, "party 2 has left a port or a connection open")


def test_a_check_that_finds_fault_with_an_honest_party(monkeypatch):
    def violated(survey, connection, violation, honest=probe._Survey.violated):
        honest(survey, connection, violation)
        survey._faults |= dict.fromkeys(survey._peers, survey._faults[connection.party])

    monkeypatch.setitem(MUTATIONS, "flip-head", lambda item, draw: [b"\0" + item.data[1:]])
    fault = frame_fault("checking", "HELLO", 1, "flip-head", parties=3)
    monkeypatch.setattr(probe._Survey, "violated", violated)
    assert_objects(fault, "finds fault with")


def test_a_session_that_ends_for_one_lost_beat(monkeypatch):
    fault = frame_fault("slow_party", "KEEPALIVE", 2, "drop")
    monkeypatch.setattr("selftrust.net.watchdog._LONGEST_BEAT", 11)
    monkeypatch.setattr("selftrust.net.watchdog._BEATS_PER_TIMEOUT", 1)
    assert_objects(fault, "party 1 failed for one beat more or less")


def test_a_notice_that_is_taken_for_proof(monkeypatch):
    def credulous(payload, *rest, honest=mesh.decode_notice):
        error = honest(payload, *rest)
        error.culprits = (1,)
        return error

    fault = frame_fault("notice_of_cheating", "NOTICE", 3, "flip-last", parties=3)
    monkeypatch.setattr(mesh, "decode_notice", credulous)
    assert_objects(fault, "party 2 accuses an honest party")


def test_a_failure_that_is_taken_for_an_end(monkeypatch):
    fault = frame_fault("notice_of_an_error", "NOTICE", 3, "drop", parties=3)
    monkeypatch.setattr(mesh.Mesh, "_raise_failure", lambda *_: None)
    assert_objects(fault, "party 2 ended well in a run that must fail")


@pytest.mark.services
def test_the_printed_command_repeats_a_run():
    verdict = attempt(fault_in("coins", "coin", "flip-last"))
    _, *arguments = shlex.split(str(verdict).splitlines()[0])
    again = subprocess.run(
        [sys.executable, *arguments], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert (again.returncode, again.stdout) == (0, f"{verdict}\n")
