import gc

from hypothesis import HealthCheck, settings

# The same examples at every run, and no judgement by the clock.
settings.register_profile(
    "selftrust", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("selftrust")


def pytest_collection_finish():
    # Thousands of collected tests would otherwise be searched for garbage again and again.
    gc.collect()
    gc.freeze()
