"""What a party's process is to do."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from selftrust.launch.assemble import Main


@dataclass(frozen=True, repr=False)
class Job:
    main: Main[Any]
    """Under a launcher, its result must be something that JSON can hold."""
    program: str
    """A short text that all parties must have alike."""
    args: Sequence[str] = ()
    finish: Callable[[Any], Any] = lambda result: result
    """Makes the job's result of `main`'s. It is called only if the session has ended well."""


def prepare_job(entry: str, payload: Any) -> Job:
    """Call the function that `entry` names, as "module:function", on a party's own payload."""
    module, _, function = entry.partition(":")
    job: Job = getattr(importlib.import_module(module), function)(payload)
    return job
