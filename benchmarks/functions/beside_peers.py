"""Prints, as JSON, how a figure of `bench` stands beside a peer's.

beside_peers.py BENCH SCRATCH pyperf|criterion|self
"""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

bench, scratch, peer = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
SETUP = "import json, orjson; data = json.load(open('clips/records.json'))"
RACES = 50
PAIRS = 9
ROUNDS = ["--rounds", "25"]


def printed(*command: str | Path) -> str:
    """What a command prints. `bench` may end with any verdict."""
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode not in (0, 1, 3):
        sys.exit(ran.stderr)
    return ran.stdout


def our_ratio(*arguments: str | Path) -> Any:
    """The engine's time over its rival's, with the interval."""
    line = json.loads(printed(bench, *arguments, "--json"))
    return line["body"]["verdict"]["against"][0]["time"]


def pyperf(expression: str) -> float:
    """The mean time of a call, in one process."""
    file = scratch / "pyperf.json"
    file.unlink(missing_ok=True)
    flags = ["-q", "-p", "1", "--min-time", "0.02", "-s", SETUP, "-o", str(file)]
    printed(sys.executable, "-m", "pyperf", "timeit", *flags, expression)
    runs = json.loads(file.read_text())["benchmarks"][0]["runs"]
    values = [value for run in runs for value in run.get("values", [])]
    return float(sum(values) / len(values))


def criterion() -> list[float]:
    """The slope of each function, which is the figure that criterion prints."""
    programs = Path("rust/target/release/deps").glob("peer-*")
    program = max(
        (it for it in programs if not it.suffix), key=lambda it: it.stat().st_mtime
    )
    flags = [
        "--bench",
        "--noplot",
        "--warm-up-time",
        "0.1",
        "--measurement-time",
        "0.25",
    ]
    printed("env", f"CRITERION_HOME={scratch}", program, *flags, "--nresamples", "1000")
    files = [
        scratch / name / "new/estimates.json" for name in ("deferred", "each-byte")
    ]
    return [json.loads(it.read_text())["slope"]["point_estimate"] for it in files]


def beside(ours: float, times: Callable[[], list[float]]) -> dict[str, float]:
    """Both speed-ups, and the share by which ours is off.

    A peer times one function and then the other, so a change in the machine's speed is in
    its ratio. The median of many short pairs leaves that out.
    """
    theirs = median(slow / quick for quick, slow in (times() for _ in range(PAIRS)))
    return {"gap": abs(1 / ours / theirs - 1), "ours": 1 / ours, "theirs": theirs}


if peer == "pyperf":
    both = ["orjson.dumps(data)", "json.dumps(data)"]
    time = our_ratio(
        "race", "--python", "-s", SETUP, *both, "--compare", "json", *ROUNDS
    )
    figures = beside(time["ratio"], lambda: [pyperf(it) for it in both])
elif peer == "criterion":
    ledger = scratch / "ledger.jsonl"
    claim = ["--corpus", "rust-functions.toml", "--no-append", "--ledger", str(ledger)]
    time = our_ratio(
        "claim",
        *claim,
        *ROUNDS,
        "--engine",
        "built-deferred",
        "--reference",
        "built-each-byte",
    )
    figures = beside(time["ratio"], criterion)
else:
    same = [
        "--python",
        "-s",
        "a = list(range(100))",
        "sum(a)",
        "sum(a)",
        "--runs",
        "12",
    ]
    times = [our_ratio("race", *same) for _ in range(RACES)]
    figures = {
        "called_faster": sum(it["high"] < 1 for it in times),
        "called_slower": sum(it["low"] > 1 for it in times),
        "races": RACES,
    }
print(json.dumps(figures))
