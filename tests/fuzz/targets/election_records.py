"""Elections' records: as anyone can change them, and as trustees who collude can sign them anew."""

from contextlib import suppress
from dataclasses import replace
from unittest.mock import patch

from selftrust.apps.election import Election, page, report, verify_election, weed
from selftrust.apps.election.record import layout as names
from selftrust.apps.election.record.ballots import dump_lines, lines_of
from selftrust.apps.election.record.contents import result_table
from selftrust.apps.election.record.signatures import Signatures, box_statement, result_statement
from selftrust.apps.election.verifier.files import RecordFiles
from selftrust.apps.election.verifier.result import check_count
from selftrust.clients import ClientKey
from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.net import Identity
from selftrust.protocols import mixnet
from selftrust.protocols.clients import wire
from tests.apps.election.record_rig import Poll, ballots_in
from tests.fuzz.oracle import target
from tests.fuzz.rig import files_in, fixed_key, replacing, signed, stored_election

ERRORS = (VerificationError, UsageError)


def record_cases(record):
    """Each file in turn. Only what no trustee signs, such as an address, may differ."""

    def facts():
        found = verify_election(record)
        return found.election.digest, found.box.digest, found.result, found.signers

    proved = facts()
    for path in files_in(record):

        def check(data, seed, name=path.name):
            assert facts() == proved, "it accepts a record that says something else"
            if name.startswith("result") or name == "protInfo.xml":
                assert names.plain_text(data) == names.plain_text(seed), "it accepts a changed text"
            elif name.endswith(".bt") or "." not in name:
                assert data == seed, "it accepts a changed proof"

        # The mix's files have targets of their own, so the others come up more often.
        yield from [replacing(path, check)] * (1 if "mix" in path.parts[-4:-1] else 8)


@target(ERRORS, runs=25)
def mixed_elections(folder):
    return record_cases(stored_election(folder, "mixed"))


@target(ERRORS, runs=8)
def secret_elections(folder):
    return record_cases(stored_election(folder, "runoff"))


class Collusion:
    """A counted election in a folder, with the keys of its trustees and its voters."""

    def __init__(self, folder, kind):
        with (
            patch.object(Identity, "generate", classmethod(fixed_key)),
            patch.object(ClientKey, "generate", classmethod(fixed_key)),
        ):
            self.poll = Poll(kind, trustees=2)
        self.record, self.folder = self.poll.count(), folder / kind
        self.election, self.files = self.record.election, self.record.files()
        self.record.save(self.folder)
        # What is decrypted does not change, so the texts can be drawn again without a verdict.
        self.plaintexts = None
        if kind != "winner":
            self.plaintexts = mixnet.verify(self.folder / names.MIX).plaintexts

    def verify(self, changes):
        """Of the record with these files. `changes` is given a function that writes one."""
        written = set()

        def write(name, data):
            written.add(name)
            (self.folder / name).write_bytes(data)

        try:
            changes(write)
            return verify_election(self.folder)
        finally:
            for name in written:
                (self.folder / name).write_bytes(self.files[name])

    def signatures(self, stated):
        first = box_statement(self.election, list(stated.on_box), stated.box)
        on_box, on_result = (
            {n: wire.sign(self.poll.seats[n].identity.private_key, text) for n in stated.on_box}
            for text in (first, result_statement(first, stated.files))
        )
        return replace(stated, on_box=on_box, on_result=on_result).to_bytes()

    def sign_all(self, write):
        """Every digest is made right, as far as the files can still be read."""
        stated, folder = self.record.signatures, self.folder
        with suppress(InputError, UnicodeError):
            files = {name: (folder / name).read_bytes() for name in self.files}
            stated = replace(stated, files=names.signed_digests(files))
            stated = replace(stated, election=Election.load(folder / names.DEFINITION).digest)
            if any(files[name] != self.files[name] for name in (names.CAST, names.REJECTED)):
                ballots = ballots_in(folder, names.CAST) + ballots_in(folder, names.REJECTED)
                stated = replace(stated, box=weed(self.election, ballots).digest)
        write(names.SIGNATURES, self.signatures(stated))

    def draw(self, write, result):
        write(names.TABLE, report.to_csv(result))
        write(names.PAGE, page.render(self.election, result))

    def file_case(self, name):
        def parse(data):
            def changes(write):
                write(name, data)
                if name == names.RESULT:
                    with suppress(InputError, VerificationError):
                        seen = RecordFiles(self.folder), self.election, self.record.box
                        self.draw(write, check_count(*seen, self.plaintexts))
                if name == names.SIGNATURES:
                    with suppress(InputError):
                        stated = Signatures.parse(names.plain_text(data), self.election)
                        write(name, self.signatures(stated))
                else:
                    self.sign_all(write)

            found, true = self.verify(changes), self.record.result
            assert found.result.ballots == true.ballots
            for count, right in zip(found.result.counts, true.counts, strict=True):
                is_proved = count.contest.name not in found.signed_only
                assert count == right or not is_proved, "signatures make a false count pass"

        return self.files[name], parse

    def ballot_case(self):
        """A voter signs anything. If it is rejected, the trustees' record of that must verify."""

        def parse(body):
            box = weed(self.election, [*self.poll.submissions, signed(body, self.poll.keys[0])])
            if list(box.cast) != list(self.record.box.cast):
                return
            result = replace(self.record.result, rejected=len(box.rejected))

            def changes(write):
                write(names.REJECTED, dump_lines(names.REJECTED, lines_of(box)[names.REJECTED]))
                write(names.RESULT, names.dump_json(result_table(self.election, result)))
                self.draw(write, result)
                self.sign_all(write)

            try:
                assert self.verify(changes).box == box
            except ERRORS as error:
                raise AssertionError(f"a ballot makes a true record fail: {error}") from None

        return self.poll.regretted[: -wire.SIGNATURE_SIZE], parse


def signed_cases(folder, *kinds):
    for kind in kinds:
        trustees = Collusion(folder, kind)
        yield trustees.ballot_case()
        for name in sorted(trustees.files):
            weight = 1 if name.startswith(names.MIX) else 12 if name == names.RESULT else 4
            yield from [trustees.file_case(name)] * weight
        yield from [trustees.ballot_case()] * 8


@target(ERRORS, runs=15, is_quick=False)
def signed_mixed_elections(folder):
    return signed_cases(folder, "mixed")


@target(ERRORS, runs=10, is_quick=False)
def signed_secret_elections(folder):
    return signed_cases(folder, "runoff", "winner")
