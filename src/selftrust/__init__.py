"""Secure multiparty computation among 2 to 9 parties who trust nobody but themselves."""

from typing import TYPE_CHECKING

from selftrust import lazy
from selftrust.errors import (
    BoundError,
    CheatingDetected,
    InputError,
    PeerLost,
    SecurityWarning,
    SelftrustError,
    SetupMismatch,
    UsageError,
    VerificationError,
)

if TYPE_CHECKING:
    from selftrust.launch.service import connect
    from selftrust.launch.threads import run_local
    from selftrust.protocols.fixed import SecureFixed
    from selftrust.protocols.integers import SecureInt, lookup, maximum, minimum, open_is_zero, sort
    from selftrust.runtime import Channel, Runtime, Secret, Share, concatenate, if_else, stack

__all__ = [
    "BoundError",
    "Channel",
    "CheatingDetected",
    "InputError",
    "PeerLost",
    "Runtime",
    "Secret",
    "SecureFixed",
    "SecureInt",
    "SecurityWarning",
    "SelftrustError",
    "SetupMismatch",
    "Share",
    "UsageError",
    "VerificationError",
    "concatenate",
    "connect",
    "if_else",
    "lookup",
    "maximum",
    "minimum",
    "open_is_zero",
    "run_local",
    "sort",
    "stack",
]

# The rest is imported on first use, so that the command starts quickly.
_HOMES = {
    "launch.service": ("connect",),
    "launch.threads": ("run_local",),
    "runtime": ("Channel", "Runtime", "Secret", "Share", "concatenate", "if_else", "stack"),
    "protocols.fixed": ("SecureFixed",),
    "protocols.integers": ("SecureInt", "lookup", "maximum", "minimum", "open_is_zero", "sort"),
}
_MODULES = ("apps", "clients", "commit", "groups", "paillier", "protocols", "testing")
__getattr__, __dir__ = lazy.exports(__name__, _HOMES, _MODULES)
