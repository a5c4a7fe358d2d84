"""Three trustees' folders with a joint key, some voters' folders, and a definition."""

import contextlib
from pathlib import Path

from selftrust.apps.election.definition import Election
from selftrust.apps.election.server import Trustee
from selftrust.launch.seats import Seat
from selftrust.net import Roster, load_identity
from selftrust.protocols import mixnet
from tests.apps.election.rig import Polling, contest
from tests.launch.rig import Club, free_ports
from tests.net.commands import invoke

VOTERS = ("dee", "eli", "fay", "gus", "hal")
CHAIR = ("--candidates", "Ann,Bo,Cy", "--method", "irv")


class Hall:
    def __init__(self, folder, *, method="irv", tally="mixed"):
        self.folder, self.club = Path(folder), Club(folder, 3)
        self.file, self.public = self.folder / "chair.toml", self.folder / "public.key"
        ports = [port for port in free_ports(6) if port not in self.club.ports][:3]
        self.https = ",".join(f"127.0.0.1:{port}" for port in ports)
        self.shares = Polling(contest(method), voters=1, tally=tally).shares
        for home, share in zip(self.club.folders, self.shares.values(), strict=True):
            share.save(home, "vote")
        self.public.write_bytes(mixnet.dump_public_key(share.public_key, "raw"))
        for name in VOTERS:
            assert invoke("election", "keygen", name, "--out", self.folder / name).exit_code == 0

    def create(self, *options, contests=CHAIR):
        """Of an option that is given twice the last counts, so `options` can replace these."""
        return invoke(
            *("election", "create", "Chair", *(self.folder / name for name in VOTERS)),
            *("--roster", self.club.roster, "--public-key", self.public, "--threshold", 2),
            *("--https", self.https, "--closes", "1h", "--out", self.file, *contests, *options),
        )

    def voting(self, name, *arguments):
        return ("election", "vote", self.file, "--key", self.folder / name, "--wait", 0, *arguments)

    def vote(self, name, *arguments, **keywords):
        return invoke(*self.voting(name, *arguments), **keywords)

    def result(self, name=None, *arguments):
        key = () if name is None else ("--key", self.folder / name)
        return invoke("election", "result", self.file, "--wait", 0, *key, *arguments)

    def record(self, number):
        return self.folder / f"record-{number}"

    def serving(self, number, *arguments):
        return (
            *("election", "serve", self.file, "--party", self.club.folders[number - 1]),
            *("--listen", "127.0.0.1", "--listen-https", "127.0.0.1"),
            *("--out", self.record(number), *arguments),
        )

    @contextlib.contextmanager
    def trustees(self, *numbers):
        """In this process, on the stores that `election serve` would use."""
        election, roster = Election.load(self.file), Roster.load(self.club.roster)
        with contextlib.ExitStack() as stack:
            running = []
            for number in numbers:
                home = self.club.folders[number - 1]
                seat, store = Seat(load_identity(home), roster), home / "elections"
                places = store / election.fingerprint, self.record(number), "127.0.0.1"
                trustee = Trustee(election, seat, self.shares[number], *places)
                running.append(stack.enter_context(trustee))
            yield running


def code_in(output):
    return output.split("Tracking code: ")[1].split()[0]
