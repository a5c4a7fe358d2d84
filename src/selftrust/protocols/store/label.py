"""Whose a store is, and for which roster and settings its material was made."""

from dataclasses import dataclass
from typing import Self

from selftrust.net import Identity, Roster
from selftrust.options import Options, flag

# The source is not among these: whichever made a triple, it is the same thing.
_BINDING = ("group", "security", "paillier_bits", "random_share")
_UNSAID = "--random-share rand"
"""A label has this setting unless it names another."""


@dataclass(frozen=True)
class Label:
    owner: str
    """The fingerprint of the party's key."""
    roster: str
    """The fingerprints of all keys, in order. Addresses may change."""
    names: str
    """For messages only."""
    settings: str
    """As flags."""

    @classmethod
    def of(cls, identity: Identity, roster: Roster, options: Options) -> Self:
        settings = (f"{flag(name)} {getattr(options, name)}" for name in _BINDING)
        return cls(
            identity.fingerprint.hex(),
            " ".join(fingerprint.hex() for fingerprint in roster.fingerprints),
            ", ".join(card.name for card in roster.cards),
            ", ".join(setting for setting in settings if setting != _UNSAID),
        )

    def difference(self, wanted: "Label") -> str | None:
        """What this material was made for, if that is not what is wanted."""
        if self.roster != wanted.roster:
            keys = ", with other keys" if self.names == wanted.names else ""
            return f"another roster ({self.names}{keys})"
        if self.settings != wanted.settings:
            made, asked = self._all_settings(), wanted._all_settings()
            had = " and ".join(setting for setting in made if setting not in asked)
            return f"{had}, not {' and '.join(s for s in asked if s not in made)}"
        return None

    def _all_settings(self) -> list[str]:
        return [*self.settings.split(", "), _UNSAID][: len(_BINDING)]
