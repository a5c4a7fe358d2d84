import traceback

import pytest

from selftrust.bench.model import Case
from selftrust.bench.store import open_database
from selftrust.database import link
from selftrust.errors import InputError
from tests.bench.postgres import PASSWORD, USER
from tests.bench.samples import fill, success

pytestmark = pytest.mark.services

CASE = Case("mul", 3)


def test_a_sample_outlasts_a_restart_of_the_server(cluster, postgres_url):
    said = []

    def say(line):
        said.append(line)
        cluster.start()

    with (
        open_database(postgres_url, create=True, say=say) as database,
        database.begin("n", "", "f", [CASE], 2) as execution,
    ):
        execution.add(CASE, 1, success())
        cluster.stop()
        execution.add(CASE, 2, success())
        with open_database(postgres_url, create=False) as other:
            [campaign] = other.campaigns()
    assert (campaign.succeeded_runs, campaign.state) == (2, "running")
    assert said[0].startswith("Waiting up to 600 s for database postgresql://bench@")


def test_a_server_that_stays_away_is_an_error(cluster, postgres_url, monkeypatch):
    monkeypatch.setattr(link, "PATIENCE", 0)
    with (
        open_database(postgres_url, create=True) as database,
        database.begin("n", "", "f", [CASE], 2) as execution,
    ):
        cluster.stop()
        try:
            with pytest.raises(InputError, match=r"^database postgresql://[^\n]*$"):
                execution.add(CASE, 1, success())
        finally:
            cluster.start()


def test_other_applications_keep_their_tables(cluster, postgres_url):
    theirs = "CREATE TABLE runs (x int); CREATE TABLE alembic_version AS SELECT 'abc' AS v"
    cluster.execute(theirs, postgres_url)
    assert fill(postgres_url, {CASE: [1.0]}) == 1
    assert cluster.execute("SELECT * FROM alembic_version", postgres_url) == [("abc",)]


def test_a_reader_needs_no_right_to_write_and_may_have_an_odd_password(cluster, postgres_url):
    fill(postgres_url, {CASE: [1.0]}, finish=False)
    cluster.execute("CREATE ROLE reader LOGIN PASSWORD 'a@b/c:d#' IN ROLE pg_read_all_data")
    place = postgres_url.rpartition("@")[2]
    for url in (
        f"postgres://reader:a@b/c:d#@{place}",
        f"postgresql://reader@{place}?password=a@b/c:d#",
    ):
        with open_database(url, create=False) as database:
            assert str(database) == f"postgresql://reader@{place}"
            assert len(database.cases()[0].runs) == 1


def test_a_refusal_does_not_show_the_password(cluster):
    for url, cause in [
        (cluster.url().replace(PASSWORD, PASSWORD + "x"), f'failed for user "{USER}"'),
        (cluster.url("absent"), "does not exist"),
        (cluster.url() + "?sslmode=odd", "sslmode"),
        (cluster.url() + "?connect_timeout=odd", "connect_timeout"),
        (cluster.url("%zz"), "percent-encoded"),
    ]:
        with pytest.raises(InputError, match=cause) as caught:
            open_database(url, create=True)
        assert "\n" not in str(caught.value)
        assert PASSWORD not in "".join(traceback.format_exception(caught.value))
