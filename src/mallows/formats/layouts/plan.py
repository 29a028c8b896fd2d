"""`ReadPlan`: all that reading decides from the head of a table, and how it is applied to any of its rows."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.base.types import BoolArray, IntArray, Unranked
from mallows.formats.layouts.layout import Layout, ParsedRows
from mallows.formats.layouts.lists import BLANK
from mallows.formats.layouts.selection import Selection
from mallows.formats.tables.cells import parse_count
from mallows.formats.tables.qualtrics_status import StatusFields
from mallows.formats.tables.table import Table
from mallows.rankings.building import MAX_PEOPLE, check_people
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import Reading, ReadingDetails


@dataclass(frozen=True)
class ReadPlan:
    """A layout, the column of counts if there is one, and what an unranked item means. It can be pickled."""

    layout: Layout
    count: int | None
    unranked: Unranked
    remarks: tuple[str, ...] = ()
    # For a table without a header, the columns that its head fills. Nothing says what a cell past them is.
    width: int | None = None
    # As in `Reading`.
    roles: tuple[tuple[str, str], ...] = ()
    evidence: str = ""
    leading: tuple[tuple[int, str, str], ...] = ()
    status: StatusFields = field(default_factory=lambda: StatusFields({}))
    selection: Selection = field(default_factory=Selection)
    is_unranked_guessed: bool = False
    # Whether a row that ranks nothing is kept, as an empty list.
    keeps_empty: bool = False

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns that are read: those of the rankings and their counts, of other jobs, and of a row's status."""
        return tuple(dict.fromkeys((*self._own_columns, *self.selection.columns, *self.status.fields)))

    @property
    def _own_columns(self) -> tuple[int, ...]:
        return self.layout.columns + (() if self.count is None else (self.count,))

    @property
    def is_rowwise(self) -> bool:
        """Whether each row stands alone, so that a table may be cut anywhere."""
        return self.layout.name not in ("long", "best-worst-long", "trec", "transposed", "wins")

    def apply(self, table: Table, *, keep_columns: bool = True) -> Rankings | Comparisons:
        """The rankings in `table`, which may be none. The counts of rows skipped and repaired add up over parts."""
        if self.width is not None and (unseen := range(self.width, table.width)):
            problem = (
                f", past the {counted(self.width, 'column')} that the first rows fill. Add a header that names all."
            )
            table.refuse(table.is_filled(unseen), unseen, problem)
        table, design = self.selection.applied(table, self.count)
        table = self.layout.unfolded(table)
        parsed = self.layout.parse(table)
        if parsed.sources is not None:
            table = table.take(parsed.sources)
        is_pairs = self.layout.is_log
        is_kept = (parsed.rows.lengths > 0) | (self.keeps_empty and not is_pairs)
        rows = replace(parsed.rows, rest_last=self.unranked == "last" and not is_pairs)
        if self.count is not None:
            rows = replace(rows, counts=self._counts(table, parsed, self.count, is_kept))
        skipped = Counter(table.skipped) + Counter(parsed.skipped)
        if not is_kept.all():
            rows = rows.take(np.flatnonzero(is_kept))
            # Long tables and logs have given their own reasons.
            if parsed.owners is None and not is_pairs:
                skipped[BLANK] += len(is_kept) - len(rows) - sum(parsed.skipped.values())
        reading = Reading(
            source=table.source,
            layout=self.layout.name,
            description=self.layout.description,
            skipped=dict(sorted((+skipped).items())),
            repaired=dict(sorted((Counter(table.repaired) + Counter(parsed.repaired)).items())),
            remarks=(*table.remarks, *self.layout.remarks, *parsed.remarks, *self.remarks),
            doubtful=self._doubtful(table, parsed),
            _details=ReadingDetails(
                roles=self.roles,
                evidence=self.evidence,
                leading=self.leading,
                design=design,
                is_unranked_guessed=self.is_unranked_guessed,
            ),
        )
        others: dict[str, NDArray[Any]] = {}
        if keep_columns:
            others = self._others(table) if parsed.columns is None else dict(parsed.columns)
        others = {**others, **self.selection.columns_for(table, parsed)}
        columns = {name: values[is_kept] for name, values in others.items()}
        if is_pairs:
            return Comparisons(parsed.items, rows, columns=columns, reading=reading, _details=parsed.details)
        return Rankings(parsed.items, rows, columns=columns, reading=reading, _is_open=self.layout.is_open)

    def no_rankings(self, source: str, *, has_rows: bool) -> InputError:
        """The refusal of a table in which this plan found nobody."""
        cause = "every count is 0" if has_rows else "no row ranks an item"
        if self.selection.wording and not has_rows:
            return InputError(f"No row of {source} where {self.selection.wording} holds a ranking. Check the filter.")
        return InputError(
            f"There are no rankings in {source}, read as {self.layout.description}: {cause}. Give at least one."
        )

    def _doubtful(self, table: Table, parsed: ParsedRows) -> dict[str, int]:
        """How many of the rows that were used the survey tool marks, by reason."""
        is_used = parsed.rows.lengths > 0
        if parsed.owners is not None:
            is_used = np.append(is_used, False)[parsed.owners]
        marked = self.status.marked(table) if len(is_used) == len(table) else {}
        return {reason: rows for reason in sorted(marked) if (rows := int((marked[reason] & is_used).sum()))}

    def _counts(self, table: Table, parsed: ParsedRows, column: int, is_kept: BoolArray) -> IntArray:
        counts = table.mapped([column], parse_count, np.float64)[:, 0]
        owners = np.arange(len(table)) if parsed.owners is None else parsed.owners
        is_used = np.append(is_kept, False)[owners]
        table.refuse(
            is_used & ~((counts >= 0) & (counts <= MAX_PEOPLE) & (counts == np.floor(counts))),
            [column],
            f", but a count is a whole number from 0 to {MAX_PEOPLE:,}, without a point. Correct it, or use "
            "--count none if this column does not count people.",
            {"count": "none"},
        )
        whole = np.zeros(len(parsed.rows), np.int64)
        whole[owners[is_used]] = counts[is_used]
        if parsed.owners is not None and is_used.any():
            problem = ", unlike other rows of its ranking. Use --count none if this column does not count people."
            table.refuse(is_used & (whole[owners] != counts), [column], problem)
        check_people(whole.sum(dtype=np.float64), table.source)
        return whole

    def _others(self, table: Table) -> dict[str, NDArray[Any]]:
        others: dict[str, NDArray[Any]] = {}
        for at in sorted(set(range(table.width)) - set(self._own_columns)):
            name, cells = table.headings[at].name, table.texts(at)
            if name or cells.any():
                others[f"{name or 'column'} {at + 1}" if not name or name in others else name] = cells
        return others
