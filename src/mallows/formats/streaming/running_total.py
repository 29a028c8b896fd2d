"""Adding up parts of the data as they come, as rows while that is the smaller form and then as a summary."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from mallows.rankings.building import check_people
from mallows.rankings.collapsing import OUTCOMES_PER_PAIR, collapsed, is_plain
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.joining import joined
from mallows.rankings.observations import rows_of
from mallows.rankings.rankings import Rankings, has_open_items
from mallows.rankings.reading import reading_details
from mallows.rankings.summary import TABLE_LIMIT, Summary, merged
from mallows.rankings.unused_design import suspect_names

Part: TypeAlias = Rankings | Comparisons | Summary
# A summary has a few tables of 8-byte counts, and a row has 1 or 2 bytes for each entry.
_ENTRIES_PER_PAIR = 4
# Rows with a column that looks like weights or clusters are kept up to this number, to see whether it matters.
_MOST_SUSPECT_ROWS = 200_000


def has_design_columns(data: Part) -> bool:
    """Whether it was read with weights, clusters or strata. Its errors then need its rows, and no summary will do."""
    return bool(reading_details(data.reading).design)


@dataclass(frozen=True)
class ReadRequest:
    """What is wanted of rankings: their `top` places only, and whether the `rows` themselves."""

    top: int | None = None
    rows: bool = False
    # Whether a log keeps only the columns that the options want, and without any has its votes counted up.
    collapses_votes: bool = False
    # Whether rows are kept, within reason, if they have a column that looks like weights or clusters.
    checks_design: bool = False

    def needs_rows(self, data: Rankings, rows: int) -> bool:
        """Whether so many `rows` with the columns of `data` must not give way to a summary."""
        is_suspect = self.checks_design and rows <= _MOST_SUSPECT_ROWS and bool(suspect_names(data.columns))
        return is_suspect or has_design_columns(data)

    def cut(self, data: Rankings | Comparisons) -> Rankings | Comparisons:
        """`data`, cut at `top`."""
        return data.top(self.top) if self.top is not None and isinstance(data, Rankings) else data

    def smaller(self, data: Rankings | Comparisons) -> Part:
        """`data` in the smaller form that will do."""
        if isinstance(data, Comparisons):
            return collapsed(data) if self.collapses_votes else data
        is_summed = self.is_summed(len(rows_of(data).entries) + len(data), len(data.items))
        return Summary.of(data) if is_summed and not self.needs_rows(data, len(data)) else data

    def is_summed(self, entries: int, items: int) -> bool:
        """Whether rows of this size give way to their summary."""
        return not self.rows and items <= TABLE_LIMIT and entries > _ENTRIES_PER_PAIR * items**2


class RunningTotal:
    """Parts in their order, over the items of all. They are all rankings, or all pairwise judgments."""

    def __init__(self, request: ReadRequest) -> None:
        self.n = 0
        self._request = request
        self._summary: Summary | None = None
        self._waiting: list[Any] = []
        self._entries = 0
        self._labels: set[str] = set()
        self._kinds: set[type] = set()
        self._is_open = True

    def add(self, part: Part) -> None:
        """Put `part` after the others."""
        self.n += part.n
        check_people(self.n, part.reading.source if part.reading else None)
        self._labels.update(map(str, part.items))
        self._kinds.update(map(type, part.items))
        self._is_open &= isinstance(part, Comparisons) or has_open_items(part)
        if isinstance(part, Summary):
            self._sum_waiting()
            self._sum(part)
            return
        self._waiting.append(part)
        self._entries += len(rows_of(part).entries) + len(part)
        if isinstance(part, Comparisons) and self._request.collapses_votes and is_plain(part):
            self._collapse_waiting()
        is_past_summary = self._summary is not None and len(self._labels) > TABLE_LIMIT
        is_large = len(self._waiting) > 1 and self._request.is_summed(self._entries, len(self._labels))
        if isinstance(part, Rankings) and (is_large or is_past_summary):
            rows = sum(map(len, self._waiting)) if self._summary is None else _MOST_SUSPECT_ROWS + 1
            if not self._request.needs_rows(part, rows):
                self._sum_waiting()

    def _collapse_waiting(self) -> None:
        # Waiting for twice the rows that can be left means that each is counted about twice at most.
        is_long = sum(map(len, self._waiting)) > 2 * OUTCOMES_PER_PAIR * len(self._labels) ** 2
        if is_long and all(map(is_plain, self._waiting)):
            self._waiting = [collapsed(joined(self._waiting))]

    def _sum(self, summary: Summary) -> None:
        self._summary = summary if self._summary is None else merged(self._summary, summary)

    def _sum_waiting(self) -> None:
        if self._waiting:
            self._sum(Summary.of(joined(self._waiting)))
            self._waiting, self._entries = [], 0

    def total(self) -> Part | None:
        """All the parts as one, or None if there are none."""
        if self._summary is not None:
            self._sum_waiting()
        total: Any = joined(self._waiting) if len(self._waiting) > 1 else next(iter(self._waiting), self._summary)
        if len(self._kinds) > 1:
            # Labels are integers only where all of them are.
            total = replace(total, items=tuple(map(str, total.items)))
        return replace(total, _is_open=self._is_open) if isinstance(total, Rankings | Summary) else total
