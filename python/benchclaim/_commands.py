"""The commands of `bench`, as functions. Each works in the current folder.

Any other keyword is a flag of the command: `no_append=True` is `--no-append`, a list repeats its
flag, and `option={"compare": "json"}` is `--option compare=json`.
"""

import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import _frames
from ._program import Flag, Location, run, words_of
from ._results import Claim, Race

LEDGER = "ledger.jsonl"


def import_table(
    table: Location | object,
    *,
    name: str,
    task: str,
    input: str | Sequence[str],
    truth: str | Sequence[str] | None = None,
    id: str | None = None,
    group: str | None = None,
    class_: str | None = None,
    output: Location | None = None,
    **flags: Flag,
) -> Path:
    """Makes a corpus with a sample for each row, and gives the path of its manifest.

    `table` is a file in CSV, TSV, JSON Lines or Parquet; a frame of pandas, Polars or Arrow; a
    dictionary of columns; or rows that are dictionaries. `input`, `truth`, `id`, `group` and
    `class_` name its columns.
    """
    columns = {
        "input": input,
        "truth": truth,
        "id": id,
        "group": group,
        "class": class_,
    }
    manifest = Path("corpora", f"{name}.toml") if output is None else Path(output)
    words = words_of(
        {"name": name, "task": task, "output": manifest, **columns, **flags}
    )
    with tempfile.TemporaryDirectory() as folder:
        if not isinstance(table, str | os.PathLike):
            lists = (
                [it] if isinstance(it, str) else it or [] for it in columns.values()
            )
            table = _frames.save(
                table, [it for names in lists for it in names], Path(folder)
            )
        run(["corpus", "import", *words, "--", os.fspath(table)])
    return manifest


def claim(
    corpus: Location,
    *,
    engine: str | None = None,
    reference: str | Sequence[str] | None = None,
    no_append: bool = False,
    ledger: Location = LEDGER,
    **flags: Flag,
) -> Claim:
    """Measures the tools of `bench.toml` on the manifest `corpus`, and appends the verdict.

    A claim that fails or is undecided is returned like one that holds.
    """
    path = Path(ledger).absolute()
    chosen: dict[str, Flag] = {
        "corpus": corpus,
        "engine": engine,
        "reference": reference,
    }
    words = words_of({**chosen, "no_append": no_append, "ledger": path, **flags})
    _, printed = run(["claim", "--json", *words], results=(0, 1, 3))
    return Claim._of(printed, path, is_recorded=not no_append)


def race(*commands: str, in_: Location | None = None, **flags: Flag) -> Race:
    """Times `commands` against each other, and checks that their outputs agree.

    `in_` is the flag `--in`. With `python=True` the commands are Python expressions.
    """
    with tempfile.TemporaryDirectory() as folder:
        times = Path(folder, "times.json")
        words = words_of({"in": in_, **flags, "export_json": times})
        code, text = run(
            ["race", *words, "--", *commands], results=(0, 1), unsaid=f"Wrote {times}"
        )
        results = json.loads(times.read_bytes())["results"] if times.exists() else []
    return Race(code == 0, text, results)


def read_ledger(ledger: Location = LEDGER, **filters: Flag) -> list[Claim]:
    """The runs in a ledger, oldest first. The `filters` are those of `bench log`."""
    path = Path(ledger).absolute()
    words = words_of({"ledger": path, **filters})
    _, report = run(["report", "--format=json", *words], quiet=True)
    return [Claim(summary, path) for summary in json.loads(report)["runs"]]
