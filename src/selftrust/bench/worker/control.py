"""The worker's line to whoever started it: JSON, one object a line.

    in   benchmark, params, options, party, parties, address, bind, ports, scratch and spares
    out  {"cards": [...]}, this party's and `spares` more, for parties that are absent
    in   {"cards": [...]}, every party's in order
    out  {"sample": {...}}, or at any step {"error": {"summary", "text", "secondhand"}}

A single process exchanges no cards. Orders come on standard input, whose end ends the process.
"""

import ctypes
import json
import os
import queue
import signal
import sys
import threading
from typing import Any

_PR_SET_PDEATHSIG = 1


class Control:
    def __init__(self, descriptor: int) -> None:
        # Linux can end this process even while a long call holds the interpreter's lock.
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        os.set_inheritable(descriptor, False)
        self._reports = os.fdopen(descriptor, "wb")
        self._orders = os.fdopen(os.dup(0), "rb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, name="selftrust-guard", daemon=True).start()

    def receive(self) -> dict[str, Any]:
        order: dict[str, Any] = json.loads(self._lines.get())
        return order

    def send(self, report: dict[str, Any]) -> None:
        self._reports.write(json.dumps(report).encode() + b"\n")
        self._reports.flush()

    def _listen(self) -> None:
        for line in self._orders:
            self._lines.put(line)
        os._exit(1)
