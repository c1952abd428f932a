"""share.py BENCH SCRATCH ROUNDS: what a request costs in a whole claim and with a bare client, as JSON.

The harness's share is the difference. Staging, hashing, scoring and the append are all charged to it.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

CLIPS = 1000
REQUEST = b'{"id":"0","input":"/tmp/in/0/0.txt","output":"/tmp/out/output.out"}\n'


def bare_pass() -> None:
    """Starts the responder and asks it about each clip, as a round does."""
    command = [sys.executable, "-IS", "responder.py"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as tool:
        assert tool.stdin and tool.stdout
        requests, replies = tool.stdin.fileno(), tool.stdout.fileno()
        os.read(replies, 4096)
        for _ in range(CLIPS):
            os.write(requests, REQUEST)
            assert os.read(replies, 4096)


def main(bench: str, scratch: str, rounds: str) -> None:
    """Times both, and prints microseconds for each request."""
    passes = int(rounds) + 1
    claim = [
        "sh",
        "whole.sh",
        bench,
        scratch,
        "served",
        rounds,
        "--engine",
        "responder",
    ]
    began = time.perf_counter()
    subprocess.run(claim, check=True, stdout=subprocess.DEVNULL)
    between = time.perf_counter()
    for _ in range(passes):
        bare_pass()
    ended = time.perf_counter()

    evidence = json.loads(Path(scratch, "run", "ledger.jsonl").read_text())["body"][
        "evidence"
    ]
    assert evidence["clips"] == CLIPS
    whole, bare = (
        seconds * 1e6 / passes / CLIPS for seconds in (between - began, ended - between)
    )
    reported = evidence["tools"][0]["timing"]["latency"]["p50_ns"] / 1000
    print(
        json.dumps(
            {
                "share_us": whole - bare,
                "whole_us": whole,
                "bare_us": bare,
                "reported_us": reported,
            }
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
