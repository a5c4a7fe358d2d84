"""One server taking bids: a TLS handshake, the checks and a synced write stand behind each."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from selftrust.clients import ClientKey, Desk, Event, Limits, check_receipt, seal, serve
from selftrust.clients.https.routes import SUBMISSIONS, Route
from selftrust.net import Identity, Roster

from ..timer import Timer
from .common import check, numbers

_LOAD = Path(__file__).with_name("accept_load.py")


async def accept(
    rt: object, timer: Timer, *, count: int, bits: int, servers: int, connections: int, group: str
) -> None:
    identities = [Identity.generate(f"server-{number}") for number in range(servers)]
    roster = Roster(each.card(f"127.0.0.1:{port}") for port, each in enumerate(identities, 1))
    keys = [ClientKey.generate(f"bidder-{number}") for number in range(count)]
    event = Event(roster, "accept", bits=bits, group=group, roll={k.name: k.public for k in keys})
    bids = {
        str(Route.of(event.digest, SUBMISSIONS, key.name)): seal(event, key.name, value, key)
        for key, value in zip(keys, numbers("bids", count, bits), strict=True)
    }
    # All bidders have one address here.
    limits = Limits(burst=count, connections_each=Limits().connections)
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as store,
        Desk(event, identities[0], store) as desk,
        serve(desk, socket.create_server(("127.0.0.1", 0)), limits) as site,
        subprocess.Popen([sys.executable, "-I", _LOAD], stdin=pipe, stdout=pipe, text=True) as load,
    ):
        assert load.stdin is not None
        assert load.stdout is not None
        bodies = {path: data.hex() for path, data in bids.items()}
        job = {"port": site.port, "connections": connections, "bodies": bodies}
        print(json.dumps(job), file=load.stdin, flush=True)
        load.stdout.readline()
        timer.operations = count
        async with timer:
            start = time.process_time()
            print("go", file=load.stdin, flush=True)
            answers = load.stdout.readline()
            timer.record(bids_per_cpu_second=count / (time.process_time() - start))
    receipts = map(bytes.fromhex, json.loads(answers or "[]"))
    pairs = zip(bids.values(), receipts, strict=False)
    check("receipts", [check_receipt(event, *pair) for pair in pairs], [1] * count)
