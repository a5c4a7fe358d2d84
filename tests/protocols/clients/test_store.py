"""No crash and no full disk loses a submission that has a receipt."""

import errno
import os

import pytest

from selftrust import InputError, UsageError
from selftrust.clients import Refused
from selftrust.protocols.clients.journal import Journal
from tests.protocols.clients.rig import Scene, flipped


def records_in(folder):
    journal = Journal(folder, b"owner")
    try:
        return journal.open()
    finally:
        journal.release()


@pytest.fixture
def written(tmp_path):
    """A journal's file, and its contents after each of two frames."""
    journal, contents = Journal(tmp_path, b"owner"), []
    journal.open()
    for records in ([b"one", b""], [b"two", b"three"]):
        journal.append(records)
        contents.append(journal.path.read_bytes())
    journal.release()
    return journal.path, *contents


@pytest.fixture(autouse=True)
def syncs(monkeypatch):
    """The size of each file at the time of its sync. No test here needs the disk to do it."""
    sizes = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: sizes.append(os.fstat(descriptor).st_size))
    return sizes


def test_a_last_frame_that_is_torn_anywhere_is_dropped(written):
    path, first, both = written
    for cut in range(len(first), len(both)):
        hole = first + bytes(cut + 1 - len(first)) + both[cut + 1 :]
        for torn in {both[:cut], both[:cut].ljust(len(both), b"\0"), hole} - {both}:
            path.write_bytes(torn)
            assert (records_in(path.parent), path.read_bytes()) == ([b"one", b""], first)


def test_damage_before_the_last_frame_is_reported_and_nothing_is_cut(written):
    path, first, both = written
    for position in range(len(first)):
        path.write_bytes(flipped(both, position))
        with pytest.raises(InputError, match="journal"):
            records_in(path.parent)
        assert path.read_bytes() == flipped(both, position)


def test_a_batch_is_synced_once_before_its_receipts(tmp_path, syncs):
    scene = Scene(2)
    desk = scene.desk(1, tmp_path)
    syncs.clear()
    desk.accept_many((name, scene.seal(name, 1)) for name in scene.keys)
    assert syncs == [(tmp_path / "journal").stat().st_size]


@pytest.mark.parametrize("failing", ["pwrite", "fsync"])
def test_a_full_disk_gives_no_receipt_and_the_client_can_try_again(tmp_path, monkeypatch, failing):
    scene, write = Scene(2), os.pwrite
    zoe, ann = scene.seal("zoe", 1), scene.seal("ann", 2)

    def full(descriptor, data=b"", offset=0):
        write(descriptor, data[:100], offset)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with scene.desk(1, tmp_path) as desk:
        desk.accept("zoe", zoe)
        with monkeypatch.context() as patch:
            patch.setattr(os, failing, full)
            refusal, receipt = desk.accept_many([("ann", ann), ("zoe", zoe)])
        assert (refusal.reason, type(receipt), len(desk)) == ("storage", bytes, 1)
        assert "No space" in str(refusal.__cause__)
        desk.accept("ann", ann)
    assert len(scene.desk(1, tmp_path)) == 2


def test_a_close_outlasts_a_restart_and_a_release_does_not(tmp_path):
    scene = Scene(2)
    scene.desk(1, tmp_path).release()
    with scene.desk(1, tmp_path) as desk:
        desk.accept("zoe", scene.seal("zoe", 1))
        desk.close()
    with pytest.raises(Refused, match="closed"):
        scene.desk(1, tmp_path).accept("ann", scene.seal("ann", 1))


def test_a_store_has_one_holder_one_event_and_one_server(tmp_path):
    scene = Scene(2)
    with scene.desk(1, tmp_path), pytest.raises(UsageError, match="is in use"):
        scene.desk(1, tmp_path)
    for wrong in (lambda: scene.desk(2, tmp_path), lambda: Scene(2).desk(1, tmp_path)):
        with pytest.raises(InputError, match="another event or server"):
            wrong()
    with pytest.raises(UsageError, match="cannot use"):
        scene.desk(1, tmp_path / "journal")


def test_a_session_that_fails_frees_its_stores(tmp_path):
    scene, inboxes = Scene(2), []

    async def main(rt):
        inboxes.append(rt.inbox(scene.event, store=tmp_path / str(rt.id)))
        raise KeyError

    with pytest.raises(KeyError):
        scene.run(main)
    assert not scene.desk(1, tmp_path / "1").closed
