import gc

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.injections.arena", "tests.protocols.store.rig")

# The same examples at every run, and no judgement by the clock.
settings.register_profile(
    "selftrust", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("selftrust")


@pytest.fixture(scope="session", autouse=True)
def _no_real_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


def pytest_collection_finish():
    # Thousands of collected tests would otherwise be searched for garbage again and again.
    gc.collect()
    gc.freeze()


@pytest.fixture
def tiny_limits(monkeypatch):
    """A dozen values are then enough to go by slices, and to lie in several files."""
    limits = {
        "operations.MAX_SLICE": 4,
        "opener.MAX_CLAIMED_VALUES": 8,
        "opener.MAX_TERMS": 5,
        "opener._FEW_TERMS": 1,
        "wire._SPARE_WEIGHTS": 0,
        "shelf.MAX_WHOLE": 4,
        "shelf.MAX_DECODED": 8,
        "shelf.SMALL_BATCH": 2,
        "scratch._PAGE": 100,
        "scratch._FILE_SIZE": 1000,
    }
    for name, limit in limits.items():
        monkeypatch.setattr(f"selftrust.runtime.{name}", limit)
