"""What the operating system knows of a TCP connection. Only Linux is asked."""

import socket
import struct
import sys

_TCP_INFO = struct.Struct("2xB53xI")
"""`tcpi_retransmits` and `tcpi_last_ack_recv`, in milliseconds, of Linux's `struct tcp_info`."""


def unacknowledged(connection: socket.socket) -> float:
    """Seconds since the last acknowledgement, if TCP is sending something again. Otherwise 0.

    The host of a suspended peer still acknowledges, so this tells a cut from a pause.
    """
    if sys.platform == "linux":
        try:
            info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
            retransmits, milliseconds = _TCP_INFO.unpack(info)
        except (OSError, struct.error):  # The socket is closed, or a sandbox only imitates Linux.
            return 0.0
        if retransmits:
            return float(milliseconds) / 1000
    return 0.0
