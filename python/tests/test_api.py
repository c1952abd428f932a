"""The package against the real program, which must be on PATH. It needs pandas and pyarrow."""

import contextlib
import hashlib
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import benchclaim
import pandas
import pyarrow

TOOLS = """
[[engine]]
name = "<b>upper"
task = "output"
command = ["tr", "a-z", "A-Z"]

[gate]
quality.ceiling = 0
speed.p99 = "60s"
footprint.max_memory = "1GiB"
"""
COLUMNS = {"key": ["007", "b", "c"], "text": ["a,b", 'say "x"\nnow', "=1+1"]}
COLUMNS["loud"] = [text.upper() for text in COLUMNS["text"]]


def imported(table, name="words", **more):
    columns = {"input": "text", "truth": "loud", "id": "key"} | more
    return benchclaim.import_table(
        table, name=name, task="output", holdout=1, **columns
    )


def digest(manifest):
    command = [benchclaim.program(), "corpus", "show", "--json", manifest]
    return json.loads(subprocess.check_output(command))["digest"]


class InAProject(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(os.chdir, os.getcwd())
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        os.chdir(folder)
        Path("bench.toml").write_text(TOOLS)

    def test_every_kind_of_table_gives_the_same_corpus(self):
        frame = pandas.DataFrame(COLUMNS)
        frame.to_csv("-saved.csv", index=False)
        tables = [Path("-saved.csv"), frame, COLUMNS, pyarrow.table(COLUMNS)]
        tables.append(frame.to_dict("records"))
        digests = {digest(imported(it, name=f"t{n}")) for n, it in enumerate(tables)}
        self.assertEqual(len(digests), 1)

    def test_bytes_are_taken_as_they_are_and_dates_as_text(self):
        cells = [
            {"bytes": b"\xff\x00", "path": "a.png"},
            {"bytes": b"\xfe", "path": None},
        ]
        days = pandas.to_datetime(["2020-01-01", "2020-01-02"])
        frame = pandas.DataFrame({"text": cells, "key": days})
        manifest = imported(frame, truth=None).read_text()
        self.assertIn('id = "2020-01-02', manifest)
        self.assertIn(hashlib.sha256(b"\xff\x00").hexdigest(), manifest)

    def test_columns_and_options_may_be_named_as_pandas_gives_them(self):
        frame = pandas.DataFrame([[5, 2, 0], [7, 4, 1]])
        names = pandas.Series(["no", "yes"]).to_numpy()
        ours = {"input": frame.columns[:-1], "truth": 2, "option": {"labels": names}}
        plain = {"input": ["0", "1"], "truth": "2", "option": {"labels": ["no", "yes"]}}
        first, second = (
            benchclaim.import_table(frame, name=name, task="classify", holdout=1, **it)
            for name, it in [("ours", ours), ("plain", plain)]
        )
        self.assertEqual(digest(first), digest(second))

    def test_a_bad_frame_is_refused_with_the_reason(self):
        for table, reason in [
            ({"key": ["a"], "text": ["b"]}, "no column 'loud'"),
            (
                pandas.DataFrame(COLUMNS | {"text": ["a", pandas.NA, "c"]}),
                "^the table, row 2: `text` has no value",
            ),
            (COLUMNS | {"text": [object()] * 3}, "of the type object"),
        ]:
            with self.assertRaisesRegex(benchclaim.BenchError, reason):
                imported(table)

    def test_a_claim_gives_its_sentence_and_a_row_for_each_sample(self):
        claim = benchclaim.claim(imported(COLUMNS), rounds=1)
        self.assertTrue(claim.holds, claim)
        self.assertEqual(claim.line["id"], claim.id)
        self.assertTrue(claim.text.startswith(claim.sentence))
        self.assertIn("footprint", claim.text)
        self.assertIn("&lt;b&gt;upper", claim._repr_html_())
        self.assertNotIn("<b>upper", claim._repr_html_())
        rows = pandas.DataFrame(claim.rows())
        self.assertEqual(list(rows["clip"]), COLUMNS["key"])
        self.assertEqual(list(rows["mismatches"]), [0, 0, 0])

        evidence = Path("evidence", claim.line["body"]["files"]["clips"]["sha256"])
        evidence.unlink()
        evidence.write_text("{}")
        with self.assertRaisesRegex(benchclaim.BenchError, "is not the file"):
            claim.rows()

    def test_a_loss_is_a_result_and_a_retracted_claim_does_not_hold(self):
        won = benchclaim.claim(imported(COLUMNS), rounds=1)
        wrong = imported(COLUMNS | {"loud": ["A,B", "no", "=1+1"]}, name="wrong")
        lost = benchclaim.claim(wrong, rounds=1)
        self.assertEqual(
            [row["fault"] is None for row in lost.rows()], [True, False, True]
        )
        self.assertEqual([it.holds for it in benchclaim.read_ledger()], [True, False])
        self.assertEqual(
            [it.id for it in benchclaim.read_ledger(corpus="wrong")], [lost.id]
        )
        retract = ["ledger", "retract", won.id, "--why", "a test"]
        subprocess.run(
            [benchclaim.program(), *retract], check=True, capture_output=True
        )
        self.assertEqual([it.holds for it in benchclaim.read_ledger()], [False, False])

    def test_a_claim_that_is_not_appended_is_still_shown(self):
        claim = benchclaim.claim(imported(COLUMNS), rounds=1, no_append=True)
        self.assertIn("correctness", claim.text)
        self.assertFalse(Path("ledger.jsonl").exists())
        self.assertRaisesRegex(benchclaim.BenchError, "no_append", claim.rows)

    def test_a_changed_ledger_and_a_wrong_flag_are_errors(self):
        corpus = imported(COLUMNS)
        with self.assertRaisesRegex(benchclaim.BenchError, "--runds"):
            benchclaim.claim(corpus, runds=1)
        benchclaim.claim(corpus, rounds=1)
        ledger = Path("ledger.jsonl")
        ledger.write_text(ledger.read_text().replace("upper", "other"))
        with self.assertRaisesRegex(benchclaim.BenchError, "was changed") as raised:
            benchclaim.read_ledger()
        self.assertEqual(raised.exception.exit_code, 4)

    def test_a_race_gives_a_row_for_each_run_and_says_if_the_outputs_differ(self):
        race = benchclaim.race(
            "echo {n}", "expr {n}", runs=2, parameter_list=[("n", "1,2")]
        )
        self.assertTrue(race.agrees, race)
        self.assertIn("same output", race.sentence)
        self.assertEqual(sorted(row["n"] for row in race.rows()), [*"11112222"])
        self.assertFalse(benchclaim.race("echo a", "echo b", runs=2).agrees)

    def test_a_tool_that_imports_serve_loads_none_of_the_rest(self):
        code = "import sys; from benchclaim import serve; print(*sys.modules)"
        loaded = subprocess.check_output(
            [sys.executable, "-c", code], text=True
        ).split()
        own = sorted(name for name in loaded if name.startswith("benchclaim"))
        self.assertEqual(own, ["benchclaim", "benchclaim.adapter"])
