"""`selftrust run --estimate`."""

import re

from tests.launch.rig import Club

PROGRAM = """
    import asyncio, os, sys
    from twisted.internet import reactor, task
    from selftrust import SecureInt

    def forbid(event, arguments):
        if event in ("socket.bind", "socket.connect", "subprocess.Popen", "os.fork"):
            os._exit(9)

    sys.addaudithook(forbid)
    visits = []

    async def main(rt):
        visits.append(rt.id)
        assert visits == [rt.id]
        await asyncio.sleep(0.01)
        await task.deferLater(reactor, 0.01)
        x, y = SecureInt.input(rt, [1, 2], int(rt.args[0]), bits=32)
        less = x < y
        print("result", await rt.open([less, x * y]))
"""


def test_the_report(bench):
    bench.write(PROGRAM)
    command = bench.start(
        *("run", "program.py", "--local", 3, "--each", "1,2,3", "--estimate", "--group", "p256")
    )
    assert command.finish() == 0, command.err
    assert command.err == ""
    assert command.out.startswith("Triples: 75, 32 of them for random bits\nOnline:  ")
    assert re.search(r"74  99%  program.py:\d+  less = x < y\n +1   1%  ", command.out)
    assert re.search(r"\n  distilled +\d+ +[\d,]+ +[\d.]+ (s|min) ", command.out)
    assert "preprocess --party DIR --roster FILE --triples 43 --random-bits 32" in command.out
    assert " --input-masks 2 --masks 65:1 " in command.out
    assert command.out.endswith(" --group P-256\n")
    assert "\nresult" not in command.out
    assert "rounded up" not in command.out


def test_a_surplus_is_shown_with_a_cure_that_removes_it(bench):
    def report(first_line):
        bench.write(
            f"async def main(rt):\n    {first_line}\n    for count in (100, 1):\n"
            "        await rt.open(rt.random_share(count) ** 2)\n"
        )
        command = bench.start("run", "program.py", "--local", 2, "--estimate")
        assert command.finish() == 0, command.err
        return command.out

    _, found, advice = report("pass").partition("packed makes 300 triples.\n")
    assert (bool(found), cure := advice.split("`")[1]) == (True, "await rt.preprocess(triples=101)")
    assert "rounded up" not in report(cure)
    assert "rounded up" not in report("await rt.preprocess(triples=500)")
    assert "Each fork has its own" in report("rt = rt.fork('job')")


def test_a_roster_gives_the_parties_and_the_command(bench, tmp_path):
    club = Club(tmp_path, 3)
    bench.write(PROGRAM)
    flags = ("--party", "my key", "--roster", club.roster, "--without", 3)
    command = bench.start("run", "program.py", *flags, "--estimate", "--", 7)
    assert command.finish() == 0, command.err
    assert "busiest of 2 parties" in command.out
    assert f"preprocess --party 'my key' --roster {club.roster} --triples" in command.out
    assert command.out.endswith(" --without 3\n")


def test_a_fault_of_the_program_is_reported_as_in_a_run(bench):
    bench.write(PROGRAM)
    command = bench.start("run", "program.py", "--local", 2, "--each", "1,-2", "--estimate")
    assert command.finish() == 2
    assert re.match(r"Error: program.py, line \d+: this party's input is outside", command.err)
    command = bench.start("run", "program.py", "--local", 2, "--estimate")
    assert command.finish() == 5
    assert command.errors[-1] == "IndexError: list index out of range"
