"""What TCP_INFO must not say. tests/lan/test_cuts.py has what it must say after a cut."""

import contextlib
import socket
import time

from selftrust.net.tcp_info import unacknowledged


def test_a_peer_that_does_not_read_still_acknowledges():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as sender,
        server.accept()[0],
    ):
        sender.sendall(b"a beat")
        time.sleep(0.3)
        assert unacknowledged(sender) == 0
        sender.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            while sender.send(bytes(1 << 16)):
                pass
        time.sleep(1)
        assert unacknowledged(sender) < 1
    assert unacknowledged(sender) == 0
