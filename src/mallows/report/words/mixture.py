"""Camps, and the mixture behind them, in plain words."""

from mallows.base.phrases import counted, spell_order, spell_pvalue
from mallows.estimation.camps import Camp, Camps
from mallows.estimation.mixture import Mixture, is_chosen_by_bic
from mallows.report.answer import Answer, TextTable
from mallows.report.words.agreement import data_figure

# The p-value comes from a normal curve, which says little further out than this.
_LEAST_PVALUE = 1e-4
_UNSEEN = "Camps can go unseen if they are small or close, or if there are only three or four items."
CAMPS_CAVEAT = (
    "Each ranking is counted in the camp that it fits best, which makes camps look sharper than they are. Tastes may "
    "run smoothly from one camp to another."
)


def _share(part: int, whole: int) -> str:
    """A percentage that is 0% only for none, and 100% only for all."""
    return (
        "over 99%" if 0.995 <= part / whole < 1 else "under 1%" if 0 < part / whole <= 0.005 else f"{part / whole:.0%}"
    )


def camps_verdict(camps: Camps, mixture: Mixture) -> str:
    """Whether there are camps, and how large they are."""
    if not camps.camps:
        return "No camps are shown. That is no proof that there are none."
    *sizes, last = (f"{camp.n:,}" for camp in camps.camps)
    verdict = f"The {camps.n:,} rankings fall into {len(camps.camps)} camps, of about {', '.join(sizes)} and {last}."
    if is_chosen_by_bic(mixture) and len(camps.camps) in (len(mixture.candidates), len(mixture.groups) + 1):
        verdict += " More were not looked for, so there may be more."
    return verdict


def spell_camp(camp: Camp) -> str:
    """What sets it apart, and its most common first choice, as counts of its own members."""
    (kept, ordered), (kept_outside, ordered_outside) = camp.inside, camp.outside
    base = f"its {ordered:,} rankings" if ordered == camp.n else f"its {ordered:,} rankings that order the two"
    text = f"Camp {camp.camp} puts {camp.pair[0]!r} before {camp.pair[1]!r} in {_share(kept, ordered)} of {base}"
    if ordered_outside:
        text += f", against {_share(kept_outside, ordered_outside)} of the {ordered_outside:,} others that order them"
    if camp.favorite_n is None:
        return f"{text}."
    return f"{text}. Its most common first choice is {camp.favorite!r}, in {camp.favorite_n:,} of {camp.n:,}."


def camps_table(camps: Camps) -> TextTable:
    """The size and the order of each."""
    rows = [(str(c.camp), f"{c.n:,} ({_share(c.n, camps.n)})", spell_order(c.order)) for c in camps.camps]
    return TextTable("Camps", ("Camp", "Rankings", "Order on average, best first"), rows, (0, 1))


def candidates_table(mixture: Mixture) -> TextTable:
    """Each number of groups that was tried."""
    lowest = min(each.bic for each in mixture.candidates)
    rows = [
        (str(each.groups), f"{each.log_likelihood:,.1f}", f"{each.bic:,.1f}", f"{each.bic - lowest:,.1f}")
        for each in mixture.candidates
    ]
    return TextTable(
        "Mixtures tried (low BIC is best)", ("Groups", "Log-likelihood", "BIC", "Above best"), rows, range(4)
    )


def _groups_table(mixture: Mixture) -> TextTable:
    rows = [(str(g.group), f"{g.share:.1%}", f"{g.phi:.3f}", spell_order(g.center)) for g in mixture.groups]
    return TextTable("Groups (phi 0 is unanimous, 1 is random)", ("Group", "Share", "phi", "Order"), rows, (0, 1, 2))


def _why_not(camps: Camps, mixture: Mixture) -> str:
    """Why the groups of the mixture are no camps."""
    groups = len(mixture.groups)
    why = "their majorities do not clearly disagree on any pair of items"
    if not camps.reject:
        why = "the test does not tell them from one population whose tastes scatter around one average"
    text = f"The rankings can be described by {groups} groups, but {why}. {_UNSEEN}"
    return f"{text} To see that description anyway, add --groups {groups}." if is_chosen_by_bic(mixture) else text


def describe_camps(camps: Camps, mixture: Mixture) -> Answer:
    """The camps that are shown, what sets each apart, and the mixture that they were made from."""
    findings, tables = [camps_verdict(camps, mixture)], [candidates_table(mixture)]
    figures = [data_figure(mixture.n, len(mixture.groups[0].center)), ("Mixture", mixture.method)]
    if not is_chosen_by_bic(mixture):
        findings.insert(0, f"The rankings are split into {counted(len(mixture.groups), 'group')}, as you asked.")
        tables.insert(0, _groups_table(mixture))
    if camps.camps:
        findings += [*map(spell_camp, camps.camps), CAMPS_CAVEAT]
        tables.insert(0, camps_table(camps))
        if len(camps.camps) < len(mixture.groups):
            merged = (f"camp {camp.camp} is {' + '.join(map(str, camp.groups))}" for camp in camps.camps)
            figures.append(("Groups merged", "; ".join(merged)))
    elif len(mixture.groups) > 1:
        findings.append(_why_not(camps, mixture))
    if camps.pvalue is not None:
        pvalue = f"< {_LEAST_PVALUE:g}" if camps.pvalue < _LEAST_PVALUE else f"= {spell_pvalue(camps.pvalue)}"
        figures += [("One population", f"p {pvalue}"), ("Method", camps.method)]
    return Answer(findings=findings, tables=tables, figures=figures, notes=camps.notes)
