"""Pictures with a row for each item and places along the bottom: one consensus, or several groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from mallows.base.errors import InputError
from mallows.base.types import FloatArray, Label
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.study import Study
from mallows.estimation.camps import Camps
from mallows.estimation.consensus import Consensus
from mallows.estimation.distance_fit import DistanceFit
from mallows.estimation.fit import Fit
from mallows.estimation.mixture import Mixture
from mallows.estimation.pairwise_fit import PairwiseFit
from mallows.inference.comparing.two_sample import TwoSampleTest
from mallows.models.distance_mallows import distance_of
from mallows.report.plots.lettering import shortened
from mallows.report.plots.sheet import BLUE, GREY, LETTER, PALE, SERIES, SKY, Canvas, refusal
from mallows.report.words.consensus import shared_places, standing_claims
from mallows.report.words.leader import is_unsettled, spell_confidence
from mallows.report.words.monte_carlo import spell_simulated_p

_MOST_COMPARED = 30
# A new figure holds all the items of a consensus up to the first number, and past it the second.
_MOST_WHOLE, _TOP = 50, 30
_MARKED = "#fdf0d5"


class _Standings(NamedTuple):
    """`places` has each item's place, which level items share, and `ranges` may be empty."""

    title: str
    detail: str
    order: Sequence[Label]
    places: Sequence[int]
    ranges: Sequence[tuple[int, int]] = ()
    groups: Sequence[Sequence[Label]] = ()


def draw_consensus(result: object, canvas: Canvas) -> Axes:
    """Each item at its place, on a bar over the places that it could hold. Of many items, the top ones."""
    found = _standings(result.result() if isinstance(result, Study) else result)
    size, detail = len(found.order), found.detail
    wanted = size if size <= _MOST_WHOLE or canvas.ax is not None else _TOP
    sheet = canvas.rows(wanted)
    drawn = min(wanted, sheet.most_rows)
    ax, rows, last = sheet.ax, np.arange(drawn), drawn
    sheet.name_rows(found.order[:drawn], undrawn=found.order[drawn:])
    if drawn < size and found.ranges and all(ends == (1, size) for ends in found.ranges[:drawn]):
        detail = "Nothing is settled: each of these items could hold any place."
    elif found.ranges:
        low, high = np.array(found.ranges[:drawn]).T
        ax.barh(rows, high - low + 0.7, 0.56, low - 0.35, color=SKY, alpha=0.5, linewidth=0)
        last = int(high.max())
    points = np.clip(72 * sheet.height / drawn / 2.4, 2, 7.5)
    ax.plot(found.places[:drawn], rows, "o", color=BLUE, markersize=points, markeredgewidth=0)
    if edges := [edge for edge in np.cumsum([len(group) for group in found.groups]) if edge < drawn]:
        for edge in edges:
            ax.axhline(edge - 0.5, color=GREY, linewidth=0.8, linestyle="--")
        detail += " Nothing connects the items on either side of a dashed line."
    if drawn < size:
        detail += f" Shown: the first {drawn} of {size:,} items."
    sheet.place_scale(max(last, drawn))
    sheet.describe(found.title, detail, "Place (1 is best)")
    return ax


def _standings(result: object) -> _Standings:
    if isinstance(result, Elicitation):
        sure = (
            "if the judge never errs" if result.delta is None else f"with {100 - 100 * result.delta:.10g}% confidence"
        )
        detail, ranges = f"Bars: the places each item could hold, {sure}.", [(r.low, r.high) for r in result.places]
        return _Standings("Standings", detail, result.order, range(1, len(result.order) + 1), ranges)
    if isinstance(result, DistanceFit):
        order, detail = result.model.center, f"{distance_of(result.model).subject} gives no ranges of places."
        return _Standings("The centre", detail, order, range(1, len(order) + 1))
    if isinstance(result, Fit | PairwiseFit):
        if result.consensus is not None:
            return _of_consensus(result.consensus, result.notes)
        order = result.model.center
        return _Standings(
            "The order given", "It was not estimated, so it has no ranges.", order, range(1, len(order) + 1)
        )
    if not isinstance(result, Consensus):
        raise refusal("consensus", result, "the result of consensus, fit or elicit, or a Study")
    return _of_consensus(result, result.notes)


def _of_consensus(found: Consensus, notes: Sequence[str]) -> _Standings:
    claims, title = standing_claims(found, notes), "The consensus"
    level = f"{spell_confidence(found)} confidence{'' if found.simultaneous else ', each on its own'}"
    if found.design:
        level = f"about {level}; effective sample size {found.design.effective_n:,.0f}"
    if is_unsettled(notes):
        title, level = "The order as the data was read", "a doubt about the data could change them"
    elif claims.leaderless:
        title = "No item is first: majorities run in a circle"
    elif claims.split and claims.first is None:
        title = "Opinion is divided"
    detail = f"Bars: the places each item could hold ({level})." if found.places else "Too many items for ranges."
    shared, ranges = shared_places(found), [(row.low, row.high) for row in found.places]
    places = [shared.get(item, at) for at, item in enumerate(found.order, 1)]
    return _Standings(title, detail, found.order, places, ranges, found.groups)


class _Comparison(NamedTuple):
    """`places` is by [item, group], with the items that differ most first."""

    title: str
    detail: str
    scale: str
    names: list[str]
    sizes: list[float]
    amounts: list[str]
    items: list[Label]
    places: FloatArray
    differs: list[bool]


def _of_test(test: TwoSampleTest) -> _Comparison:
    verdict = "The groups rank differently" if test.reject else "No evidence that the groups differ"
    if test.trend:
        verdict = f"{'The rankings change' if test.reject else 'No evidence of a trend'} with {test.trend.column}"
    return _Comparison(
        verdict,
        f"Test of any {'trend' if test.trend else 'difference'}: {spell_simulated_p(test)}.",
        "Average place (1 is best)",
        [group.name for group in test.groups],
        [group.n for group in test.groups],
        [f"n = {group.n:,}" for group in test.groups],
        [shift.item for shift in test.items],
        np.array([shift.places for shift in test.items]),
        [shift.reject for shift in test.items],
    )


def _of_clusters(result: Mixture | Camps) -> _Comparison:
    if isinstance(result, Mixture):
        noun, clusters = "cluster", [(group.center, group.share) for group in result.groups]
    else:
        noun, clusters = "camp", [(camp.order, camp.share) for camp in result.camps]
    if not clusters:
        raise InputError("No camps are shown, so there are none to draw. Draw the result of fit_mixture instead.")
    items = clusters[0][0]
    where = [{item: place for place, item in enumerate(order, 1)} for order, _ in clusters]
    places = np.array([[place[item] for place in where] for item in items], float)
    widest = np.argsort(-np.ptp(places, axis=1), kind="stable")
    return _Comparison(
        f"Each {noun}'s order",
        f"A {noun} is a set of rankings that are alike.",
        "Place (1 is best)",
        [f"{noun.capitalize()} {number}" for number in range(1, len(clusters) + 1)],
        [share for _, share in clusters],
        [f"{share:.0%}" if share > 0.005 else "under 1%" for _, share in clusters],
        [items[at] for at in widest],
        places[widest],
        [False] * len(items),
    )


def draw_groups(result: object, canvas: Canvas) -> Axes:
    """Each item's place in each group, with a line between them."""
    if not isinstance(result, TwoSampleTest | Mixture | Camps):
        raise refusal("groups", result, "the result of two_sample_test, find_camps or fit_mixture")
    found = _of_test(result) if isinstance(result, TwoSampleTest) else _of_clusters(result)
    shown = np.sort(np.argsort(np.negative(found.sizes), kind="stable")[: len(SERIES)])
    sheet = canvas.rows(min(len(found.items), _MOST_COMPARED) + (len(shown) > 2))
    most = min(sheet.most_rows, _MOST_COMPARED if canvas.ax is None else len(found.items))
    places = np.ma.masked_invalid(found.places[:most, shown])
    pooled = np.ma.average(places, axis=1, weights=np.take(found.sizes, shown))
    order = np.argsort(np.ma.filled(pooled, np.inf), kind="stable")
    ax, places, rows = sheet.ax, places[order], np.arange(len(order))
    sheet.name_rows([found.items[at] for at in order], undrawn=found.items[len(order) :])
    marked = [row for row, at in enumerate(order) if found.differs[at]]
    for row in marked:
        ax.axhspan(row - 0.46, row + 0.46, color=_MARKED, linewidth=0, zorder=0)
    ax.hlines(rows, places.min(axis=1), places.max(axis=1), color=GREY, alpha=0.45, linewidth=2, zorder=1)
    size = float(np.clip(72 * sheet.height / len(rows) / 2.2, 4, 8 if len(shown) < 4 else 6.5))
    last = len(found.items) if len(found.items) <= 12 else int(np.ceil(np.nanmax(found.places)))
    # Where markers would touch, they stand apart within their row.
    is_tight = np.any(np.diff(np.sort(np.ma.filled(places, np.nan))) < last / sheet.room * size / 90, axis=1)
    lifts = np.outer(np.arange(len(shown)) - (len(shown) - 1) / 2, is_tight) * min(0.26, 0.7 / len(shown))
    names = shortened([found.names[at] for at in shown], max(min(int(sheet.room / LETTER) - 16, 30), 10))
    key: list[tuple[Artist, str]] = []
    for column, (at, (color, marker)) in enumerate(zip(shown, SERIES, strict=False)):
        (dots,) = ax.plot(places[:, column], rows + lifts[column], marker, color=color, markersize=size, mew=0)
        key.append((dots, f"{names[column]} ({found.amounts[at]})"))
    key += [(Patch(facecolor=_MARKED, edgecolor=PALE), "Beyond chance")] if marked else []
    detail = found.detail
    if len(order) < len(found.items):
        detail += f" Shown: the {len(order)} of {len(found.items):,} items that differ most."
    if len(shown) < len(found.names):
        detail += f" Shown: the {len(shown)} largest of {len(found.names):,} groups."
    sheet.place_scale(last)
    sheet.describe(found.title, detail, found.scale)
    sheet.legend(key)
    return ax
