"""Hands tasks to a Dask cluster, and tells a fault of the cluster from one of the record."""

import asyncio
import concurrent.futures
import operator
import pkgutil
import time
import uuid
import warnings
from collections import deque
from collections.abc import Coroutine, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from dask.task_spec import Task as Call
from distributed import Client, KilledWorker

from selftrust.cluster import worker
from selftrust.cluster.access import check_worker, is_protected
from selftrust.errors import PeerLost, SecurityWarning, SetupMismatch, UsageError
from selftrust.tasks import Task, unreadable_result
from selftrust.wording import escaped

_POLL_SECONDS = 0.5
_AHEAD = 3
"""Tasks for each of the cluster's threads, so that none idles while a slow one is awaited."""


class _Sent(NamedTuple):
    task: Task
    answer: concurrent.futures.Future[dict[str, Any]]


class Pool:
    """`Workers` on a cluster. The scheduler gives a lost worker's tasks to the others."""

    def __init__(self, client: Client, address: str, timeout: float) -> None:
        self._client, self._address, self._timeout = client, address, timeout
        self._threads, self._polled = 0, 0.0
        self._is_closed = False
        if not is_protected(public := self._look()):
            warnings.warn(
                f"the scheduler also listens at {public!a:.100} without TLS, where others can "
                "take it over; start it with --host 127.0.0.1",
                SecurityWarning,
                stacklevel=2,
            )

    def close(self) -> None:
        self._is_closed = True

    def run(self, tasks: Iterable[Task]) -> Iterator[bytes]:
        if self._is_closed:
            raise UsageError(
                f"the connection to {self._address} is closed; use its workers inside the "
                "`with cluster.connect(...)` block"
            )
        sent = deque[_Sent]()
        try:
            for task in tasks:
                sent.append(_Sent(task, self._start(self._perform(task))))
                while len(sent) > _AHEAD * self._threads:
                    yield self._result(sent[0])
                    sent.popleft()
            while sent:
                yield self._result(sent[0])
                sent.popleft()
        finally:
            for each in sent:
                each.answer.cancel()

    async def _perform(self, task: Task) -> Any:
        order = {
            "release": worker.release(),
            "function": f"{task.function.__module__}:{task.function.__qualname__}",
            "arguments": task.arguments,
        }
        # By name, so that a worker without selftrust fails in the task, and can be reported.
        entry = Call(None, pkgutil.resolve_name, worker.ENTRY)
        # A key of its own: an earlier result under the same one may be of files since changed.
        key = f"selftrust-{uuid.uuid4().hex}"
        future = self._client.submit(operator.call, entry, order, key=key)
        try:
            return await future
        finally:
            future.release()

    def _result(self, sent: _Sent) -> bytes:
        while True:
            if time.monotonic() - self._polled >= _POLL_SECONDS:
                self._look()
            if concurrent.futures.wait([sent.answer], _POLL_SECONDS).done:
                break
        try:
            answer = sent.answer.result()
        except KilledWorker:
            # The scheduler gives up on a task that several workers have died with.
            return sent.task()
        except ImportError as error:
            raise SetupMismatch(
                f"{self._unequipped()} cannot run selftrust ({error!s:.200}); "
                f"install selftrust {worker.release()} with the extra cluster there"
            ) from None
        except (Exception, concurrent.futures.CancelledError) as error:
            self._look()
            raise PeerLost(
                f"the cluster at {self._address} dropped a task ({error!a:.200}); see its logs"
            ) from None
        return self._accept(sent.task, answer)

    def _accept(self, task: Task, answer: Any) -> bytes:
        match answer:
            case {"worker": str(address), "release": str(release)}:
                check_worker(address)
            case _:
                raise unreadable_result()
        address = address.strip()
        if release != worker.release():
            raise SetupMismatch(
                f"the worker at {address} has selftrust {escaped(release[:100])}, and this machine "
                f"has {worker.release()}; install the same on both, and restart the worker"
            )
        if "error" in answer:
            # If the record is at fault, this raises the very error that it would with no cluster.
            task()
            if answer.get("bad_input"):
                raise UsageError(
                    f"the worker at {address} does not see this record ({answer['error']!a:.300}); "
                    "every worker needs the same files at the same absolute path"
                )
            raise PeerLost(
                f"the worker at {address} failed at a task that succeeds on this machine "
                f"({answer['error']!a:.300}); mend that worker or stop it"
            )
        if not isinstance(result := answer.get("result"), bytes):
            raise unreadable_result()
        return result

    def _look(self) -> str:
        """Wait until there are workers, and check them. This gives the scheduler's own address."""
        deadline = time.monotonic() + self._timeout
        while not (workers := (identity := self._identity())["workers"]):
            if time.monotonic() > deadline:
                raise PeerLost(
                    f"the scheduler at {self._address} has had no worker for {self._timeout:g} "
                    f"seconds; start some with: dask worker {self._address}"
                )
            time.sleep(min(_POLL_SECONDS, self._timeout))
        for address in workers:
            check_worker(address)
        self._threads = sum(each["nthreads"] for each in workers.values())
        self._polled = time.monotonic()
        return str(identity["address"])

    def _identity(self) -> Any:
        async def ask() -> Any:
            return await self._client.scheduler.identity(n_workers=-1)

        try:
            return self._wait(ask())
        except Exception:  # A client that has lost its scheduler fails in many ways.
            raise PeerLost(
                f"the scheduler at {self._address} has stopped or fallen silent; "
                "start it again, or verify without --scheduler"
            ) from None

    def _unequipped(self) -> str:
        async def ask() -> Any:
            return await self._client.run(pkgutil.resolve_name, worker.ENTRY, on_error="ignore")

        with suppress(Exception):
            if lacking := self._identity()["workers"].keys() - self._wait(ask()).keys():
                return f"the worker at {min(lacking)}"
        return "a worker"

    def _wait(self, question: Coroutine[Any, Any, Any]) -> Any:
        """The client's own blocking calls would wait for ever on a scheduler that hangs."""
        answer = self._start(question)
        try:
            return answer.result(self._timeout)
        finally:
            answer.cancel()

    def _start(self, work: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)
