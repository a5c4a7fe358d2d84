"""A cut in the middle of a run ends every party, which names the peers that it cannot hear."""

import re
import time

import pytest

from tests.lan.network import CUTS, HOSTS
from tests.lan.parties import LONG, named, outputs
from tests.launch import rig
from tests.launch.rig import INSECURE

pytestmark = [pytest.mark.services, pytest.mark.timeout(900)]

TIMEOUT = 24 if LONG else 12

PROGRAMS = {
    "products": """
        async def main(rt):
            x = rt.input(1, 1)
            await rt.open(x * x)
            print("under way")
            while True:
                await rt.open(x * x)
    """,
    # Party 9's keep-alives would extend the wait of parties 2 and 7 up to --max-wait.
    "busy": """
        import time

        async def main(rt):
            await rt.synchronize()
            print("under way")
            channel = rt.channel("talk")
            while rt.id in (2, 7):
                await channel.send(9 - rt.id, b"")
                await channel.receive(9 - rt.id, max_size=0)
            if rt.id == 9:
                time.sleep(3600)
            await rt.synchronize()
    """,
}
SQUARES = """
    async def main(rt):
        await rt.synchronize()
        print("under way")
        one, total = rt.input(1, 1), 0
        for number in range(200):
            total += await rt.open(one * number * (one * number))
        print(total)
"""
PROGRAM_CUTS = [("busy", "link")]
if LONG:
    PROGRAM_CUTS = [(program, cut) for program in PROGRAMS for cut in CUTS]


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    monkeypatch.setattr(rig, "PATIENCE", 300)


def cut_and_judge(lan, commands, directions):
    lan.cut(directions)
    began = time.monotonic()
    statuses = [command.finish() for command in commands]
    seconds = time.monotonic() - began
    print(f"all had ended {seconds:.1f} s after the cut")
    errors = [command.err for command in commands]
    assert statuses == [4] * 9, "\n".join(errors)

    # TCP also stops in the direction whose acknowledgements are lost.
    broken = {*directions, *((receiver, sender) for sender, receiver in directions)}
    silences = []
    for host, error in zip(HOSTS, errors, strict=True):
        found = re.search(
            r"Error: (.* gave up: )?nothing came from (.*) for (.*) s, .* sign of life", error
        )
        assert found, error
        witness = int(re.findall(r"party (\d)", found[1])[-1]) if found[1] else host
        unheard = {sender for sender, receiver in broken if receiver == witness}
        assert named(found[2]) == unheard, error
        silences.append(float(found[3]))
    assert min(silences) < TIMEOUT
    # Only the long form has the machine to itself. tests/net checks the bound on its own clock.
    assert seconds < (TIMEOUT if LONG else 10 * TIMEOUT)


@pytest.mark.parametrize(("program", "cut"), PROGRAM_CUTS)
def test_a_cut_ends_a_program(parties, lan, program, cut):
    lan.impair(delay=5, jitter=2, loss=0.01)
    parties.write("program.py", PROGRAMS[program])
    commands = parties.start_all("run", "program.py", "--timeout", TIMEOUT, *INSECURE)
    for command in commands:
        command.expect("under way")
    cut_and_judge(lan, commands, CUTS[cut])


@pytest.mark.skipif(not LONG, reason="SELFTRUST_LAN=long runs it")
def test_a_cut_of_a_third_of_the_time_out_costs_only_the_wait(parties, lan):
    parties.write("program.py", SQUARES)
    commands = parties.start_all("run", "program.py", "--timeout", TIMEOUT, *INSECURE)
    for command in commands:
        command.expect("under way")
    lan.cut(CUTS["split"])
    time.sleep(TIMEOUT / 3)
    assert all(command.process.poll() is None for command in commands)
    lan.mend()
    assert outputs(commands) == ["under way\n2646700\n"] * 9


@pytest.mark.skipif(not LONG, reason="SELFTRUST_LAN=long runs it")
@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_ends_a_mix(parties, lan, cut):
    parties.prepare_mix()
    # The other eight turns then take over two seconds, so the cut falls among them.
    lan.delay(50)
    commands = parties.shuffle("--timeout", TIMEOUT)
    rig.eventually(lambda: all(any(parties.folder.glob(f"record{n}/.*/*.step")) for n in HOSTS))
    cut_and_judge(lan, commands, CUTS[cut])
    assert not any(parties.folder.glob("record*/nizkp"))
    if cut == "split":
        lan.mend()
        outputs(again := parties.shuffle())
        assert all("Resuming after" in command.err for command in again)
        parties.finish_mix()
