import io
import os
import tarfile
import threading

import pytest

from selftrust.bench.hosts.agent import cache


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def member(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


def unpack(*members, stop=None):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for info in members:
            tar.addfile(info, io.BytesIO(b"#" * info.size))
    archive.seek(0)
    cache.unpack(archive, "name", is_library=True, stop=stop or threading.Event())
    return cache.cache_folder() / "name"


def test_links_and_modes_arrive():
    folder = unpack(
        member("tool", size=2, mode=0o4777),
        member("hard", type=tarfile.LNKTYPE, linkname="tool"),
        member("soft", type=tarfile.SYMTYPE, linkname="tool"),
    )
    assert (folder / "tool").stat().st_mode & 0o7777 == 0o755
    assert (folder / "hard").read_text() == "##"
    assert os.readlink(folder / "soft") == "tool"


@pytest.mark.parametrize("name", ["../../../../escaped", "{outside}/escaped", "link/escaped"])
def test_nothing_is_written_outside_and_half_a_folder_is_not_kept(tmp_path, name):
    link = member("link", type=tarfile.SYMTYPE, linkname=str(tmp_path))
    with pytest.raises(ValueError, match="outside"):
        unpack(link, member(name.format(outside=tmp_path)))
    assert os.listdir(tmp_path) == ["selftrust"]
    assert os.listdir(cache.cache_folder()) == []


def test_an_agent_that_is_leaving_keeps_nothing():
    stop = threading.Event()
    stop.set()
    unpack(member("file"), stop=stop)
    assert os.listdir(cache.cache_folder()) == []
