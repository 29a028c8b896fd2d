"""A posterior in plain words."""

import math
from itertools import zip_longest

from mallows.base.phrases import counted, spell_order, spell_places
from mallows.estimation.posterior.results import Posterior
from mallows.models.family import DISTANCES
from mallows.report.answer import Answer, TextTable
from mallows.report.words.leader import is_unsettled

_MOST_LISTED = 50
# A rival for first place is named if it has this chance.
_NAMED_CHANCE = 0.05


def spell_chance(chance: float) -> str:
    """A whole percentage. Draws cannot show that anything is certain, or impossible."""
    if chance > 0.99:
        return ">99%"
    return "<1%" if chance < 0.01 else f"{chance:.0%}"


def _lead(found: Posterior) -> str:
    title, order = DISTANCES[found.distance].title, spell_order(found.order, _MOST_LISTED)
    if is_unsettled(found.notes):
        return f"Until that is settled, no place can be trusted. As drawn, the order by mean place is {order}."
    best, rival, *_ = sorted(found.places, key=lambda row: -row.first)
    chance = spell_chance(best.first).replace(">", "over ").replace("<", "under ")
    other = f", and that {rival.item!r} is, {spell_chance(rival.first)}" if rival.first >= _NAMED_CHANCE else ""
    return (
        f"If people's rankings scatter around one shared order as the {title} model says, the chance that "
        f"{best.item!r} is first in that order is {chance}{other}. By mean place, the order is {order}."
    )


def describe_posterior(found: Posterior) -> Answer:
    """Who is first, each item's chances, and how far the chains can be trusted."""
    size, (low, high), distance = len(found.items), found.phi_interval, DISTANCES[found.distance]
    rows = [
        (
            str(row.item),
            f"{row.mean_place:.1f}",
            spell_places(row.low, row.high),
            spell_chance(row.first),
            spell_chance(row.top),
            "" if following is None else spell_chance(found.precedes(row.item, following)),
        )
        for row, following in zip_longest(found.places, found.order[1:])
    ]
    alpha = found.draws()["alpha"].mean()
    header = ("Item", "Mean place", "95% range", "First", f"Top {found.top_places}", "Before the next")
    cut = f" (the first {_MOST_LISTED} of {size:,}; --json has all)" if size > _MOST_LISTED else ""
    r_hat = f"{found.r_hat:.3f}" if math.isfinite(found.r_hat) else "infinite"
    error = 100 * 0.5 / math.sqrt(found.effective_size)
    accuracy = f", so a chance has a simulation error of about {error:.1f} points at most" if found.converged else ""
    return Answer(
        findings=[
            _lead(found),
            f"These are chances for the shared order, not shares of people. In this model {distance.slip}.",
        ],
        tables=[TextTable(f"Chances of places{cut}", header, rows[:_MOST_LISTED], numeric=(1, 2, 3, 4, 5))],
        figures=[
            ("Data", f"{counted(found.n, 'person', 'people')}, {counted(size, 'item')}"),
            (
                "Spread phi",
                f"{found.phi_mean:.4g} (95% credible interval {low:.4g} to {high:.4g}); 0 is unanimous, 1 is random",
            ),
            ("Other scales", f"theta {alpha / size:.4g}, alpha {alpha:.4g} (BayesMallows)"),
            ("Prior", found.prior),
            ("Chains", f"R-hat {r_hat}; worth {found.effective_size:,.0f} independent draws{accuracy}"),
            ("Method", found.method),
        ],
        notes=found.notes,
    )
