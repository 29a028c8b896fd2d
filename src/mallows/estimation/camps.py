"""Camps: the groups of a mixture, merged until only the divisions that the data shows are left."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mallows.base.checks import generator
from mallows.base.errors import InputError
from mallows.base.progress import task
from mallows.base.result import TabularResult, result
from mallows.base.types import FloatArray, IntArray, Label, Seed
from mallows.estimation.mixture import Mixture, mixture_for_camps
from mallows.estimation.ordering import WEIGHT_SCALE, average_order
from mallows.estimation.smooth import smooth_pvalue
from mallows.rankings.patterns import patterns
from mallows.rankings.rankings import Rankings, check_rankings
from mallows.rankings.rows import Rows

# The level at which each division is tested.
_ALPHA = 0.05
# Two camps disagree on a pair if each has a majority of at least this for its own side, and that lies so many standard
# errors from an even split.
_MAJORITY, _STANDARD_ERRORS = 0.6, 3
# Such a pair is sought among so many of the best items of each.
_LEADING_ITEMS = 50


@dataclass(frozen=True)
class Camp:
    """One camp, numbered from 1 by falling size. Everything is counted on the `n` people who fit it best.

    Attributes
    ----------
    groups : tuple of int
        The groups of the mixture that it is made from.
    order : tuple
        The items by the share of their pairs that they win: for complete rankings, by average place.
    favorite, favorite_n : label and int, or None
        The item that most of them put first alone, and how many do. None if they were shown different items.
    pair : (label, label)
        The pair that most sets it apart from the others, in its own order.
    inside, outside : (int, int)
        The people who put that pair in this order, and those who order it at all: in this camp, and in the others.
    """

    camp: int
    n: int
    share: float
    groups: tuple[int, ...]
    order: tuple[Label, ...]
    favorite: Label | None
    favorite_n: int | None
    pair: tuple[Label, Label]
    inside: tuple[int, int]
    outside: tuple[int, int]


@result
class Camps(TabularResult):
    """The result of `find_camps`.

    Attributes
    ----------
    camps : tuple of Camp
        Largest first. Empty if none are shown.
    n : int
        The number of people.
    pvalue : float or None
        Of the hypothesis that they are one smooth population. None if only one group was tried.
    reject : bool
        Whether that is within 5%. Camps must also disagree on some pair.
    """

    camps: tuple[Camp, ...]
    n: int
    pvalue: float | None
    reject: bool
    _assignments: IntArray = dataclasses.field(compare=False)

    @property
    def assignments(self) -> IntArray:
        """The number of the likeliest camp for each row of the data, or 0 if there are no camps."""
        return self._assignments.copy()

    def _records(self) -> Sequence[Any]:
        return [
            {"camp": camp.camp, "n": camp.n, "share": camp.share, "order": [str(item) for item in camp.order]}
            for camp in self.camps
        ]


def find_camps(data: Rankings, mixture: Mixture | None = None, *, rng: Seed = 0) -> Camps:
    """Say whether people fall into camps that disagree, and describe those that are shown.

    A mixture adds groups to patch any shape that is not Mallows's, so its groups are no evidence of camps.

    Parameters
    ----------
    data : Rankings
        With ties, partial lists and counts.
    mixture : Mixture, optional
        The result of `fit_mixture` on `data`. By default it is fitted here, with a shorter search if the lists
        hold few of over 400 items.
    rng : int or Generator
        For the simulations. By default the same data always gets the same answer.

    Returns
    -------
    Camps
        The `camps`, which may be none, and each row's camp in `assignments`.

    Notes
    -----
    A set of groups is split in two, along Ward's tree of their tastes, only if its people vary along some line of taste
    more than one population with independent utilities can: Plackett–Luce, or normal with equal or unequal variances.
    Each is fitted to them and must be rejected at level 5%. The test is approximate. Parts are then merged again unless
    their majorities disagree on some pair of items.

    References
    ----------
    Murphy and Martin (2003), Mixtures of distance-based models for ranking data, Computational Statistics & Data
    Analysis 41, for the mixture.

    Examples
    --------
    >>> import mallows
    >>> sweet, sour = (mallows.Mallows(list(order), 0.4).sample(100, rng=1) for order in ("abcde", "edcba"))
    >>> data = mallows.Rankings.from_orders(sweet.to_orders() + sour.to_orders())
    >>> sorted(camp.favorite for camp in mallows.find_camps(data).camps)
    ['a', 'e']
    >>> mallows.find_camps(sweet).camps
    ()
    """
    data, random = check_rankings(data), generator(rng)
    mixture = mixture_for_camps(data, rng=rng) if mixture is None else mixture
    if not isinstance(mixture, Mixture) or (len(mixture.membership), mixture.n) != (len(data), data.n):
        raise InputError("The mixture is not that of these rankings. Pass fit_mixture(data), or leave it out.")
    items, rows, which = patterns(data)
    # BIC charges ln m! for each centre, which hides plain camps among short lists of many items. So where it chose
    # one group of several tried, the test decides whether to look at two.
    is_single, pvalue = len(mixture.groups) == 1, None
    parts, membership = [[0]], np.ones((1, len(rows)))
    if len(mixture.candidates) > 1:
        with task("Testing for camps"):
            pvalue = smooth_pvalue(rows, _ALPHA, random)
            if pvalue <= _ALPHA:
                split = mixture_for_camps(data, 2, rng=random) if is_single else mixture
                membership = np.zeros((len(split.groups), len(rows)))
                membership[:, which] = split.membership.T
                parts = _merged(rows, membership, list(_divided(rows, membership, [*range(len(membership))], random)))
    camps, assigned = (
        _counted(items, rows, membership, parts) if len(parts) > 1 else ((), np.zeros(len(rows), np.int64))
    )
    return Camps(
        camps=tuple(replace(camp, groups=(1,)) for camp in camps) if is_single else camps,
        n=data.n,
        pvalue=pvalue,
        reject=pvalue is not None and pvalue <= _ALPHA,
        method="the mixture's groups, divided only where one smooth population is rejected by simulation (approximate)",
        notes=data.notes,
        _assignments=assigned[which],
    )


def _weighted(rows: Rows, chances: FloatArray) -> tuple[Rows, float]:
    """The rows with counts in proportion to people × `chances`, and the people that one of those counts stands for."""
    unit = rows.n / WEIGHT_SCALE
    return replace(rows, counts=(rows.counts * chances / unit).astype(np.int64)), unit


def _nearest(rows: Rows, membership: FloatArray, parts: Sequence[list[int]]) -> list[tuple[int, int]]:
    """Every two parts, by Ward's cost of merging them: n₁n₂/(n₁ + n₂) times the squared gap between their tastes."""
    sizes, tastes = [], []
    for part in parts:
        weighted, _ = _weighted(rows, membership[part].sum(axis=0))
        sizes.append(max(float(weighted.n), 1))
        tastes.append(np.subtract(*weighted.margins()) / sizes[-1])

    def cost(pair: tuple[int, int]) -> float:
        a, b = pair
        return float(((tastes[a] - tastes[b]) ** 2).sum() * sizes[a] * sizes[b] / (sizes[a] + sizes[b]))

    return sorted(itertools.combinations(range(len(parts)), 2), key=cost)


def _joined(parts: list[list[int]], a: int, b: int) -> list[list[int]]:
    return [sorted(parts[a] + parts[b]), *(part for at, part in enumerate(parts) if at not in (a, b))]


def _divided(rows: Rows, membership: FloatArray, groups: list[int], rng: np.random.Generator) -> Iterator[list[int]]:
    """`groups`, which are not one smooth population, in two halves; and each half likewise if it is not one either."""
    halves = [[group] for group in groups]
    while len(halves) > 2:
        halves = _joined(halves, *_nearest(rows, membership, halves)[0])
    for half in halves:
        # Drawn by their chances, since taking those who fit best would cut off the half's own tail.
        people = replace(rows, counts=rng.binomial(rows.counts, membership[half].sum(axis=0).clip(0, 1)))
        if len(half) > 1 and smooth_pvalue(people, _ALPHA, rng) <= _ALPHA:
            yield from _divided(rows, membership, half, rng)
        else:
            yield half


def _leading_wins(sides: Sequence[Rows]) -> tuple[IntArray, list[IntArray]]:
    """The items that lead on any of the sides, and each side's table of wins among those."""
    items = np.unique([average_order(*side.margins())[:_LEADING_ITEMS] for side in sides])
    numbers = np.full(sides[0].size, -1)
    numbers[items] = np.arange(len(items))
    return items, [side.restricted(numbers, len(items)).wins() for side in sides]


def _disagree(rows: Rows, first: FloatArray, second: FloatArray) -> bool:
    """Whether clear majorities of the two order some pair differently. People count by their chance of belonging."""
    (one, unit), (other, _) = _weighted(rows, first), _weighted(rows, second)
    is_clear = []
    for table in _leading_wins([one, other])[1]:
        wins = table * unit
        ordered = wins + wins.T
        is_clear.append((wins >= _MAJORITY * ordered) & (wins - wins.T > _STANDARD_ERRORS * np.sqrt(ordered)))
    return bool((is_clear[0] & is_clear[1].T).any())


def _merged(rows: Rows, membership: FloatArray, parts: list[list[int]]) -> list[list[int]]:
    """Merge the nearest two parts that share an order, or of which one is nobody's likeliest, while any do."""
    while len(parts) > 1:
        chances = np.array([membership[part].sum(axis=0) for part in parts])
        people = np.bincount(chances.argmax(axis=0), rows.counts, len(parts))
        for a, b in _nearest(rows, membership, parts):
            if not (people[a] and people[b] and _disagree(rows, chances[a], chances[b])):
                parts = _joined(parts, a, b)
                break
        else:
            break
    return parts


def _counted(
    items: Sequence[Label], rows: Rows, membership: FloatArray, parts: list[list[int]]
) -> tuple[tuple[Camp, ...], IntArray]:
    """The camps, largest first, and the camp of each row."""
    likeliest = np.argmax([membership[part].sum(axis=0) for part in parts], axis=0)
    by_size = np.argsort(-np.bincount(likeliest, rows.counts, len(parts)), kind="stable")
    camps, assigned = [], np.zeros(len(rows), np.int64)
    for number, part in enumerate(by_size.tolist(), 1):
        assigned[likeliest == part] = number
        own, rest = rows.take(np.flatnonzero(likeliest == part)), rows.take(np.flatnonzero(likeliest != part))
        leading, (inside, outside) = _leading_wins([own, rest])
        # The gap between the two sides' leads on a pair, as shares of all their people.
        gaps = (inside - inside.T) / own.n - (outside - outside.T) / rest.n
        a, b = np.unravel_index(np.where(inside > inside.T, gaps, -np.inf).argmax(), gaps.shape)
        tops = replace(own, rest_last=True).top(1)
        firsts = tops.take(np.flatnonzero(tops.lengths == 1)).mentions()
        has_favorite = (rows.rest_last or not rows.is_partial) and firsts.any()
        camps.append(
            Camp(
                camp=number,
                n=own.n,
                share=own.n / rows.n,
                groups=tuple(group + 1 for group in parts[part]),
                order=tuple(items[at] for at in average_order(*own.margins())),
                favorite=items[int(firsts.argmax())] if has_favorite else None,
                favorite_n=int(firsts.max()) if has_favorite else None,
                pair=(items[leading[a]], items[leading[b]]),
                inside=(int(inside[a, b]), int(inside[a, b] + inside[b, a])),
                outside=(int(outside[a, b]), int(outside[a, b] + outside[b, a])),
            )
        )
    return tuple(camps), assigned
