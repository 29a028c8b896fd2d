"""A leaderboard in plain words. Each sentence on the order comes from the counts of shown claims."""

from collections.abc import Iterator

from mallows.base.doubt import Advice
from mallows.base.phrases import counted, listing, spell_places, spell_pvalue, spell_share
from mallows.estimation.places import Place
from mallows.estimation.ratings.caveats import advised, spell_meeting
from mallows.estimation.ratings.results import ClusterCost, Rating, Ratings
from mallows.report.answer import Answer, TextTable
from mallows.report.words.rating_effects import (
    difference_findings,
    effect_findings,
    effect_tables,
    side_finding,
    spell_points,
)
from mallows.resampling.covariance import FEW_UNITS

# A terminal shows this many rows of a board, of each group's board, and of unconnected groups.
_MOST_ROWS, _MOST_GROUP_ROWS, _MOST_GROUPS = 100, 15, 5
# Clusters that widen the intervals by less than this do not earn a second set of ranges.
_NOTABLE_WIDENING = 1.25


def describe_ratings(rated: Ratings) -> Answer:
    """Who is first and how much is settled; then what was allowed for, the fit, and what to compare next."""
    findings = [
        verdict(rated),
        *difference_findings(rated),
        *cluster_finding(rated),
        *side_finding(rated),
        *effect_findings(rated),
        *fit_findings(rated),
        *next_finding(rated),
    ]
    tables = board_tables(rated, "Ratings", _MOST_ROWS) + group_tables(rated, _MOST_GROUP_ROWS)
    notes = list(rated.notes)
    for group, board in rated.boards.items():
        notes += [f"Where {rated.by!r} is {group!r}: {doubt}" for doubt in board.doubts if doubt not in rated.notes]
    return Answer(findings=findings, tables=tables + effect_tables(rated), figures=list(_figures(rated)), notes=notes)


def verdict(rated: Ratings) -> str:
    """Who is first and how much is settled; and if more is known of the clusters in the data, that too."""
    sentences = [*leader_sentences(rated), _settled_sentence(rated)]
    if rated.clustering and (places := _places_in_data(rated)):
        cost, top = rated.clustering, places[0]
        these = " and ".join(counted(size, noun) for size, noun in zip(cost.sizes, cost.roles, strict=True))
        standing = "is first" if top.high == 1 else f"is among the first {top.high:,}"
        settled = (
            f", and {counted(cost.settled_without or 0, 'pair')} {'is' if cost.settled_without == 1 else 'are'} settled"
        )
        sentences.append(
            f"That is for new {_kinds(cost)}. For just the {these} in the data, {top.item!r} {standing}"
            f"{' in its group' if rated.groups else ''}{settled if rated.simultaneous else ''}."
        )
    return " ".join(sentences)


def _places_in_data(rated: Ratings) -> tuple[Place, ...]:
    """The places that hold for the clusters in the data alone, if those are worth telling.

    They are where they settle more, and the clusters are prompts or judges, which may be all that is of interest.
    """
    cost = rated.clustering
    if cost is None or not set(cost.roles) <= {"prompt", "judge"} or _is_unsettled(rated):
        return ()
    if (cost.widening or 0) < _NOTABLE_WIDENING:
        return ()
    return cost.places_without if (cost.settled_without or 0) > sum(row.above for row in rated.board) else ()


def _kinds(cost: ClusterCost) -> str:
    return " and ".join(dict.fromkeys(f"{noun}s" for noun in cost.roles))


def _is_unsettled(rated: Ratings) -> bool:
    return any(doubt.unsettles for doubt in rated.doubts)


def _connected_rows(rated: Ratings) -> list[tuple[Rating, ...]]:
    parts, start = [], 0
    for size in [len(group) for group in rated.groups] or [len(rated.board)]:
        parts.append(rated.board[start : start + size])
        start += size
    return parts


def leader_sentences(rated: Ratings) -> Iterator[str]:
    """Who is first, in each connected group: only an item that is shown to be above every other."""
    level = f"{100 * rated.confidence:g}% confidence"
    for rows in _connected_rows(rated)[:_MOST_GROUPS]:
        top, where = rows[0], f" in its group of {len(rows):,}" if rated.groups else ""
        rivals = [row.item for row in rows[1:] if not row.below]
        victors = [upset.winner for upset in (rated.check.upsets if rated.check else ()) if upset.loser == top.item]
        if _is_unsettled(rated):
            yield f"As it stands, {top.item!r} has the highest rating{where}."
        elif victors:
            yield f"{top.item!r} has the highest rating{where}, but is not first: it loses to {listing(victors)}."
        elif top.above == len(rows) - 1:
            yield f"With {level}, {top.item!r} is first{where}: its rating is shown to be above every other."
        elif len(rivals) == len(rows) - 1 > 1:
            yield f"{top.item!r} has the highest rating{where}, but any of the {len(rows):,} items could be first."
        elif rivals:
            yield f"{top.item!r} has the highest rating{where}, but {listing(rivals, last='or')} could be first too."
        else:
            others = counted(len(rows) - 1 - top.above, "other item")
            yield f"{top.item!r} has the highest rating{where}, but it is not shown to be above {others}."


def _settled_sentence(rated: Ratings) -> str:
    size, shown = len(rated.board), sum(row.above for row in rated.board)
    pairs = size * (size - 1) // 2
    if _is_unsettled(rated):
        return "No place is settled until the caution above is met."
    if not rated.simultaneous:
        return "Each range of places holds on its own, so among many items a few will be wrong."
    if shown == pairs:
        return "Every place is settled."
    if not shown:
        return "No pair is settled."
    return f"{shown:,} of the {pairs:,} pairs {'is' if shown == 1 else 'are'} settled."


def cluster_finding(rated: Ratings, *, advises: bool = True) -> Iterator[str]:
    """What the rows were clustered by, and what that costs. If it `advises`, it ends with the way to undo it."""
    if (cost := rated.clustering) is None:
        return
    units = " and ".join(counted(size, noun) for size, noun in zip(cost.sizes, cost.roles, strict=True))
    if cost.roles == ("line",):
        yield f"The {counted(rated.n, rated.unit)} come from {units} of the file, and those of one line count together."
        return
    kinds = _kinds(cost)
    text = (
        f"The {counted(rated.n, rated.unit)} come from {units}. They are clustered by {listing(cost.columns)}, so "
        f"the ranges speak of new {kinds} of the same kind."
    )
    if cost.widening is None or cost.settled_without is None:
        text += f" They are worth about {rated.effective_n:,.0f} independent {rated.unit}s."
    elif round(cost.widening, 1) <= 1:
        text += " That makes the intervals no wider."
    else:
        text += f" That makes the intervals {cost.widening:.1f} times as wide."
        if rated.simultaneous and not _places_in_data(rated):
            text += (
                f" Taken as independent, the {rated.unit}s would settle {counted(cost.settled_without, 'pair')}, but "
                f"only for these very {kinds}."
            )
    if advises:
        text = Advice(f"{text} For independent {rated.unit}s, give --cluster none.", advised({"--cluster": "none"}))
    yield text


def fit_findings(rated: Ratings) -> Iterator[str]:
    """What one scale does not explain."""
    if (check := rated.check) is None:
        return
    if check.reject:
        text = f"One scale does not explain every pair (p = {spell_pvalue(check.pvalue)})."
        if check.misfits:
            worst = check.misfits[0]
            text += (
                f" Most clearly, {worst.winner!r} takes {spell_share(worst.share)} of {worst.votes:,} against "
                f"{worst.loser!r}, where the ratings expect {spell_share(worst.expected)}."
            )
        yield f"{text} The ratings are then an average over these pairings, and other pairings could change them."
    for cycle in check.cycles[1:3]:
        yield f"Another cycle: {', '.join(map(spell_meeting, cycle))}."
    if check.draw_prone:
        rates = "; ".join(
            f"{row.item!r} ties {spell_share(row.tie_rate)} of its votes, where {spell_share(row.expected)} is usual"
            for row in check.draw_prone[:3]
        )
        more = f"; and {len(check.draw_prone) - 3:,} more" if len(check.draw_prone) > 3 else ""
        yield f"Prone to draws: {rates}{more}. Ties pull a rating towards those of the opponents."


def next_finding(rated: Ratings) -> Iterator[str]:
    """The comparisons that would tell most."""
    if rated.next_pairs:
        pairs = "; ".join(f"{one!r} with {other!r}" for one, other in rated.next_pairs[:3])
        where = (
            f", on new {rated.clustering.roles[0]}s" if rated.clustering and rated.clustering.roles != ("line",) else ""
        )
        yield f"To narrow the ranges most, compare next{where}: {pairs}."


def group_tables(rated: Ratings, most: int | None) -> list[TextTable]:
    """The `board_tables` of each value of `by`."""
    return [
        table
        for group, board in rated.boards.items()
        for table in board_tables(board, f"Where {rated.by} is {group}, {counted(board.n, board.unit)}", most)
    ]


def board_tables(rated: Ratings, title: str, most: int | None) -> list[TextTable]:
    """The first `most` rows of each connected group, or with None every row, with places counted within it."""
    level, tables = f"{100 * rated.confidence:g}%", []
    in_data = {row.item: spell_places(row.low, row.high) for row in _places_in_data(rated)}
    ranges = ["Could be (as read)" if _is_unsettled(rated) else "Could be"]
    if rated.clustering and in_data:
        ranges.append(f"On these {rated.clustering.roles[0]}s")
    header = ("Place", "Item", "Rating", f"{level} interval", *ranges, "Win rate", f"{rated.unit.capitalize()}s")
    parts = _connected_rows(rated)
    for number, rows in enumerate(parts[:_MOST_GROUPS] if most else parts, 1):
        cells = [
            (
                f"{place:,}",
                str(row.item),
                spell_points(row.rating, rated),
                f"{spell_points(row.rating_low, rated)} to {spell_points(row.rating_high, rated)}",
                spell_places(min(1 + row.below, place), max(len(rows) - row.above, place)),
                *([in_data[row.item]] if in_data else []),
                f"{row.win_rate:.1%}",
                f"{row.votes:,}",
            )
            for place, row in enumerate(rows[:most], 1)
        ]
        group = f", group {number} of {len(parts):,}" if rated.groups else ""
        cut = f" (the first {most} of {len(rows):,}; --json has all)" if most and len(rows) > most else ""
        tables.append(TextTable(f"{title}{group}{cut}", header, cells, numeric=(0, *range(2, len(header)))))
    return tables


def spell_scale(rated: Ratings) -> str:
    """What the numbers mean."""
    origin = "centred on the mean item" if rated.anchor is None else f"measured from {rated.anchor!r}"
    if rated.scale == "elo":
        return f"Elo, {origin}; an item 100 ahead wins 64% of the time"
    return f"log-odds, {origin}; an item 1 ahead wins 73% of the time"


def _figures(rated: Ratings) -> Iterator[tuple[str, str]]:
    ties = f", {spell_share(rated.ties / rated.n)} of them ties" if rated.ties else ""
    yield "Data", f"{counted(rated.n, rated.unit)} of {counted(len(rated.board), 'item')}{ties}"
    if round(rated.effective_n) < rated.n:
        yield "Effective size", f"{rated.effective_n:,.0f}"
    yield "Scale", spell_scale(rated)
    together = "all at once" if rated.simultaneous else "each on its own"
    yield "Ranges", f"{100 * rated.confidence:g}% confidence, {together}; each rating's interval holds on its own"
    if rated.check:
        is_weak = rated.clustering and min(rated.clustering.sizes) < FEW_UNITS and not rated.check.reject
        weakness = ", but so few clusters can show little" if is_weak else ""
        yield "Test of one scale", f"p = {spell_pvalue(rated.check.pvalue)}{weakness}"
    yield "Log-likelihood", f"{rated.log_likelihood:,.3f}"
    yield "Method", rated.method
