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
