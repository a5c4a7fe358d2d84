import json
import shutil
import subprocess
import sys

import pytest

from selftrust.apps.election.ballots import tracking_code
from tests.apps.election.record_rig import Poll, edit_json, saved
from tests.net.commands import assert_refused, invoke
from tests.protocols.clients.rig import flipped


def test_the_fingerprint_and_the_result_are_printed(tmp_path):
    poll, folder = saved(tmp_path)
    result = invoke("verify", folder)
    assert result.exit_code == 0
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[0] == "The record is valid."
    assert {f"fingerprint {poll.election.fingerprint}", "Elected: Bo"} <= set(lines)
    facts = json.loads(invoke("verify", folder / "election.toml", "--json").stdout)
    assert (facts["type"], facts["counted_by"]) == ("election", [1, 2, 3])
    assert facts["result"]["rounds"] == [{"Ann": 2, "Bo": 2, "Cy": 1}, {"Ann": 2, "Bo": 3}]


def test_a_secret_runoff_is_said_to_rest_on_signatures(tmp_path):
    result = invoke("verify", saved(tmp_path, "winner")[1])
    assert "rests on the trustees' signatures" in result.stdout
    assert "no public proof" in result.stderr
    assert "insecure triples" in result.stderr


def test_a_fingerprint_can_be_demanded(tmp_path):
    poll, folder = saved(tmp_path)
    fingerprint = poll.election.fingerprint
    assert invoke("verify", folder, "--expect", f" {fingerprint.upper()}\r\n").exit_code == 0
    assert_refused(invoke("verify", folder, "--expect", fingerprint[:16]), "give all of it")
    for record, demanded in [(folder, "0" * 64), (folder / "mix", fingerprint)]:
        result = invoke("verify", record, "--expect", demanded)
        assert (result.exit_code, result.stdout) == (1, "")
        assert "checking the definition" in result.stderr


def test_what_became_of_a_ballot(tmp_path):
    poll, folder = saved(tmp_path)
    code = tracking_code(poll.ballots[0])
    assert code in (folder / "cast.jsonl").read_text()
    said = invoke("verify", folder, "--code", code.lower().replace("-", " ")).stdout
    assert said.endswith(f"The ballot {code} of voter-1 was cast and counted.\n")
    said = invoke("verify", folder, "--code", tracking_code(poll.regretted)).stdout
    assert "was not counted (superseded)" in said
    result = invoke("verify", folder, "--code", tracking_code(poll.seal(5, [0])))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no ballot in it has this tracking code" in result.stderr
    assert_refused(invoke("verify", folder, "--code", code[:9]), "not a tracking code")


def test_copies_of_a_ballot_do_not_hide_its_fate(tmp_path):
    poll, _ = saved(tmp_path)
    copies = [poll.ballots[0], poll.regretted, flipped(poll.regretted, -1)]
    record = poll.run(lambda rt: poll.main(rt, poll.submissions + copies))[0]
    record.save(folder := tmp_path / "copies")
    for ballot, reason in [(poll.ballots[0], None), (poll.regretted, "superseded")]:
        facts = json.loads(
            invoke("verify", folder, "--json", "--code", tracking_code(ballot)).stdout
        )
        assert (facts["ballot"]["voter"], facts["ballot"]["reason"]) == ("voter-1", reason)


def test_spoiling_a_signature_is_no_better_than_dropping_the_ballot(tmp_path):
    poll = Poll()
    lost = poll.seal(5, [0])
    poll.submissions.append(flipped(lost, -1))
    poll.count().save(folder := tmp_path / "spoilt")
    result = invoke("verify", folder, "--code", tracking_code(lost))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "only a copy with a false signature" in result.stderr


def test_a_failure_names_its_step_and_prints_no_result(tmp_path):
    _, folder = saved(tmp_path)
    edit_json(folder / "result.json", lambda table: table["rounds"][1].update(Ann=4))
    result = invoke("verify", folder)
    assert (result.exit_code, result.stdout) == (1, "")
    expected = 'checking the count: result.json: ["rounds"][1]["Ann"] is 4, but the count gives 2'
    assert expected in result.stderr


def test_the_demands_on_a_mix_are_refused(tmp_path):
    _, folder = saved(tmp_path)
    assert_refused(invoke("verify", folder, "--width", 1), "--width is for a mix")
    assert invoke("verify", folder / "mix", "--width", 1, "--type", "mixing").exit_code == 0


def test_an_election_does_not_pass_for_a_mix(tmp_path):
    _, folder = saved(tmp_path)
    (folder / "election.toml").unlink()
    shutil.copytree(folder / "mix", folder, dirs_exist_ok=True)
    result = invoke("verify", folder)
    assert result.exit_code == 1
    assert "election.toml: it is missing" in result.stderr
    for name in ("cast.jsonl", "rejected.jsonl", "signatures.json"):
        (folder / name).unlink()
    assert "does not prove results.html" in invoke("verify", folder).stderr


@pytest.mark.parametrize("kind", ["mixed", pytest.param("runoff", marks=pytest.mark.services)])
def test_verifying_imports_no_network_code(kind, tmp_path):
    folder = saved(tmp_path, kind)[1]
    command = [sys.executable, "-X", "importtime", "-m", "selftrust", "verify", folder]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "selftrust.apps.election.verifier" in imported
    assert not imported & {"twisted", "OpenSSL"}
