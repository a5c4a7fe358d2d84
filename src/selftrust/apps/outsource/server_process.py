"""The server of a local run. It is a new interpreter, so it has nothing of the client's memory.

Its order is one line of JSON on standard input, and the end of that pipe tells it to stop. It
reports its progress, and an error if there is one, in lines of JSON on standard output.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from selftrust.apps.outsource.computing import compute
from selftrust.apps.outsource.feedback import Progress
from selftrust.apps.outsource.queries import Query
from selftrust.apps.outsource.queries.exact import exact_number
from selftrust.errors import PeerLost, SelftrustError, UsageError
from selftrust.forms import fits
from selftrust.threads import set_threads, thread_count
from selftrust.wording import escaped


def compute_apart(upload: Path, query: Query, rows: int, out: Path, progress: Progress) -> None:
    order = {"upload": str(upload), "out": str(out), "threads": thread_count()}
    line = json.dumps(order | {"query": _described(query, rows)}).encode() + b"\n"
    # -P keeps a file of the user's, such as statistics.py, from being taken for a module.
    command, pipe, error = [sys.executable, "-P", "-m", __name__], subprocess.PIPE, None
    # In a session of its own it gets no Ctrl-C, which is this process's to act on.
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as server:
        assert server.stdin is not None
        assert server.stdout is not None
        try:
            with suppress(BrokenPipeError), open(server.stdin.fileno(), "wb", closefd=False) as to:
                to.write(line)
            for report in map(_read_report, server.stdout):
                match report:
                    case {"error": str(text)}:
                        error = "\n".join(map(escaped, text.split("\n", 1)))
                    case {"progress": [str(task), done]} if fits(done, float):
                        progress(task, done)
            status = server.wait()
        finally:
            server.kill()
            server.wait()
    if error is not None:
        raise UsageError(f"the server stopped: {error}")
    if status:
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise PeerLost(f"the server's process {how} before it had a result")


def _read_report(line: bytes) -> Any:
    """None for a line that a kill has cut, or that something in Python's start-up has printed."""
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


def _described(query: Query, rows: int) -> dict[str, Any]:
    """With the weights themselves, as their file may be a pipe that has been read."""
    fields: dict[str, Any] = {"kind": query.kind, "columns": query.columns, "target": query.target}
    if query.point is not None:
        fields["point"] = [*map(hex, exact_number(query.point).as_integer_ratio())]
    if query.weights is not None:
        weights = query.weighting(rows)
        fields["weights"] = [*map(hex, (weights.denominator, *weights.values))]
    return fields


def _query(fields: dict[str, Any]) -> Query:
    if "point" in fields:
        fields["point"] = Fraction(*(int(number, 16) for number in fields["point"]))
    if "weights" in fields:
        denominator, *values = (int(number, 16) for number in fields["weights"])
        fields["weights"] = [Fraction(value, denominator) for value in values]
    return Query(**fields)


def _report(**fields: Any) -> None:
    try:
        print(f"\n{json.dumps(fields)}", flush=True)
    except BrokenPipeError:
        os._exit(1)


def _end_with_client() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):
        sys.exit(1)
    order = json.loads(line)
    threading.Thread(target=_end_with_client, daemon=True).start()
    set_threads(order["threads"])
    try:
        query = _query(order["query"])
        compute(order["upload"], query, out=order["out"], progress=lambda *p: _report(progress=p))
    except SelftrustError as error:
        _report(error=str(error))
        sys.exit(error.exit_status)


if __name__ == "__main__":
    _main()
