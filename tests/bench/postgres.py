"""A private PostgreSQL cluster on loopback.

A test module imports both fixtures, and its tests are marked `services`:

    from tests.bench.postgres import cluster, postgres_url  # noqa: F401
"""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.services import program

USER, PASSWORD = "bench", "hush-7c1f0e"


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._numbers = itertools.count(1)
        self._owner = {}
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        access = ["--username", USER, "--pwfile", "password", "--auth", "scram-sha-256"]
        self._call("initdb", "--no-sync", "--encoding", "UTF8", "--locale", "C", *access)

    def _call(self, name, *arguments):
        command = [program(name), "-D", str(self._folder / "data"), *arguments]
        done = subprocess.run(
            command, cwd=self._folder, capture_output=True, text=True, **self._owner
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -F"
        self._call("pg_ctl", "--wait", "--log", "log", "--options", options, "start")

    def stop(self):
        self._call("pg_ctl", "--wait", "--mode", "fast", "stop")

    def url(self, database="postgres"):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, url=None):
        """The rows of a query, or None."""
        import psycopg

        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"results{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@pytest.fixture(scope="session")
def cluster():
    # Another user cannot enter pytest's own temporary folders.
    folder = Path(tempfile.mkdtemp(prefix="selftrust-postgres-"))
    try:
        server = Cluster(folder)
        server.start()
        yield server
        server.stop()
    finally:
        shutil.rmtree(folder)


@pytest.fixture
def postgres_url(cluster):
    """The URL of an empty database. It has `PASSWORD` in it."""
    return cluster.new_database()
