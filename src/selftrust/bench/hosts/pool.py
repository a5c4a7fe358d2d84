"""The hosts of a campaign, and what becomes of those that fail."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self, TypeAlias

from selftrust.bench.environments import Unsuitable
from selftrust.bench.environments.environment import Environment
from selftrust.bench.host import Host, Platform
from selftrust.bench.hosts.delivery import deliver
from selftrust.bench.hosts.draw import draw
from selftrust.bench.hosts.link import HostFault, Link, close_links
from selftrust.bench.hosts.run import Run
from selftrust.bench.hosts.ssh import Ssh
from selftrust.bench.hosts.station import Station
from selftrust.bench.hosts.text import plain_line
from selftrust.bench.model import Case, Outcome
from selftrust.errors import PeerLost

Say: TypeAlias = Callable[[str], None]
"""Shows the user a line, on standard error."""

EnvironmentFor: TypeAlias = Callable[[Platform | None], Environment]
"""One revision's environment for a platform. None stands for this very interpreter."""


class Pool:
    """It connects when it is entered, and once it is left no party is running.

    Without hosts, the parties are local processes. A host that cannot be used is named through
    `say`, and left out from then on.
    """

    def __init__(self, hosts: Sequence[Host], *, ssh_config: Path | None, say: Say) -> None:
        ssh = Ssh(ssh_config) if hosts else None
        self._stations = [Station(host, ssh) for host in hosts] or [Station.local()]
        self._say = say
        self._links: list[Link] = []
        self._left_out: list[str] = []

    def __enter__(self) -> Self:
        with self._hanging_up_on_error():
            self._connect(self._stations)
        return self

    def __exit__(self, *exception: object) -> None:
        close_links(self._links)

    @property
    def capacity(self) -> int:
        """How many parties can run at once on the hosts that are left."""
        return sum(station.host.slots for station in self._stations)

    def install(self, environment_for: EnvironmentFor) -> None:
        """Put one revision on all hosts. `run` would do it too, but host by host as drawn."""
        with self._hanging_up_on_error():
            for _ in self._attempts():
                if self._install(self._stations, environment_for) is not None:
                    return

    def run(
        self, case: Case, environment_for: EnvironmentFor, *, seed: str, time_limit: float
    ) -> Outcome:
        """Make one run, and make it again if a host is lost. PeerLost if too few are left."""
        absent = case.options.get("without", ()) if case.parties > 1 else ()
        members = [party for party in range(1, case.parties + 1) if party not in absent]
        attempts, outcome = self._attempts(), None
        with self._hanging_up_on_error():
            while outcome is None:
                next(attempts)
                seats = self._draw(members, seed)
                environments = self._install(list(dict.fromkeys(seats.values())), environment_for)
                if environments is not None:
                    outcome = Run(case, seats).make(environments, time_limit)
        return outcome

    def clean(self) -> None:
        """Remove what is cached on the hosts."""
        with self._hanging_up_on_error():
            next(self._attempts())
            remote = [station for station in self._stations if not station.is_local]
            for station in remote:
                station.link.send("clean")
            for station in remote:
                try:
                    problem = station.link.answer("done")["problem"]
                except ConnectionError as error:
                    problem = str(error)
                if problem:
                    self._tell(f"Warning: {station.name} was not cleaned: {problem}")

    @contextlib.contextmanager
    def _hanging_up_on_error(self) -> Iterator[None]:
        """An agent ends whatever it was doing with its connection. The next call connects anew."""
        try:
            yield
        except BaseException:
            close_links(self._links)
            raise

    def _attempts(self) -> Iterator[None]:
        """Before each attempt at one task, connect to the lost hosts again, but only once each."""
        losses: Counter[Station] = Counter()
        # A loss before the task, as when the coordinator was suspended, is not held against a host.
        self._connect([station for station in self._stations if station.link.lost])
        while True:
            yield
            lost = [station for station in self._stations if station.link.lost]
            losses.update(lost)
            for station in lost:
                if losses[station] > 1:
                    self._leave_out(station, f"it was lost again: {station.link.lost}")
                else:
                    self._tell(f"Lost {station.name} ({station.link.lost}); connecting again")
            self._connect([station for station in lost if station in self._stations])

    def _connect(self, stations: Sequence[Station]) -> None:
        dialled = []
        for station in list(stations):
            with self._leaving_out_on_fault(station):
                self._links.append(station.dial())
                dialled.append(station)
        for station in dialled:
            with self._leaving_out_on_fault(station):
                station.greet()

    def _draw(self, members: Sequence[int], seed: str) -> dict[int, Station]:
        if self.capacity < len(members):
            without = f" without {', '.join(self._left_out)}" if self._left_out else ""
            raise PeerLost(
                plain_line(
                    f"the run needs room for {len(members)} parties, and the hosts{without} have "
                    f"room for {self.capacity}; add hosts, or give them more `slots`"
                )
            )
        drawn = draw([station.host for station in self._stations], len(members), seed)
        return {party: self._stations[index] for party, index in zip(members, drawn, strict=True)}

    def _install(
        self, stations: Sequence[Station], environment_for: EnvironmentFor
    ) -> dict[Station, Environment] | None:
        """The environment that each of these hosts now has, or None if any of them has none."""
        stations, environments = list(stations), {}
        for station in stations:
            with self._leaving_out_on_fault(station):
                environments[station] = environment_for(station.platform)
        remote = {
            station: environments[station] for station in environments if not station.is_local
        }
        for station, problem in deliver(remote, self._tell).items():
            self._leave_out(station, problem)
        is_whole = all(station in self._stations and not station.link.lost for station in stations)
        return environments if is_whole else None

    @contextlib.contextmanager
    def _leaving_out_on_fault(self, station: Station) -> Iterator[None]:
        try:
            yield
        except (HostFault, Unsuitable) as fault:
            self._leave_out(station, str(fault))

    def _leave_out(self, station: Station, reason: str) -> None:
        if station.is_local:
            raise PeerLost(plain_line(f"this machine cannot run parties: {reason}"))
        self._stations.remove(station)
        self._left_out.append(station.name)
        self._tell(f"Warning: {station.name} is left out: {reason}")

    def _tell(self, line: str) -> None:
        self._say(plain_line(line))
