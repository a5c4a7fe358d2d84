import os

import pytest

from selftrust.bench.output import replacing
from selftrust.errors import UsageError


def test_an_interrupted_file_leaves_the_old_one(tmp_path):
    def write():
        with replacing(path) as file:
            file.write("new")
            raise KeyboardInterrupt

    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write()
    assert {each: each.read_text() for each in tmp_path.iterdir()} == {path: "old"}


def test_a_link_and_the_permissions_stay(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write("é\r\n")
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == ("é\r\n".encode(), 0o600)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with replacing(tmp_path / "pipe") as file:
            file.write("text")
        assert reader.read() == "text"


@pytest.mark.parametrize("name", [".", "absent/out"])
def test_a_bad_place_is_named(tmp_path, name):
    with pytest.raises(UsageError, match="cannot write"), replacing(tmp_path / name):
        pass
