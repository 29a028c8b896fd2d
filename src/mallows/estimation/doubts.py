"""What could change the answer of a consensus: another reading of the file, another rule, or a barely judged item."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.phrases import counted, listing, spell_share
from mallows.base.shell import rerun
from mallows.base.types import BoolArray, IntArray, Label
from mallows.estimation.ordering import improve_order
from mallows.estimation.places import Place, Standings, shown_pairs
from mallows.estimation.ratings.plain import ratings
from mallows.estimation.weighting import in_people, weighted
from mallows.estimation.winners import condorcet_winner, first_choices, runoff_winners
from mallows.rankings.labels import inverse
from mallows.rankings.observations import rows_of
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import reading_details
from mallows.rankings.rows import Rows
from mallows.rankings.summary import Data, wins_among_listed

# Past this many items, ratings take too long to work out just for a doubt.
_MOST_RATED = 1000
# Ratings closer than this are level: it is well above their solver's error.
_RATING_ROUNDING = 1e-6
# A runoff counts the ballots once for each item, at worst. This is the most items × rows: about a second.
_MOST_RUNOFF_WORK = 10**8
# An item that moves on fewer results than this tells nothing about how to read a file: five could all be luck (1/32).
_FEWEST_RESULTS = 5
# An item is rarely judged if it has under this share of the average item's judgments.
_RARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Evidence:
    """A consensus with its tables, which number the items by their place. `numbers` gives each one's in the data.

    `wins` counts a person of mean weight as `parts`.
    """

    places: Sequence[Place]
    numbers: IntArray
    wins: IntArray
    standings: Standings
    parts: int = 1

    def label(self, at: int) -> Label:
        """The item at this place, from 0."""
        return self.places[at].item


def unranked_doubts(data: Data, found: Evidence, alpha: float) -> Iterator[Doubt]:
    """A doubt if unranked items were guessed to be last, and as absent they change the leader or a settled place."""
    if not reading_details(data.reading).is_unranked_guessed or (wins := wins_among_listed(weighted(data))) is None:
        return
    wins, places = wins[np.ix_(found.numbers, found.numbers)], np.arange(len(found.places))
    # The search starts from the order at hand, so an item moves only if the other reading gives it a reason to.
    order = places.copy()
    if not improve_order(wins, order):
        return
    if isinstance(data, Rankings):
        data = replace(data, _rows=replace(rows_of(data), rest_last=False))
    other, moved_to = shown_pairs(data, found.numbers, wins, alpha), inverse(order)
    is_watched = (places == 0) | (moved_to == 0) | _is_settled(found.standings) | _is_settled(other)
    is_watched &= moved_to != places
    # [a, b]: a rises past b. The doubt tells of the watched move that has the strongest record.
    passes = (places[:, None] > places) & (moved_to[:, None] < moved_to) & (is_watched[:, None] | is_watched)
    won, lost = (np.where(passes, table, 0).sum(axis=1, dtype=np.float64) / found.parts for table in (wins, wins.T))
    strength = np.where(won + lost >= _FEWEST_RESULTS, (won - lost) / np.sqrt(won + lost + 1), 0)
    if strength.max() <= 0:
        return
    at = int(strength.argmax())
    passed = [found.label(rival) for rival in np.flatnonzero(passes[at]).tolist()]
    rivals = listing(passed, last="or") if len(passed) <= 2 else f"one of {len(passed):,} items above it"
    leader = next((found.label(best) for best in condorcet_winner(wins) if best), None)
    yield Doubt(
        "The answer depends on what an unranked item means, and the file does not say. Counted as last, as here, "
        f"unranked items leave {found.label(at)!r} in place {at + 1:,}. But where a list ranks it with {rivals}, it is "
        f"ahead in {spell_share(won[at] / (won[at] + lost[at]))} of {counted(int(won[at] + lost[at]), 'case')}. "
        + ("" if leader is None else f"Counted as not judged, they put {leader!r} first. ")
        + "If each list had only some items to choose from, give --unranked absent (unranked='absent'). If it had them "
        "all, give --unranked last.",
        "unranked",
        rerun({"--unranked": "absent"}),
        unsettles=True,
    )


def _is_settled(standings: Standings) -> BoolArray:
    return standings.best_places == standings.worst_places


def runoff_doubts(rows: Rows, found: Evidence, first: Label | None) -> Iterator[Doubt]:
    """A doubt if `first`, which beats every other item head to head, cannot win an instant runoff."""
    is_ballot = rows.rest_last or not rows.is_partial
    if first is None or not is_ballot or rows.size * len(rows) > _MOST_RUNOFF_WORK:
        return
    place, at = inverse(found.numbers), [row.item for row in found.places].index(first)
    votes = first_choices(rows)[found.numbers]
    # With over a third of the first choices it reaches the last round, which it wins.
    if 3 * votes[at] > rows.n or at in (elected := sorted(place[runoff_winners(rows)].tolist())):
        return
    rankings = counted(in_people(rows.n, found.parts), "ranking")
    shares = [spell_share(votes[one] / rows.n) for one in (at, elected[0])]
    yield Doubt(
        f"The winner depends on the rule. {first!r} beats every other item head to head, but an instant runoff elects "
        f"{listing(map(found.label, elected), last='or')}. Of the {rankings}, {shares[0]} have "
        f"{first!r} as their first choice, and {shares[1]} have {found.label(elected[0])!r}.",
        "runoff",
    )


def method_doubts(found: Evidence, first: Label | None) -> Iterator[Doubt]:
    """A doubt if the order does not start with `first`, which is shown to beat every other item."""
    if first is not None and first != found.label(0):
        yield Doubt(
            f"This order starts with {found.label(0)!r}, but {first!r} is shown to beat it, and every other item.",
            "leader",
        )


def rating_doubts(found: Evidence, ties: IntArray, sizes: Sequence[int]) -> Iterator[str]:
    """A doubt for each connected group, of these `sizes`, whose ratings have another leader."""
    if len(found.places) > _MOST_RATED:
        return
    values = ratings((found.wins + ties / 2) / found.parts)
    for start, size in zip(np.cumsum([0, *sizes]).tolist(), sizes, strict=False):
        best = start + int(values[start : start + size].argmax())
        if values[best] > values[start] + _RATING_ROUNDING:
            text = (
                f"Ratings, which allow for the strength of each opponent, put {found.label(best)!r} first"
                f"{' in its group' if len(sizes) > 1 else ''}, not {found.label(start)!r}. With few judgments of each "
                "pair, they tend to lie nearer the true order. To use them, give --method rating (method='rating')."
            )
            is_answered = found.standings.beats[start, best]
            yield text if is_answered else Doubt(text, "ratings", rerun({"--method": "rating"}))


def rare_doubts(found: Evidence, ties: IntArray, sizes: Sequence[int]) -> Iterator[str]:
    """A note on items that were rarely judged for their group. It is a doubt if one could be far from its place."""
    games = (found.wins + found.wins.T + ties).sum(axis=1, dtype=np.float64)
    means = np.repeat([group.mean() for group in np.split(games, np.cumsum(sizes)[:-1])], sizes)
    rare = np.flatnonzero((games > 0) & (games < _RARE * means)).tolist()
    if not rare:
        return
    rows = [found.places[at] for at in rare]
    if len(rare) == 1:
        text = (
            f"Too little is known of {rows[0].item!r} to trust its place: it has "
            f"{counted(int(games[rare[0]]), 'judgment')}, where the average item has {means[rare[0]]:,.0f}."
        )
    else:
        text = (
            f"Too little is known of {listing(row.item for row in rows)} to trust their places: each was judged under "
            "a third as often as the average item."
        )
    text += " A few lucky results can carry such an item far, so go by the range of its place."
    if any(row.low < row.high for row in rows):
        is_far = any(row.low == 1 or 2 * (row.high - row.low) >= len(games) for row in rows)
        yield Doubt(text, "rarely_judged") if is_far else text
