"""Room on disk for what this process alone will read again.

The files have no names, so nothing is left of them however the process ends. Each record is
sealed with AES-GCM under a key of its own, which exists only in memory and goes with the record.
"""

import os
import threading
import weakref

from selftrust.errors import SelftrustError

_PAGE = 1 << 14
"""So many bytes are sealed together, and a read opens only the pages that it touches."""
_TAG = 16
_FILE_SIZE = 1 << 26
"""A file takes no more records past this size. Its space is freed when the last of them goes."""


class _File:
    def __init__(self) -> None:
        import tempfile

        self._file = tempfile.TemporaryFile(buffering=0, prefix="selftrust-")  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, data: bytes) -> int:
        with self._lock:
            offset, rest = self._file.seek(self.size), memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
            self.size += len(data)
        return offset

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


class Record:
    """Bytes in a file."""

    def __init__(self, file: _File, data: bytes) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        self._file, self._cipher, view = file, AESGCM(os.urandom(32)), memoryview(data)
        sealed = b"".join(
            self._cipher.encrypt(_nonce(page), view[start : start + _PAGE], None)
            for page, start in enumerate(range(0, len(data), _PAGE))
        )
        self._offset, self._size = file.append(sealed), len(sealed)

    def __getitem__(self, key: slice) -> bytes:
        from cryptography.exceptions import InvalidTag

        step, pages = _PAGE + _TAG, range(key.start // _PAGE, -(-key.stop // _PAGE))
        start, stop = pages.start * step, min(pages.stop * step, self._size)
        try:
            sealed = memoryview(self._file.read(self._offset + start, stop - start))
            data = b"".join(
                self._cipher.decrypt(_nonce(page), sealed[k * step : (k + 1) * step], None)
                for k, page in enumerate(pages)
            )
        except (OSError, InvalidTag):
            # No `InputError`, which could be taken for a fault in what a peer has sent.
            raise SelftrustError(
                "a temporary file with this run's material is damaged; "
                "check the disk, or set TMPDIR to a folder on another"
            ) from None
        return data[key.start - pages.start * _PAGE : key.stop - pages.start * _PAGE]


def _nonce(page: int) -> bytes:
    return page.to_bytes(12)


class Scratch:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._file: _File | None = None

    def keep(self, data: bytes) -> Record | bytes:
        """What gives slices of `data`. Where the disk refuses it, that is `data` itself."""
        try:
            if (file := self._file) is None or file.size >= _FILE_SIZE:
                file = self._file = _File()
            return Record(file, data)
        except OSError:
            return data
