"""Sockets on loopback, and a clock that only the test moves. All of it ends with the child."""

import resource
import socket
import threading
from contextlib import suppress

PATIENCE = 120


class Time:
    """Takes the place of a reactor's clock, before the reactor runs."""

    def __init__(self, reactor):
        self._reactor, self._now = reactor, 0.0
        reactor.seconds = lambda: self._now

    def advance(self, seconds):
        """It returns when the reactor has made all calls that are due."""
        done = threading.Event()

        def move():
            self._now += seconds
            self._reactor.callLater(0, self._reactor.callFromThread, done.set)

        self._reactor.callFromThread(move)
        assert done.wait(PATIENCE)


def call(port, source="127.0.0.1"):
    connection = socket.create_connection(("127.0.0.1", port), PATIENCE, (source, 0))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def rest_of(connection):
    """What comes until the other end closes."""
    data = b""
    with connection, suppress(ConnectionError):
        while chunk := connection.recv(1 << 16):
            data += chunk
    return data


def is_open(connection):
    """Of a plain connection on which the other end sends nothing."""
    connection.setblocking(False)
    try:
        connection.recv(1)
    except ConnectionError:
        pass
    except BlockingIOError:
        return True
    finally:
        connection.settimeout(PATIENCE)
    return False


def allow_many_sockets():
    """Both ends of each connection are in this process."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
