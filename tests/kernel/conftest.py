import pytest

from selftrust._kernel import bignum


@pytest.fixture(scope="module", params=bignum.available_paths())
def path(request):
    before = bignum.active_path()
    bignum.use_path(request.param)
    yield request.param
    bignum.use_path(before)
