"""`table`: the topline of a survey or an election."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mallows.base.checks import check_count, check_probability
from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.types import BoolArray, FloatArray, IntArray
from mallows.estimation.majorities import pair_votes, settled_majorities
from mallows.estimation.unused_design import MATERIAL_SHARE
from mallows.estimation.winners import winners
from mallows.inference.topline.groups import RowGroups, shown_larger, split_by
from mallows.inference.topline.measures import MEASURES, Averages, measured
from mallows.inference.topline.results import EVERYONE, HeadToHead, RuleWinners, Topline, ToplineGroup, ToplineRow
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.observations import column_name, design_of, row_weights, rows_of
from mallows.rankings.rankings import Rankings, check_rankings
from mallows.rankings.reading import source_of
from mallows.rankings.unused_design import design_doubts
from mallows.resampling.covariance import FEW_UNITS
from mallows.resampling.simultaneous import pair_claims

# The table holds several floats for each row and item, and the covariance of all the items: about 3 GB at most.
_MOST_ITEMS, _MOST_CELLS = 2000, 4 * 10**7
# Past this many items, the pairs are too many to read, and the runoff too long to be of use.
_MOST_PAIRED_ITEMS = 200
# The shares of this many pairs are found at a time, each block with its whole covariance.
_PAIR_BLOCK = 100
_RULES = {"condorcet": "Condorcet", "plurality": "Plurality", "borda": "Borda", "runoff": "Instant runoff"}
_BALLOT_LAYOUTS = ("preflib", "blt", "abif")
_METHOD = "weighted means with linearised errors; jackknife intervals and step-down claims (approximate)"


def table(
    data: Rankings | Mapping[str, Rankings],
    by: str | Sequence[str] | None = None,
    top: int = 3,
    *,
    cross: bool = False,
    pairs: bool = False,
    confidence: float = 0.95,
) -> Topline:
    """Each item's mean place, share first, share in the top k and range of places, for everyone and by group.

    It assumes no model, and allows for the data's weights, clusters and strata.

    Parameters
    ----------
    data : Rankings, or a mapping of them
        One question, or several by name.
    by : str or sequence of str, optional
        The columns whose values make groups. Each splits the people on its own.
    top : int
        The k of the share in the top k.
    cross : bool
        Whether to make a group of each combination of the `by` columns instead.
    pairs : bool
        Whether to give the head-to-head share of every pair.
    confidence : float
        Of each interval alone, of a group's ranges of places together, and of a `by` column's differences together.

    Returns
    -------
    Topline
        `rows`, `groups`, `pairs` and `winners`. ``to_frame()`` gives the rows, and `mallows.write` a CSV file or a
        formatted workbook.

    Notes
    -----
    Tied items share the places that they cover. Standard errors are linearised, with the factor n/(n − 1) in each
    stratum, and a group is a subpopulation of the whole design. Intervals and claims use the jackknife over clusters,
    with (Σ size)²/Σ size² − 1 degrees of freedom; those of shares are Wilson's. Ranges of places and differences
    between groups step down through the largest studentised difference. All are approximate.

    References
    ----------
    Mogstad, Romano, Shaikh and Wilhelm (2023), on confidence sets for ranks, doi:10.1093/restud/rdad006.

    Examples
    --------
    A simulated survey of villages in four regions:

    >>> import mallows
    >>> data = mallows.read("examples/villages.csv", weight="weight", cluster="village", strata="region")
    >>> topline = mallows.table(data, by="age")
    >>> best, everyone = topline.rows[0], topline.groups[0]
    >>> best.item, everyone.n, everyone.clusters
    ('Water', 600, 40)
    >>> [group.group for group in topline.groups]
    ['All', 'Under 30', '30-59', '60+']
    """
    top, confidence = check_count("top", top), check_probability("confidence", confidence)
    named: dict[Any, Rankings] = (
        {str(name): each for name, each in data.items()} if isinstance(data, Mapping) else {None: data}
    )
    if not named:
        raise InputError("There are no questions. Give rankings, or a mapping from names to rankings.")
    columns = [by] if isinstance(by, str) else list(() if by is None else by)
    parts = [_Question(name, _checked(each, pairs), top, 1 - confidence) for name, each in named.items()]
    for part in parts:
        part.fill(columns, cross, pairs)
    return Topline(
        rows=tuple(row for part in parts for row in part.rows),
        groups=tuple(group for part in parts for group in part.groups),
        pairs=tuple(pair for part in parts for pair in part.pairs),
        winners=tuple(rule for part in parts for rule in part.winners),
        top=top,
        confidence=confidence,
        method=_METHOD,
        notes=_together(
            {part.name: [*part.unused_design(columns), *part.caveats(), *part.data.notes] for part in parts}
        ),
        _is_ballots=any(_is_ballots(part.data) for part in parts),
    )


def _checked(data: Any, has_pairs: bool) -> Rankings:
    if isinstance(data, Comparisons):
        raise InputError(
            f"A table needs rankings, and {source_of(data)} is a log of pairwise judgments. Use `mallows rate` "
            "(mallows.rate), which gives each item's rating, win rate and range of places."
        )
    size = len(check_rankings(data, takes_design=True).items)
    if size > _MOST_ITEMS or size * len(data) > _MOST_CELLS:
        raise InputError(
            f"A table takes at most {_MOST_ITEMS:,} items and {_MOST_CELLS:,} rows × items, and {source_of(data)} has "
            f"{size:,} items in {counted(len(data), 'row')}. Use `mallows rate`, or choose rows with --where."
        )
    if has_pairs and size > _MOST_PAIRED_ITEMS:
        raise InputError(
            f"Head-to-head shares take at most {_MOST_PAIRED_ITEMS} items, not {size:,}. Leave out --pairs."
        )
    if not row_weights(data).any():
        raise InputError(f"Every weight in {source_of(data)} is 0. Give some above 0.")
    return data


def _is_ballots(data: Rankings) -> bool:
    """Files of ballots have formats of their own, or count the voters who cast each."""
    if data.reading and (data.reading.layout in _BALLOT_LAYOUTS or "ballot" in data.reading.description):
        return True
    return bool((data.counts > 1).any())


def _together(notes: Mapping[str | None, list[str]]) -> tuple[str, ...]:
    """Each note once. One that does not hold for every question stands under the name of its own."""
    joined = []
    for name, own in notes.items():
        for note in own:
            if all(note in others for others in notes.values()):
                joined.append(note)
            elif isinstance(note, Doubt):
                joined.append(Doubt(f"{name}: {note}", note.kind, note.command, note.unsettles))
            else:
                joined.append(f"{name}: {note}")
    return tuple(dict.fromkeys(joined))


class _Question:
    """The parts of the table that come from one question."""

    def __init__(self, name: str | None, data: Rankings, top: int, alpha: float) -> None:
        is_used = row_weights(data) > 0
        self.weightless = int(data.counts[~is_used].sum())
        data = data if is_used.all() else data[is_used]
        self.name, self.data, self.alpha, self.top = name, data, alpha, top
        self.values, self.weights = measured(data, top), row_weights(data)
        self.rows: list[ToplineRow] = []
        self.groups: list[ToplineGroup] = []
        self.pairs: list[HeadToHead] = []
        self.winners: list[RuleWinners] = []
        # The items by everyone's mean place, which is the order of every group's rows.
        self.order: IntArray = np.argsort(Averages.of_places(self.values[0], data, alpha).means, kind="stable")

    def fill(self, columns: Sequence[str], cross: bool, has_pairs: bool) -> None:
        """Work out everyone, then the groups of these columns."""
        data = self.data
        names = list(dict.fromkeys(column_name(data, column, "to group by") for column in columns))
        splits = [split_by(data, each) for each in ([names] if cross and names else [[name] for name in names])]
        self._add(None, EVERYONE, slice(None), {}, has_pairs)
        for split in splits:
            ahead = self._ahead(split)
            for at, label in enumerate(split.labels):
                behind = {
                    (measure, item): tuple(split.labels[other] for other in np.flatnonzero(ahead[which, item, at]))
                    for which, measure in enumerate(MEASURES)
                    for item in range(len(data.items))
                }
                self._add(split.name, label, split.codes == at, behind, has_pairs)
        if len(data.items) <= _MOST_PAIRED_ITEMS and not self._has_subsets:
            found = winners(data, self.weights if data.design and data.design.weight else None)
            self.winners = [
                RuleWinners(rule=rule, winners=getattr(found, field), question=self.name)
                for field, rule in _RULES.items()
            ]

    @property
    def _has_subsets(self) -> bool:
        return self.data.unranked == "absent" and rows_of(self.data).is_partial

    def _ahead(self, split: RowGroups) -> BoolArray:
        """``[measure, item, g, h]``: group g is shown to favour the item more than h. A lower place is better."""
        favour = np.hstack([-self.values[0], *self.values[1:]])
        size = len(split.labels)
        return shown_larger(favour, self.data, split, self.alpha).reshape(len(MEASURES), -1, size, size)

    def _add(
        self,
        by: str | None,
        group: str,
        chosen: Any,
        behind: Mapping[tuple[str, int], tuple[str, ...]],
        has_pairs: bool,
    ) -> None:
        data = self.data if by is None else self.data[chosen]
        where: dict[str, Any] = {"group": group, "by": by, "question": self.name}
        places = Averages.of_places(self.values[0][chosen], data, self.alpha)
        shares = [Averages.of_shares(values[chosen], data, self.alpha) for values in self.values[1:]]
        claims, errors = pair_claims(-places.means, places.errors, self.alpha, are_places=True), places.errors
        figures: dict[str, Any] = {
            "low": claims.low,
            "high": claims.high,
            "n": data.counts @ ~np.isnan(self.values[0][chosen]),
        }
        for measure, found in zip(MEASURES, (places, *shares), strict=True):
            figures |= _figures(measure, found)
        for item in self.order.tolist():
            fields: dict[str, Any] = {name: values[item].item() for name, values in figures.items()}
            fields |= {f"{measure}_ahead_of": behind.get((measure, item), ()) for measure in MEASURES}
            self.rows.append(ToplineRow(item=data.items[item], **fields | where))
        self.groups.append(
            ToplineGroup(
                group=group,
                n=data.n,
                effective_n=errors.effective_n,
                clusters=errors.clusters,
                weighted_share=float(self.weights[chosen].sum() / self.weights.sum()),
                too_few=errors.too_few,
                by=by,
                question=self.name,
            )
        )
        if has_pairs:
            self.pairs += self._head_to_head(data, where)

    def _head_to_head(self, data: Rankings, where: Mapping[str, Any]) -> Iterator[HeadToHead]:
        beats = settled_majorities(data, self.alpha).beats
        first, second = (self.order[places] for places in np.triu_indices(len(self.order), 1))
        pairs = zip(first.tolist(), second.tolist(), strict=True)
        for votes in pair_votes(data, first, second, _PAIR_BLOCK):
            shares = Averages.of_shares(np.where(votes == 0, np.nan, votes > 0), data, self.alpha)
            figures = _figures("share", shares) | {"n": data.counts @ (votes != 0)}
            for at, (item, other) in zip(range(votes.shape[1]), pairs, strict=False):
                fields: dict[str, Any] = {name: values[at].item() for name, values in figures.items()}
                is_settled = bool(beats[item, other] or beats[other, item])
                yield HeadToHead(item=data.items[item], other=data.items[other], settled=is_settled, **fields, **where)

    def unused_design(self, by: Sequence[str]) -> list[Doubt]:
        """A doubt if unused weights or clusters would move a mean place out of its interval, or widen the intervals."""

        def would_change(trial: Rankings) -> bool:
            before, after = (Averages.of_places(self.values[0], data, self.alpha) for data in (self.data, trial))
            is_moved = bool(((after.means < before.low) | (after.means > before.high)).any())
            is_reweighted = design_of(trial).weight != design_of(self.data).weight
            has_other_leader = is_reweighted and np.nanargmin(after.means) != np.nanargmin(before.means)
            is_wider = after.errors.effective_n < MATERIAL_SHARE * before.errors.effective_n
            return bool(is_moved or has_other_leader or is_wider)

        return design_doubts(self.data, would_change, fixed=[column_name(self.data, one, "to group by") for one in by])

    def caveats(self) -> Iterator[str]:
        """What a reader of this question's table should know."""
        everyone, *groups = self.groups
        if everyone.too_few:
            yield Doubt(everyone.too_few, "too_few")
        elif small := [group.group for group in groups if group.too_few]:
            units = "people" if everyone.clusters is None else "even clusters"
            names = listing(small, most=8)
            yield f"These groups count for fewer than {FEW_UNITS} {units}, so their intervals are rough: {names}."
        if self.weightless:
            yield f"Left out {counted(self.weightless, 'ranking')} with a weight of 0."
        if self._has_subsets:
            yield Doubt(
                "People ranked different subsets, so an item's place depends on the others that it was shown with. "
                "`mallows rate` (mallows.rate) allows for that.",
                "subsets",
            )
        rows = rows_of(self.data)
        if len(rows.tied) or (rows.is_partial and rows.rest_last):
            yield "Tied items, and unranked ones that count as last, share the places that they cover equally."
        if rows.rest_last and (short := int(self.data.counts[rows.lengths < min(self.top, rows.size - 1)].sum())):
            yield (
                f"In {counted(short, 'ranking')} fewer than {self.top} items are listed, so the rest of the top "
                f"{self.top} is shared among the unranked items."
            )


def _figures(name: str, found: Averages) -> dict[str, FloatArray]:
    return {name: found.means, f"{name}_se": found.se, f"{name}_low": found.low, f"{name}_high": found.high}
