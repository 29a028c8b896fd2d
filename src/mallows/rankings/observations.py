"""What rankings and pairwise logs share: labelled items, rows with counts, other columns, and a sampling design.

The functions under the class are how the rest of the package looks inside it. They are not methods, so that users
see only what is promised to them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.result import make_frame
from mallows.base.types import FloatArray, IntArray, Label
from mallows.rankings.design import DeclaredDesign, SamplingDesign
from mallows.rankings.reading import Reading, source_of
from mallows.rankings.rows import Rows

# How many rows a `repr` or a notebook shows.
PREVIEW_ROWS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Observations:
    """The base of `Rankings` and `Comparisons`, whose docstrings describe the attributes."""

    items: tuple[Label, ...]
    _rows: Rows
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict, kw_only=True)
    reading: Reading | None = field(default=None, kw_only=True)
    _design: SamplingDesign | None = field(default=None, kw_only=True)

    @property
    def design(self) -> DeclaredDesign | None:
        """The columns of its `weight`, `cluster` and `strata`, and their `description`. None if it has none."""
        design = self._design
        return DeclaredDesign(design.weight, design.cluster, design.strata, design.description) if design else None

    @property
    def counts(self) -> IntArray:
        """How many people gave each row."""
        view = self._rows.counts.view()
        view.flags.writeable = False
        return view

    @property
    def n(self) -> int:
        """The sum of `counts`: the number of people, or of judgments."""
        return self._rows.n

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: int | slice | Sequence[int] | NDArray[Any]) -> Self:
        """The rows picked by a number, a slice, a list of numbers or a mask."""
        if isinstance(rows, slice):
            chosen = np.arange(*rows.indices(len(self)))
        elif isinstance(rows, int | np.integer):
            chosen = np.array([range(len(self))[rows]])
        else:
            chosen = np.arange(len(self))[rows]
        columns = {name: values[chosen] for name, values in self.columns.items()}
        design = self._design.take(chosen) if self._design else None
        return replace(self, _rows=self._rows.take(chosen), columns=columns, _design=design)

    def _frame(self, table: dict[str, Any], further: Mapping[str, Any], backend: str) -> Any:
        """`table`, then `further` and `columns`. A name that is already taken gains an underscore."""
        for name, values in [*further.items(), *self.columns.items()]:
            while name in table:
                name += "_"
            table[name] = values
        return make_frame(table, backend)


Observed = TypeVar("Observed", bound=Observations)


def rows_of(data: Observations) -> Rows:
    """The rows as arrays, in which item i is ``data.items[i]``."""
    return data._rows


def with_counts(data: Observed, counts: IntArray) -> Observed:
    """The same rows, given by other numbers of people."""
    return replace(data, _rows=replace(data._rows, counts=counts))


def under_design(data: Observed, design: SamplingDesign | None) -> Observed:
    """The same rows, as drawn by `design`, or else as a simple random sample."""
    return replace(data, _design=design)


def design_in(data: object) -> SamplingDesign | None:
    """The design of rows that have one. A summary never does."""
    return data._design if isinstance(data, Observations) else None


def design_of(data: Observations) -> SamplingDesign:
    """Its design, or that of a simple random sample if it has none."""
    return data._design or SamplingDesign.simple(data.n)


def row_weights(data: Observations) -> FloatArray:
    """What each row adds to an estimate: its count times its weight. They sum to `n`, but are no numbers of people."""
    return design_of(data).person_weights(data.counts) * data.counts


def refuse_design(data: object, analysis: str = "This analysis") -> None:
    """Stop an analysis that takes every row as an independent person of equal weight from ignoring a design."""
    if isinstance(data, Observations) and data.design:
        raise InputError(
            f"{analysis} needs independent rows of equal weight, but {source_of(data)} has {data.design.description}. "
            "Use `mallows table` (mallows.table), `mallows rate` (mallows.rate) or `mallows fit` (mallows.fit, with "
            "Kendall's distance), which allow for them. So do `mallows compare` and `mallows bias --baseline`."
        )


def is_blank(cell: Any) -> bool:
    """Whether a cell of one of its `columns` holds nothing."""
    return cell is None or cell == "" or bool(cell != cell)  # Only nan differs from itself.


def column_name(data: Observations, column: str, purpose: str) -> str:
    """Which of its `columns` is meant by a name that may differ in capitals and spaces. It is wanted for `purpose`."""
    names = [name for name in data.columns if name == column] or [
        name for name in data.columns if name.strip().casefold() == str(column).strip().casefold()
    ]
    if len(names) != 1:
        choice = f"Choose among {listing(data.columns, most=30)}" if data.columns else "It has no other columns"
        raise InputError(f"There is no column {column!r} {purpose} in {source_of(data)}. {choice}.")
    return names[0]


def column_of(data: Observations, column: str, purpose: str) -> list[Any]:
    """The cells of the column that `column_name` finds."""
    return data.columns[column_name(data, column, purpose)].tolist()


def groups_of(data: Observed, column: str) -> dict[Any, Observed]:
    """The rows for each value of one of its `columns`, in order of first appearance. Blank cells fall under None."""
    if not isinstance(column, str):
        raise InputError(
            f"by is a {type(column).__name__}. Give the name of a column, or split the rows yourself: data[mask]."
        )
    members: dict[Any, list[int]] = {}
    for row, value in enumerate(column_of(data, column, "to group by")):
        members.setdefault(None if is_blank(value) else value, []).append(row)
    return {value: data[rows] for value, rows in members.items()}
