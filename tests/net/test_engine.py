import gc
import os
import queue
import socket
import subprocess
import sys
import threading

import pytest
from twisted.internet.protocol import ClientFactory, Protocol
from twisted.internet.threads import blockingCallFromThread

from selftrust.launch.engine import EngineThread
from tests.net.loopback import Parties, free_ports


def run(engine, function):
    return blockingCallFromThread(engine.reactor, function)


def descriptors():
    return set(os.listdir("/dev/fd"))


def test_calls_run_in_order_on_the_engines_thread_even_just_before_it_stops():
    calls = []
    with EngineThread() as engine:
        for index in range(100):
            engine.call_soon(lambda i=index: calls.append((i, threading.current_thread().name)))
    assert calls == [(index, "selftrust-engine") for index in range(100)]


def test_a_computation_runs_on_a_daemon_and_fires_on_the_engine():
    def both_threads():
        computed = engine.compute(threading.current_thread)
        return computed.addCallback(lambda worker: (worker, threading.current_thread()))

    with EngineThread() as engine:
        worker, fired = run(engine, both_threads)
        assert fired is run(engine, threading.current_thread)
        with pytest.raises(ZeroDivisionError):
            run(engine, lambda: engine.compute(lambda: 1 / 0))
    assert worker is not fired
    assert worker.daemon
    assert fired.daemon


def test_stop_does_not_wait_for_a_computation():
    workers, release, results = queue.Queue(), threading.Event(), []

    def job():
        workers.put(threading.current_thread())
        release.wait(20)

    with EngineThread() as engine:
        engine.call_soon(lambda: engine.compute(job).addBoth(results.append))
        worker = workers.get(timeout=20)
    assert worker.is_alive()
    release.set()
    worker.join(20)
    assert not worker.is_alive()
    assert results == []


def test_nothing_is_left_behind_even_in_the_middle_of_connecting():
    def cycle():
        EngineThread().stop()
        with EngineThread() as engine:
            run(engine, lambda: engine.compute(int))
            parties = Parties(engine.reactor, 3)
            linked = threading.Event()
            engine.call_soon(lambda: parties.connect(1))
            engine.call_soon(
                lambda: parties.connect(
                    2, on_waiting=lambda absent: absent == (3,) and linked.set()
                )
            )
            assert linked.wait(20)
        engine.stop()
        engine.call_soon(int)
        return engine

    cycle()  # Twisted reserves one descriptor for the life of the process.
    files, threads = descriptors(), set(threading.enumerate())
    engine = cycle()
    assert descriptors() <= files
    assert set(threading.enumerate()) <= threads
    del engine
    gc.collect()  # The abandoned coroutines must go quietly.


def test_a_call_that_begins_as_the_engine_stops_leaves_no_socket():
    sockets = []

    def call(port):
        connector = engine.reactor.connectTCP("127.0.0.1", port, ClientFactory())
        sockets.append(connector.transport.getHandle())

    with EngineThread() as engine:
        engine.reactor.addSystemEventTrigger("after", "shutdown", call, *free_ports(1))
    assert [each.fileno() for each in sockets] == [-1]


@pytest.mark.parametrize("size", [0, 10, 16 << 20], ids=["nothing", "little", "more than fits"])
def test_what_is_written_arrives_before_the_end_of_its_connection(size):
    data = os.urandom(size)

    class Writer(Protocol):
        def connectionMade(self):
            self.transport.writeSequence([data[:5], data[5:]])
            self.transport.loseConnection()

    with socket.create_server(("127.0.0.1", 0)) as server, EngineThread() as engine:
        address, factory = server.getsockname(), ClientFactory.forProtocol(Writer)
        engine.call_soon(lambda: engine.reactor.connectTCP(*address, factory))
        server.settimeout(20)
        connection, _ = server.accept()
        connection.settimeout(20)
        with connection, connection.makefile("rb") as stream:
            assert stream.read() == data


TWO_ENGINES = """
import asyncio, signal, sys
from twisted.internet.defer import Deferred
from twisted.internet.protocol import ClientFactory
from twisted.internet.threads import blockingCallFromThread
from twisted.python import threadable
from selftrust.launch.engine import EngineThread
from selftrust.net import Address, connect_mesh
from tests.net.loopback import Parties, free_ports

parties = Parties(None, 2)
roster = parties.edited(2, address=Address("localhost", parties.ports[2]))

async def talk(reactor, me):
    mesh = await connect_mesh(reactor, parties.identities[me], roster, parties.options(me))
    mesh.send(3 - me, bytes(16), bytes(1 << 20))
    size = len(await mesh.receive(3 - me, bytes(16), 1 << 20))
    await mesh.close()
    return size

def party(me):
    with EngineThread() as engine:
        start = lambda: Deferred.fromCoroutine(talk(engine.reactor, me))
        return blockingCallFromThread(engine.reactor, start)

async def main():
    handlers = list(map(signal.getsignal, signal.Signals))
    for _ in range(2):
        print(await asyncio.gather(asyncio.to_thread(party, 1), asyncio.to_thread(party, 2)))
    print(handlers == list(map(signal.getsignal, signal.Signals)))

asyncio.run(main())
print("twisted.internet.reactor" in sys.modules, threadable.ioThread)
"""


def test_engines_work_side_by_side_and_touch_nothing_global(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-W", "error::DeprecationWarning", "-c", TWO_ENGINES],
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.stderr == ""
    assert done.stdout.splitlines() == ["[1048576, 1048576]"] * 2 + ["True", "False None"]
