"""A comparison of groups in plain words."""

import math
from collections.abc import Sequence
from itertools import takewhile

from mallows.base.phrases import counted, spell_order, spell_pvalue
from mallows.inference.comparing.contrasts import Contrast
from mallows.inference.comparing.trend import Slope, Trend
from mallows.inference.comparing.two_sample import TwoSampleTest, group_order
from mallows.report.answer import Answer, TextTable
from mallows.report.words.agreement import spell_shares
from mallows.report.words.monte_carlo import design_figures, simulated_figures, spell_simulated_p
from mallows.report.words.sameness import moves_table, spell_sameness

_PARTS = {"places": "All places", "item": "Clearest item", "pair": "Clearest pair", "spread": "Agreement"}
_SHOWN, _MOST_GROUPS = 12, 30


def _spell_places(first: float, second: float) -> tuple[str, str]:
    digits = next((digits for digits in range(1, 6) if abs(first - second) >= 2 * 10**-digits), 6)
    return f"{first:,.{digits}f}", f"{second:,.{digits}f}"


def _side(contrast: Contrast, side: int) -> str:
    """``the 71 rankings in 'adult'``."""
    name = contrast.groups[side]
    return f"the {counted(contrast.sizes[side], 'ranking')} in {'the other groups' if name is None else repr(name)}"


def _spell_contrast(test: TwoSampleTest, contrast: Contrast) -> str:
    first, second = _side(contrast, 0), _side(contrast, 1)
    if contrast.kind == "spread":
        near, far = _spell_places(*contrast.values)
        return (
            f"Rankings agree more in {contrast.groups[0]!r} than in {contrast.groups[1]!r}: an item typically stands "
            f"{near} places from its group's average for it in {first}, and {far} in {second}."
        )
    sizes = {group.name: group.n for group in test.groups}
    others = sum(sizes.values()) - sum(sizes[name] for name in contrast.groups if name is not None)
    is_everyone = contrast.sizes == tuple(others if name is None else sizes[name] for name in contrast.groups)
    if contrast.kind == "item":
        high, low = _spell_places(*contrast.values)
        base = "" if is_everyone else ", counting only those that rank it"
        return f"{contrast.items[0]!r} averages place {high} in {first}, and {low} in {second}{base}."
    many, few = spell_shares(*contrast.values)
    base = "" if is_everyone else ", counting only those that put one before the other"
    return (
        f"{contrast.items[0]!r} comes before {contrast.items[1]!r} in {many} of {first}, and {few} of {second}{base}."
    )


def _step(trend: Trend) -> float:
    """A round step of the column, from a tenth of its range up to all of it."""
    return float(10 ** math.floor(math.log10(trend.high - trend.low)))


def _spell_slope(trend: Trend, slope: Slope) -> str:
    change, step = slope.slope * _step(trend), f"for each {_step(trend):,g} more"
    if len(slope.items) == 1:
        side = "lower" if change > 0 else "higher"
        return f"{slope.items[0]!r} is ranked {side} as {trend.column} rises: by {abs(change):.2g} places {step}."
    first, second = slope.items if change > 0 else slope.items[::-1]
    return (
        f"{first!r} comes before {second!r} more often as {trend.column} rises: by {100 * abs(change):.2g} percentage "
        f"points {step}."
    )


def _shown_slopes(trend: Trend) -> list[str]:
    """The clearest of an item, and of a pair."""
    shown = []
    for size, noun in ((1, "item"), (2, "pair")):
        if slopes := [slope for slope in trend.slopes if len(slope.items) == size]:
            more = f" In all, {counted(len(slopes), noun)} move with it." if len(slopes) > 1 else ""
            shown.append(_spell_slope(trend, slopes[0]) + more)
    return shown or ["No single item or pair can be named as the cause with confidence."]


def shown_differences(test: TwoSampleTest) -> list[str]:
    """The clearest contrast of each kind that is shown, and then what differs between groups that cannot be named."""
    if test.trend:
        return _shown_slopes(test.trend)
    shown, unplaced = [], []
    marked = {
        "item": [repr(shift.item) for shift in test.items if shift.reject],
        "pair": [f"{shift.first!r} against {shift.second!r}" for shift in test.pairs if shift.reject],
        "spread": [],
    }
    for kind, names in marked.items():
        amount = ""
        if names:
            verb = "placed" if kind == "item" else "ordered"
            amount = f"{counted(len(names), f'{kind} is', f'{kind}s are')} {verb} differently"
        if contrast := next((each for each in test.contrasts if each.kind == kind), None):
            shown.append(_spell_contrast(test, contrast) + (f" In all, {amount}." if len(names) > 1 else ""))
        elif names:
            unplaced.append(f"{amount}, most clearly {names[0]}, but the data does not show between which groups.")
    return shown + unplaced or ["No single item, pair or group can be named as the cause with confidence."]


def _table(title: str, test: TwoSampleTest, rows: list[tuple[str, Sequence[float], float]], form: str) -> TextTable:
    """A column for each group."""
    columns = [f"{group.name} ({group.n:,})" for group in test.groups]
    lines = [
        (name, *("" if math.isnan(value) else f"{value:{form}}" for value in values), spell_pvalue(pvalue))
        for name, values, pvalue in rows[:_SHOWN]
    ]
    more = f"; the first {_SHOWN} of {len(rows):,}" if len(rows) > _SHOWN else ""
    return TextTable(title + more, ("", *columns, "Adjusted p"), lines, numeric=range(1, len(columns) + 2))


def _contrast_table(title: str, contrasts: Sequence[tuple[str, Contrast]], form: str) -> TextTable:
    """Only the two sides that are shown to differ, so that it fits a narrow screen however many the groups are."""

    def cell(contrast: Contrast, side: int) -> str:
        name = contrast.groups[side]
        return f"{contrast.values[side]:{form}} in {'the rest' if name is None else name} ({contrast.sizes[side]:,})"

    rows = [(name, cell(contrast, 0), cell(contrast, 1)) for name, contrast in contrasts]
    return TextTable(title, ("", "Higher (rankings)", "Lower (rankings)"), rows)


def _tables(test: TwoSampleTest) -> list[TextTable]:
    # Surveys often start every item with the same words, which would make a row of several items unreadable.
    words = zip(*(str(shift.item).split(" ")[:-1] for shift in test.items), strict=False)
    stem = " ".join(same[0] for same in takewhile(lambda column: len(set(column)) == 1, words))

    def short(item: object) -> str:
        return f"…{str(item).removeprefix(stem).lstrip()}" if len(stem) > 10 else str(item)

    named = {name for contrast in test.contrasts for name in contrast.groups}
    listed = sorted(range(len(test.groups)), key=lambda at: test.groups[at].name not in named)[:_MOST_GROUPS]
    sizes = [
        "Rankings",
        *(["Effective"] if test.design else []),
        *(["Clusters"] if test.design and test.design.clusters else []),
    ]
    rows = []
    for at in sorted(listed):
        group = test.groups[at]
        numbers = [f"{number:,.0f}" for number in (group.n, group.effective_n, group.clusters or 0)[: len(sizes)]]
        rows.append((group.name, *numbers, spell_order(map(short, group_order(test, at)), 6)))
    title = "Groups" if len(rows) == len(test.groups) else f"{len(rows)} of the {len(test.groups):,} groups"
    header = (test.trend.column if test.trend else "Group", *sizes, "Order by average place")
    tables = [TextTable(title, header, rows, numeric=range(1, len(sizes) + 1))]
    items = [((shift.item,), shift.places, shift.pvalue) for shift in test.items if shift.reject]
    pairs = [((shift.first, shift.second), shift.shares, shift.pvalue) for shift in test.pairs if shift.reject]
    for kind, marked, title, form in (
        ("item", items, "Items that differ: average place, where 1 is best", ",.2f"),
        ("pair", pairs, "Pairs that differ: share of the rankings that order the pair", ".0%"),
    ):
        contrasts = [(" before ".join(map(short, each.items)), each) for each in test.contrasts if each.kind == kind]
        if marked and (len(test.groups) == 2 or test.trend):
            lines = [(" before ".join(map(short, about)), values, pvalue) for about, values, pvalue in marked]
            tables.append(_table(title, test, list(lines), form))
        elif contrasts:
            tables.append(_contrast_table(title, contrasts, form))
    return tables


def describe_two_sample_test(test: TwoSampleTest) -> Answer:
    """Whether the groups rank differently, and where."""
    claim = spell_claim(test)
    if test.reject:
        findings = [f"{claim[0].upper()}{claim[1:]} ({spell_simulated_p(test)}).", *shown_differences(test)]
    else:
        findings = [f"No evidence that {claim} ({spell_simulated_p(test)})."]
        if not test.sameness:
            findings[0] += " That is not proof that they are alike: a small difference can go unseen."
    tables = _tables(test)
    if test.sameness:
        findings[0] = f"Leaving the margin aside: {findings[0][0].lower()}{findings[0][1:]}"
        verdict = spell_sameness(test.sameness, test.alpha)
        if test.sameness.verdict == "same" and any(doubt.kind == "shared_items" for doubt in test.doubts):
            # An item that one group has lost altogether is the largest change of all, and may not be among them.
            verdict = f"Among only the {len(test.sameness.moves):,} items compared: {verdict[0].lower()}{verdict[1:]}"
        findings.insert(0, verdict)
        tables.append(moves_table(test.sameness, test.alpha))
    figures = [("Allows for", test.design.description), *design_figures(test.design)] if test.design else []
    return Answer(
        findings=findings,
        tables=tables,
        figures=[*figures, *simulated_figures(test, test.parts, _PARTS)],
        notes=test.notes,
    )


def spell_claim(test: TwoSampleTest) -> str:
    """What a rejection shows."""
    if test.trend:
        return f"the rankings change with {test.trend.column}"
    return "the rankings changed" if test.paired else "the groups rank differently"
