"""A comparison of judges in plain words."""

import math

from mallows.base.phrases import counted, listing, spell_pvalue, spell_share
from mallows.inference.comparing.concordance import Concordance
from mallows.inference.comparing.judges import JudgeComparison
from mallows.report.answer import Answer, TextTable

_SHOWN = 12


def _interval(share: float, low: float, high: float) -> str:
    return f"{spell_share(share)} ({spell_share(low)} to {spell_share(high)})"


def _kappa(found: Concordance) -> str:
    return "" if math.isnan(found.kappa) else f"{found.kappa:z.2f} ({found.low:z.2f} to {found.high:z.2f})"


def _agreement(compared: JudgeComparison) -> str:
    if not compared.agreements:
        return "The judges share no question, so their agreement cannot be measured."
    if len(compared.judges) > 2:
        beyond = sum(each.shown and each.kappa > 0 for each in compared.agreements)
        return (
            f"Of {counted(len(compared.agreements), 'pair')} of judges with shared questions, {beyond:,} "
            f"{'is' if beyond == 1 else 'are'} shown to agree more than chance."
        )
    (found,) = compared.agreements
    verdict = f"No evidence that {listing(found.judges)} agree more than chance."
    if found.shown:
        verdict = f"{listing(found.judges)} agree {'more' if found.kappa > 0 else 'less'} than chance."
    kappa = "" if math.isnan(found.kappa) else f" Kappa is {_kappa(found)}, where 0 is chance and 1 is full agreement."
    return (
        f"{verdict} On {counted(found.questions, 'shared question')} they give the same verdict "
        f"{spell_share(found.agreement)} of the time; their habits alone would give {spell_share(found.chance)}.{kappa}"
    )


def _ratings(compared: JudgeComparison) -> str:
    if compared.pvalue is None:
        return "Their ratings are not compared: they share no two items, or hold too many."
    pvalue = f"p = {spell_pvalue(compared.pvalue)}"
    if not compared.reject:
        return f"No evidence that they rate the items differently ({pvalue}). A small difference can go unseen."
    sentences, shown = [], [row for row in compared.differences if row.shown]
    others = f"{compared.judges[1].name!r} does" if len(compared.judges) == 2 else "the others do"
    for judge in dict.fromkeys(row.group for row in shown):
        own = [row for row in shown if row.group == judge]
        ways = {"higher": [r.item for r in own if r.estimate > 0], "lower": [r.item for r in own if r.estimate < 0]}
        parts = [f"{listing(items)} {way}" for way, items in ways.items() if items]
        sentences.append(f"{judge!r} rates {', and '.join(parts)} than {others}, beside the mean item.")
    return f"They rate the items differently ({pvalue}). {' '.join(sentences) or 'No single item is shown to differ.'}"


def _sides(compared: JudgeComparison) -> list[str]:
    leanings = [
        f"For {judge.name!r}, the side shown first wins {_interval(judge.side.share, judge.side.low, judge.side.high)} "
        "of the votes with a winner."
        for judge in compared.judges
        if judge.side and judge.side.shown
    ]
    advice = (
        "If the sides were not swapped evenly, that moves the ratings too; `mallows rate --control side` removes it."
    )
    return [" ".join([*leanings, advice])] if leanings else []


def _tables(compared: JudgeComparison) -> list[TextTable]:
    habits = [
        (
            judge.name,
            f"{judge.n:,}",
            _interval(judge.tie_rate, judge.tie_rate_low, judge.tie_rate_high),
            _interval(judge.side.share, judge.side.low, judge.side.high) if judge.side else "not known",
        )
        for judge in compared.judges
    ]
    tables = [TextTable("Judges", ("Judge", "Votes", "Ties", "First side wins"), habits, numeric=(1,))]
    if len(compared.judges) > 2 and compared.agreements:
        pairs = [
            (*each.judges, f"{each.questions:,}", spell_share(each.agreement), spell_share(each.chance), _kappa(each))
            for each in compared.agreements
        ]
        header: tuple[str, ...] = ("Judge", "With", "Questions", "Agree", "By chance", "Kappa")
        tables.append(TextTable("Agreement on shared questions", header, pairs, numeric=(2, 3, 4)))
    if compared.differences:
        rows = [
            (str(row.group), str(row.item), f"{row.estimate:+z.2f}", f"{row.se:.2f}", "yes" if row.shown else "")
            for row in sorted(compared.differences, key=lambda row: not row.shown)[:_SHOWN]
        ]
        more = f"; {len(rows)} of {len(compared.differences):,}" if len(compared.differences) > len(rows) else ""
        header = ("Judge", "Item", "Difference", "Error", "Beyond chance")
        tables.append(TextTable(f"A judge's rating less the rest's, in log-odds{more}", header, rows, numeric=(2, 3)))
    return tables


def describe_judges(compared: JudgeComparison) -> Answer:
    """Whether the judges agree, what they rate differently, and which lean to a side."""
    question = f"a pair of items with the same {listing(compared.id)}"
    if not compared.id:
        question = "a pair of items; to match prompts too, name their column with --id"
    clusters = listing(compared.cluster) if compared.cluster else "nothing: the votes are taken as independent"
    return Answer(
        findings=[_agreement(compared), _ratings(compared), *_sides(compared)],
        tables=_tables(compared),
        figures=[
            ("A question is", question),
            ("Clustered by", clusters),
            ("Intervals", f"{100 * (1 - compared.alpha):.10g}%"),
            ("Method", compared.method),
        ],
        notes=compared.notes,
    )
