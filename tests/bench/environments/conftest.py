import os

import pytest

from tests.bench.environments.support import Repo


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "the cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return tmp_path / "the cache" / "selftrust" / "environments" / "v1"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my repo")
