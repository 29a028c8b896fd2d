"""Fits and tests with a distance other than Kendall's, and the comparison of models, in plain words."""

from dataclasses import replace

from mallows.base.phrases import spell_order
from mallows.estimation.distance_fit import DistanceFit
from mallows.inference.exact.regions import accepted
from mallows.inference.exact.spread import SpreadTest
from mallows.inference.model_comparison import ModelComparison, ModelScore
from mallows.models.distance_mallows import distance_of, totals_of
from mallows.models.family import DISTANCES
from mallows.report.answer import Answer, TextTable
from mallows.report.words.agreement import data_figure, spell_p, spread_figure, verdict_figures
from mallows.report.words.detectable import detectable_findings, spell_apart

_MOST_LISTED = 50


def describe_distance_fit(fit: DistanceFit) -> Answer:
    """The centre, how far people stray from it, and what the distance stands for."""
    model, distance = fit.model, distance_of(fit.model)
    order = spell_order(model.center, _MOST_LISTED)
    if fit.optimal is None:
        findings = [f"The order that you gave is {order}."]
    else:
        which = "the best order found" if not fit.optimal else "the closest order" if fit.unique else "a closest order"
        findings = [
            f"By the {distance.title} distance, {which} to these rankings is {order}. This does not say which places "
            "are beyond chance; a fit without --distance does."
        ]
    seen, random = spell_apart(fit.cost / fit.n, totals_of(model).mean(0.0))
    findings.append(
        f"On average a ranking differs from it by {seen} {distance.unit}, where a random one would by {random}. "
        f"In this model {distance.slip}."
    )
    proof = {None: "", True: "; proved the least possible", False: "; not proved the least possible"}[fit.optimal]
    return Answer(
        findings=findings,
        figures=[
            data_figure(fit.n, len(model.center)),
            spread_figure(model.phi, fit.phi_interval),
            ("Other scales", f"theta {model.theta:.4g} (PerMallows), alpha {model.alpha:.4g} (BayesMallows)"),
            ("Total distance", f"{fit.cost:,} {distance.unit}{proof}"),
            ("Log-likelihood", f"{fit.log_likelihood:,.2f}"),
            ("Method", fit.method),
        ],
        notes=fit.notes,
    )


def describe_distance_test(test: SpreadTest) -> Answer:
    """Whether people stray as far from the order as the reference says."""
    model, distance = test.model, distance_of(test.model)
    if test.reject and test.pairs:
        seen, expected = spell_apart(test.distance / test.n, test.expected_distance / test.n)
        direction = "closer to" if test.distance < test.expected_distance else "further from"
        findings = [
            f"The spread differs from the reference ({spell_p(test)}).",
            f"People are {direction} the reference order than the reference expects: {seen} {distance.unit} on "
            f"average, against {expected}. The spread phi is {test.phi:.4g}, against {model.phi:.4g}.",
        ]
    else:
        sought = {"two-sided": "more or less", "less": "more", "greater": "less"}[test.alternative]
        findings = [
            f"No evidence that people agree {sought} than the reference expects ({spell_p(test)}). That is not proof "
            "that they match: a small difference can go unseen.",
            *detectable_findings(test.detectable, model, test.alternative),
        ]
    figures = [
        data_figure(test.n, len(model.center)),
        ("Reference", f"{spell_order(model.center)}, phi {model.phi:.4g}, {distance.title} distance"),
        spread_figure(test.phi, test.phi_interval, 1 - test.alpha),
        ("Total distance", f"{test.distance:,} {distance.unit}; the reference expects {test.expected_distance:,.1f}"),
    ]
    if test.region:
        region = accepted(test.region, totals_of(model).times(test.n))
        figures.append(("Not rejected", f"{region.t1:,} to {region.t2:,} {distance.unit}"))
    return Answer(findings=findings, figures=[*figures, *verdict_figures(test)], notes=test.notes)


def _title(score: ModelScore) -> str:
    return DISTANCES[score.name].title if score.name in DISTANCES else "Plackett–Luce"


def _comparison_finding(compared: ModelComparison) -> str:
    best, *others = compared.models
    if not compared.beats_uniform:
        return "No model is shown to predict held-out rankings better than a random guess, so none stands out."
    if not any(one.worse for one in others):
        return f"These rankings do not tell the {len(compared.models)} models apart: every gap could be chance."
    lead = f"Of {len(compared.models)} models, the {_title(best)} model predicts held-out rankings best: {best.slip}."
    if best.name != "kendall":
        lead = f"That test is of the model with Kendall's distance. {lead}"
    level = [_title(one) for one in others if not one.worse]
    if not level:
        return f"{lead} Its lead over each of the others is beyond chance. That does not show that it fits."
    names = level[0] if len(level) == 1 else f"{', '.join(level[:-1])} and {level[-1]}"
    return f"{lead} But its lead over the {names} model{'' if len(level) == 1 else 's'} could be chance."


def with_comparison(answer: Answer, compared: ModelComparison) -> Answer:
    """The answer of a check, followed by the ranking of the models."""
    best, *others = compared.models
    rows = [(_title(best), f"{best.log_likelihood:.3f}", "", "", best.slip)]
    for one in others:
        gap = f"{one.gap:.3f} ± {one.se:.3f}"
        rows.append((_title(one), f"{one.log_likelihood:.3f}", gap, "yes" if one.worse else "no", one.slip))
    title = f"Models, by held-out log-likelihood per ranking (a random guess scores {compared.uniform:.3f})"
    table = TextTable(title, ("Model", "Score", "Gap ± error", "Beyond chance", "Kind of slip"), rows, numeric=(1, 2))
    return replace(
        answer,
        findings=[*answer.findings, _comparison_finding(compared)],
        tables=[*answer.tables, table],
        figures=[*answer.figures, ("Models by", compared.method)],
        notes=[*(note for note in compared.notes if note not in answer.notes), *answer.notes],
    )
