"""Which names are public, and so in the API reference."""

from typing import NamedTuple


class Page(NamedTuple):
    guide: str
    """The hand-written page that explains the module."""
    only: tuple[str, ...] = ()
    """The public names, if they are not those of `__all__`."""
    also: tuple[str, ...] = ()
    """Types that the module's functions return, but that it does not export."""


PAGES = {
    "selftrust": Page("api.md", also=("runtime.Stats", "runtime.PhaseStats")),
    "selftrust.testing": Page("tutorial.md"),
    "selftrust.net": Page(
        "network.md", only=("Card", "Identity", "Roster", "is_secondhand", "load_identity")
    ),
    "selftrust.clients": Page("clients.md"),
    "selftrust.groups": Page("groups.md"),
    "selftrust.groups.curves": Page("groups.md", only=("curve",)),
    "selftrust.groups.modular": Page("groups.md", only=("ModularGroup", "safe_prime_group")),
    "selftrust.groups.exponentiation": Page("exponentiation.md"),
    "selftrust.paillier": Page("paillier.md"),
    "selftrust.commit": Page("protocols.md"),
    "selftrust.protocols": Page("protocols.md"),
    "selftrust.protocols.mixnet": Page("mixnet-api.md"),
    "selftrust.protocols.ballots": Page("election-ballots.md"),
    "selftrust.protocols.conversion": Page("conversion.md"),
    "selftrust.protocols.outsource": Page("outsource-schemes.md"),
    "selftrust.protocols.outsource.quadratic": Page("outsource-schemes.md"),
    "selftrust.protocols.outsource.linear": Page("outsource-schemes.md"),
    "selftrust.protocols.outsource.univariate": Page("outsource-schemes.md"),
    "selftrust.apps": Page("api.md"),
    "selftrust.apps.auction": Page("auctions.md"),
    "selftrust.apps.election": Page(
        "elections.md",
        also=tuple(
            f"apps.election.{name}"
            for name in ("outcome.Result", "outcome.Count", "outcome.Round", "record.ballots.Line")
        ),
    ),
    "selftrust.apps.outsource": Page("outsource.md"),
    "selftrust.cluster": Page("cluster.md"),
    "selftrust.bench": Page("benchmark-functions.md"),
    "selftrust.bench.report": Page("benchmark-results.md"),
}

INTERNAL = {
    "AtMost": "claims text",
    "Card": "from_table to_table to_toml",
    "Ciphertexts": "() arrays read tree",
    "Contest": "from_table to_table",
    "Election": "capacity from_toml servers to_toml",
    "ElectionRecord": "() signatures",
    "Event": "scheme",
    "Function": "check_positions factors",
    "Group": "accumulator",
    "Identity": "from_bytes to_bytes",
    "Inbox": "()",
    "Indices": "argsort from_bytes from_flags permutation split to_flags with_offset",
    "Key": "scheme",
    "KeyShare": "()",
    "Listing": "body",
    "Opening": "read",
    "Order": "claims text",
    "Parameters": "plain_field product_transform ring_transform slot_transform",
    "Plaintexts": "arrays read tree with_columns",
    "Precomputation": "() omega",
    "PrivateKey": "()",
    "PublicKey": "encrypt_ones power read tree",
    "Query": "answer check moments residue selected wanted weighting",
    "Record": "() blobs decryptions polynomial setting",
    "Roll": "from_table to_table to_toml",
    "Roster": "from_tables from_toml to_toml",
    "RowFormat": "chunks",
    "Runtime": "()",
    "Channel": "()",
    "SecureInt": "()",
    "Share": "()",
    "Table": "()",
    "Terms": "from_table has_quantities has_sides to_table",
    "Timer": "()",
    "Triple": "map",
}
"""Members of public classes that only the package itself uses. `()` is the constructor."""
