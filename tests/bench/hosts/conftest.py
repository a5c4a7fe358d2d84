from contextlib import closing

import pytest

from tests.bench.hosts.scripted import Families, environment_in
from tests.bench.sshd import sshd  # noqa: F401


@pytest.fixture
def environment(tmp_path):
    return environment_in(tmp_path)


@pytest.fixture
def families(tmp_path):
    with closing(Families(tmp_path)) as families:
        yield families
