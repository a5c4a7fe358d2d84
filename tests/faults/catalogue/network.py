"""What passes below the protocols: the meeting of the parties, `check`, beats and notices."""

from dataclasses import replace
from functools import cache

from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.task import deferLater

from selftrust import CheatingDetected, PeerLost, SetupMismatch
from selftrust.launch.seats import imaginary_seats
from selftrust.net import Address, Identity, Roster, connect_mesh
from selftrust.net.probe import probe_peers
from tests.faults.stage import TIMEOUT, Run, always
from tests.faults.tcp import Listener

_seats = cache(imaginary_seats)


async def _greeting(rt):
    await rt.synchronize()
    yield "met"


def _start(step, stage, reactor, party, options, roster=None):
    """`connect_mesh` or `probe_peers`."""
    seat = _seats(stage.n)[party]
    listener = Listener(seat.roster.card(party).address.port)
    return step(reactor, seat.identity, roster or seat.roster, options, listener=listener)


def _meeting(connect, **settings):
    return Run(_greeting, always("met"), {"wait": 1.5 * TIMEOUT}, connect=connect, **settings)


def connecting(stage):
    """All call each other at once, so each pair has two connections to choose from."""

    async def connect(*place):
        return await _start(connect_mesh, stage, *place)

    return _meeting(connect)


def restarting(stage):
    """The last but one is stopped and started again, and only then does the last one come."""

    async def connect(reactor, party, options):
        if party == stage.n - 1:
            first = _start(connect_mesh, stage, reactor, party, options)
            reactor.callLater(0.1, first.cancel)
            await first.addErrback(lambda failure: failure.trap(CancelledError))
        await deferLater(reactor, 0.2 * (party == stage.n))
        return await _start(connect_mesh, stage, reactor, party, options)

    return _meeting(connect, lasts=1)


def _checking(stage, checkers):
    """These run `check` before they join the others. It must reach every honest party that is
    still there."""
    findings, left, wait = {}, set(), 3

    async def connect(reactor, party, options):
        if party in checkers:
            briefly = replace(options, wait=wait)
            found = await _start(probe_peers, stage, reactor, party, briefly)
            findings[party] = {peer: found[peer] for peer in found.keys() - left}
        try:
            return await _start(connect_mesh, stage, reactor, party, options)
        finally:
            left.add(party)

    def aftermath(honest):
        for party in findings.keys() & honest:
            for peer in findings[party].keys() & honest:
                if obstacle := findings[party][peer].obstacle:
                    yield f"the check of party {party} finds fault with {peer}: {obstacle.why}"

    return _meeting(connect, aftermath=aftermath, lasts=wait)


def checking(stage):
    return _checking(stage, stage.players)


def checking_beside_a_run(stage):
    return _checking(stage, [1])


@cache
def _longer_roster(parties):
    roster = _seats(parties)[1].roster
    stranger = Identity.generate("stranger").card(Address(roster.card(1).address.host, parties + 1))
    return Roster([*roster.cards, stranger])


def another_roster(stage):
    """The last party has one. The others also tell each other so, before there is a session."""

    async def connect(reactor, party, options):
        roster = _longer_roster(stage.n) if party == stage.n else None
        return await _start(connect_mesh, stage, reactor, party, options, roster)

    def is_planned(party, error):
        differing = set(stage.players[:-1]) if party == stage.n else {stage.n}
        return error.type is SetupMismatch and (error.secondhand or set(error.named) <= differing)

    return replace(_meeting(connect, is_planned=is_planned), results=always())


def _sleep(rt, seconds):
    session, over = rt._session, Deferred()
    session.engine.call_later(seconds, session.host.call_soon, lambda: over.callback(None))
    return over


def slow_party(stage):
    """The last party works for longer than a time-out, while the others wait."""
    pause = 1.3 * TIMEOUT

    async def program(rt):
        if rt.id == stage.n:
            await _sleep(rt, pause)
        await rt.synchronize()
        yield "waited"

    return Run(program, always("waited"), lasts=pause)


def deadlock(stage):
    """Each waits for a message from the next."""

    async def program(rt):
        yield await rt.channel("post").receive(rt.id % stage.n + 1, max_size=0)

    def is_planned(party, error):
        return error.type is PeerLost and "run the same program" in error.text

    return Run(program, always(), is_planned=is_planned, lasts=TIMEOUT)


def _failing(stage, kind, heard, *arguments):
    """The last party raises an error of that kind. The first then waits for its message, and a
    third for its goodbye."""

    async def program(rt):
        await rt.synchronize()
        if rt.id == stage.n:
            await _sleep(rt, 1)
            raise kind("as planned", *arguments)
        if rt.id == 1:
            yield await rt.channel("post").receive(stage.n, max_size=0)

    def is_planned(party, error):
        if party == stage.n:
            return error.type is kind and "as planned" in error.text
        unproved = error.type is not CheatingDetected or not error.named
        return error.type is heard and error.secondhand and unproved

    return Run(program, always(), is_planned=is_planned, lasts=1)


def notice_of_an_error(stage):
    return _failing(stage, ZeroDivisionError, PeerLost)


def notice_of_an_interruption(stage):
    return _failing(stage, KeyboardInterrupt, PeerLost)


def notice_of_a_loss(stage):
    return _failing(stage, PeerLost, PeerLost, [1])


def notice_of_a_mismatch(stage):
    return _failing(stage, SetupMismatch, SetupMismatch, [1])


def notice_of_cheating(stage):
    return _failing(stage, CheatingDetected, CheatingDetected, [1])


RUNS = (
    *(connecting, restarting, checking, checking_beside_a_run, another_roster),
    *(slow_party, deadlock, notice_of_an_error, notice_of_an_interruption, notice_of_a_loss),
    *(notice_of_a_mismatch, notice_of_cheating),
)
