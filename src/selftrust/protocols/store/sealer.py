"""Pieces of material as sealed bytes: a nonce, XChaCha20-Poly1305's ciphertext, and its tag.

The key derives from the party's private key, the roster, the settings and the set of parties. The
tag covers the piece's lot, kind and range. So a piece opens only in the place it was made for.
"""

import os
from collections.abc import Sequence

from Crypto.Cipher import ChaCha20_Poly1305

from selftrust.commit import Pedersen
from selftrust.errors import InputError
from selftrust.groups import tuple_hash
from selftrust.net import Identity
from selftrust.protocols.store.inventory import Span
from selftrust.protocols.store.kinds import Columns, column_count
from selftrust.protocols.store.label import Label
from selftrust.runtime.committed import Committed

_NONCE_SIZE = 24
_TAG_SIZE = 16


class Sealer:
    def __init__(
        self, identity: Identity, label: Label, members: Sequence[int], scheme: Pedersen
    ) -> None:
        secret = identity.private_key.private_numbers().private_value.to_bytes(32)
        self._key = tuple_hash("store key", secret, label.roster, label.settings, members)
        self._members, self._scheme = members, scheme

    def seal(self, span: Span, columns: Columns) -> bytes:
        nonce = os.urandom(_NONCE_SIZE)
        plain = b"".join(column.to_bytes(self._members) for column in columns)
        return b"".join([nonce, *self._cipher(span, nonce).encrypt_and_digest(plain)])

    def unseal(self, span: Span, sealed: bytes) -> Columns:
        try:
            cipher = self._cipher(span, sealed[:_NONCE_SIZE])
            plain = cipher.decrypt_and_verify(sealed[_NONCE_SIZE:-_TAG_SIZE], sealed[-_TAG_SIZE:])
        except (ValueError, TypeError):
            raise InputError("a piece has been altered or moved") from None
        size = len(plain) // column_count(span.lot.kind)
        return [
            Committed.from_bytes(self._scheme, self._members, plain[start : start + size])
            for start in range(0, len(plain), size)
        ]

    def _cipher(self, span: Span, nonce: bytes) -> ChaCha20_Poly1305.ChaCha20Poly1305Cipher:
        cipher = ChaCha20_Poly1305.new(key=self._key, nonce=nonce)
        cipher.update(span.to_bytes())
        return cipher
