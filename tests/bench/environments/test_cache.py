import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from selftrust.bench.environments import BuildFailed, clean
from selftrust.bench.environments.cache import Cache
from selftrust.bench.environments.pip import run_tool
from selftrust.errors import UsageError

# The tool has a child, as pip has compilers. Both hold the pipe that the test reads.
STUCK_BUILD = """
import sys
from selftrust.bench.environments.cache import Cache
from selftrust.bench.environments.pip import run_tool

script = 'exec >"$0"; touch half; sleep 600 & echo started; wait'
Cache(print).folder("x", 1, lambda draft: run_tool(["sh", "-c", script, sys.argv[1]], draft, ""))
"""


def fill(draft):
    (draft / "whole").write_text("12345")


def test_a_folder_is_built_once_while_others_wait():
    waiting, builds = threading.Semaphore(0), []

    def slow(draft):
        builds.append(draft)
        assert all(waiting.acquire(timeout=60) for _ in range(2))
        fill(draft)

    with ThreadPoolExecutor(3) as pool:
        caches = [Cache(lambda _: waiting.release()) for _ in range(3)]
        folders = set(pool.map(lambda cache: cache.folder("x", 1, slow), caches))
    assert len(builds) == 1
    assert [os.listdir(folder) for folder in folders] == [["whole"]]
    assert Cache(print).folder("x", 2, fill) not in folders


def test_a_killed_build_leaves_no_folder_and_no_process(cache, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([sys.executable, "-c", STUCK_BUILD, tmp_path / "pipe"]) as coordinator:
        try:
            pipe = (tmp_path / "pipe").open()
            assert pipe.readline() == "started\n"
            with pytest.raises(UsageError, match="a campaign is using"):
                clean()
        finally:
            coordinator.kill()
    with pipe:
        assert pipe.read() == ""
    assert list(cache.glob("x-*")) == []
    assert len(list(cache.glob("*/draft/half"))) == 1
    assert os.listdir(Cache(print).folder("x", 1, fill)) == ["whole"]
    assert list(cache.glob("*/draft")) == []


def test_a_failed_build_is_tried_again_and_shows_no_credentials(cache):
    script = "echo ERROR: no luck at https://ann:p@ss@example.org/x/?token=secret; exit 1"
    with pytest.raises(BuildFailed) as caught:
        Cache(print).folder("x", 1, lambda draft: run_tool(["sh", "-c", script], draft, "build"))
    assert str(caught.value) == "cannot build: no luck at https://****@example.org/x/?****"
    assert caught.value.output == "ERROR: no luck at https://****@example.org/x/?****\n"
    assert os.listdir(Cache(print).folder("x", 1, fill)) == ["whole"]


def test_cleaning_counts_bytes_and_follows_no_link(tmp_path):
    assert clean() == 0
    cache = Cache(print)
    folder = cache.folder("x", 1, fill)
    assert clean() == 5
    assert not folder.exists()
    fill(tmp_path)
    cache.folder("link", 1, lambda draft: (draft / "link").symlink_to(tmp_path))
    clean()
    assert (tmp_path / "whole").exists()


def test_an_unwritable_cache_is_done_without(tmp_path):
    (tmp_path / "the cache").write_text("a file")
    said = []
    assert os.listdir(Cache(said.append).folder("x", 1, fill)) == ["whole"]
    assert "cannot be written" in said[0]
