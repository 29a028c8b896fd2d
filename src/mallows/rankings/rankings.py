"""`Rankings`: the validated, labelled data that every analysis takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from mallows.base.checks import check_count
from mallows.base.errors import InputError
from mallows.base.phrases import counted, spell_order
from mallows.base.result import html_table
from mallows.base.types import IntArray, Label, Unranked
from mallows.rankings.building import rows_from_orders, rows_from_ranks
from mallows.rankings.labels import matched
from mallows.rankings.observations import PREVIEW_ROWS, Observations, refuse_design
from mallows.rankings.reading import Reading, source_of, with_details
from mallows.rankings.rows import Rows

if TYPE_CHECKING:
    from mallows.rankings.summary import Summary

# A spelled row names this many unranked items, and counts any more.
_MOST_NAMED_UNRANKED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Rankings(Observations):
    """Rankings of labelled items, with counts, ties, top-k lists and subsets.

    Build one with `from_orders`, `from_ranks` or `mallows.read`. ``len``, indexing and the ``to_`` methods go by
    row; `n` counts people.

    Attributes
    ----------
    items : tuple
        The labels, strings or integers.
    columns : mapping
        The file's other columns by name, each with a value for every row.
    reading : Reading or None
        How the file was read.
    design : DeclaredDesign or None
        The columns that `mallows.read` was given as `weight`, `cluster` and `strata`. Slices keep them.

    Examples
    --------
    Two people put tea first, and one ties tea with milk and leaves coffee out.

    >>> from mallows import Rankings
    >>> data = Rankings.from_orders([["tea", "coffee", "milk"], [{"tea", "milk"}]], counts=[2, 1])
    >>> len(data), data.n
    (2, 3)
    >>> data
    Rankings: 3 rankings of 3 items
      2  tea > coffee > milk
      1  milk = tea > coffee
    """

    # See `has_open_items`.
    _is_open: bool = field(default=False, kw_only=True)
    # Sentences on what was done to the rows after they were read.
    _remarks: tuple[str, ...] = field(default=(), kw_only=True)

    @classmethod
    def from_orders(
        cls,
        orders: Iterable[Iterable[Any]],
        counts: Any = None,
        *,
        items: Iterable[Label] | None = None,
        unranked: Unranked = "last",
    ) -> Self:
        """From lists of items, best first. A set inside a list is a tie.

        Parameters
        ----------
        orders : iterable of lists
            One list for each row.
        counts : sequence of int, optional
            How many people gave each list.
        items : sequence, optional
            All the items. By default, those that the lists mention.
        unranked : {"last", "absent"}
            Whether the items that a list leaves out are tied last, or were not judged.

        Returns
        -------
        Rankings
        """
        return cls(*rows_from_orders(orders, items, counts, unranked), _is_open=items is None)

    @classmethod
    def from_ranks(
        cls, table: Any, items: Iterable[Label] | None = None, counts: Any = None, *, unranked: Unranked = "last"
    ) -> Self:
        """From a table with a column for each item. Low is better, equal is tied, and nan is unranked.

        Parameters
        ----------
        table : array or data frame
            A row for each ranking.
        items : sequence, optional
            The item of each column. By default a data frame's column names, or else 0, 1, ….
        counts, unranked
            As in `from_orders`.

        Returns
        -------
        Rankings

        Examples
        --------
        >>> from mallows import Rankings
        >>> Rankings.from_ranks([[2, 3, 1]], ["a", "b", "c"]).to_orders()
        [['c', 'a', 'b']]
        """
        return cls(*rows_from_ranks(table, items, counts, unranked))

    @property
    def unranked(self) -> Unranked:
        """How the items that a row leaves out are read."""
        return "last" if self._rows.rest_last else "absent"

    @property
    def notes(self) -> tuple[str, ...]:
        """How the data was read."""
        first = spell_row(self, 0) if self.reading and len(self) else None
        return self._remarks + data_notes(self.reading, first, self._short_people(), self.n, self.unranked)

    def top(self, k: int) -> Self:
        """The top-k lists. Whole ties are kept until k items are covered, and the rest are tied last."""
        reading = self.reading
        if reading and not self._rows.is_partial:
            # Only the cut leaves items unranked, and those are known to be last.
            reading = with_details(reading, is_unranked_guessed=False)
        return replace(self, _rows=self._rows.top(check_count("k", k)), reading=reading)

    def to_orders(self) -> list[list[Label | set[Label]]]:
        """Each row as a list, best first, with a set for each tie."""
        rows = self._rows
        if len(rows.tied) or rows.is_partial:
            return [self._order(row) for row in range(len(self))]
        return np.array(self.items, dtype=object)[rows.entries].reshape(len(self), rows.size).tolist()

    def to_ranks(self) -> NDArray[Any]:
        """A column for each of `items`, from 1. Tied items share their best rank (1, 2, 2, 4).

        The table holds integers, unless it needs nan for an absent item.
        """
        ranks = self._rows.ranks()
        return ranks if self._rows.is_partial and not self._rows.rest_last else ranks.astype(np.int64)

    def to_frame(self, backend: str = "pandas") -> Any:
        """`to_ranks` as a data frame of ``"pandas"``, ``"polars"`` or ``"pyarrow"``, with `columns` and any counts."""
        table: dict[str, Any] = dict(zip(map(str, self.items), self.to_ranks().T, strict=True))
        return self._frame(table, {"count": self._rows.counts} if (self.counts != 1).any() else {}, backend)

    def _order(self, row: int) -> list[Label | set[Label]]:
        rows = self._rows
        span = slice(rows.offsets[row], rows.offsets[row + 1])
        listed = rows.entries[span]
        groups: list[list[int]] = []
        for at, item in enumerate(listed.tolist(), span.start):
            if len(rows.tied) and rows.tied[at]:
                groups[-1].append(item)
            else:
                groups.append([item])
        if rows.rest_last and len(listed) < rows.size:
            groups.append(np.delete(np.arange(rows.size), listed).tolist())
        return [self.items[group[0]] if len(group) == 1 else {self.items[at] for at in group} for group in groups]

    def _short_people(self) -> int:
        rows = self._rows
        return int(rows.counts[(rows.lengths > 0) & (rows.lengths < rows.size)].sum()) if rows.is_partial else 0

    def _preview(self) -> tuple[str, list[tuple[str, str]]]:
        title = f"{counted(self.n, 'ranking')} of {counted(len(self.items), 'item')}"
        lines = [(f"{self.counts[row]:,}", spell_row(self, row)) for row in range(min(len(self), PREVIEW_ROWS))]
        if len(self) > PREVIEW_ROWS:
            lines.append(("…", counted(len(self) - PREVIEW_ROWS, "more row")))
        return title, lines

    def __repr__(self) -> str:
        title, lines = self._preview()
        width = max((len(count) for count, _ in lines), default=0)
        return "\n".join([f"Rankings: {title}", *(f"  {count:>{width}}  {order}" for count, order in lines)])

    def _repr_html_(self) -> str:
        title, lines = self._preview()
        return html_table(("count", "order, best first"), lines, title)


def spell_row(data: Rankings, row: int) -> str:
    """A row as ``a > b = c``. Many unranked items are counted: named, they would look like part of the list."""
    rows, order = data._rows, data._order(row)
    unlisted = rows.size - int(rows.offsets[row + 1] - rows.offsets[row])
    if rows.rest_last and _MOST_NAMED_UNRANKED < unlisted < rows.size:
        return f"{spell_order(order[:-1])}, then {unlisted:,} unranked items"
    return spell_order(order)


def has_open_items(data: "Rankings | Summary") -> bool:
    """Whether its items are only those that the lists happen to mention, so that a reference may know of more."""
    return data._is_open


def rows_around(data: Rankings, center: Sequence[Label]) -> tuple[Rows, IntArray]:
    """The rows, and the place of each of their items in `center`, whose items must be the same."""
    rows = data._rows
    may_lack = data._is_open and (rows.is_partial or not rows.rest_last)
    place = matched(data.items, center, source_of(data), subset=may_lack)
    if len(place) == len(center):
        return rows, place
    return rows.renumbered(place, len(center)), np.arange(len(center))


def data_notes(reading: Reading | None, first: str | None, short: int, n: int, unranked: Unranked) -> tuple[str, ...]:
    """The sentences on how data was read. `short` of the `n` people ranked only some items."""
    notes = list(reading.notes) if reading else []
    if first is not None:
        notes.insert(1, f"The first ranking, best first, is: {first}.")
    if short:
        meaning = {
            "last": "tied last. If people were not shown them, use --unranked absent (unranked='absent')",
            "absent": "not judged, so each list is taken as a ranking of its own items alone",
        }
        notes.append(
            f"Items are left unranked in {short:,} of {counted(n, 'ranking')}. They count as {meaning[unranked]}."
        )
    return tuple(notes)


def check_rankings(data: object, name: str = "data", *, takes_design: bool = False) -> Rankings:
    """`data`, if it is a `Rankings` that holds at least one person, and has no design unless the caller takes one."""
    if not isinstance(data, Rankings):
        kind = type(data).__name__
        remedy = (
            "Use Rankings.from_orders for lists of items, best first; Rankings.from_ranks for a table with a column "
            "for each item; or mallows.read for a file or a data frame."
        )
        if kind == "Comparisons":
            remedy = "A log of pairwise judgments goes to mallows.fit or mallows.consensus."
        raise InputError(f"{name} is a {kind}, but this needs Rankings. {remedy}")
    if not data.n:
        raise InputError(f"There are no rankings in {source_of(data)}: no row has a count above 0. Give at least one.")
    if not takes_design:
        refuse_design(data)
    return data
