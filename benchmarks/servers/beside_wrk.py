"""beside_wrk.py BENCH SCRATCH: prints nginx's requests a second under our load and under wrk's."""

import json
import re
import socket
import subprocess
import sys
import time

bench, scratch = sys.argv[1:]


def printed(*command: str) -> str:
    """What a command prints."""
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def ours() -> float:
    """One round of two seconds on 16 connections, with every response checked."""
    load = [
        "--http",
        "/index.html",
        "--duration",
        "2s",
        "--runs",
        "1",
        "--compare",
        "bytes",
    ]
    line = json.loads(
        printed(bench, "race", *load, "--json", "sh nginx.sh {port} {cache}")
    )
    return float(
        line["body"]["evidence"]["tools"][0]["timing"]["traffic"]["requests_per_second"]
    )


def wrks() -> float:
    """The same load from one thread of wrk, after a second to warm nginx."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(["sh", "nginx.sh", str(port), scratch]) as nginx:
        try:
            time.sleep(0.2)
            address = f"http://127.0.0.1:{port}/index.html"
            reports = [
                printed("wrk", "-t1", "-c16", f"-d{it}s", address) for it in (1, 2)
            ]
        finally:
            nginx.terminate()
    return float(re.findall(r"Requests/sec: *([\d.]+)", reports[1])[0])


own, theirs = ours(), wrks()
print(json.dumps({"share": own / theirs, "ours": own, "wrk": theirs}))
