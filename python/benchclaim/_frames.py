"""Saves a data frame as a table that `bench` reads. No library of frames is imported for it."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ._program import BenchError


def save(frame: Any, columns: Collection[str], folder: Path) -> Path:
    """Writes the named columns of `frame` to a file in `folder`, and gives its path."""
    rows = [_chosen(row, columns) for row in _rows(frame)]
    try:
        path = folder / "frame.jsonl"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    except TypeError:
        # Bytes are the only plain values that JSON cannot hold.
        try:
            import pyarrow.parquet
        except ImportError:
            raise BenchError(
                "a column holds bytes; install pyarrow to import it"
            ) from None
        path = folder / "frame.parquet"
        parquet: Any = pyarrow.parquet
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


def _rows(frame: Any) -> Iterable[Mapping[object, object]]:
    if hasattr(frame, "itertuples"):
        # In pandas a missing value has several forms.
        plain = frame.astype(object).where(frame.notna(), None)
        return (
            dict(zip(frame.columns, row))
            for row in plain.itertuples(index=False, name=None)
        )
    for method in ("to_dicts", "to_pylist"):
        if hasattr(frame, method):
            return list(getattr(frame, method)())
    return _of_columns(frame) if isinstance(frame, Mapping) else frame


def _of_columns(
    columns: Mapping[object, Iterable[object]],
) -> Iterator[dict[object, object]]:
    return (dict(zip(columns, row)) for row in zip(*columns.values(), strict=True))


def _chosen(
    row: Mapping[object, object], columns: Collection[str]
) -> dict[str, object]:
    if not isinstance(row, Mapping):
        raise TypeError(
            "a table is a path, a data frame, or rows that are dictionaries"
        )
    cells = {str(name): value for name, value in row.items()}
    for name in columns:
        if name not in cells:
            raise BenchError(
                f"the table has no column {name!r}; give one of {list(cells)}"
            )
    return {name: _plain(cells[name]) for name in columns}


def _plain(value: object) -> object:
    """`value` in Python's own types, with None for what is no number, and dates or the like as text."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if type(value).__str__ is object.__str__:
        kind = type(value).__name__
        raise BenchError(
            f"a cell holds an object of the type {kind}; give its bytes, or the name of its file"
        )
    return str(value)
