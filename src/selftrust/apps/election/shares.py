"""Finds, among the keys in a trustee's folder, its share of an election's key."""

from pathlib import Path

from selftrust.apps.election.counting import check_share
from selftrust.apps.election.definition import Election
from selftrust.errors import InputError, UsageError
from selftrust.net import Identity
from selftrust.protocols.mixnet import KeyShare
from selftrust.protocols.mixnet.key_folder import KEYS


def find_share(
    election: Election, identity: Identity, party: Path, name: str | None, passphrase: str | None
) -> tuple[str, KeyShare]:
    """The share's name, and the share, which fits the election. Without a name, all are tried."""
    if name is None:
        name, share = _search(election, party, passphrase)
    else:
        share = KeyShare.load(party, name, passphrase)
    check_share(election, identity, share)
    return name, share


def _search(election: Election, party: Path, passphrase: str | None) -> tuple[str, KeyShare]:
    unread = ""
    for name in sorted(path.name for path in (party / KEYS).glob("[!.]*")):
        try:
            share = KeyShare.load(party, name, passphrase)
        except (InputError, UsageError) as error:
            unread = f"\nOne key could not be read: {error}"
            continue
        if share.public_key.sha256 == election.key.sha256:
            return name, share
    raise UsageError(
        f"{party} has no share of this election's key, whose SHA-256 is {election.key.sha256}; "
        f"compare mix keys, as whoever made that key could read the ballots{unread}"
    )
