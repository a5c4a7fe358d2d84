"""The server and the client over HTTPS on the page about clients work as written."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from selftrust import clients, run_local
from tests.launch.rig import PATIENCE, free_ports

PAGE = Path(__file__).resolve().parents[2] / "docs" / "clients.md"
SERVER, CLIENT = re.findall(r"<!-- run by .*? -->\n```python\n(.*?)```", PAGE.read_text(), re.S)
SALARIES = {"ann": 52_000, "bob": 61_000, "cy": 48_000}


def test_each_client_learns_its_rank(tmp_path):
    keys = [clients.ClientKey.generate(name) for name in SALARIES]
    roll = clients.Roll({key.name: key.public for key in keys})
    addresses = [f"127.0.0.1:{port}" for port in free_ports(2)]
    desks, serving, done = [], threading.Semaphore(0), threading.Event()

    def serve(inbox, address):
        desks.append(inbox.desk)
        site = clients.serve(inbox, address)
        serving.release()
        return site

    async def deadline():
        while not done.is_set() and any(len(desk) < len(keys) for desk in desks):
            await asyncio.sleep(0.01)

    server = {"roll": roll, "deadline": deadline, "farewell": lambda: asyncio.to_thread(done.wait)}
    exec(SERVER, server)
    server["clients"] = type("Watched", (), {"serve": serve})

    def be_client(key):
        scope = {"clients": clients, "roster": desks[0].event.roster, "roll": roll, "key": key}
        scope |= {"salary": SALARIES[key.name], "addresses": addresses}
        exec(CLIENT.replace("600", str(PATIENCE)), scope)
        return scope["rank"]

    options = {"each": addresses, "args": [tmp_path / "{id}"], "preprocessing": "insecure"}
    with ThreadPoolExecutor(1 + len(keys)) as pool:
        running = pool.submit(run_local, 2, server["main"], **options)
        try:
            assert all(serving.acquire(timeout=PATIENCE) for _ in addresses)
            assert list(pool.map(be_client, keys)) == [2, 1, 3]
        finally:
            done.set()
            running.result()
