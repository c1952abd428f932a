"""Finds and runs the `bench` program."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import TypeGuard

Location = str | os.PathLike[str]
Word = Location | int | float
Flag = Word | bool | Sequence[Word | Sequence[Word]] | Mapping[str, object] | None


class BenchError(Exception):
    """`bench` could not do its job. A claim that does not hold is a result, and no error."""

    def __init__(self, message: str, exit_code: int = 2) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def program() -> Path:
    """The `bench` that came with this package, or else the one on `PATH`."""
    try:
        installed = metadata.files("benchclaim") or []
    except metadata.PackageNotFoundError:
        installed = []
    own = (
        Path(file.locate()) for file in installed if file.name in ("bench", "bench.exe")
    )
    found = next((path for path in own if path.is_file()), None) or shutil.which(
        "bench"
    )
    if found is None:
        raise BenchError(
            "there is no `bench` program; install the wheel, or put one on PATH"
        )
    return Path(found).resolve()


def environment() -> dict[str, str]:
    """This process's variables, such that a tool's `python3` is the Python that runs this.

    A notebook's kernel is often started without its environment's programs on `PATH`.
    """
    own, path = os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)
    first = shutil.which("python3")
    if own and (first is None or os.path.dirname(first) != own):
        path = own + os.pathsep + path
    return {**os.environ, "PATH": path}


def plain_list(value: object) -> object:
    """An array of NumPy or an index of pandas as a list, and NumPy's numbers as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def words_of(flags: Mapping[str, object]) -> list[str]:
    """Keyword arguments as flags. A value is joined to its flag, so it can never be read as one."""
    words = []
    for key, given in flags.items():
        value = plain_list(given)
        flag = "--" + key.rstrip("_").replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, Mapping):
            words += [
                f"{flag}={name}={_setting(key, it)}" for name, it in value.items()
            ]
        elif value is not None and value is not False:
            for one in value if _is_list(value) else [value]:
                words += (
                    [flag, *map(_text, one)]
                    if _is_list(one)
                    else [f"{flag}={_text(one)}"]
                )
    return words


def _is_list(value: object) -> TypeGuard[Sequence[object]]:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _text(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def _setting(key: str, value: object) -> str:
    # A task's option is read as JSON, where the text "1" and the number 1 differ.
    return json.dumps(value, default=_for_json) if key == "option" else _text(value)


def _for_json(value: object) -> object:
    return plain_list(value) if hasattr(value, "tolist") else _text(value)


def run(
    arguments: Sequence[str],
    *,
    results: Collection[int] = (0,),
    quiet: bool = False,
    unsaid: str | None = None,
) -> tuple[int, str]:
    """Runs `bench`, and gives its exit code, which must be among `results`, and its output.

    Unless it is `quiet`, its progress and warnings go to `sys.stderr`, which a notebook shows.
    The line `unsaid` is left out.
    """
    variables = environment()
    variables.pop("CLICOLOR_FORCE", None)
    if quiet:
        variables.pop("GITHUB_STEP_SUMMARY", None)
    said: list[str] = []
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env=variables,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                for line in process.stderr or ():
                    if quiet or said or line.startswith("error"):
                        said.append(line)
                    elif line.rstrip("\n") != unsaid:
                        sys.stderr.write(line)
            except BaseException:
                # It then ends its tools, and records the run as interrupted.
                process.terminate()
                process.communicate()
                raise
        output.seek(0)
        printed = output.read().decode("utf-8", "replace")
    code, message = process.returncode, "".join(said).strip().removeprefix("error: ")
    if code not in results:
        raise BenchError(
            message or printed.strip() or f"bench exited with {code}", code
        )
    if not quiet:
        sys.stderr.writelines(said)
    return code, printed
