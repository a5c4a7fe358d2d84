import dataclasses
import os
import signal
import socket
from pathlib import Path

import pytest

from selftrust.bench.hosts import Pool
from selftrust.bench.hosts import run as run_module
from selftrust.bench.model import Case, Revision
from selftrust.errors import InputError, PeerLost
from tests.bench.hosts.scripted import FAMILY, coordinator, run, seen

HERE = socket.gethostname()
ON_DISK_AND_COMMITTED = [(Revision(""), "spoilt"), (Revision("v1", "abc"), "fresh")]


@pytest.fixture(scope="module")
def pool():
    with Pool([], ssh_config=None, say=print) as pool:
        yield pool


def test_parties_get_their_orders_and_all_cards(pool, environment):
    outcome = run(pool, environment, "figures['scratch'] = os.listdir(order['scratch'])")
    assert outcome.hosts == [HERE] * 3
    assert [(sample.party, sample.host) for sample in outcome.samples] == [
        (party, HERE) for party in (1, 2, 3)
    ]
    assert seen(outcome, "cards") == [["card 1", "card 2", "card 3"]] * 3
    assert seen(outcome, "scratch") == [[]] * 3
    orders = seen(outcome, "order")
    assert {(order["address"], order["bind"]) for order in orders} == {("127.0.0.1", "127.0.0.1")}
    assert len({order["scratch"] for order in orders}) == 3


def test_absent_parties_are_not_started_and_get_spare_cards(pool, environment):
    outcome = run(pool, environment, parties=4, case={"options": {"without": [1, 3]}})
    assert [sample.party for sample in outcome.samples] == [2, 4]
    assert seen(outcome, "cards") == [["spare 0", "card 2", "spare 1", "card 4"]] * 2


def test_a_single_process_without_files_starts_in_its_scratch_folder(pool, environment):
    bare = dataclasses.replace(environment, files=None)
    outcome = run(pool, bare, "figures['in'] = os.path.samefile('.', order['scratch'])", 1)
    assert seen(outcome, "in") == [True]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("fail('ValueError: no')", ": ValueError: no"),
        ("sys.exit(7)", " exited with status 7"),
        ("sys.exit(0)", " exited with status 0"),
        ("os.kill(os.getpid(), signal.SIGKILL)", " was killed by SIGKILL"),
        ("send(sample={})", " sent a report that cannot be read"),
    ],
)
def test_the_first_cause_is_named_though_its_echo_comes_sooner(pool, environment, fault, cause):
    script = (
        f"print('I am', party)\nif party == 1: fail('party 2 left', True)\ntime.sleep(0.1)\n{fault}"
    )
    outcome = run(pool, environment, script, 2)
    assert outcome.error == f"party 2 on {HERE}{cause}"
    assert outcome.samples == ()
    assert all(f"party {party} on {HERE}:\nI am {party}" in outcome.output for party in (1, 2))
    assert "party 2 left" not in outcome.output


def test_parties_that_wait_for_a_failed_one_are_ended(pool, environment):
    outcome = run(pool, environment, before="if party == 3: fail('early')", time_limit=3600)
    assert (outcome.error, outcome.output) == (f"party 3 on {HERE}: early", "early in full")


def test_a_party_that_cannot_start_fails_the_run(pool, environment):
    outcome = run(pool, dataclasses.replace(environment, workdir="absent"))
    assert "could not be started" in outcome.error
    assert "absent" in outcome.error


def test_a_hung_run_shows_where_it_hangs(pool, environment, families, monkeypatch):
    follow = run_module.Run._follow

    def follow_until_started(self, seconds, **until):
        """The limit passes once the party hangs, however slowly it has started."""
        if seconds == 0.05:
            families.meet(1)
        follow(self, max(seconds, 30) if seconds > 0.05 else seconds, **until)

    monkeypatch.setattr(run_module.Run, "_follow", follow_until_started)
    script = f"def stuck():\n exec({FAMILY!r}, globals()); signal.pause()\n"
    # Its second handler ends it when the stack has been written.
    script += "faulthandler.unregister(signal.SIGUSR1)\n"
    script += "faulthandler.register(signal.SIGUSR1, chain=True)\nprint('so far')\nstuck()"
    outcome = run(pool, environment, script, 1, time_limit=0.05, pipe=families.pipe)
    assert outcome.error == f"the run hung: its time_limit of 0.05 s passed for party 1 on {HERE}"
    assert "so far" in outcome.output
    assert "in stuck" in outcome.output
    assert families.remains() == []


def test_a_party_that_never_ends_is_killed(pool, environment):
    outcome = run(pool, environment, "time.sleep(1000)", 2, time_limit=0.1)
    assert outcome.error.startswith("the run hung")


def test_only_the_end_of_a_flood_is_kept_and_as_plain_text(pool, environment):
    script = r"os.write(1, b'x' * 20_000_000 + b'\x1b[2J\0\xff last'); fail('a\x1b[2J\nb\ud800')"
    outcome = run(pool, environment, script, 1)
    assert outcome.output.endswith("xx\ufffd[2J\ufffd\ufffd last")
    assert "[...]x" in outcome.output
    assert len(outcome.output) < 20_000
    assert outcome.error.endswith(": a\ufffd[2J b\ufffd")


def test_a_large_order_arrives(pool, environment):
    outcome = run(pool, environment, parties=1, text="é" * 200_000)
    assert seen(outcome, "order")[0]["params"]["text"] == "é" * 200_000


def test_what_parties_leave_behind_goes_with_the_run(pool, environment, families):
    assert run(pool, environment, FAMILY, 2, pipe=families.pipe).error is None
    families.meet(2)
    assert families.remains() == []


@pytest.mark.parametrize(("revision", "afterwards"), ON_DISK_AND_COMMITTED)
def test_only_files_on_disk_are_used_in_place(pool, environment, revision, afterwards):
    (environment.files / "large").write_bytes(bytes(2 << 20))
    script = "figures['size'] = os.path.getsize('../large'); open('data.txt', 'w').write('spoilt')"
    outcome = run(pool, environment, script, 1, case={"revision": revision})
    assert seen(outcome, "size") == [2 << 20]
    assert (environment.files / "campaign" / "data.txt").read_text() == afterwards
    assert (environment.files / "large").exists()


def test_modules_among_a_revisions_files_come_from_the_copy(pool, environment):
    (environment.files / "helper.py").touch()
    both = dataclasses.replace(environment, libraries=(*environment.libraries, environment.files))
    script = "import helper; open(helper.__file__, 'w').write('spoilt')"
    assert run(pool, both, script, 1, case={"revision": Revision("v1", "abc")}).error is None
    assert (environment.files / "helper.py").read_text() == ""


def test_an_error_in_building_passes_through_and_the_pool_goes_on(pool, environment):
    def refuse(platform):
        raise InputError(f"nothing for {platform}")

    with pytest.raises(InputError, match="nothing for None"):
        pool.run(Case("any", 2), refuse, seed="", time_limit=60)
    assert run(pool, environment, parties=1).error is None


def test_an_agent_that_is_lost_again_and_again_ends_the_campaign(environment):
    said = []
    script = "os.kill(os.getppid(), signal.SIGTERM); time.sleep(100)"
    with Pool([], ssh_config=None, say=said.append) as pool, pytest.raises(PeerLost, match="again"):
        run(pool, environment, script, 1)
    assert said == [f"Lost {HERE} (its agent was told to end); connecting again"]


def test_ctrl_c_passes_through_once_the_parties_are_gone(tmp_path, families):
    with coordinator(tmp_path, families) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate()[0].endswith("KeyboardInterrupt\n")
        assert families.remains() == []


def test_no_party_outlives_a_killed_coordinator(tmp_path, families):
    with coordinator(tmp_path, families) as process:
        os.killpg(process.pid, signal.SIGKILL)
        families.wait_until_gone()


@pytest.mark.services
def test_a_silent_coordinator_loses_its_parties_and_makes_the_run_again(tmp_path, families):
    with coordinator(tmp_path, families, patience=1.5) as process:
        process.send_signal(signal.SIGSTOP)
        families.wait_until_gone()
        Path(families.pipe + ".go").touch()
        process.send_signal(signal.SIGCONT)
        assert process.communicate()[0].splitlines() == [
            f"Lost {HERE} (it heard nothing from this machine for 1.5 s); connecting again",
            "None",
        ]
