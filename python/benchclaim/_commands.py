"""The commands of `bench`, as functions. Each works in the current folder.

Any other keyword is a flag of the command: `no_append=True` is `--no-append`, a list repeats its
flag, and `option={"compare": "json"}` is `--option compare=json`.
"""

import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import _frames
from ._program import BenchError, Flag, Location, plain_list, run, words_of
from ._results import Claim, Race

LEDGER = "ledger.jsonl"

Column = str | int


def import_table(
    table: Location | object,
    *,
    name: str,
    task: str,
    input: Column | Iterable[Column],
    truth: Column | Iterable[Column] | None = None,
    id: Column | None = None,
    group: Column | None = None,
    class_: Column | None = None,
    output: Location | None = None,
    **flags: Flag,
) -> Path:
    """Makes a corpus with a sample for each row, and gives the path of its manifest.

    `table` is a file in CSV, TSV, JSON Lines or Parquet; a frame of pandas, Polars or Arrow; a
    dictionary of columns; or rows that are dictionaries. `input`, `truth`, `id`, `group` and
    `class_` name its columns.
    """
    columns = {
        "input": _names(input),
        "truth": _names(truth),
        "id": _names(id),
        "group": _names(group),
        "class": _names(class_),
    }
    manifest = Path("corpora", f"{name}.toml") if output is None else Path(output)
    words = words_of(
        {"name": name, "task": task, "output": manifest, **columns, **flags}
    )
    command = ["corpus", "import", *words, "--"]
    if isinstance(table, str | os.PathLike):
        run([*command, os.fspath(table)])
        return manifest
    with tempfile.TemporaryDirectory() as folder:
        named = [it for names in columns.values() for it in names]
        saved = str(_frames.save(table, named, Path(folder)))
        try:
            run([*command, saved])
        except BenchError as error:
            # The caller has never seen the file, in which each line is a row.
            message = str(error).replace(f"{saved}, line", f"{saved}, row")
            raise BenchError(
                message.replace(saved, "the table"), error.exit_code
            ) from None
    return manifest


def _names(columns: object) -> list[str]:
    """The names of no column, one or several, as text. A frame made from an array numbers its own."""
    given = plain_list(columns)
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [str(it) for it in given]
    return [] if given is None else [str(given)]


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
