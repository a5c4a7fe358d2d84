"""What the product's own processes report to the one that started them. None is started."""

import io
import json
import os
from base64 import b64encode
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import fields
from types import SimpleNamespace
from unittest.mock import patch

from selftrust.apps import demo
from selftrust.apps.auction import local as sale
from selftrust.apps.election import local as poll
from selftrust.apps.mix import local as mix
from selftrust.apps.mix.estimate import calibration
from selftrust.apps.mix.trial import Order
from selftrust.apps.outsource import Query
from selftrust.apps.outsource.server_process import compute_apart
from selftrust.cli.mix.summary import show_record
from selftrust.clients import Desk, Event, seal
from selftrust.errors import CheatingDetected, InputError, PeerLost, UsageError
from selftrust.groups import get_group
from selftrust.launch import processes
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.options import Options
from selftrust.protocols.clients.certificate import ACCEPTED, Entry, Listing
from tests.fuzz.oracle import target
from tests.fuzz.rig import ANN, CONTESTS, ROSTER, SERVERS, ignore, signed


def lines(*reports):
    return b"".join(json.dumps(report).encode() + b"\n" for report in reports)


class Watching(Observer):
    """It demands what a display relies on."""

    def waiting(self, absent):
        assert isinstance(absent, list)
        " and ".join(absent)

    def progress(self, task, done):
        assert isinstance(task, str)
        assert float("-inf") < done + 0.0 < float("inf")


class Ended(ExitStack):
    """Stands for a `Popen` whose process has written `output` and has exited."""

    returncode = 0

    def __init__(self, output=b""):
        super().__init__()
        self.stdin = self.enter_context(open(os.devnull, "wb"))  # noqa: SIM115
        self.stdout, self.stderr = (self.enter_context(open(os.devnull, "rb")) for _ in range(2))  # noqa: SIM115
        if output:
            self.stdout = io.BytesIO(output)
        self.poll = self.wait = self.kill = lambda: self.returncode
        self.communicate = lambda: (output, b"")


@contextmanager
def parties_that_report(*reports):
    """The first party to be started reports the first, and so on. `PartyFailed` is a `PeerLost`."""
    reports = iter(reports)

    def start(command, pass_fds, **_):
        os.write(pass_fds[0], next(reports))
        return stack.enter_context(Ended())

    def seats(count, options):
        listener = SimpleNamespace(fileno=lambda: -1, close=lambda: None)
        return nullcontext({n: Seat(SERVERS[n], ROSTER, listener) for n in range(1, count + 1)})

    with (
        ExitStack() as stack,
        patch("subprocess.Popen", start),
        patch("os.killpg", None),
        patch.object(processes.PartyProcess, "kill", lambda _: None),
        patch.object(processes, "local_seats", seats),
    ):
        try:
            yield
        except processes.PartyFailed as failure:
            assert failure.fault.status in range(1, 256), "a failure has no status of one"  # noqa: PT017
            raise PeerLost(ascii(failure.fault.text.split("\n"))) from None


@target(PeerLost, runs=100)
def party_reports(folder):
    fault = {"status": 3, "text": "Error: no", "rank": [False, 1, 2.5], "parties": [2]}
    stopped = lines({"fault": fault | {"status": 130, "text": "Interrupted."}})

    def parse(data, other=None):
        with parties_that_report(data, other or lines({"result": 2})):
            processes.run_processes("absent:job", [None] * 2, Options(), Watching())

    def failed(data):
        with suppress(PeerLost):
            parse(data, lines({"fault": fault}))

    start = [{"waiting": ["party 2"]}, {"waiting": []}, {"progress": ["mixing", 0.5]}]
    yield lines(*start, {"result": 1}), parse
    yield lines({"fault": fault}), failed
    yield stopped, failed


def demo_case():
    def parse(data):
        with parties_that_report(data, data):
            result = demo.run_auction([5, 9], Options(), Observer())
        assert type(result.winner) is type(result.price) is int

    return lines({"result": {"winner": 2, "price": 5}}), parse


def sale_case():
    event = Event(ROSTER, "auction-1", bits=2)
    name, text = "bidder-1", lambda data: b64encode(data).decode()
    submission = seal(event, name, 1, type(ANN)(name, ANN.private_key))
    desks = [Desk(event, identity) for identity in SERVERS.values()]
    receipts = [text(desk.accept(name, submission)) for desk in desks]
    listing = Listing((Entry(name, next(iter(desks[0]._holdings())), ACCEPTED, (1, 2)),))
    certificate = text(signed(listing.body(event), *SERVERS.values()))
    report = {"certificate": certificate, "outcome": [[name], [1], ["buy"], 0]}

    def parse(data):
        """The second server says the same, with its own receipt."""
        sealed = [sale._Sealed(event, {name: submission})]
        with (
            parties_that_report(data, data.replace(*(each.encode() for each in receipts))),
            patch.object(sale, "_seal_all", lambda *_: sealed),
        ):
            bids = SimpleNamespace(auctions={None: {"Ann": None}})
            [outcome] = sale.run_sale(bids, 2, Options(), Observer()).values()
        assert len(outcome.winners) == len(outcome.quantities) == len(outcome.sides)
        assert set(outcome.sides) <= {"buy", "sell"}

    return lines({"result": [report | {"receipts": receipts[:1]}]}), parse


def poll_cases():
    key = lines({"result": get_group("P-256").generator.to_bytes().hex()})
    report = lines({"result": {"fingerprint": "ab", "json": {"ballots": 2}, "text": "Ann wins"}})

    def parse(key, report):
        asked = SimpleNamespace(contests=CONTESTS, tally="mixed", voters=2)
        with parties_that_report(key, key, report, report), patch.object(poll, "_vote", ignore):
            found = poll.run_poll(asked, 2, 2, "P-256", None, Options(), Observer())
        assert isinstance(found.text, str)

    return (key, lambda data: parse(data, report)), (report, lambda data: parse(key, data))


def mix_case():
    order = Order(**{field.name: None for field in fields(Order)})
    summary = {"record": "record", "type": "mixing", "group": "P-256", "rows": 3, "width": 1}
    summary |= {"parties": 2, "threshold": 2, "members": [1, 2], "precomputed": False, "invalid": 1}

    def parse(data):
        with parties_that_report(data, lines({"result": {}})), redirect_stdout(io.StringIO()):
            show_record(mix._mix(order, {}, 2, [1, 2], Options(), Observer()), as_json=False)

    return lines({"result": summary}), parse


@target((PeerLost, CheatingDetected, InputError), runs=100)
def party_results(folder):
    return [demo_case(), sale_case(), *poll_cases(), mix_case()]


@target((UsageError, PeerLost), runs=100)
def helper_output(folder):
    """Of the server of a local `outsource run`, and of the meter of `mix estimate`."""

    def served(data):
        with patch("subprocess.Popen", lambda *_, **__: Ended(data)):
            compute_apart(folder, Query("variance"), 2, folder, Watching().progress)

    def failed(data):
        with suppress(UsageError):
            served(data)

    def metered(data):
        with patch("subprocess.Popen", lambda *_, **__: Ended(data)):
            assert all(0 <= figure < 2**63 for figure in calibration._run(folder, "verify"))

    yield lines({"progress": ["computing", 0.5]}, {"progress": ["computing", 1]}), served
    yield lines({"error": "the disk is full"}), failed
    yield b"\n1.250000 60000000\n", metered
