"""All parties on this machine, a process each. None outlives the call that starts them."""

import math
import os
import selectors
import signal
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from typing import Any

from selftrust.launch.assemble import warn_of_weak_options
from selftrust.launch.faults import Fault
from selftrust.launch.observer import Observer
from selftrust.launch.process import Lines, PartyProcess
from selftrust.launch.seats import local_seats
from selftrust.launch.signals import raising_on
from selftrust.net import Roster
from selftrust.options import Options
from selftrust.runtime.promise import check_twisted

_GRACE = 3.0
"""Seconds in which the parties may end by themselves once one of them has failed."""
_LAST_CALL = 1.0
"""Seconds between telling a party to stop and killing it."""
_GLANCE = 0.1
_SHORT_GLANCE = 0.005


class PartyFailed(Exception):
    """The first cause of a failed run, as the party that had it put it."""

    def __init__(self, party: int, fault: Fault) -> None:
        super().__init__(f"party {party}: {fault.text}")
        self.party = party
        self.fault = fault


def run_processes(
    entry: str,
    payloads: Sequence[Any],
    options: Options,
    observer: Observer | None = None,
    form: Any = Any,
) -> dict[int, Any]:
    """Start a party for each payload, wait for them all, and return their results by number.

    `entry` names a function, as "module:function", that makes a `Job` of a payload. Payloads and
    results travel as JSON through pipes, and a process sees only its own payload and key. Each
    result must fit the annotation `form`. Raises `PartyFailed`, or `KeyboardInterrupt` if a signal
    stops the run.
    """
    return run_for_roster(entry, len(payloads), lambda _: payloads, options, observer, form)


def run_for_roster(
    entry: str,
    count: int,
    make_payloads: Callable[[Roster], Sequence[Any]],
    options: Options,
    observer: Observer | None = None,
    form: Any = Any,
) -> dict[int, Any]:
    """As `run_processes`, for payloads that depend on the parties' keys."""
    check_twisted()  # A party would only crash with it.
    observer = observer or Observer()
    parties: list[PartyProcess] = []
    _occupy_standard_descriptors()
    with ExitStack() as stack:
        seats = stack.enter_context(local_seats(count, options))
        warn_of_weak_options(options)
        stack.enter_context(raising_on(signal.SIGTERM, signal.SIGHUP))
        payloads = make_payloads(next(iter(seats.values())).roster)
        for seat in seats.values():
            parties.append(PartyProcess(seat, observer, form, shows_progress=not parties))
            stack.callback(parties[-1].close)
        try:
            for party in parties:
                party.instruct(entry, payloads[party.number - 1], options)
            _supervise(parties)
        except KeyboardInterrupt:
            _dismiss(parties)
            raise
    faults = {party.number: party.fault for party in parties if party.fault is not None}
    if faults:
        raise PartyFailed(*min(faults.items(), key=lambda item: item[1].rank))
    return {party.number: party.result for party in parties}


def _occupy_standard_descriptors() -> None:
    """If one is closed, a socket would get its number, which in a child is a standard stream's."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


def _supervise(parties: Collection[PartyProcess]) -> None:
    _relay(parties, until=lambda: any(party.fault for party in parties))
    # The others hear of a failure from the party that had it, if they are connected.
    for party in parties:
        if not party.connected:
            party.dismiss()
    _relay(parties, seconds=_GRACE)
    _dismiss(parties)


def _dismiss(parties: Collection[PartyProcess]) -> None:
    for party in parties:
        party.dismiss()
    _relay(parties, seconds=_LAST_CALL)
    for party in parties:
        party.kill()
    _relay(parties, seconds=_LAST_CALL)


def _relay(
    parties: Collection[PartyProcess],
    *,
    seconds: float = math.inf,
    until: Callable[[], bool] = lambda: False,
) -> None:
    """Pass on what the parties write, until all have ended, or sooner as the arguments say."""
    deadline = time.monotonic() + seconds
    while not until() and time.monotonic() < deadline:
        running = [party for party in parties if not party.ended]
        if not running:
            return
        # A party's pipes close just before it ends, unless something that it started holds them.
        ending = any(not party.pipes[0].open for party in running)
        pipes = [pipe for party in running for pipe in party.pipes if pipe.open]
        for pipe in _readable(pipes, _SHORT_GLANCE if ending else _GLANCE):
            pipe.read()
        for party in running:
            party.poll()


def _readable(pipes: Sequence[Lines], timeout: float) -> list[Lines]:
    with selectors.PollSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ, pipe)
        return [key.data for key, _ in selector.select(timeout)]
