"""What `bench` found, as objects that print, show in a notebook and give rows for pandas."""

import hashlib
import html
import json
import os
import tempfile
import textwrap
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ._program import BenchError, run

Row = dict[str, Any]


class _Shown:
    """A result whose text, as the terminal has it, is a sentence and then its tables."""

    @property
    def text(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        sentence, _, tables = map(html.escape, self.text.partition("\n\n"))
        # The classes keep a notebook from taking a tool's dollar signs for mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{sentence}</b></p><pre>{tables}</pre></div>"
        )


class Race(_Shown):
    """A race. It claims nothing, and is in no ledger."""

    def __init__(self, agrees: bool, text: str, results: list[Row]) -> None:
        #: Whether all commands ran and their outputs agree.
        self.agrees = agrees
        #: A summary for each command and case, with the keys of hyperfine's JSON.
        self.results = results
        self._text = textwrap.dedent(text).strip("\n")

    @property
    def text(self) -> str:
        """All that `bench race` printed."""
        return self._text

    @property
    def sentence(self) -> str:
        """The finding, in words."""
        return " ".join(self.text.partition("\n\n")[0].split())

    def rows(self) -> list[Row]:
        """A row for each timed run: `command`, the case's parameters, `run` and `seconds`."""
        return [
            {
                **it.get("parameters", {}),
                "command": it["command"],
                "run": run,
                "seconds": seconds,
            }
            for it in self.results
            for run, seconds in enumerate(it["times"], 1)
        ]


class Claim(_Shown):
    """One run in a ledger: a claim, a baseline or a replay."""

    def __init__(
        self, summary: Row, ledger: Path, unrecorded: str | None = None
    ) -> None:
        #: The run as `bench report --format json` gave it, with its gates and its tools' figures.
        self.summary = summary
        #: The line's id.
        self.id: str = summary["line"]
        #: Whether the claim held when it was read. One that was retracted does not.
        self.holds: bool = summary["holds"]
        #: Its standing in a word or two, such as `holds` or `fails`.
        self.status: str = summary["status"]
        #: The sentence that may be published, with all of its conditions.
        self.sentence: str = summary["sentence"]
        self._ledger = ledger
        self._unrecorded = unrecorded

    @classmethod
    def _of(cls, printed: str, ledger: Path, is_recorded: bool) -> "Claim":
        """The claim whose line `bench claim` has `printed`."""
        unrecorded = None if is_recorded else printed
        report = _ask(
            ["report", "--format=json"], ledger, json.loads(printed)["id"], unrecorded
        )
        return cls(json.loads(report)["runs"][0], ledger, unrecorded)

    def _show(self, *flags: str) -> str:
        return _ask(["show", *flags], self._ledger, self.id, self._unrecorded)

    @cached_property
    def line(self) -> Row:
        """The whole ledger line."""
        return dict(json.loads(self._show("--json")))

    @cached_property
    def details(self) -> str:
        """All that `bench show` prints."""
        return textwrap.dedent(self._show()).strip("\n")

    @property
    def text(self) -> str:
        """The sentence, the table, the gates and the verdict."""
        return self.details.partition("\n\nFigures")[0]

    def rows(self) -> list[Row]:
        """A row for each tool and sample, in each scenario, from the claim's evidence.

        It has `scenario`, `tool`, `clip`, `seconds`, `output`, `fault` and the task's own counts.
        A tool that is not deterministic has a row for each round's output.
        """
        body = self.line["body"]
        scenarios = [it["name"] for it in body["plan"].get("scenarios", [])] or [None]
        stored = self._evidence("clips").splitlines()
        rows = []
        for number, text in enumerate(stored):
            row = json.loads(text)
            own = {
                "scenario": scenarios[number * len(scenarios) // len(stored)],
                "tool": row["tool"],
                "clip": row["clip"],
                "seconds": None if row["time_ns"] is None else row["time_ns"] / 1e9,
                "output": row["output"] and row["output"]["sha256"],
                "fault": row.get("fault"),
            }
            for tally in row["tallies"] or [{}]:
                counts = {f"tally.{k}" if k in own else k: v for k, v in _flat(tally)}
                rows.append(own | counts)
        return rows

    def _evidence(self, name: str) -> bytes:
        blob = self.line["body"].get("files", {}).get(name)
        if not blob or self._unrecorded:
            raise BenchError(
                "this run has no evidence of its samples; claim without no_append"
            )
        path = self._ledger.parent / "evidence" / os.path.basename(blob["sha256"])
        try:
            stored: bytes = path.read_bytes()
        except OSError as error:
            raise BenchError(
                f"{path}: {error.strerror}; get the ledger's evidence folder", 3
            ) from None
        if hashlib.sha256(stored).hexdigest() != blob["sha256"]:
            raise BenchError(
                f"{path} is not the file that the line names; restore it", 4
            )
        return stored


def _ask(command: list[str], ledger: Path, id: str, unrecorded: str | None) -> str:
    """What `command` prints of the line `id`, which is in the ledger unless its text is given."""
    command = [*command, f"--ledger={ledger}"]
    if unrecorded is None:
        return run([*command, id], quiet=True)[1]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "line.json")
        file.write_text(unrecorded, encoding="utf-8")
        return run([*command, str(file)], quiet=True)[1]


def _flat(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """The leaves of nested tables, under their dotted names."""
    if not isinstance(value, Mapping):
        yield path or "tally", value
        return
    for key, inner in value.items():
        yield from _flat(inner, f"{path}.{key}" if path else key)
