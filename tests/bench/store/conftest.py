import pytest

from tests.bench.postgres import cluster, postgres_url  # noqa: F401


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def url(request, tmp_path):
    """Of a database that has no tables yet."""
    if request.param == "sqlite":
        return str(tmp_path / "odd ?#%41 name.sqlite")
    return request.getfixturevalue("postgres_url")
