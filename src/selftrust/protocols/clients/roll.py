"""The roll: the clients who may take part, in order, with their public keys."""

import base64
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from selftrust.disk import StrPath
from selftrust.errors import InputError, UsageError
from selftrust.net.card import checked_name
from selftrust.net.documents import Format, Table, base64_field, located, read_text, write_new
from selftrust.protocols.clients.wire import CURVE, KEY_SIZE, hash_of, name_field, pieces

PUBLIC_FILE = "client.toml"
MAX_CLIENTS = 1_000_000

_FORMAT = Format("selftrust-roll", 1, cure=f"give a client's public {PUBLIC_FILE}")
_LARGEST_FILE = 1 << 28


class Roll(Mapping[str, bytes]):
    """An immutable, ordered `{name: public key}`, from a mapping or from pairs.

    No two clients have the same name or the same key.
    """

    def __init__(self, clients: Mapping[str, bytes] | Iterable[tuple[str, bytes]]) -> None:
        self._keys = {}
        owners: dict[bytes, str] = {}
        pairs = clients.items() if isinstance(clients, Mapping) else clients
        if not isinstance(pairs, Collection):
            pairs = list(islice(pairs, MAX_CLIENTS + 1))
        _check_count(len(pairs))
        for given, key in pairs:
            name = client_name(given)
            if name in self._keys:
                raise InputError(f"{name} is on the roll twice")
            _check_key(name, key)
            if owners.setdefault(key, name) != name:
                raise InputError(f"{owners[key]} and {name} have the same key; each needs its own")
            self._keys[name] = key
        self._size = len(self._keys)

    def __getitem__(self, name: str) -> bytes:
        return self._keys[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Roll of {len(self):,}>"

    def __eq__(self, other: object) -> bool:
        """Between rolls the order counts, since it settles ties."""
        return self.digest == other.digest if isinstance(other, Roll) else self._keys == other

    def _pack(self) -> None:
        """Take a quarter of the memory, until a client is next looked up."""
        self._packed = "\n".join(self._keys), bytearray()
        for key in self._keys.values():
            self._packed[1].extend(key)
        del self._keys

    @cached_property
    def _keys(self) -> dict[str, bytes]:
        names, keys = self._packed
        return dict(zip(names.split("\n"), pieces(bytes(keys), KEY_SIZE), strict=False))

    @cached_property
    def digest(self) -> bytes:
        """A hash of the names and the keys, in their order."""
        return hash_of("roll", b"".join(name_field(name) + key for name, key in self.items()))

    @classmethod
    def load(cls, *paths: StrPath) -> Self:
        """The clients of these rolls, one after another. A folder stands for its `client.toml`."""
        pairs = []
        for path in paths:
            file = Path(path, PUBLIC_FILE) if os.path.isdir(path) else path
            text = read_text(file, _LARGEST_FILE)
            with located(file):
                pairs += _pairs(_FORMAT.loads(text, ["clients"]).get("clients", {}))
        return cls(pairs)

    @classmethod
    def from_table(cls, table: object) -> Self:
        return cls(_pairs(table))

    def to_table(self) -> Table:
        """The keys in base64, by name."""
        return {name: base64.b64encode(key).decode() for name, key in self.items()}

    def to_toml(self) -> str:
        return _FORMAT.dumps({"clients": self.to_table()})

    def save(self, path: StrPath) -> None:
        """Write the roll to a new file."""
        write_new(Path(path), self.to_toml(), 0o644)


def client_name(name: object) -> str:
    if not isinstance(name, str):
        raise UsageError(f"a client's name is a string, not {type(name).__name__}")
    return checked_name(name)


def _check_count(count: int) -> None:
    """It comes first, as checking a million keys takes many seconds."""
    if count > MAX_CLIENTS:
        raise InputError(f"a roll has at most {MAX_CLIENTS:,} clients, and this one has more")


def _check_key(name: str, key: object) -> None:
    if not isinstance(key, bytes):
        raise UsageError(f"a roll takes each key as `ClientKey.public`, not {type(key).__name__}")
    try:
        if len(key) != KEY_SIZE or not key[0]:  # The identity begins with a zero.
            raise InputError
        CURVE.decode_elements(key)
    except InputError:
        raise InputError(f"the key of {name} is damaged; copy it again") from None


def _pairs(table: object) -> list[tuple[str, bytes]]:
    if not isinstance(table, dict):
        raise InputError('the clients must be a table of lines such as "name" = "key"')
    _check_count(len(table))
    # An error names the client, and so must use the form that is fit to be shown.
    named = ((checked_name(name), key) for name, key in table.items())
    return [(name, base64_field({name: key}, name)) for name, key in named]
