"""`Selection`: the rows of a table that ``where=`` keeps, and the columns that go with them wherever they are read."""

import operator
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.types import BoolArray
from mallows.formats.conditions import ORDERINGS, CellTest, Condition, parse_conditions, tests_in
from mallows.formats.layouts.layout import Layout, ParsedRows
from mallows.formats.options import ReadOptions, listed
from mallows.formats.refusal import no_columns
from mallows.formats.tables.cells import folded
from mallows.formats.tables.table import Table
from mallows.rankings.design import DesignColumns
from mallows.rankings.design_columns import as_number

# The headings under which `write` declares a design, each followed by the column's own name.
DECLARED = {"weight": "design weight: ", "cluster": "design cluster: ", "strata": "design stratum: "}
# The heading under which a file of only some rows gives, on each, how many units were drawn in its stratum.
DRAWN = "design units drawn"
_JOBS = {"weight": "sampling weights", "cluster": "sampled clusters", "strata": "strata of the sample"}
_DRAWN_JOB = "the units drawn in the stratum"
_COMPARE = dict(zip(ORDERINGS, (operator.lt, operator.le, operator.gt, operator.ge), strict=True))
# Dates in this form sort as text.
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ].*)?)?")


def with_design_marked(table: Table, options: ReadOptions) -> Table:
    """`table` with the columns of its design marked, so that no layout takes them. Flags outrank declared headings."""
    headings, declared = list(table.headings), {part: list[int]() for part in DECLARED}
    for at, heading in enumerate(headings):
        for part, start in DECLARED.items():
            if heading.name.startswith(start):
                headings[at] = replace(heading, name=heading.name.removeprefix(start), is_aside=True, job="kept aside")
                declared[part].append(at)
        if heading.name == DRAWN:
            # Other clusters or strata than those declared are other units.
            is_valid = options.cluster is None and options.strata is None
            headings[at] = replace(heading, is_aside=True, job=_DRAWN_JOB if is_valid else "kept aside")
    table = replace(table, headings=tuple(headings))
    for part, job in _JOBS.items():
        given = getattr(options, part)
        columns = declared[part] if given is None else _named(table, given)
        if len(columns) > (2 if part == "cluster" else 1):
            most = "one column or two" if part == "cluster" else "one column"
            raise InputError(f"--{part} ({part}=) takes {most}, and {table.source} would have {len(columns)}.")
        for at in columns:
            if (other := headings[at].job) in _JOBS.values():
                raise InputError(f"Column {headings[at].name!r} cannot give both {other} and {job}. Choose another.")
            headings[at] = replace(headings[at], is_aside=True, job=job)
    return replace(table, headings=tuple(headings))


def _named(table: Table, given: Any) -> list[int]:
    known = table.names(range(table.width))
    values = [given] if isinstance(given, str) else listed(given)
    names = [name for value in values for name in ([value] if value in known else listed(value))]
    return list(dict.fromkeys(table.find(name) for name in names if name in known or folded(name) != "none"))


@dataclass(frozen=True)
class Selection:
    """It can be pickled, and applied to any rows of its table.

    Attributes
    ----------
    carried : mapping
        The name of each column, by number, that the user named for another job. Chunks keep these alone.
    design : DesignColumns or None
        Which of them give the design.
    condition, wording, tested
        The filter, its text, and the number of each column that it names.
    """

    carried: Mapping[int, str] = field(default_factory=dict)
    design: DesignColumns | None = None
    condition: Condition | None = None
    wording: str = ""
    tested: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, options: ReadOptions, layout: Layout, count: int | None) -> Self:
        """For a table whose reserved columns are marked."""
        carried = {at: heading.name for at, heading in enumerate(table.headings) if heading.job}
        weight, cluster, strata = (
            tuple(name for at, name in carried.items() if table.headings[at].job == job) for job in _JOBS.values()
        )
        if count in carried and carried[count] in weight:
            raise InputError(
                f"Column {weight[0]!r} is given as both counts and weights. A count says how many people gave a row; "
                "a weight says how much of a population one person stands for. Use --count or --weight."
            )
        if any(carried.get(at) in weight for at in layout.columns):
            raise InputError(f"Column {weight[0]!r} cannot both give weights and hold the rankings. Choose another.")
        design = None
        if weight or cluster or strata:
            drawn = DRAWN if any(heading.job == _DRAWN_JOB for heading in table.headings) else None
            design = DesignColumns(next(iter(weight), None), cluster, next(iter(strata), None), drawn=drawn)
        if layout.name == "transposed" and (design or options.where):
            raise no_columns(table.source)
        others = {at: one.name for at, one in enumerate(table.headings) if at not in (*layout.columns, count)}
        wanted = options.wanted_among(list(others.values()))
        carried |= {at: name for at, name in others.items() if name in wanted}
        if not options.where:
            return cls(carried if layout.name != "transposed" else {}, design)
        condition = parse_conditions(options.where)
        tested = {test.column: table.find(test.column) for test in tests_in(condition)}
        wording = " and ".join(f"({text})" if len(options.where) > 1 else text for text in options.where)
        return cls(carried, design, condition, wording, tested)

    @property
    def columns(self) -> tuple[int, ...]:
        """All that it reads."""
        return (*self.carried, *self.tested.values())

    @property
    def remarks(self) -> tuple[str, ...]:
        """The sentence on the filter."""
        return (f"Only rows where {self.wording} are used.",) if self.condition else ()

    def is_kept(self, table: Table) -> BoolArray:
        """Whether each row passes the filter."""
        return self._holds(self.condition, table) if self.condition else np.ones(len(table), np.bool_)

    def applied(self, table: Table, count: int | None) -> tuple[Table, DesignColumns | None]:
        """The rows that pass, and the design with a record of the units that did not."""
        if self.carried:
            named = (replace(old, name=self.carried.get(at, old.name)) for at, old in enumerate(table.headings))
            table = replace(table, headings=tuple(named))
        if self.condition is None:
            return table, self.design
        is_kept = self.is_kept(table)
        skipped = Counter(table.skipped) + Counter({"left out by --where": len(table) - int(is_kept.sum())})
        design = self.design and replace(self.design, outside=self._units(table.take(~is_kept), self.design, count))
        return replace(table.take(is_kept), skipped=skipped), design

    def columns_for(self, table: Table, parsed: ParsedRows) -> dict[str, NDArray[Any]]:
        """The carried columns, with a cell for each of the `parsed` rows. Those of the design are checked."""
        if not self.carried:
            return {}
        is_listed, needed = parsed.rows.lengths > 0, self.design.names if self.design else ()
        if parsed.owners is None and parsed.columns is None:
            self._check(table, is_listed)
            return {name: table.texts(at) for at, name in self.carried.items()}
        columns = {name: cells for name, cells in (parsed.columns or {}).items() if name in self.carried.values()}
        if parsed.owners is None:
            return columns
        # A ranking takes several rows, which must agree.
        is_used = np.append(is_listed, False)[parsed.owners]
        self._check(table, is_used)
        for at, name in self.carried.items():
            if name in needed and is_used.any():
                cells, columns[name] = table.texts(at), np.full(len(is_listed), "", object)
                columns[name][parsed.owners[is_used]] = cells[is_used]
                problem = ", unlike other rows of its ranking. A ranking has one weight, one cluster and one stratum."
                table.refuse(is_used & (columns[name][parsed.owners] != cells), [at], problem)
        return columns

    def _check(self, table: Table, is_used: BoolArray) -> None:
        """Refuse the first of the used rows that lacks its weight, cluster or stratum."""
        if self.design is None:
            return
        for at, name in self.carried.items():
            if name == self.design.weight:
                weights = table.mapped([at], as_number, np.float64)[:, 0]
                problem = ", but a weight is a number of 0 or more, without thousands marks. Correct it,"
                table.refuse(is_used & ~(np.isfinite(weights) & (weights >= 0)), [at], f"{problem} or use --where.")
            elif name in self.design.unit_names:
                problem = f", but every row needs its {'stratum' if name == self.design.strata else 'cluster'}."
                table.refuse(is_used & ~table.is_filled([at])[:, 0], [at], f"{problem} Fill it in, or use --where.")

    def _units(self, table: Table, design: DesignColumns, count: int | None) -> Counter[tuple[str, ...]]:
        number = {name: at for at, name in self.carried.items()}
        people = np.ones(len(table)) if count is None else table.mapped([count], as_number, np.float64)[:, 0]
        labels = [table.texts(number[name]).tolist() for name in design.unit_names]
        units = Counter[tuple[str, ...]]()
        for size, *unit in zip(people.tolist(), *labels, strict=True):
            if all(unit) and 1 <= size < np.inf:
                units[tuple(unit)] += int(size)
        return units

    def _holds(self, condition: Condition, table: Table) -> BoolArray:
        if isinstance(condition, CellTest):
            return _passes(condition, table, self.tested[condition.column])
        parts = [self._holds(part, table) for part in condition.parts]
        return np.all(parts, axis=0) if condition.needs_all else np.any(parts, axis=0)


def _passes(test: CellTest, table: Table, column: int) -> BoolArray:
    """Text is compared without regard to capitals and spaces, and numbers by value. A blank is in no order."""
    if test.relation not in ORDERINGS:
        texts, numbers = set(map(folded, test.values)), set(map(as_number, test.values))
        is_in = table.mapped([column], lambda cell: folded(cell) in texts or _is_among(cell, numbers), np.bool_)[:, 0]
        return is_in if test.relation == "in" else ~is_in
    (value,), compare = test.values, _COMPARE[test.relation]
    is_filled = table.is_filled([column])[:, 0]
    if _ISO_DATE.fullmatch(value):
        is_date = table.mapped([column], lambda cell: bool(_ISO_DATE.fullmatch(cell.strip())), np.bool_)[:, 0]
        table.refuse(is_filled & ~is_date, [column], f", which --where cannot set against {value}. Write dates so.")
        # A cell is cut to the value's length, so that "<= 2024-05-31" takes in the whole of that day.
        bound = value.replace("T", " ")
        passes = table.mapped([column], lambda cell: compare(cell.strip().replace("T", " ")[: len(bound)], bound), bool)
        return is_date & passes[:, 0]
    if np.isnan(as_number(value)):
        raise InputError(
            f"--where cannot tell what is {test.relation} {value!r}. Give a number or a date such as 2024-05-31, or "
            "list the values: band in (a, b)."
        )
    cells = table.mapped([column], as_number, np.float64)[:, 0]
    problem = f", which --where cannot set against {value}. Correct it, or list the values: {test.column} in (a, b)."
    table.refuse(is_filled & np.isnan(cells), [column], problem)
    return compare(cells, as_number(value))


def _is_among(cell: str, numbers: set[float]) -> bool:
    """Floats cannot tell long ids apart, so those are equal only as text."""
    number = as_number(cell)
    return abs(number) < 2**53 and number in numbers
