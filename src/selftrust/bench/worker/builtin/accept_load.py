"""The bidders of the `accept` benchmark, as a script: their work must not count as the server's.

It reads a job as JSON, says that it is ready, waits for a line, and writes the answers as JSON.
"""

import http.client
import json
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor


def main() -> None:
    job = json.loads(sys.stdin.readline())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # The benchmark checks the receipts, which only the right server can sign.
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE

    def put(path: str) -> str:
        connection = http.client.HTTPSConnection("127.0.0.1", job["port"], context=context)
        connection.request("PUT", path, bytes.fromhex(job["bodies"][path]))
        with connection.getresponse() as response:
            return response.read().hex()

    print("ready", flush=True)
    if sys.stdin.readline():
        with ThreadPoolExecutor(job["connections"]) as pool:
            print(json.dumps(list(pool.map(put, job["bodies"]))), flush=True)


if __name__ == "__main__":
    main()
