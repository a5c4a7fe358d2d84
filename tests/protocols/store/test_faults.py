"""Stores that differ between parties, belong elsewhere, are in use, full or damaged."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from selftrust import InputError, PeerLost, SetupMismatch, UsageError
from selftrust.launch.seats import Seat, imaginary_seats
from selftrust.launch.storage import fill_store
from selftrust.net import Roster, load_identity
from selftrust.options import Options
from selftrust.protocols.store import records
from selftrust.protocols.store.label import Label
from selftrust.protocols.store.place import JOURNAL
from selftrust.protocols.store.schema import metadata
from selftrust.runtime.material import Needs
from tests.protocols.store.rig import Dealt, telltale

SAMPLE = Path(__file__).parent / "stored" / "1"


@pytest.mark.services
@pytest.mark.parametrize("empty", [False, True], ids=["no store", "an empty store"])
def test_a_party_without_the_material_costs_the_others_nothing(trio, capsys, empty):
    blank = trio.fill().back_up(2)
    restore = trio.fill(triples=9).back_up(2)
    blank() if empty else trio.file(2).unlink()
    assert trio.run(telltale).results() == [3] * 3
    said = capsys.readouterr().err
    assert said.count("keeping 9 triples unused, which party 2 lacks") == 2
    assert said.count("other parties have stored 9 triples that this party lacks") == 1
    restore()
    assert trio.run(telltale).results() == [0] * 3
    assert trio.all_left() == Needs(triples=6)
    assert capsys.readouterr().err == ""


def test_parties_must_ask_for_the_same_amounts(depot):
    errors = depot.run(lambda rt: fill_store(rt, Needs(triples=rt.id)), making=True).errors()
    assert all(isinstance(error, SetupMismatch) for error in errors)
    assert "party 2 asks for 2 triples where party 1 asks for 1 triple" in str(errors[0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"group": "P-256"}, "for --group ristretto255, not --group P-256"),
        ({"security": 50}, "for --security 40, not --security 50"),
        ({"paillier_bits": 3072}, "for --paillier-bits 2048, not --paillier-bits 3072"),
        ({"random_share": "fpp"}, "for --random-share rand, not --random-share fpp"),
    ],
)
def test_other_settings_are_refused_by_name_until_the_store_is_empty(depot, options, words):
    depot.fill(triples=3)
    for making in (False, True):
        with pytest.raises(UsageError, match=words):
            depot.storage(1, making, **options)
    depot.run(telltale)
    assert depot.fill(triples=3, **options).run(telltale, **options).results() == [0, 0]


def test_every_agreed_setting_binds_a_store_or_is_known_not_to(depot):
    label = Label.of(depot.seats[1].identity, depot.seats[1].roster, Options(random_share="fpp"))
    free = {name for name in Options().agreed() if f"{name} " not in label.settings}
    assert free == {"--preprocessing", "--paillier", "--checks"}
    usual = Label.of(depot.seats[1].identity, depot.seats[1].roster, Options())
    assert label.difference(usual) == "--random-share fpp, not --random-share rand"


def test_another_roster_and_another_key_are_refused(depot):
    depot.fill(triples=1)
    mine, stranger = depot.seats[1], imaginary_seats(2)[2]
    roster = Roster([mine.roster.card(1), stranger.roster.card(2)])
    depot.seats[1] = Seat(mine.identity, roster)
    with pytest.raises(UsageError, match=r"another roster \(local-1, local-2, with other keys\)"):
        depot.storage(1)
    depot.seats[1] = depot.seats[2]
    with pytest.raises(UsageError, match="belongs to another party's key"):
        depot.storage(1)


def test_a_second_run_is_refused(depot):
    first = depot.fill(triples=1).storage(1)
    with pytest.raises(UsageError, match="in use by another run"):
        depot.storage(1)
    assert depot.left(1) == Needs(triples=1)
    first.close(orderly=False)
    depot.storage(1).close(orderly=False)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_neither_puts_material_back_nor_frees_the_store(depot):
    storage = depot.fill(triples=3).storage(1)
    [span] = storage.store.holding.items
    assert list(storage.store.spend([span._replace(stop=1)]))
    if not (child := os.fork()):
        try:
            storage.close(orderly=True)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert not depot.left(1)
    with pytest.raises(UsageError, match="in use by another run"):
        depot.storage(1)
    storage.close(orderly=True)
    assert depot.left(1) == Needs(triples=2)


def test_an_insecure_run_leaves_the_store_alone(depot):
    depot.fill(triples=3)
    assert depot.run(telltale, preprocessing="insecure").results() == [3, 3]
    assert depot.all_left() == Needs(triples=3)


def test_the_folder_is_private_and_marked_against_backups(depot):
    folder = depot.fill().place(1).folder
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE(depot.file(1).stat().st_mode) == 0o600
    tag = (folder / "CACHEDIR.TAG").read_bytes()
    assert tag.startswith(b"Signature: 8a477f597d28d172789f06886806bc55")


@pytest.mark.services
def test_a_full_disk_while_making_loses_only_the_batch(depot):
    depot.monkeypatch.setattr(Dealt, "largest", 50)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_PRAGMAS", (*records._PRAGMAS, "max_page_count = 20"))
        errors = depot.fill(triples=100).errors()
    assert any("disk is full\nWhat it holds is kept" in str(error) for error in errors)
    assert depot.all_left() == Needs(triples=50)
    assert depot.fill(triples=100).all_left() == Needs(triples=100)


def test_a_removed_database_is_synced_away_and_its_journal_brings_nothing_back(depot):
    file = depot.fill(triples=3).file(1)
    journal, synced = file.with_name(JOURNAL), []
    with closing(sqlite3.connect(file)) as connection:
        # Without syncs the journal's header is valid at once, as it is after a kill in a commit.
        connection.executescript("PRAGMA synchronous = OFF; BEGIN; DELETE FROM pieces")
        left_by_a_kill = journal.read_bytes()
    depot.monkeypatch.setattr(records, "sync_to_disk", lambda f: synced.append((f, file.exists())))
    records.remove_database(file.parent)
    assert synced == [(file.parent, False)]
    journal.write_bytes(left_by_a_kill)
    depot.storage(1, making=True).close(orderly=True)
    assert not depot.left(1)
    assert not journal.exists()


def test_a_disk_that_takes_no_write_stops_the_run_before_anything_is_sent(depot):
    def refuse(self, cells):
        raise records.Unwritable(self.folder, "database or disk is full")

    depot.fill(triples=3, randoms=3)
    depot.monkeypatch.setattr(records.Records, "withdraw", refuse)
    assert {type(e) for e in depot.run(telltale).errors()} <= {records.Unwritable, PeerLost}
    assert not {"mask", "opening"} & {sent.label for sent in depot.traffic}
    assert depot.all_left() == Needs(triples=3, randoms=3)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("UPDATE selftrust_store_version SET version_num = '2'", "version 2 .* upgrade selftrust"),
        ("DELETE FROM selftrust_store_version", "damaged: it has no version"),
        ("DROP TABLE pieces", "damaged: no such table"),
        ("UPDATE pieces SET stop = 'x'", "damaged: its list of pieces"),
        ("UPDATE pieces SET stop = 4000000000", "damaged: its list of pieces"),
        ("UPDATE label SET names = char(27)", "damaged: its label"),
    ],
)
def test_a_store_that_cannot_be_read_says_why(depot, change, words):
    depot.fill(triples=1).sql(1, change)
    with pytest.raises(InputError, match=words):
        depot.storage(1)


def test_the_migrations_give_the_tables(depot):
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext
    from sqlalchemy import NullPool, create_engine

    with create_engine(f"sqlite:///{depot.fill().file(1)}", poolclass=NullPool).connect() as link:
        context = MigrationContext.configure(
            link, opts={"version_table": "selftrust_store_version"}
        )
        assert compare_metadata(context, metadata) == []


def test_a_store_of_version_1(depot):
    shutil.copytree(SAMPLE, depot.folder, dirs_exist_ok=True)
    roster = Roster.load(SAMPLE / "roster.toml")
    depot.seats = {n: Seat(load_identity(SAMPLE / f"party-{n}"), roster) for n in (1, 2)}
    assert depot.run(lambda rt: telltale(rt, compare=True)).results() == [0, 0]
    assert "commitments" not in depot.labels(1)
