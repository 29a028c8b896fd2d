"""The shape that all results share."""

import dataclasses
import html
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from mallows.base.doubt import Advice, Doubt, doubts_among
from mallows.base.extras import require
from mallows.base.phrases import isolated, printable

_T = TypeVar("_T")
# A `repr` shows this many values of a list, and a notebook this many rows of a result's main table.
_SHOWN, _MOST_ROWS = 12, 50


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,))
def result(cls: type[_T]) -> type[_T]:
    """Declare a subclass of `Result`: frozen, built by keyword, and with the `repr` of `Result`."""
    return dataclass(frozen=True, kw_only=True, repr=False)(cls)


def plain(value: Any) -> Any:
    """`value` as strict JSON data. A number that is not finite becomes None."""
    if isinstance(value, Advice):
        return str(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return {name: plain(inner) for name, inner in _public_fields(value).items()}
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, set | frozenset):
        return [plain(inner) for inner in sorted(value, key=str)]
    if isinstance(value, Sequence):
        return [plain(inner) for inner in value]
    return value


def html_table(header: Sequence[object], rows: Sequence[Sequence[object]], caption: str = "") -> str:
    """A table for a notebook, with every cell escaped."""

    def line(tag: str, cells: Sequence[object]) -> str:
        inner = "".join(
            f'<{tag} style="text-align:left">{html.escape(isolated(printable(cell)))}</{tag}>' for cell in cells
        )
        return f"<tr>{inner}</tr>"

    head = f"<thead>{line('th', header)}</thead>" if header else ""
    body = "".join(line("td", row) for row in rows)
    title = f'<caption style="caption-side:top;text-align:left;font-weight:bold">{html.escape(caption)}</caption>'
    # The class names keep a notebook from typesetting labels that hold dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore">{title}{head}<tbody>{body}</tbody></table>'


def _records_html(name: str, records: Sequence[Any], most: int) -> str:
    columns = _columns_of(records[:most])
    rows = [[_brief(cell) for cell in row] for row in zip(*columns.values(), strict=True)]
    more = f"the first {most} of {len(records):,} rows" if len(records) > most else ""
    return html_table(list(columns), rows, ": ".join(filter(None, (name, more))))


def _columns_of(records: Sequence[Any]) -> dict[str, list[Any]]:
    rows = [row if isinstance(row, Mapping) else _public_fields(row) for row in records]
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def _first_cells(records: Sequence[Any]) -> list[Any]:
    return next(iter(_columns_of(records[:_SHOWN]).values()), [])


def _public_fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}


def _brief(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, Result):
        return f"{type(value).__name__}(…)"
    if isinstance(value, np.ndarray):
        return _brief(value.tolist()) if value.ndim < 2 else f"array of shape {value.shape}"
    if dataclasses.is_dataclass(value) and not hasattr(value, "to_dict"):
        return "(" + ", ".join(f"{name}={_brief(inner)}" for name, inner in _public_fields(value).items()) + ")"
    if isinstance(value, set | frozenset):
        return "{" + _brief(sorted(value, key=str))[1:-1] + "}"
    if isinstance(value, tuple | list):
        most = 3 if value and dataclasses.is_dataclass(value[0]) else _SHOWN
        more = [f"… {len(value) - most:,} more"] if len(value) > most else []
        return "[" + ", ".join([*map(_brief, value[:most]), *more]) + "]"
    return printable(value)


@result
class Result:
    """What every analysis returns.

    Attributes
    ----------
    method : str
        How the answer was found. An approximate method says so here.
    notes : tuple of str
        What a careful reader should know: caveats first, then how the data was read.
    doubts : tuple of str
        The notes that could change the answer. Each also has a `kind`, and the `command` that settles it or None.
    """

    method: str
    notes: tuple[str, ...] = ()

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """The notes that could change the answer."""
        return doubts_among(self.notes)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data."""
        fields = {name: plain(value) for name, value in self._fields().items()}
        return fields | {"doubts": [doubt.to_dict() for doubt in self.doubts]}

    def _fields(self) -> dict[str, Any]:
        fields = _public_fields(self)
        shared = {name: fields.pop(name) for name in ("method", "notes")}
        return fields | shared

    def _lines(self) -> list[tuple[str, str]]:
        lines = [(name, _brief(value)) for name, value in self._fields().items() if name != "notes"]
        doubts = [("doubt", printable(doubt)) for doubt in self.doubts]
        return doubts + lines + [("note", printable(note)) for note in self.notes if note not in self.doubts]

    def __repr__(self) -> str:
        lines = self._lines()
        width = max(len(name) for name, _ in lines)
        return "\n".join([type(self).__name__, *(f"  {name:<{width}}  {text}" for name, text in lines)])

    def _records(self) -> Sequence[Any]:
        """The rows of its main table, if it has one, as dataclasses or as mappings with the same keys."""
        return ()

    def _repr_html_(self) -> str:
        """The single values, the main table, any other field that is a table, and the notes."""
        fields, lines, main = self._fields(), dict(self._lines()), self._records()
        tables = {
            name: value
            for name, value in fields.items()
            if name in lines and isinstance(value, tuple) and value and dataclasses.is_dataclass(value[0])
        }
        values = [line for line in self._lines() if line[0] not in {*tables, "note"} and line[1] != "[]"]
        parts = [html_table((), values, type(self).__name__)]
        if main:
            own = next((name for name, rows in tables.items() if _first_cells(rows) == _first_cells(main)), "")
            tables.pop(own, None)
            parts.append(_records_html(own, main, _MOST_ROWS))
        parts += [_records_html(name, rows, _SHOWN) for name, rows in tables.items()]
        if notes := [(note,) for note in self.notes if note not in self.doubts]:
            parts.append(html_table((), notes, "notes"))
        return "".join(parts)


@result
class TabularResult(Result):
    """A result whose detail is one table: a row for each item, pair or part."""

    def _records(self) -> Sequence[Any]:
        raise NotImplementedError

    def _columns(self) -> dict[str, list[Any]]:
        return _columns_of(self._records())

    def to_frame(self, backend: str = "pandas") -> Any:
        """The table as a data frame of ``"pandas"``, ``"polars"`` or ``"pyarrow"``."""
        return make_frame(self._columns(), backend)


def _one_type(column: Any) -> Any:
    """Polars and Arrow hold one type in a column, so labels that mix numbers with text all become text."""
    if isinstance(column, np.ndarray) and column.dtype != object:
        return column
    cells = [list(cell) if isinstance(cell, tuple) else cell for cell in column]
    kinds = {type(inner) for cell in cells for inner in (cell if isinstance(cell, list) else [cell])} - {type(None)}
    if len(kinds) < 2:
        return cells
    kind = float if all(issubclass(one, int | float) for one in kinds) else str
    return [list(map(kind, cell)) if isinstance(cell, list) else None if cell is None else kind(cell) for cell in cells]


def make_frame(columns: Mapping[str, Any], backend: str) -> Any:
    """A data frame of the named library."""
    import narwhals

    from mallows.base.checks import check_choice

    check_choice("backend", backend, ("pandas", "polars", "pyarrow"))
    table = {name: _one_type(column) for name, column in columns.items()}
    return narwhals.from_dict(table, backend=require(backend, "A data frame")).to_native()
