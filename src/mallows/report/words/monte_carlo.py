"""Wording that the tests by simulation share."""

from collections.abc import Mapping, Sequence

from mallows.base.phrases import spell_pvalue
from mallows.estimation.weighting import SampleSize
from mallows.inference.simulated.monte_carlo import CombinedPart, MonteCarloVerdict
from mallows.report.words.agreement import verdict_figures


def spell_simulated_p(test: MonteCarloVerdict) -> str:
    """``p = 0.012``, or ``p <= 0.0001`` at the floor."""
    return f"p {'<=' if test.at_floor else '='} {spell_pvalue(test.pvalue)}"


def simulated_figures(
    test: MonteCarloVerdict, parts: Sequence[CombinedPart] = (), names: Mapping[str, str] | None = None
) -> list[tuple[str, str]]:
    """The rows that end the figures, after one for each part under its name in `names`."""
    rows = [((names or {})[part.name], f"adjusted p {spell_pvalue(part.pvalue)}") for part in parts]
    return [*rows, ("Replicates", f"{test.replicates:,}"), *verdict_figures(test)]


def design_figures(size: SampleSize | None) -> list[tuple[str, str]]:
    """What a design leaves of the rankings. Nothing, if they are independent and of equal weight."""
    if size is None or (size.clusters is None and size.effective_n == size.n):
        return []
    figures = [("Effective sample size", f"{size.effective_n:,.0f} of {size.n:,}")]
    return [*figures, ("Clusters", f"{size.clusters:,}")] if size.clusters else figures
