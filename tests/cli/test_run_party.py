"""`selftrust run --party`."""

import signal

import pytest

from tests.launch.rig import EXAMPLES, NAMES, Club, free_ports
from tests.net.commands import invoke

MILLIONAIRES = EXAMPLES / "millionaires.py"


@pytest.fixture
def pair(tmp_path):
    return Club(tmp_path, 2)


def test_three_commands_from_keygen_to_the_result(bench, tmp_path):
    """Ann waits and is checked on; Bob's key is sealed; Cy's copy comes from Windows."""
    sealed = ("--passphrase-file", bench.write("open sesame", "passphrase"))
    roster, flags = tmp_path / "roster.toml", {}
    for name, port in zip(NAMES, free_ports(3), strict=True):
        address, own = f"127.0.0.1:{port}", sealed if name == "bob" else ()
        made = invoke("keygen", name, "--address", address, "--out", tmp_path / name, *own)
        assert made.exit_code == 0
        flags[name] = ("--party", tmp_path / name, "--roster", roster, "--listen", address, *own)
    assert invoke("roster", *(tmp_path / name for name in NAMES), "--out", roster).exit_code == 0
    copy = tmp_path / "copy.py"
    copy.write_bytes(MILLIONAIRES.read_text().replace("\n", "\r\n").encode("utf-8-sig"))

    def start(name, program, fortune):
        return bench.start("run", program, *flags[name], "--preprocessing=insecure", "--", fortune)

    ann = start("ann", MILLIONAIRES, 300)
    ann.expect("Waiting up to 600 s for party 2 (bob) and party 3 (cy).\n")
    checked = invoke("check", *flags["cy"], "--without", 2)
    assert "reachable, and waiting in a run" in checked.stdout
    bob = start("bob", MILLIONAIRES, 700)
    ann.expect("Still waiting for party 3 (cy).\n")
    for party in (ann, bob, start("cy", copy, 500)):
        assert (party.finish(), party.out, party.errors) == (0, "party 2 is richest\n", [])


@pytest.mark.services
def test_a_subset_outlasts_a_sleep_that_is_longer_than_the_time_out(bench, tmp_path):
    club = Club(tmp_path, 3)
    bench.write(
        """
        import time
        async def main(rt):
            if rt.id == 3:
                time.sleep(2)
            print(rt.players, await rt.open(sum(rt.input(rt.players, rt.id))))
        """
    )
    for party in [bench.party(club, n, "--without", 2, "--timeout", 1) for n in (1, 3)]:
        assert (party.finish(), party.out) == (0, "[1, 3] 4\n"), party.err


def test_other_programs_and_settings_are_named(bench, pair):
    other = bench.write(MILLIONAIRES.read_text().replace("32", "16"))
    ann = bench.party(pair, 1, "--checks", "eager", program=MILLIONAIRES)
    for party in (ann, bench.party(pair, 2, program=other)):
        assert party.finish() == 4
        (line,) = party.errors
        assert "runs a different program" in line
        assert "--checks" in line


@pytest.mark.services
def test_an_exception_stays_at_its_party_and_stops_a_peer_that_ignores_everything(bench, pair):
    bench.write(
        """
        import os, time
        async def main(rt):
            while rt.id == 1:
                try:
                    open("ready", "w").close()
                    time.sleep(600)
                except BaseException:
                    pass
            while not os.path.exists("ready"):
                time.sleep(0.01)
            int(rt.args[0])
        """
    )
    ann, bob = bench.party(pair, 1), bench.party(pair, 2, "12x")
    assert bob.finish() == 5
    assert bob.errors[:2] == [
        "Traceback (most recent call last):",
        '  File "program.py", line 11, in main',
    ]
    assert "'12x'" in bob.errors[-1]
    assert ann.finish() == 4
    assert ann.errors == ["Error: party 2 (bob) stopped: its program raised an error"]


@pytest.mark.services
def test_ctrl_c_tells_a_peer_which_may_take_its_time_over_it(bench, pair):
    bench.write(
        """
        import time, selftrust
        async def main(rt):
            try:
                print("here")
                time.sleep(600) if rt.id == 2 else await rt.synchronize()
            except selftrust.PeerLost as error:
                time.sleep(0.7)
                print(error)
        """
    )
    ann, bob = bench.party(pair, 1), bench.party(pair, 2)
    ann.expect("here")
    bob.expect("here")
    bob.process.send_signal(signal.SIGINT)
    assert (bob.finish(), bob.errors) == (130, ["Interrupted."])
    assert (ann.finish(), ann.out) == (0, "here\nparty 2 (bob) stopped: it was interrupted\n")


@pytest.mark.services
def test_a_lone_party_gives_up_or_is_interrupted(bench, pair, tmp_path_factory):
    elsewhere = Club(tmp_path_factory.mktemp("other"), 2)
    impatient = bench.party(pair, 1, "--wait", 0.1, program=MILLIONAIRES)
    patient = bench.party(elsewhere, 1, program=MILLIONAIRES)
    assert impatient.finish() == 4
    assert "in vain for party 2 (bob)" in impatient.errors[0]
    patient.expect("Waiting")
    patient.process.send_signal(signal.SIGINT)
    assert (patient.finish(), patient.errors) == (130, ["Interrupted."])


@pytest.mark.services
def test_a_closed_pipe_is_an_error_of_the_program(bench, pair):
    bench.write("async def main(rt): print('result')")
    ann, bob = bench.party(pair, 1), bench.party(pair, 2)
    bob.process.stdout.close()
    assert (bob.finish(), bob.errors[-1]) == (5, "BrokenPipeError: [Errno 32] Broken pipe")
    assert ann.finish() == 4
