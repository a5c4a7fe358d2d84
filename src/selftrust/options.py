"""The options that every way of starting parties shares."""

import dataclasses
import difflib
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from selftrust.errors import UsageError

MIN_PARTIES = 2
MAX_PARTIES = 9
DEFAULT_SECURITY = 40

CHOICES = {
    "preprocessing": ("distilled", "packed", "insecure"),
    "group": ("ristretto255", "P-256", "secp256k1"),
    "paillier": ("subgroup", "main"),
    "checks": ("lazy", "eager"),
    "random_share": ("rand", "fpp"),
}
_RANGES = {"security": (1, 56), "paillier_bits": (1024, 4096), "threads": (1, 1024)}
_DURATIONS = ("wait", "timeout", "max_wait")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command line's options, with underscores for hyphens. They are checked when made."""

    preprocessing: str = "distilled"
    group: str = "ristretto255"
    security: int = DEFAULT_SECURITY
    paillier: str = "subgroup"
    paillier_bits: int = 2048
    checks: str = "lazy"
    random_share: str = "rand"

    without: Sequence[int] = ()
    wait: float = 600.0
    timeout: float = 60.0
    max_wait: float = 3600.0
    listen: str | None = None
    threads: int | None = None
    stats: bool = False
    passphrase_file: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        # Parties compare their options as text, so the group gets its one spelling.
        groups = {fold_name(group): group for group in CHOICES["group"]}
        if fold_name(self.group) not in groups:
            refusal = self._refuse("group", " or ".join(groups.values()))
            raise UsageError(f"{refusal}; the other groups serve only the mix-net")
        object.__setattr__(self, "group", groups[fold_name(self.group)])
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise self._refuse(name, " or ".join(choices))
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if name == "threads" and value is None:
                continue
            if type(value) is not int or not low <= value <= high:
                raise self._refuse(name, f"a whole number from {low} to {high}")
        for name in _DURATIONS:
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 < value < math.inf:
                raise self._refuse(name, "a positive number of seconds")
        if not isinstance(self.without, Sequence) or any(type(n) is not int for n in self.without):
            raise self._refuse("without", "a list of party numbers")
        if self.preprocessing == "packed" and (obstacle := self.obstacle_to_packing()):
            raise UsageError(f"--preprocessing packed {obstacle}")

    def obstacle_to_packing(self) -> str | None:
        """Why packed triples cannot be made under the other options, if they cannot."""
        if self.paillier_bits < 2048:
            return "needs --paillier-bits of 2048 or more, to fit three products in a ciphertext"
        if self.paillier != "subgroup":
            return "needs --paillier subgroup, the variant whose noise its range proof bounds"
        if self.random_share != "rand":
            return "needs --random-share rand; fpp is a step of distilled triples only"
        return None

    def _refuse(self, name: str, wanted: str) -> UsageError:
        return UsageError(f"{flag(name)} must be {wanted}, not {getattr(self, name)!r}")

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Build options from a caller's keywords; an unknown one is named, with its neighbour."""
        known = [field.name for field in dataclasses.fields(cls)]
        for name in keywords:
            if name not in known:
                near = difflib.get_close_matches(name, known, n=1)
                hint = f"; did you mean {near[0]!r}?" if near else ""
                raise UsageError(f"there is no option {name!r}{hint}")
        return cls(**keywords)

    def weaknesses(self) -> list[str]:
        """What a user must be warned of."""
        if self.preprocessing == "insecure":
            return ["with insecure preprocessing every party can see every secret"]
        found = []
        if self.security < DEFAULT_SECURITY and self.preprocessing == "distilled":
            risk = f"a cheater succeeds with probability 2^-{self.security} in each batch"
            found.append(f"--security is below {DEFAULT_SECURITY}: {risk}")
        if self.paillier_bits < 2048:
            found.append(
                "--paillier-bits is below 2048: such keys may be within reach of factoring"
            )
        return found

    def agreed(self) -> dict[str, str]:
        """The settings that must be the same at every party, by their flags."""
        names = (*CHOICES, "security", "paillier_bits")
        return {flag(name): str(getattr(self, name)) for name in names}


def flag(name: str) -> str:
    """The command line's spelling of an option."""
    return "--" + name.replace("_", "-")


def fold_name(name: object) -> str:
    """A group's name without what does not count in it: case, hyphens and underscores."""
    return str(name).lower().replace("-", "").replace("_", "")


def check_party_count(count: object) -> None:
    """Refuse a number of parties that a session cannot have."""
    if type(count) is not int or not MIN_PARTIES <= count <= MAX_PARTIES:
        raise UsageError(f"a session has {MIN_PARTIES} to {MAX_PARTIES} parties, not {count!r}")
