"""Makes a campaign's runs and stores each as it ends."""

import contextlib
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from selftrust.bench.campaign import Campaign
from selftrust.bench.environments import Builder, BuildFailed
from selftrust.bench.hosts import Pool
from selftrust.bench.model import Case, Outcome, Revision
from selftrust.bench.plan import WARM_UP, Run

if TYPE_CHECKING:
    from selftrust.bench.store import Execution


class Audience(Protocol):
    def say(self, line: str) -> None:
        """Something that the user should know."""

    def progress(self, done: float, seconds_left: float | None) -> None:
        """Called between runs, so that showing it disturbs none."""


def make_runs(
    campaign: Campaign, runs: Sequence[Run], execution: "Execution", audience: Audience
) -> None:
    """A run that fails is stored too, and the rest go on."""
    builder = Builder(campaign.folder, campaign.repository, campaign.files, audience.say)
    with Pool(campaign.hosts, ssh_config=campaign.ssh_config, say=audience.say) as pool:
        # Everything is built first, so that no run follows hard on a compiler.
        unbuilt: dict[Revision, Outcome] = {}
        for revision in dict.fromkeys(run.case.revision for run in runs):
            try:
                pool.install(partial(builder.environment, revision))
            except BuildFailed as error:
                unbuilt[revision] = _failure(error)
                audience.say(f"Failed: {error}")
        for run in runs:
            if run.case.revision in unbuilt and run.repeat != WARM_UP:
                execution.add(run.case, run.repeat, unbuilt[run.case.revision])

        runs = [run for run in runs if run.case.revision not in unbuilt]
        pace = _Pace(runs)
        cold: set[Case] = set()
        for run in runs:
            audience.progress(*pace.estimate())
            with pace.timing(run.case):
                # One failure of a case's warm-up is stored, and more would tell nothing new.
                if run.repeat == WARM_UP and run.case in cold:
                    continue
                environment_for = partial(builder.environment, run.case.revision)
                outcome = pool.run(
                    run.case, environment_for, seed=run.seed, time_limit=run.time_limit
                )
                if run.repeat != WARM_UP or outcome.error is not None:
                    with _signals_put_off():
                        execution.add(run.case, run.repeat, outcome)
            if outcome.error is not None:
                cold.add(run.case)
                audience.say(f"Failed: {run}: {outcome.error}")


def _failure(error: BuildFailed) -> Outcome:
    cause = str(error).partition("\n")[0]
    return Outcome(datetime.now(UTC), (), error=cause, output=f"{error}\n{error.output}")


class _Pace:
    """Cases differ a thousandfold, so each is expected to take what it took the last time."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._total = len(runs)
        self._left = Counter(run.case for run in runs)
        self._seconds: dict[Case, float] = {}

    @contextlib.contextmanager
    def timing(self, case: Case) -> Iterator[None]:
        start = time.monotonic()
        yield
        self._seconds[case] = time.monotonic() - start
        self._left[case] -= 1

    def estimate(self) -> tuple[float, float | None]:
        """The fraction of the runs that are done, and the seconds that the rest will take."""
        if not self._seconds:
            return 0.0, None
        usual = sum(self._seconds.values()) / len(self._seconds)
        seconds = sum(count * self._seconds.get(case, usual) for case, count in self._left.items())
        return 1 - self._left.total() / self._total, seconds


@contextlib.contextmanager
def _signals_put_off() -> Iterator[None]:
    """A request to stop waits for the end of the block, unless it is repeated."""
    handlers: dict[int, Callable[..., Any]] = {}
    pending: list[int] = []

    def put_off(number: int, frame: object) -> None:
        if pending:
            handlers[pending.pop()](number, frame)
        pending.append(number)

    if threading.current_thread() is threading.main_thread():
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if callable(handler := signal.getsignal(stop)):
                handlers[stop] = handler
                signal.signal(stop, put_off)
    try:
        yield
    finally:
        for number, usual in handlers.items():
            signal.signal(number, usual)
    for number in pending:
        handlers[number](number, None)
