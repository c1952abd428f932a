"""trials.py BENCH SCRATCH apart|same: makes one round of trials, and prints their figures as JSON.

A claim averages each figure over its rounds, so a figure of 0 or 1 becomes a share of all trials.
`bench race` and hyperfine both run with their default settings.
"""

import json
import math
import os
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

bench, scratch, kind = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
SEARCH = "../../data/benchmarks/precision/search"
RUN_SECONDS = 0.010
DIFFERENCE = 0.03
ALLOWED_SECONDS = 10
# A default race of equal commands takes nine seconds, so each round holds this many side by side.
TRIALS_AT_ONCE = 2
# The build has a job for each core, and each of its files has one of these numbers of functions.
BUILD_JOBS = len(os.sched_getaffinity(0))
FILE_SIZES = (5, 20, 60, 150)

Figures = dict[str, float]


def printed(*command: str | Path) -> str:
    """What a command prints. A failure ends the round."""
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        sys.exit(f"{command[0]} exited with {ran.returncode}: {ran.stderr}")
    return ran.stdout


def hyperfine(*arguments: str) -> Any:
    """hyperfine's result for each command."""
    file = scratch / f"hyperfine-{threading.get_ident()}.json"
    printed("hyperfine", "-N", "--style", "none", "--export-json", file, *arguments)
    return json.loads(file.read_text())["results"]


def race(first: str, second: str) -> Any:
    """The body of the line of a race whose outputs agreed."""
    return json.loads(printed(bench, "race", "--json", first, second))["body"]


def interval(ratio: Any) -> tuple[float, float]:
    """The ends of a ratio. A race with too few sound rounds has none, and so rules out nothing."""
    return (0, math.inf) if ratio["high"] is None else (ratio["low"], ratio["high"])


def searches(*seconds: float) -> list[str]:
    """A command for each time, which its whole process takes on this machine now."""
    probe = 5_000_000
    both = hyperfine("--runs", "15", f"{SEARCH} 0", f"{SEARCH} {probe}")
    start, whole = (result["median"] for result in both)
    counts = (round(probe * (it - start) / (whole - start)) for it in seconds)
    return [f"{SEARCH} {count}" for count in counts]


def apart() -> Figures:
    """Races two commands that differ by 3%, with either of them first."""
    quick, slow = searches(RUN_SECONDS, RUN_SECONDS * (1 + DIFFERENCE))
    is_quick_first = random.random() < 0.5
    began = time.perf_counter()
    body = race(quick, slow) if is_quick_first else race(slow, quick)
    seconds = time.perf_counter() - began
    ratio = body["verdict"]["against"][0]["time"]
    low, high = interval(ratio)
    is_told = high < 1 if is_quick_first else low > 1
    slowdown = 1 / ratio["ratio"] if is_quick_first else ratio["ratio"]
    quicker = body["evidence"]["tools"][0 if is_quick_first else 1]
    return {
        "told_apart": float(is_told),
        "over_ten_seconds": float(seconds > ALLOWED_SECONDS),
        "seconds": seconds,
        "rounds": len(quicker["rounds_ns"]),
        "run_ms": quicker["timing"]["rounds"]["median_ns"] / 1e6,
        "difference_percent": 100 * (slowdown - 1),
    }


def build(job: int, is_over: threading.Event) -> None:
    """Compiles generated files of several sizes, one after another, until the trials are over."""
    source = scratch / f"unit-{job}.c"
    body = "long s = 0; for (int i = 0; i < n; i++) s += a[i] * a[n - i] % (i + k); return s;"
    while not is_over.is_set():
        names = range(1, random.choice(FILE_SIZES) + 1)
        functions = (
            f"long f{k}(long *a, int n) {{ int k = {k}; {body} }}\n" for k in names
        )
        source.write_text("".join(functions))
        printed(
            "cc",
            "-O3",
            "-funroll-loops",
            "-g",
            "-c",
            source,
            "-o",
            source.with_suffix(".o"),
        )


def our_error(command: str) -> Figures:
    """How far a race of `command` against itself is from 1."""
    ratio = race(command, command)["verdict"]["against"][0]["time"]
    low, high = interval(ratio)
    return {
        "left_out": float(not low <= 1 <= high),
        "without_interval": float(high == math.inf),
        "off_by_5_percent": float(abs(math.log(ratio["ratio"])) > math.log(1.05)),
        "error_percent": 100 * abs(ratio["ratio"] - 1),
        "bias_percent": 100 * (ratio["ratio"] - 1),
    }


def hyperfines_error(command: str) -> Figures:
    """The same for the ratio and the error that hyperfine prints in its summary."""
    quick, slow = sorted(hyperfine(command, command), key=lambda it: it["mean"])
    ratio = slow["mean"] / quick["mean"]
    error = ratio * math.hypot(*(it["stddev"] / it["mean"] for it in (quick, slow)))
    return {
        "hyperfine_left_out": float(ratio - error > 1),
        "hyperfine_off_by_5_percent": float(ratio > 1.05),
        "hyperfine_error_percent": 100 * (ratio - 1),
        "hyperfine_stated_error_percent": 100 * error,
    }


def same() -> Figures:
    """Has both tools compare a command with itself, at the same time and beside the same build."""
    [command] = searches(RUN_SECONDS)
    is_over = threading.Event()
    with ThreadPoolExecutor(BUILD_JOBS + 2 * TRIALS_AT_ONCE) as pool:
        builds = [pool.submit(build, job, is_over) for job in range(BUILD_JOBS)]
        tools = [our_error, hyperfines_error] * TRIALS_AT_ONCE
        try:
            trials = list(pool.map(lambda tool: tool(command), tools))
        finally:
            is_over.set()
    for job in builds:
        job.result()
    names = {name for trial in trials for name in trial}
    return {name: mean(it[name] for it in trials if name in it) for name in names}


# A replay may not write to /tmp.
os.environ["TMPDIR"] = str(scratch)
print(json.dumps({"apart": apart, "same": same}[kind]()))
