"""Signals that ask a process to stop."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import NoReturn


class Signalled(KeyboardInterrupt):
    """A signal has asked this process to stop."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


@contextlib.contextmanager
def raising_on(*numbers: int) -> Iterator[None]:
    """In the block, those of these signals that would kill the process raise `Signalled`."""

    def handle(number: int, _: object) -> NoReturn:
        raise Signalled(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [n for n in numbers if on_main_thread and signal.getsignal(n) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
