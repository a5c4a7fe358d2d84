"""Rehearses a user's program file in this process, which must be the command's own."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from twisted.internet import asyncioreactor

from selftrust.launch.estimate.rehearsal import Rehearsal, rehearse
from selftrust.launch.hosts import new_loop
from selftrust.launch.program import load_program
from selftrust.launch.source import program_payload
from selftrust.options import Options


def rehearse_program(
    path: Path, text: str, args: Mapping[int, Sequence[str]], options: Options
) -> Rehearsal:
    """Each party gets a module of its own. What they print on standard output is dropped."""
    loop = new_loop()
    asyncio.set_event_loop(loop)
    asyncioreactor.install(loop)  # type: ignore[no-untyped-call]
    reactor: Any = sys.modules["twisted.internet.reactor"]
    reactor.startRunning(installSignalHandlers=False)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A rehearsal has nothing to clean up.
    try:
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            mains: dict[int, Any] = {
                party: None
                if party in options.without
                else load_program(program_payload(path, text, own)).main
                for party, own in args.items()
            }
            return loop.run_until_complete(rehearse(mains, args, options))
    finally:
        reactor.fireSystemEvent("shutdown")
