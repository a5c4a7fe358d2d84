"""What the parties and a verifier must agree on before any proof."""

from dataclasses import dataclass

from selftrust.groups.field_group import FieldGroup

VERSION = "3.1.0"
HASHES = {"SHA-256": "sha256", "SHA-384": "sha384", "SHA-512": "sha512"}


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The content of a protocol info file. Whoever makes one has checked the values."""

    group: FieldGroup
    description: str
    """The group as text. It is hashed as it stands, its comment included."""
    sid: str
    parties: int
    threshold: int
    """How many parties it takes to decrypt."""
    key_width: int = 1
    width: int = 1
    """The width that a verifier expects unless it is told otherwise."""
    padding_bits: int = 100
    challenge_bits: int = 256
    batch_bits: int = 256
    prg: str = "SHA-256"
    rohash: str = "SHA-256"
