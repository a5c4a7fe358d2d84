"""One run of a case, from the start of its parties until the last of them is gone."""

import json
import queue
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from selftrust.bench.environments.environment import Environment
from selftrust.bench.hosts.agent.wire import Message
from selftrust.bench.hosts.link import Inbox, Link
from selftrust.bench.hosts.station import Station
from selftrust.bench.hosts.text import plain_line, plain_text
from selftrust.bench.model import Case, Outcome, Sample
from selftrust.forms import fits
from selftrust.options import Options

_GRACE_SECONDS = 0.5
"""For the other parties to end by themselves after a failure, or to write their stacks."""
_CAUSE_SECONDS = 5.0
"""For the cause to show, when only its echo has."""
_STEP_SECONDS = 1.0
_LONGEST_SUMMARY = 500
_LONGEST_TEXT = 16_384


@dataclass(frozen=True)
class _Failure:
    summary: str
    text: str = ""
    secondhand: bool = False


class Run:
    """`seats` has the host of each party that takes part, by the party's number."""

    def __init__(self, case: Case, seats: Mapping[int, Station]) -> None:
        self._case, self._seats = case, seats
        self._links = {station.link for station in seats.values()}
        self._inbox: Inbox = queue.SimpleQueue()
        self._running = set(seats)
        self._cards: dict[int, list[str]] = {}
        self._samples: dict[int, Sample] = {}
        self._failures: dict[int, _Failure] = {}
        self._outputs: dict[int, str] = {}
        self._is_spoilt = False

    def make(
        self, environments: Mapping[Station, Environment], time_limit: float
    ) -> Outcome | None:
        """None if a host was lost, which says nothing about the case."""
        started = datetime.now(UTC)
        for link in self._links:
            link.deliver_to(self._inbox)
        for party, station in self._seats.items():
            self._start(party, station, environments[station])
        cause = self._watch(time_limit)
        if self._running:
            self._tell_all("stop")
        while self._running:
            self._take(*self._inbox.get())
        for link in self._links:
            link.deliver_to(None)
        if self._is_spoilt:
            return None
        hosts = [station.name for station in self._seats.values()]
        if cause is None:
            return Outcome(started, hosts, [self._samples[party] for party in self._seats])
        error = plain_line(cause.summary[:_LONGEST_SUMMARY])
        return Outcome(started, hosts, error=error, output=self._describe(cause))

    def _start(self, party: int, station: Station, environment: Environment) -> None:
        case = self._case
        order = {
            "benchmark": case.benchmark,
            "params": dict(case.params),
            "options": dict(case.options),
            "party": party,
            "parties": case.parties,
            "spares": self._spares(party),
            **station.network(),
        }
        folders = station.folders(environment, is_committed=bool(case.revision.label))
        station.link.send("start", party=party, order=order, **folders)

    def _watch(self, time_limit: float) -> _Failure | None:
        """Follow the run until its result is clear. Whatever fails after that was made to."""
        self._follow(time_limit, until=lambda: bool(self._failures))
        if self._failures:
            failures = self._failures.values()
            self._follow(_CAUSE_SECONDS, until=lambda: not all(f.secondhand for f in failures))
            self._follow(_GRACE_SECONDS)
            return min(failures, key=lambda failure: failure.secondhand)
        if not self._running:
            return None
        late = ", ".join(self._name(party) for party in sorted(self._running))
        self._tell_all("trace")
        self._follow(_GRACE_SECONDS)
        return _Failure(f"the run hung: its time_limit of {time_limit:g} s passed for {late}")

    def _follow(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        while seconds > 0 and self._running and not self._is_spoilt and not until():
            step, before = min(seconds, _STEP_SECONDS), time.monotonic()
            try:
                self._take(*self._inbox.get(timeout=step))
            except queue.Empty:
                seconds -= step
            else:
                # The time for which this process was suspended is not held against the parties.
                seconds -= min(step, time.monotonic() - before)

    def _tell_all(self, kind: str) -> None:
        for link in self._links:
            link.send(kind)

    def _take(self, link: Link, message: Message) -> None:
        if message["kind"] == "lost":
            gone = {party for party in self._running if self._seats[party].link is link}
            self._is_spoilt |= bool(gone)
            self._running -= gone
            return
        party = message["party"] if message["kind"] in ("report", "ended") else 0
        if party not in self._running or self._seats[party].link is not link:
            link.give_up()
        elif message["kind"] == "report":
            try:
                self._take_report(party, json.loads(message["report"]))
            except (ValueError, RecursionError):
                self._fail(party, " sent a report that cannot be read", message["report"])
        else:
            self._running.remove(party)
            self._outputs[party] = message["output"]
            if party not in self._samples:
                self._fail(party, f" {message['how']}")

    def _take_report(self, party: int, report: Any) -> None:
        match report:
            case {"cards": cards} if fits(cards, list[str]) and len(cards) > self._spares(party):
                self._cards[party] = cards
                if len(self._cards) == len(self._seats):
                    self._hand_out_cards()
            case {"sample": dict(sample)}:
                self._samples[party] = Sample.from_report(sample, party, self._seats[party].name)
            case {"error": {"summary": str(summary), "text": str(text), "secondhand": bool(echo)}}:
                self._fail(party, f": {summary}", text, echo)
            case _:
                raise ValueError("no worker sends this")

    def _spares(self, party: int) -> int:
        """The first party makes the cards of those that are absent."""
        return self._case.parties - len(self._seats) if party == min(self._seats) else 0

    def _hand_out_cards(self) -> None:
        spares = self._cards[min(self._seats)][1:]
        cards = [
            self._cards[party][0] if party in self._seats else spares.pop(0)
            for party in range(1, self._case.parties + 1)
        ]
        for party, station in self._seats.items():
            station.link.send("tell", party=party, order={"cards": cards})

    def _fail(self, party: int, what: str, text: str = "", secondhand: bool = False) -> None:
        self._failures.setdefault(party, _Failure(self._name(party) + what, text, secondhand))

    def _name(self, party: int) -> str:
        return f"party {party} on {self._seats[party].name}"

    def _describe(self, cause: _Failure) -> str:
        sections = [cause.text[-_LONGEST_TEXT:].rstrip()]
        # The coordinator has warned. No revision lets a party keep quiet about insecure triples.
        weaknesses = Options.from_keywords(self._case.options).weaknesses()
        said = {f"Warning: {weakness}" for weakness in weaknesses}
        for party in self._seats:
            lines = self._outputs[party].split("\n")
            if output := "\n".join(line for line in lines if line not in said).rstrip():
                sections.append(f"Output of {self._name(party)}:\n{output}")
        return plain_text("\n\n".join(filter(None, sections)))
