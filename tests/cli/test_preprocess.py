"""`selftrust preprocess`, and the commands that use what it has stored."""

import asyncio
import errno
import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import selftrust
from selftrust.launch.seats import Seat
from selftrust.launch.storage import Storage
from selftrust.options import Options
from selftrust.protocols.store import records
from selftrust.protocols.store.folder import make_folder
from selftrust.protocols.store.place import StorePlace, find_store
from tests.cli.auction_rig import House
from tests.cli.store_rig import PACKED, Stocked
from tests.launch.rig import EXAMPLES, Club
from tests.net.commands import assert_refused, invoke
from tests.protocols.store.rig import telltale


@pytest.fixture
def pair(monkeypatch, tmp_path):
    return Stocked(monkeypatch, Club(tmp_path, 2))


def test_status_and_discard_need_no_peers(pair, capsys):
    assert "It holds no material" in pair.preprocess(1, "--status").stdout
    assert not pair.place(1).folder.exists()
    pair.fill(triples=3, randoms=1000, masks={65: 2})
    assert pair.preprocess(1, "--status").stdout.splitlines()[1:] == [
        "Made for ann, bob, with --group ristretto255, --security 40, --paillier-bits 2048",
        "Parties 1, 2:",
        "  triples                  3",
        "  random bits              0",
        "  input masks          1,000",
        "  65-bit masks             2",
    ]
    done = pair.preprocess(1, "--discard")
    assert done.stdout == "Discarded 3 triples, 1,000 input masks and 2 masks of 65 bits.\n"
    assert pair.run(telltale).results() == [3, 3]
    assert not pair.all_left()
    assert "This party has discarded them" in capsys.readouterr().err


def test_what_a_peer_has_lost_is_shown_and_discarded_apart(pair):
    pair.fill(triples=9).lose(2)
    pair.fill(triples=4)
    assert pair.status(1)["triples"] == 4
    assert "and 9 triples that some party lacked" in pair.preprocess(1, "--status").stdout
    assert pair.preprocess(1, "--discard-unmatched").stdout == "Discarded 9 triples.\n"
    assert pair.all_left().triples == 4


def test_discard_clears_a_file_that_is_no_database(pair):
    pair.fill(triples=1).file(1).write_bytes(b"?" * 4096)
    assert_refused(pair.preprocess(1, "--status"), "is damaged: file is not a database; `selftrust")
    assert pair.preprocess(1, "--discard").exit_code == 0
    assert "It holds no material" in pair.preprocess(1, "--status").stdout


@pytest.fixture
def read_only(monkeypatch):
    """Simulated from the call on, since file modes do not stop root."""

    def refuse(path, missing_ok=False):
        raise PermissionError(errno.EACCES, "Permission denied")

    def begin():
        monkeypatch.setattr(records, "_PRAGMAS", ("query_only = ON",))
        monkeypatch.setattr(Path, "unlink", refuse)

    return begin


def test_a_read_only_store_is_refused_with_the_cure(pair, read_only):
    pair.fill(triples=1).file(2).write_bytes(b"?" * 4096)
    read_only()
    for party in (1, 2):
        assert_refused(pair.preprocess(party, "--discard"), "must be able to read and write")


def test_a_read_only_folder_is_refused_before_the_run(pair, monkeypatch):
    pair.fill(triples=1)
    monkeypatch.setattr(os, "access", lambda path, mode: path != pair.place(1).folder)
    with pytest.raises(selftrust.InputError, match="the folder is read-only"):
        pair.storage(1)


def test_a_peers_file_is_refused_with_a_cure_that_works(pair):
    pair.fill(triples=1).file(1).write_bytes(pair.file(2).read_bytes())
    assert_refused(pair.preprocess(1, "--discard"), "material.sqlite is a stray copy, delete that")
    pair.file(1).unlink()
    assert pair.fill(triples=2).status(1)["triples"] == 2


def test_a_failed_check_says_so_if_it_cannot_destroy(pair, read_only, monkeypatch, capsys):
    def fail(items, state):
        raise records.Unwritable(Path(), "disk I/O error")

    storage = pair.fill(triples=1).storage(1)
    read_only()
    monkeypatch.setattr(storage.store.records, "end", fail)
    storage.store.session_failed(selftrust.CheatingDetected("a false share"))
    storage.close(orderly=False)
    assert "nor removed. Delete it yourself" in capsys.readouterr().err


@pytest.mark.parametrize("damaged", [False, True])
def test_the_advised_discard_spares_the_default_store(pair, tmp_path, damaged):
    other = tmp_path / "another store"
    pair.fill(triples=2).place(1).folder.rename(other)
    pair.lose(2)
    pair.fill(triples=3)
    if damaged:
        (other / "material.sqlite").write_bytes(b"?" * 4096)
    seat = Seat(pair.seats[1].identity, pair.seats[1].roster, store=StorePlace(other))
    with pytest.raises(selftrust.SelftrustError) as refused:
        Storage(seat, Options(security=50)).check()
    [advice] = re.findall(
        r"`selftrust preprocess --party DIR --roster FILE (.*)`", str(refused.value)
    )
    assert pair.preprocess(1, *shlex.split(advice)).exit_code == 0
    assert pair.status(1)["triples"] == 3
    assert "It holds no material" in pair.preprocess(1, "--status", "--store", other).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "give an amount"),
        (("--triples", 1, "--discard"), "give only one of"),
        (("--triples", 1, "--preprocessing", "insecure"), "insecure material is never stored"),
        (("--masks", "9:1"), "--masks takes widths from 64 to 165"),
        (("--status", "--store", __file__), "is a file; --store takes a folder"),
        (("--status", "--store", "postgresql://localhost/x"), "--store takes a folder"),
    ],
)
def test_misuse(pair, arguments, words):
    assert_refused(pair.preprocess(1, *arguments), words)
    assert not pair.place(1).folder.exists()


def test_a_store_is_made_neither_in_the_partys_folder_nor_among_other_files(pair, tmp_path):
    for folder, words in [("ann/store", "inside the party's folder"), (".", "holds other files")]:
        place = find_store(pair.seats[1].identity, tmp_path / "ann", tmp_path / folder)
        with pytest.raises(selftrust.UsageError, match=words):
            make_folder(place)
    assert not list(tmp_path.rglob("CACHEDIR.TAG"))


@pytest.mark.services
def test_an_auctions_server_refuses_other_material_before_the_deadline(monkeypatch, tmp_path):
    house = House(tmp_path)
    house.create("--security", 50)
    Stocked(monkeypatch, house.club).fill(triples=1)
    refused = invoke(*house.serving(1))
    assert refused.exit_code == 2
    assert "for --security 40, not --security 50\nGive --material-store" in refused.stderr


@pytest.mark.services
def test_connect_uses_the_store_unless_told_not_to(pair, capsys):
    async def party(number, main, **options):
        listen, home = f"127.0.0.1:{pair.club.ports[number - 1]}", pair.club.folders[number - 1]
        async with selftrust.connect(home, pair.club.roster, listen=listen, **options) as rt:
            return await main(rt)

    def both(main, **options):
        async def run():
            parties = (party(n, main, **options) for n in (1, 2))
            return await asyncio.gather(*parties, return_exceptions=True)

        with ThreadPoolExecutor() as pool:
            return pool.submit(asyncio.run, run()).result()

    async def fails(rt):
        await telltale(rt)
        raise KeyError

    pair.fill(triples=140)
    assert both(telltale, no_store=True) == [3, 3]
    assert both(telltale) == [0, 0]
    assert pair.all_left().triples == 137
    assert all(isinstance(outcome, Exception) for outcome in both(fails))
    assert pair.all_left().triples == 12
    assert "the store also loses 122 triples, unused" in capsys.readouterr().err


@pytest.mark.services
def test_a_run_without_a_store_imports_no_database(bench, pair):
    bench.write(
        """
        import sys
        async def main(rt):
            await rt.open(rt.random_share())
            print(sorted({"sqlalchemy", "alembic", "sqlite3"} & set(sys.modules)))
        """
    )
    for party in [bench.start("run", "program.py", *pair.club.flags(n)) for n in (1, 2)]:
        assert (party.finish(), party.out) == (0, "[]\n"), party.err


@pytest.mark.services
def test_the_command_of_an_estimate_then_a_run_that_makes_nothing(bench, pair):
    program, fortunes = EXAMPLES / "millionaires.py", {1: 300, 2: 700}

    def run(n, *options):
        flags = (*pair.club.flags(n), "--store", f"store-{n}", *options)
        return bench.start("run", program, *flags, "--", fortunes[n])

    estimate = run(1, "--estimate", *PACKED)
    assert estimate.finish() == 0
    words = shlex.split(estimate.out.splitlines()[-1])
    assert words[6:8] == ["--store", "store-1"]
    makers = [
        bench.start("preprocess", *pair.club.flags(n), "--store", f"store-{n}", *words[8:])
        for n in fortunes
    ]
    for maker in makers:
        assert maker.finish() == 0, maker.err
        assert re.search(r"\n  triples +42\n  random bits +32\n", maker.out)
    for party in [run(n, "--stats") for n in fortunes]:
        assert (party.finish(), party.out) == (0, "party 2 is richest\n"), party.err
        assert re.search(r"^preprocessing .* 0$", party.err, re.M)
    status = pair.preprocess(1, "--status", "--store", bench.folder / "store-1")
    assert "It holds no material" in status.stdout


@pytest.mark.services
def test_a_process_that_is_killed_in_a_run_frees_its_store_and_repeats_nothing(bench, pair):
    bench.write(
        """
        import os, signal
        async def main(rt):
            print(await rt.open(rt.random_share()), flush=True)
            if rt.args and rt.id == 1:
                os.kill(os.getpid(), signal.SIGKILL)
            await rt.synchronize()
        """
    )
    pair.fill(randoms=130)
    outputs = []
    for arguments, statuses in [(("--", "die"), [-9, 4]), ((), [0, 0])]:
        parties = [
            bench.start("run", "program.py", *pair.club.flags(n), *arguments) for n in (1, 2)
        ]
        assert [party.finish() for party in parties] == statuses
        outputs.append(int(parties[0].out))
    assert outputs[0] != outputs[1]
    assert pair.all_left().randoms == 1
