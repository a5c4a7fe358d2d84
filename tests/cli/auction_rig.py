"""Three servers' folders, some bidders' folders and a definition, all made by the commands."""

import contextlib
from pathlib import Path

from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.server import Server
from selftrust.net import load_identity
from tests.launch.rig import Club, free_ports
from tests.net.commands import invoke

BIDDERS = ("dee", "eli", "fay", "gus", "hal")


class House:
    def __init__(self, folder):
        self.folder, self.club = Path(folder), Club(folder, 3)
        self.file = self.folder / "watch.toml"
        self.ports = [port for port in free_ports(6) if port not in self.club.ports][:3]
        self.https = [f"127.0.0.1:{port}" for port in self.ports]
        for name in BIDDERS:
            assert invoke("auction", "keygen", name, "--out", self.folder / name).exit_code == 0

    def create(self, *options, bidders=BIDDERS):
        """Of an option that is given twice the last counts, so `options` can replace these."""
        https = () if "--https" in options else ("--https", ",".join(self.https))
        return invoke(
            *("auction", "create", "watch", *(self.folder / name for name in bidders)),
            *("--roster", self.club.roster, "--deadline", "1h", "--out", self.file),
            *https,
            *options,
        )

    @property
    def definition(self):
        return Definition.load(self.file)

    def bidding(self, name, *arguments):
        return ("auction", "bid", self.file, "--key", self.folder / name, "--wait", 0, *arguments)

    def bid(self, name, *arguments):
        return invoke(*self.bidding(name, *arguments))

    def result(self, *arguments):
        return invoke("auction", "result", self.file, "--wait", 0, *arguments)

    def serving(self, number, *arguments):
        return (
            *("auction", "serve", self.file, "--party", self.club.folders[number - 1]),
            *("--listen", "127.0.0.1", "--listen-https", "127.0.0.1", *arguments),
        )

    @contextlib.contextmanager
    def servers(self, *numbers):
        """In this process, on the stores that `auction serve` would use."""
        definition = self.definition
        with contextlib.ExitStack() as stack:
            yield [
                stack.enter_context(
                    Server(
                        definition,
                        load_identity(home := self.club.folders[number - 1]),
                        home / "auctions" / definition.fingerprint,
                        "127.0.0.1",
                    )
                )
                for number in numbers
            ]
