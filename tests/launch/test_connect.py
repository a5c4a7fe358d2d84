import asyncio
import gc
import subprocess
import sys
import threading
import traceback

import pytest
import pytest_twisted
from twisted.internet import defer, task

import selftrust
from selftrust import InputError, PeerLost, SetupMismatch, UsageError
from selftrust.launch import service
from tests.launch.programs import EVERYTHING, use_everything
from tests.launch.rig import EXAMPLES, PATIENCE, Club, eventually, footprint


@pytest.fixture
def club(tmp_path, first_footprint):
    club = Club(tmp_path, 2)
    yield club
    assert footprint() == first_footprint
    club.assert_ports_free()


def connect(club, party, **options):
    options = {"preprocessing": "insecure", "listen": "127.0.0.1", **options}
    return selftrust.connect(club.folders[party - 1], club.roster, **options)


async def take_part(connection, main):
    async with connection as rt:
        return await main(rt)


def both(club, main, first=None, second=None):
    """Each party's result or exception, under asyncio."""

    async def run():
        connections = connect(club, 1, **first or {}), connect(club, 2, **second or {})
        parties = (take_part(connection, main) for connection in connections)
        return await asyncio.gather(*parties, return_exceptions=True)

    return asyncio.run(run())


async def listening(club, party):
    """Returns once the party waits for its peers."""
    while True:
        try:
            _, writer = await asyncio.open_connection("127.0.0.1", club.ports[party - 1])
        except ConnectionRefusedError:
            await asyncio.sleep(0.01)
        else:
            writer.close()
            return await writer.wait_closed()


def test_twice_under_asyncio(club):
    for _ in range(2):
        assert both(club, lambda rt: use_everything(rt, asyncio.sleep)) == [EVERYTHING] * 2


@pytest_twisted.ensureDeferred
async def test_twice_in_a_running_reactor_with_the_same_objects(club):
    from twisted.internet import reactor

    def main(rt):
        return use_everything(rt, lambda seconds: task.deferLater(reactor, seconds))

    connections = [connect(club, party) for party in (1, 2)]
    for _ in range(2):
        parties = [defer.ensureDeferred(take_part(each, main)) for each in connections]
        assert await defer.gatherResults(parties) == [EVERYTHING] * 2


@pytest.mark.services
def test_no_reactor_is_installed_and_asyncioreactor_serves_both_drivers(club):
    script = """if True:
        import asyncio, sys
        import selftrust
        from twisted.internet import asyncioreactor, defer, task
        from tests.launch.programs import EVERYTHING, use_everything

        async def party(folder, sleep):
            options = {"preprocessing": "insecure", "listen": "127.0.0.1"}
            async with selftrust.connect(folder, sys.argv[3], **options) as rt:
                assert await use_everything(rt, sleep) == EVERYTHING

        async def plain():
            await asyncio.gather(*(party(folder, asyncio.sleep) for folder in sys.argv[1:3]))

        async def mixed(reactor):
            as_task = asyncio.ensure_future(party(sys.argv[1], asyncio.sleep))
            await task.deferLater(reactor, 0)
            await party(sys.argv[2], lambda seconds: task.deferLater(reactor, seconds))
            await defer.Deferred.fromFuture(as_task)
            print("done")

        asyncio.run(plain())
        assert "twisted.internet.reactor" not in sys.modules
        asyncio.set_event_loop(asyncio.new_event_loop())
        asyncioreactor.install()
        task.react(mixed)
    """
    command = [sys.executable, "-c", script, *club.folders, club.roster]
    ended = subprocess.run(
        command, cwd=EXAMPLES.parent, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (ended.returncode, ended.stdout) == (0, "done\n"), ended.stderr


def test_an_exception_propagates_unchanged_and_tells_the_peer_nothing_more(club):
    mistake = ValueError("my secret is 1234")

    async def main(rt):
        if rt.id == 2:
            rt.channel("unused").receive(1, max_size=1)
            raise mistake
        await rt.synchronize()

    first, second = both(club, main)
    assert second is mistake
    assert [frame.name for frame in traceback.extract_tb(second.__traceback__)] == [
        "take_part",
        "main",
    ]
    assert isinstance(first, PeerLost)
    assert str(first) == "party 2 (bob) stopped: its program raised an error"


def test_a_failure_that_the_block_never_awaited_is_raised_on_leaving(club):
    async def main(rt):
        if rt.id == 2:
            raise ValueError

    assert isinstance(both(club, main)[0], PeerLost)


def test_programs_of_any_length_are_compared(club):
    async def main(rt):
        return rt.args

    text = "a long text\n" * 1000
    alike = {"program": text, "args": [7, "{id}.csv"]}
    assert both(club, main, alike, {"program": text}) == [["7", "1.csv"], []]
    for error in both(club, main, alike, {"program": "another"}):
        assert isinstance(error, SetupMismatch)
        assert "different program" in str(error)


def test_a_runtime_is_of_no_use_after_its_block(club):
    async def main(rt):
        return rt

    with pytest.raises(UsageError, match="session is over"):
        both(club, main)[0].synchronize()


@pytest.mark.parametrize("cancellations", [1, 2])
def test_cancelled_while_it_waits_for_peers(club, cancellations):
    threads = set(threading.enumerate())

    async def run():
        waiting = asyncio.create_task(take_part(connect(club, 1), None))
        await listening(club, 1)
        for _ in range(cancellations):
            waiting.cancel()
            await asyncio.sleep(0)
        with pytest.raises(asyncio.CancelledError):
            await waiting

    asyncio.run(run())
    if cancellations > 1:  # The second has cut short the wait for the clean-up, which goes on.
        eventually(lambda: set(threading.enumerate()) == threads)


@pytest_twisted.ensureDeferred
async def test_timed_out_under_twisted(club):
    from twisted.internet import reactor

    waiting = defer.ensureDeferred(take_part(connect(club, 1), None)).addTimeout(0.1, reactor)
    with pytest.raises(defer.TimeoutError):
        await waiting


def test_cancelled_in_the_block(club):
    async def main(rt):
        await rt.synchronize()
        if rt.id == 2:
            asyncio.current_task().cancel()
        await rt.channel("silent").receive(3 - rt.id, max_size=1)

    first, second = both(club, main)
    assert str(first) == "party 2 (bob) stopped: it was interrupted"
    assert isinstance(second, asyncio.CancelledError)


def test_a_generator_that_is_closed_in_the_block_gives_no_more_receipts(club):
    inboxes, usual = [], gc.get_threshold()

    async def steps(party):
        async with connect(club, party) as rt:
            inboxes.append(rt.inbox("poll", bits=4))
            sum([rt.input(1, 1)] * 2000)
            yield

    async def main():
        generators = steps(1), steps(2)
        await asyncio.gather(*map(anext, generators))
        assert not any(inbox.desk.closed for inbox in inboxes)
        for generator in generators:
            await generator.aclose()

    asyncio.run(main())
    eventually(lambda: not any(each.name.startswith("selftrust") for each in threading.enumerate()))
    assert ([inbox.desk.closed for inbox in inboxes], gc.get_threshold()) == ([True, True], usual)


def test_the_loop_runs_while_the_key_is_read(club, monkeypatch):
    loop_ran = threading.Event()

    def load_identity(*_):
        raise InputError("the loop ran" if loop_ran.wait(PATIENCE) else "the loop was blocked")

    async def run():
        asyncio.get_running_loop().call_soon(loop_ran.set)
        await take_part(connect(club, 1), None)

    monkeypatch.setattr(service, "load_identity", load_identity)
    with pytest.raises(InputError, match="the loop ran"):
        asyncio.run(run())


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"wait": 0.05}, PeerLost, r"party 2 \(bob\)"),
        ({"without": [1]}, UsageError, "which is this party"),
        ({"listen": "127.0.0.1:0"}, UsageError, "--listen"),
        ({"timout": 3}, UsageError, "did you mean 'timeout'"),
        ({"args": "700"}, UsageError, "list of arguments"),
        ({"program": b"x"}, UsageError, "program is a string"),
    ],
)
def test_failures_to_start(club, options, error, words):
    with pytest.raises(error, match=words):
        asyncio.run(take_part(connect(club, 1, **options), None))


def test_misuse_is_explained(club):
    with pytest.raises(UsageError, match="party is a path"):
        selftrust.connect(1, club.roster)
    with pytest.raises(UsageError, match="async with"), connect(club, 1):
        pass
