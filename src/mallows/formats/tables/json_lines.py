"""JSON Lines, or one JSON array, as a table: a list is a row of one cell, and an object's keys are columns."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mallows.base.errors import InputError
from mallows.formats.limits import check_cells
from mallows.formats.tables.cells import cell_text, folded
from mallows.formats.tables.table import Heading, Table


def json_table(text: str, source: str, first: int = 1) -> Table:
    """The records of `text`, whose lines are numbered from `first`, under their keys."""
    text = _without_comments(text)
    array = _one_array(text)
    records = _lines(text, source, first) if array is None else enumerate(array, 1)
    unit = "line" if array is None else "record"
    columns: dict[str, int] = {}
    names: dict[str, str] = {}
    numbers: list[int] = []
    untyped: set[int] = set()

    def rows() -> Iterator[list[str]]:
        for number, record in records:
            if type(record) is _Line and len(columns) == 1 and "ranking" in columns:
                numbers.append(number)
                yield [record]
                continue
            row = [""] * len(columns)
            for key, value in _fields(record, f"{source}, {unit} {number:,}"):
                if key not in columns:
                    # "Winner" on one line and "winner" on the next are one column.
                    twin = names.setdefault(folded(key), key)
                    is_twin = twin != key and isinstance(record, dict) and twin not in record and "[" not in key
                    columns[key] = columns[twin] if is_twin else len(row)
                    row.append("")
                row[columns[key]] = cell_text(value)
                if type(value) is not int and value is not None:
                    untyped.add(columns[key])
            numbers.append(number)
            check_cells(len(numbers), len(row), source)
            yield row

    try:
        table = Table.from_rows(source, rows())
    except RecursionError:
        raise InputError(f"{source} nests lists too deeply. Write a tie as one list inside the ranking.") from None
    if not columns:
        raise InputError(f'{source} holds no rankings. Write each on a line, best first: ["b", "a", "c"].')
    used = {at: key for key, at in reversed(columns.items())}
    kept = sorted(used)
    return replace(
        table,
        codes=table.codes[:, kept],
        numbers=np.array(numbers),
        unit=unit,
        widths=None,
        headings=tuple(Heading(used[at]) for at in kept),
        integers=frozenset(new for new, at in enumerate(kept) if at not in untyped),
    )


def json_records(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """The records of `text` as they are, each with the number of its line, or of its place in one array."""
    text = _without_comments(text)
    array = _one_array(text)
    records = _lines(text, source, 1) if array is None else enumerate(array, 1)
    return ((number, json.loads(record) if type(record) is _Line else record) for number, record in records)


def _without_comments(text: str) -> str:
    return re.sub(r"\n(?:```|//|#).*", "\n", "\n" + text)[1:]


def _one_array(text: str) -> list[Any] | None:
    """The records, if the whole text is one array of them. On a single line, ``[["a", "b"], ["b", "a"]]`` is."""
    if not re.match(r"\s*\[\s*[\[{]", text):
        return None
    try:
        records = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not all(isinstance(record, list | dict) for record in records):
        return None
    if "\n" not in text.strip() and all(isinstance(record, list) for record in records):
        # Lists that share no item are the ties of one ranking.
        members = [cell_text(member) for record in records for member in record]
        return records if len(set(members)) < len(members) else None
    return records


def _lines(text: str, source: str, first: int) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), first):
        if line := line.strip().removesuffix(","):
            try:
                record = json.loads(line)
            except ValueError as error:
                raise InputError(
                    f"{source}, line {number:,} is not JSON ({getattr(error, 'msg', 'a number is too long')}): "
                    f"{line[:60]!r}. Put one whole list or object on each line."
                ) from None
            yield number, _Line(line) if isinstance(record, list) else record


class _Line(str):
    """A list that is already in JSON, which spares writing it again."""


def _fields(record: Any, where: str) -> Iterator[tuple[str, Any]]:
    if isinstance(record, _Line | list):
        yield "ranking", str(record) if isinstance(record, str) else record
    elif isinstance(record, dict):
        for key, value in record.items():
            if isinstance(value, dict) and all(type(rank) in (int, float, type(None)) for rank in value.values()):
                yield from ((f"{key} [{item}]", rank) for item, rank in value.items())
            else:
                yield key, value
    elif record is not None:
        raise InputError(f"{where} is {cell_text(record)[:60]!r}. Give a list of items, best first, or an object.")
