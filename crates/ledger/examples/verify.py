"""Check a ledger's ids, ancestry and signatures by docs/ledger.md alone, with no code of bench.

Usage: verify.py LEDGER. It needs ssh-keygen, and does not judge verdicts.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any


def number(value: float) -> str:
    """Write a number as JavaScript does."""
    if 2**53 < abs(value) < 1e21 or (isinstance(value, int) and abs(value) > 2**53):
        raise ValueError(f"{value} is beyond 2^53")
    digits = Decimal(repr(value or 0)).normalize()
    return format(digits, "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")


def canonical(value: Any) -> str:
    """Write a value in the form of RFC 8785."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return (
            "{"
            + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in keys)
            + "}"
        )
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return number(value)
    return json.dumps(value, ensure_ascii=False)


def unique(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object, refusing a repeated key."""
    if len(dict(members)) < len(members):
        raise ValueError("a key is repeated")
    return dict(members)


def check(line: dict[str, Any]) -> None:
    """Check the id and signatures of a line, and of any line that it imports."""
    body = line["body"]
    if line["id"] != "sha256:" + hashlib.sha256(canonical(body).encode()).hexdigest():
        raise ValueError(f"{line['id']} does not match its body")
    for signature in line["sigs"]:
        with tempfile.NamedTemporaryFile("w") as file:
            print(signature, end="", file=file, flush=True)
            command = [
                "ssh-keygen",
                "-Y",
                "check-novalidate",
                "-n",
                "bench-ledger",
                "-s",
                file.name,
            ]
            subprocess.run(
                command, input=line["id"].encode(), capture_output=True, check=True
            )
    if body["kind"] == "import" and body["from"] == "bench":
        check(body["line"])


def main() -> None:
    """Check the ledger that is named, and print how many lines it has."""
    texts = Path(sys.argv[1]).read_text(encoding="utf-8").split("\n")
    lines = [
        json.loads(text, object_pairs_hook=unique) for text in texts if text.strip()
    ]
    ids = {line["id"] for line in lines}
    for line in lines:
        check(line)
        if not ids.issuperset(line["body"]["parents"]):
            raise ValueError(f"a parent of {line['id']} is gone")
    print(f"{len(ids)} lines are intact")


if __name__ == "__main__":
    main()
