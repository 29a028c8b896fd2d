"""A long log of independent votes as one row for each distinct outcome, with its count."""

import numpy as np

from mallows.rankings.comparisons import Comparisons, details_of
from mallows.rankings.observations import rows_of
from mallows.rankings.reading import reading_details
from mallows.rankings.rows import Rows
from mallows.rankings.vote_details import VoteDetails

# Each ordered pair is a win or a tie, on either side.
OUTCOMES_PER_PAIR = 4


def is_plain(log: Comparisons) -> bool:
    """Whether its rows hold nothing but a pair, an outcome, a side and a count."""
    details, has_design = details_of(log), log.design or reading_details(log.reading).design
    return not (log.columns or has_design) and details.grades is None and details.lines is None


def collapsed(log: Comparisons) -> Comparisons:
    """The same votes in fewer rows, if it `is_plain` and has more rows than there are outcomes."""
    size, rows, sides = len(log.items), rows_of(log), details_of(log).shown_first
    if not is_plain(log) or len(log) < OUTCOMES_PER_PAIR * size**2:
        return log
    from mallows.kernels.meetings import count_outcomes

    table = count_outcomes(
        rows.entries, rows.tied, np.zeros(0, np.bool_) if sides is None else sides, rows.counts, size
    )
    first, second, is_tie, is_first = np.nonzero(table)
    tied = np.column_stack((np.zeros_like(is_tie), is_tie)).ravel()
    entries, lengths = np.column_stack((first, second)).ravel(), np.full(len(first), 2)
    distinct = Rows.from_flat(size, entries, lengths, tied, table[table > 0], rest_last=False)
    details = VoteDetails(None if sides is None else is_first == 1)
    return Comparisons(log.items, distinct, reading=log.reading, _details=details)
