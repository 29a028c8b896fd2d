"""The order that disagrees least with the data, with a proof."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from time import monotonic
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from mallows.base.checks import check_between, check_choice, check_probability
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.result import TabularResult, result
from mallows.base.time_limit import TIME_LIMIT
from mallows.base.types import BoolArray, FloatArray, IntArray, Label
from mallows.estimation.claims import Claims, claims_of, withheld
from mallows.estimation.components import grouped, row_groups, table_groups
from mallows.estimation.doubts import (
    Evidence,
    method_doubts,
    rare_doubts,
    rating_doubts,
    runoff_doubts,
    unranked_doubts,
)
from mallows.estimation.kemeny.solver import BestOrders, pair_bound, solve
from mallows.estimation.kemeny.tableless import without_table
from mallows.estimation.ordering import average_leads, average_order
from mallows.estimation.places import Place, Standings, shown_pairs, tie_table
from mallows.estimation.ratings.plain import ratings
from mallows.estimation.split import split_of
from mallows.estimation.unused_design import unused_design_doubts
from mallows.estimation.weighting import (
    SampleSize,
    in_people,
    parts_of,
    sample_size,
    size_doubts,
    weighted,
    with_lines_clustered,
)
from mallows.rankings.comparisons import Comparisons, ties_of
from mallows.rankings.labels import label_order
from mallows.rankings.observations import design_of, rows_of
from mallows.rankings.pair_table import disagreements
from mallows.rankings.rankings import Rankings
from mallows.rankings.summary import TABLE_LIMIT, Data, Summary, check_data, kept_rows, wins_of
from mallows.resampling.covariance import effective_units

# The other optimal orders that a result lists.
MOST_OTHERS = 10
# Ratings that agree to this many decimals are level: it is well above their solver's error.
_RATING_DECIMALS = 7
Method: TypeAlias = Literal["kemeny", "average", "rating"]


@result
class Consensus(TabularResult):
    """One order for everybody, how good it is, and how much of it is settled.

    Attributes
    ----------
    order : tuple
        The labels, best first.
    cost : int
        The pairs, over all people, that the order puts the other way round. Tied pairs do not count. With weights,
        it is in people of mean weight, and rounded.
    lower_bound : int
        No order costs less.
    optimal : bool
        Whether `cost` is proved to be the least possible.
    unique : bool or None
        Whether every other order costs more. None if that is not known.
    others : tuple of tuples
        Other optimal orders, up to ten.
    places : tuple of Place
        Each item with its place and an interval for it, in the order of `order`. Empty past 3,000 items.
    confidence : float
        The level of those intervals.
    simultaneous : bool
        Whether they hold all at once. With too few rankings for that to settle anything, each holds on its own.
    groups : tuple of tuples
        Empty, unless the items fall into groups that no chain of comparisons connects. `order` then gives one group
        after another, and means nothing across them.
    claims : Claims
        What the data shows: who is `first`, which places are `settled`, and any `cycle`, `ties` or `split`. While one
        of the `doubts` unsettles the evidence, nothing is first or settled.
    design : SampleSize or None
        For data with weights, clusters or strata: their `description`, the `effective_n` and the number of `clusters`.
    """

    order: tuple[Label, ...]
    cost: int
    lower_bound: int
    optimal: bool
    unique: bool | None
    others: tuple[tuple[Label, ...], ...]
    places: tuple[Place, ...]
    confidence: float
    simultaneous: bool = True
    groups: tuple[tuple[Label, ...], ...] = ()
    claims: Claims = dataclasses.field(default_factory=Claims)
    design: SampleSize | None = None
    _order: IntArray = dataclasses.field(compare=False)
    _caveats: tuple[str, ...] = dataclasses.field(compare=False)
    # [p, q]: the item at place p is settled ahead of the one at place q.
    _settled: BoolArray | None = dataclasses.field(default=None, compare=False)

    def _records(self) -> Sequence[Any]:
        return order_records(self.order, self)


def item_numbers(found: Consensus) -> IntArray:
    """The order as positions in the data's `items`."""
    return found._order  # noqa: SLF001


def caveats_of(found: Consensus | None) -> tuple[str, ...]:
    """The notes on the search itself, without those on how the data was read."""
    return found._caveats if found else ()  # noqa: SLF001


def settled_of(found: Consensus | None) -> tuple[tuple[Label, Label], ...]:
    """The pairs (better, worse) that are settled all at once."""
    if found is None or found._settled is None:  # noqa: SLF001
        return ()
    return tuple((found.order[better], found.order[worse]) for better, worse in np.argwhere(found._settled).tolist())  # noqa: SLF001


def open_others(found: Consensus) -> tuple[tuple[Label, ...], ...]:
    """Those of its equally good orders that go against no more settled pairs than it does itself."""
    if (settled := found._settled) is None:  # noqa: SLF001
        return found.others
    place, table = {item: at for at, item in enumerate(found.order)}, settled.view(np.uint8)
    own = disagreements(table, np.arange(len(table)))
    return tuple(one for one in found.others if disagreements(table, np.array([place[item] for item in one])) <= own)


def order_records(order: Sequence[Label], found: Consensus | None) -> Sequence[Any]:
    """The table of an order: with an interval for each place, if the search that `found` it gave them."""
    if found and found.places:
        return found.places
    return [{"item": item, "place": place} for place, item in enumerate(order, 1)]


def consensus(
    data: Data | Comparisons,
    *,
    method: Method = "kemeny",
    time_limit: float | None = TIME_LIMIT,
    confidence: float = 0.95,
) -> Consensus:
    """Find the order that contradicts the fewest of people's pairwise preferences, and prove it.

    Parameters
    ----------
    data : Rankings, Summary or Comparisons
        With ties, partial lists and counts, and any weights, clusters and strata.
    method : {"kemeny", "average", "rating"}
        The order of least cost, of average ranks, or for `Comparisons`, of Bradley–Terry ratings.
    time_limit : float or None
        Seconds, after which the best order so far is returned with a true lower bound. None waits for the proof.
    confidence : float
        For the intervals of the places.

    Returns
    -------
    Consensus
        The `order`, whether it is proved `optimal` and `unique`, in `places` a range for each item's place, the
        `claims` that the data supports, and any `doubts` that could change them.

    Notes
    -----
    An order costs Σ wins[b, a] over the pairs in which it puts a before b. The order of least cost, Kemeny's, is also
    the likeliest centre of a Mallows model. A few items are solved by dynamic programming over their subsets, and more
    by local search, with a proof from a linear relaxation, branching and integer programming. Among equally good
    orders, the choice depends on average ranks and labels, never on the order of rows or columns.

    For rankings the ranges assume no model. Each pair gets an exact sign test, corrected by Holm's method, and an
    item's range runs from 1 plus the items shown to beat it, to m less those that it is shown to beat. Wins that
    run in a circle do not count. For a log of judgments, shared opponents count too, with a tie as half a win, which
    assumes that a better item does at least as well against each.

    Under a sampling design the wins are weighted, and pairs are shown by flipping the signs of whole clusters or
    people, which is approximate. The verdicts on one line of a log are a cluster.

    References
    ----------
    Kemeny (1959), Mathematics without numbers, Daedalus 88.

    Examples
    --------
    >>> import mallows
    >>> data = mallows.Rankings.from_orders([["a", "b", "c"], ["a", "c", "b"], ["b", "a", "c"]])
    >>> found = mallows.consensus(data)
    >>> found.order, found.cost, found.optimal
    (('a', 'b', 'c'), 2, True)
    >>> found.places[0]  # three people settle nothing
    Place(item='a', place=1, low=1, high=3)
    """
    data = check_comparisons(data) if isinstance(data, Comparisons) else check_data(data, takes_design=True)
    check_method(method, data)
    confidence = check_probability("confidence", confidence)
    seconds = math.inf if time_limit is None else check_between("time_limit", time_limit, 0, math.inf)
    deadline = monotonic() + seconds
    if isinstance(data, Summary) or len(data.items) <= TABLE_LIMIT:
        return _from_table(data, method, deadline, confidence)
    return _from_rows(with_lines_clustered(data), method == "kemeny", deadline, confidence)


def check_method(method: str, data: object) -> None:
    """Refuse a way of finding the consensus that does not suit `data`."""
    if check_choice("method", method, get_args(Method)) == "rating" and not isinstance(data, Comparisons):
        raise InputError("The method 'rating' is for logs of pairwise judgments. For rankings, use 'average'.")


def check_comparisons(data: Comparisons) -> Comparisons:
    """`data`, if it holds a judgment."""
    if not data.n:
        raise InputError("There are no judgments: no pair has a count above 0. Give at least one.")
    return data


def _from_table(given: Data | Comparisons, kind: Method, deadline: float, confidence: float) -> Consensus:
    # Estimates come from `counts`, and claims from `data`. Without a design they are one.
    data = with_lines_clustered(given)
    counts, parts = weighted(data), parts_of(data)
    wins = rows_of(counts).wins() if isinstance(counts, Comparisons) else wins_of(counts)
    # Items are numbered by label, then by average rank, so that nothing later sees the order of the columns.
    by_label = label_order(data.items)
    wins = wins[np.ix_(by_label, by_label)]
    # In a log, a tie is half a win for each side.
    points = wins + tie_table(counts)[np.ix_(by_label, by_label)] / 2 if isinstance(counts, Comparisons) else wins
    points = points / parts if parts > 1 else points
    scores = ratings(points).round(_RATING_DECIMALS) if kind == "rating" else average_leads(points)
    groups = grouped(np.argsort(-scores, kind="stable"), table_groups(wins))
    start = np.concatenate(groups)
    wins, numbers, scores = wins[np.ix_(start, start)], by_label[start], scores[start]
    standings = shown_pairs(data, numbers, wins, 1 - confidence)
    found, method, caveats = _searched(wins, standings, kind, deadline, parts)
    order = found.orders[0]
    found = dataclasses.replace(found, orders=[numbers[one] for one in found.orders])
    standings = standings.renumbered(order)
    places = standings.places([data.items[at] for at in found.orders[0].tolist()])
    evidence = Evidence(places, found.orders[0], wins[np.ix_(order, order)], standings, parts)
    is_level = _level_pairs(counts, evidence, None if kind == "kemeny" else scores[order])
    claims = claims_of(
        places, standings, evidence.wins, is_level, data.n, is_log=isinstance(data, Comparisons), parts=parts
    )
    if isinstance(data, Comparisons):
        doubts = _log_doubts(data, evidence, kind, list(map(len, groups)))
    else:
        doubts = list(unranked_doubts(data, evidence, 1 - confidence))
        if (rows := kept_rows(weighted(data))) is not None:
            doubts += runoff_doubts(rows, evidence, claims.first)
            units = None
            if isinstance(data, Rankings) and data.design:
                units = effective_units(design_of(data), data.counts)
            split = split_of(rows, data.items, evidence.numbers, 1 - confidence, parts, units)
            claims = dataclasses.replace(claims, split=split)
    if not isinstance(given, Summary):
        doubts = [*unused_design_doubts(given, evidence, 1 - confidence), *doubts]
    caveats = [*doubts, *method_doubts(evidence, claims.first), *standings.notes, *caveats]
    settled = standings.beats if standings.is_simultaneous else None
    if settled is not None and (overruled := int(np.tril(settled).sum())):
        caveats.append(f"To fit the rest, the order goes against {counted(overruled, 'settled pair')}.")
    answer = _described(data, found, groups, confidence, method, caveats)
    if any(doubt.unsettles for doubt in answer.doubts):
        claims, settled = withheld(claims), None
    return dataclasses.replace(
        answer, places=places, simultaneous=standings.is_simultaneous, claims=claims, _settled=settled
    )


def _searched(
    wins: IntArray, standings: Standings, kind: Method, deadline: float, parts: int
) -> tuple[BestOrders, str, list[str]]:
    """The orders, with the name of the method and its caveats. The items are numbered by rating or average rank."""
    if kind != "kemeny":
        identity, method = np.arange(len(wins)), "Bradley–Terry ratings" if kind == "rating" else "average rank"
        return BestOrders([identity], disagreements(wins, identity), pair_bound(wins), False), method, []
    # The order, the others, and one more to show that there are more.
    found = solve(wins, MOST_OTHERS + 2, deadline)
    if len(found.orders) > 1:
        # Shared opponents can show a pair that the cost is blind to.
        orders = sorted(found.orders, key=lambda order: disagreements(standings.beats.view(np.uint8), order))
        found = dataclasses.replace(found, orders=orders)
    method = "Kemeny, best found in the time" if found.bound < found.cost else "Kemeny, proved optimal"
    return found, method, list(_search_caveats(found, parts))


def _level_pairs(data: Data | Comparisons, found: Evidence, scores: FloatArray | None) -> BoolArray:
    """The pairs that were compared and came out level, with equal `scores` too if those gave the order."""
    is_level = (found.wins == found.wins.T) & ~found.standings.beats & ~found.standings.loses
    if isinstance(data, Comparisons):
        is_level &= found.wins + tie_table(data)[np.ix_(found.numbers, found.numbers)] > 0
    elif data.unranked == "absent":
        is_level &= found.wins > 0
    return is_level if scores is None else is_level & (scores[:, None] == scores)


def _log_doubts(log: Comparisons, found: Evidence, kind: Method, sizes: Sequence[int]) -> list[str]:
    by_place = np.ix_(found.numbers, found.numbers)
    ties = tie_table(weighted(log))[by_place]
    if found.parts == 1:
        rare = rare_doubts(found, ties, sizes)
    else:
        # How often an item was judged is a matter of counts, whatever their weights.
        unweighted = dataclasses.replace(found, wins=rows_of(log).wins()[by_place], parts=1)
        rare = rare_doubts(unweighted, tie_table(log)[by_place], sizes)
    return [*rare, *(rating_doubts(found, ties, sizes) if kind != "rating" else ())]


def _from_rows(data: Rankings | Comparisons, is_kemeny: bool, deadline: float, confidence: float) -> Consensus:
    rows, parts = rows_of(weighted(data)), parts_of(data)
    won, lost = rows.margins()
    if isinstance(data, Comparisons):
        halves = rows.take(np.flatnonzero(ties_of(data))).mentions() / 2
        won, lost = won + halves, lost + halves
    groups = grouped(average_order(won / parts, lost / parts, label_order(data.items)), row_groups(rows))
    found = without_table(rows, np.concatenate(groups), deadline if is_kemeny else -math.inf)
    method = "average rank, improved by swapping neighbours" if is_kemeny else "average rank"
    caveat = (
        f"A table of all pairs is built for at most {TABLE_LIMIT:,} items, and there are {rows.size:,}. So the order "
        f"is by {method}, the lower bound is weak, and places have no intervals."
    )
    return _described(data, found, groups, confidence, method, [caveat])


def _search_caveats(found: BestOrders, parts: int) -> Iterator[str]:
    if found.bound < found.cost:
        yield (
            "Time ran out before a proof: some order may contradict up to "
            f"{in_people(found.cost - found.bound, parts):,} fewer pairs. "
            "To search longer, raise --time-limit (time_limit=)."
        )
    elif len(found.orders) > MOST_OTHERS + 1:
        yield f"More than {MOST_OTHERS} other orders are equally good. Only {MOST_OTHERS} are kept."
    elif not found.is_complete:
        yield "The order is optimal, but time ran out in the search for equally good ones."


def _described(
    data: Data | Comparisons,
    found: BestOrders,
    unconnected: Sequence[IntArray],
    confidence: float,
    method: str,
    caveats: Sequence[str],
) -> Consensus:
    """`found` in the labels of `data`, as yet without places."""
    order, *others = (tuple(map(data.items.__getitem__, one.tolist())) for one in found.orders[: MOST_OTHERS + 1])
    groups: tuple[tuple[Label, ...], ...] = ()
    if len(unconnected) > 1:
        groups = tuple(order[start:stop] for start, stop in pairwise(np.cumsum([0, *map(len, unconnected)])))
        apart = (
            f"No chain of wins and losses connects {listing(order[len(groups[0]) :], most=10)} to {order[0]!r}. The "
            f"order gives {len(groups):,} unconnected groups one after another, and means nothing across them."
        )
        caveats = [apart, *caveats]
    size, parts = sample_size(data), parts_of(data)
    if size:
        method += "; claims from the design (approximate)"
        scaled = [f"Counts are weighted, scaled to a total of {data.n:,}, and rounded."] if parts > 1 else []
        caveats = [*size_doubts(size), *caveats, *scaled]
    return Consensus(
        order=order,
        cost=in_people(found.cost, parts),
        lower_bound=in_people(found.bound, parts),
        design=size,
        optimal=found.cost == found.bound,
        unique=False if others or groups else True if found.is_complete else None,
        others=tuple(others),
        places=(),
        confidence=confidence,
        groups=groups,
        method=method,
        notes=(*caveats, *data.notes),
        _order=found.orders[0],
        _caveats=tuple(caveats),
    )
