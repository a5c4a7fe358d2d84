"""What a client keeps beside its key: what it has sealed, and the servers' receipts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from selftrust.apps.deployment.keeping import keep, kept
from selftrust.clients import Answers, check_receipt
from selftrust.clients.https.sending import try_sending
from selftrust.errors import InputError, VerificationError
from selftrust.net import Address
from selftrust.protocols.clients.envelope import Occasion
from selftrust.protocols.clients.keys import KEY_FILE


def beside_key(key_path: Path, kind: str, cure: str) -> Path:
    """The folder for all of one kind, such as "bids". `key_path` is a key's file or folder."""
    if not key_path.exists():
        raise InputError(f"there is no {key_path}; {cure}")
    if key_path.is_dir():
        if not any(key_path.glob("client*.toml")) and not (key_path / kind).exists():
            raise InputError(f"{key_path} has no {KEY_FILE}; {cure}")
        return key_path / kind
    # One folder may hold the files of several keys.
    return key_path.with_name(kind if key_path.name == KEY_FILE else f"{key_path.stem}-{kind}")


@dataclass(frozen=True)
class Receipts:
    """Those of one submission. Server 2's is in the file `stem` + "-2.bin"."""

    event: Occasion
    submission: bytes
    stem: Path

    def collect(self, name: str, addresses: Sequence[Address], wait: float) -> Answers:
        """Send the submission to every server, and keep the receipts."""
        answers = try_sending(self.event, name, self.submission, addresses, wait)
        for server, receipt in answers.received.items():
            keep(self._file(server), receipt)
        return answers

    def read(self, cure: str) -> dict[int, bytes]:
        """Those that have been kept, by server. `cure` says how to replace a damaged one."""
        found = {}
        for file in map(self._file, self.event.servers):
            if (receipt := kept(file)) is not None:
                try:
                    found[check_receipt(self.event, self.submission, receipt)] = receipt
                except VerificationError as error:
                    raise InputError(f"{file}: {error}; remove it, and {cure}") from None
        return found

    def _file(self, server: int) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{server}.bin")
