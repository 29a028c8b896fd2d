"""`Comparisons`: a log of pairwise judgments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.phrases import counted, spell_order
from mallows.base.result import html_table
from mallows.base.types import BoolArray, FloatArray, IntArray, Label
from mallows.rankings.building import rows_from_orders
from mallows.rankings.observations import PREVIEW_ROWS, Observations, rows_of
from mallows.rankings.vote_details import (
    GRADED_SHARE,
    OUTCOME_WORDS,
    SHOWN_FIRST,
    SOURCE_LINE,
    VoteDetails,
    paired_names,
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Observations):
    """Pairwise judgments of labelled items. Build one with `from_pairs` or `mallows.read`.

    Each is taken as a look at two items of a fresh ranking of all the items, not as a ranking of two items.
    ``len`` and indexing go by row; `n` counts judgments, ties included.

    Attributes
    ----------
    items : tuple
        The labels, strings or integers.
    columns : mapping
        The file's other columns by name, such as the prompt or the judge, each with a value for every row.
    reading : Reading or None
        How the file was read.
    design : DeclaredDesign or None
        The columns that `mallows.read` was given as `weight`, `cluster` and `strata`. Slices keep them.

    Examples
    --------
    >>> from mallows import Comparisons
    >>> log = Comparisons.from_pairs([("a", "b"), ("c", "a"), {"b", "c"}], counts=[5, 2, 1])
    >>> log
    Comparisons: 8 judgments of 3 items
    >>> log[:2].n
    7
    """

    _details: VoteDetails = field(default=VoteDetails(), kw_only=True)

    @classmethod
    def from_pairs(
        cls, pairs: Iterable[Iterable[Label]], counts: Any = None, *, items: Iterable[Label] | None = None
    ) -> Self:
        """From ``(winner, loser)`` pairs. A set ``{a, b}`` is a tie.

        Parameters
        ----------
        pairs : iterable
            One pair for each row.
        counts : sequence of int, optional
            How many judgments each row stands for.
        items : sequence, optional
            All the items. By default, those that the pairs mention.

        Returns
        -------
        Comparisons
        """
        orders = [[pair] if isinstance(pair, set | frozenset) else pair for pair in pairs]
        labels, rows = rows_from_orders(orders, items, counts, "absent")
        if (wrong := np.flatnonzero(rows.lengths != 2)).size:
            raise InputError(f"Pair {wrong[0] + 1} is {orders[wrong[0]]!r}. Give (winner, loser), or a set for a tie.")
        return cls(labels, rows)

    def __getitem__(self, rows: int | slice | Sequence[int] | NDArray[Any]) -> Self:
        """The rows picked by a number, a slice, a list of numbers or a mask."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        return replace(super().__getitem__(chosen), _details=self._details.take(chosen))

    @property
    def notes(self) -> tuple[str, ...]:
        """How the data was read."""
        if not self.reading or not len(self):
            return self.reading.notes if self.reading else ()
        pair = [self.items[at] for at in pairs_of(self)[0]]
        first = spell_order([set(pair)] if ties_of(self)[0] else pair)
        return (self.reading.notes[0], f"The first judgment, winner first, is: {first}.", *self.reading.notes[1:])

    def to_frame(self, backend: str = "pandas") -> Any:
        """A data frame of ``"pandas"``, ``"polars"`` or ``"pyarrow"``.

        It holds left, right, winner (left or tie) and count, and then `columns`. Last come those of shown_first (an
        item), graded_share (of the left item) and source_line that the file told.
        """
        details = replace(self, columns={**self.columns, **detail_columns(self)})
        return details._frame(self._judgments(), {}, backend)

    def _judgments(self) -> dict[str, Any]:
        left, right = np.array(self.items, dtype=object)[pairs_of(self)].T
        winner = np.where(ties_of(self), "tie", "left").tolist()
        return {"left": left, "right": right, "winner": winner, "count": self.counts.copy()}

    def __repr__(self) -> str:
        return f"Comparisons: {counted(self.n, 'judgment')} of {counted(len(self.items), 'item')}"

    def _repr_html_(self) -> str:
        shown = self[:PREVIEW_ROWS]
        columns = shown._judgments()
        more = [("…", counted(len(self) - len(shown), "more row"), "", "")] if len(self) > len(shown) else []
        return html_table(list(columns), [*zip(*columns.values(), strict=True), *more], repr(self))


def pairs_of(log: Comparisons) -> IntArray:
    """A row of two item numbers for each judgment, the winner first."""
    return rows_of(log).entries.reshape(-1, 2)


def ties_of(log: Comparisons) -> BoolArray:
    """Whether each judgment is a tie."""
    return rows_of(log).tie_flags()[1::2]


def details_of(log: Comparisons) -> VoteDetails:
    """The sides, grades and lines together."""
    return log._details


def with_details(log: Comparisons, details: VoteDetails) -> Comparisons:
    """The same judgments with other sides, grades or lines."""
    return replace(log, _details=details)


def shown_first_of(log: Comparisons) -> BoolArray | None:
    """Whether the first item of each row of `pairs_of` was shown first. None if the file does not tell."""
    return details_of(log).shown_first


def grades_of(log: Comparisons) -> FloatArray | None:
    """The graded share, from ½ to 1, of the first item of each row of `pairs_of`. None if the log has no grades."""
    return details_of(log).grades


def lines_of(log: Comparisons) -> IntArray | None:
    """A number shared by the judgments of one line, which are not independent. None if each has a line of its own."""
    return details_of(log).lines


def paired_columns_of(log: Comparisons) -> dict[str, tuple[NDArray[Any], NDArray[Any]]]:
    """The cells of columns such as length_a and length_b, under ``"length"``, in the order of `pairs_of`.

    Those that are named for a side are given only if the log tells the sides.
    """
    outcomes = paired_names(log.columns, OUTCOME_WORDS)
    found = {stem: (log.columns[winner], log.columns[loser]) for stem, (winner, loser) in outcomes.items()}
    if (is_first := shown_first_of(log)) is not None:
        for stem, names in paired_names(log.columns).items():
            first, second = (log.columns[name] for name in names)
            found[stem] = np.where(is_first, first, second), np.where(is_first, second, first)
    return found


def detail_columns(log: Comparisons) -> dict[str, NDArray[Any]]:
    """The details that the log has, as the columns from which `read` restores them."""
    details, columns = details_of(log), {}
    if details.shown_first is not None:
        columns[SHOWN_FIRST] = np.array(log.items, object)[np.where(details.shown_first, *pairs_of(log).T)]
    if details.grades is not None:
        columns[GRADED_SHARE] = details.grades
    if details.lines is not None:
        columns[SOURCE_LINE] = details.lines
    return columns
