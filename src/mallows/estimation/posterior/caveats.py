"""What could make a posterior wrong: chains that have not settled, a model that does not fit, or a misread file."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.phrases import listing, spell_order, spell_share
from mallows.base.shell import rerun
from mallows.base.types import FloatArray, IntArray, Label
from mallows.estimation.consensus import consensus
from mallows.estimation.misfit import misfit_notes
from mallows.estimation.posterior.probing import missed_center, walled_pair
from mallows.estimation.posterior.sampler import AGREED, Draws
from mallows.estimation.posterior.target import PosteriorTarget
from mallows.kernels.center_chain import CENTER
from mallows.models.mallows import Mallows
from mallows.rankings.observations import rows_of
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import reading_details
from mallows.rankings.rows import Rows

# Past this R-hat the chains describe different posteriors. Under it, but past `AGREED`, they are merely too short.
_DISAGREED = 1.05
# Vehtari and others trust R-hat and the effective size itself only from this size on.
_TRUSTED_SIZE = 400
# The model is represented by so many draws. The limits on a misfit are those of `misfit` and `distance_fit`: a pair's
# share must be beyond chance and 5 points off, or the variance of distances 1.5 times too high by 4 standard errors.
_SIMULATED, _FALSE_ALARM, _LEAST_GAP, _LEAST_RATIO, _LEAST_SCORE = 4000, 1e-3, 0.05, 1.5, 4
_FEWEST_ITEMS, _FEWEST_PEOPLE = 3, 5
# The seconds for the consensus that shows whether the reading of unranked items matters.
_CONSENSUS_SECONDS = 2
_CAMPS = "That happens when people form camps, which `mallows clusters` looks for."
_SLOW = "Chains move slowly when many rankings must be filled in; `mallows fit` without --posterior needs no chains."


def chain_notes(draws: Draws, items: Sequence[Label], wanted: int, time_limit: float) -> list[str]:
    """Nothing, if the chains agree and reached the size that was `wanted`."""
    r_hat, size, _, worst = draws.mixing
    if r_hat <= AGREED and size >= wanted:
        return []
    if draws.ran_out_of_time:
        remedy = "Time ran out, so the same seed may give other figures. Raise --time-limit (time_limit=)."
        command = rerun({"--time-limit": max(math.ceil(10 * time_limit), 60)})
    else:
        remedy = f"Running longer did not help. {_CAMPS}"
        command = None
    if draws.seen.size and r_hat > _DISAGREED:
        remedy += f" {_SLOW}"
    if r_hat > _DISAGREED:
        subject = "the spread" if worst is None else f"the place of {items[worst]!r}"
        figure = f"R-hat is {r_hat:.2f}" if math.isfinite(r_hat) else "each stays at its own"
        sentence = f"The chains disagree about {subject} ({figure}), so these chances cannot be trusted. {remedy}"
        return [Doubt(sentence, "chains", command, unsettles=True)]
    short = f"The chains are worth {size:,.0f} independent draws, of the {wanted:,} wanted, and R-hat is {r_hat:.3f}"
    if r_hat > AGREED or size < _TRUSTED_SIZE:
        return [Doubt(f"{short}, so these chances are rough. {remedy}", "chains", command)]
    return [f"{short}. {remedy}"]


def stuck_doubt(
    target: PosteriorTarget, draws: Draws, items: Sequence[Label], rng: np.random.Generator
) -> Doubt | None:
    """A doubt if chains that agree are found to do so because they cannot move."""
    if pair := walled_pair(target, draws, rng):
        sign = f"every draw has {items[pair[0]]!r} before {items[pair[1]]!r}, but a chain that starts the other way "
        sign, remedy = f"{sign}round stays so", _SLOW
    elif (missed := missed_center(target, draws, rng)) is not None:
        order = spell_order(items[at] for at in missed.tolist())
        sign, remedy = f"none drew the order {order}, though it fits well enough to be drawn often", _CAMPS
    else:
        return None
    return Doubt(f"The chains are stuck: {sign}. These chances cannot be trusted. {remedy}", "chains", unsettles=True)


def unseen_doubts(rows: Rows, items: Sequence[Label]) -> list[Doubt]:
    """A doubt about items that nobody put before or after another.

    How the other items scatter depends a little on where such an item stands, so the model can be sure of its place.
    """
    wins = rows.wins()
    unseen = [items[at] for at in np.flatnonzero(~(wins + wins.T).any(axis=1)).tolist()]
    if not unseen:
        return []
    sentence = (
        f"Nobody put {listing(unseen)} before or after another item. The chances of such an item come from the shape "
        "of the model alone, and they shift everyone else's places. Leave it out of the items."
    )
    return [Doubt(sentence, "unseen", unsettles=True)]


def _misfit(title: str, signs: str) -> Doubt:
    return Doubt(
        f"The {title} model does not describe these rankings well: {signs}. The posterior takes the model as true, so "
        "its chances may be too sure. `mallows check` shows which model suits rankings best; the ranges of "
        "`mallows fit` without --posterior assume none.",
        "misfit",
    )


def kendall_misfit(data: Rankings) -> list[Doubt]:
    """The warning of a fit, as a doubt, for rankings that needed no filling in."""
    notes = misfit_notes(data, Mallows(data.items, 1))
    return [_misfit("Kendall", note.partition("well: ")[2].rpartition(". So p-values")[0]) for note in notes]


def drawn_misfit(
    target: PosteriorTarget, draws: Draws, items: Sequence[Label], rng: np.random.Generator
) -> list[Doubt]:
    """A doubt if the rankings of one draw, with the open ones filled in, are unlike draws from its own model.

    If the model holds, a draw from the posterior is as good as the truth, and those rankings are a sample from it. So
    nothing need be allowed for fitting. What was filled in follows the model, so partial data shows less of a misfit.
    """
    people, state, size = target.people, draws.last, len(items)
    if size < _FEWEST_ITEMS or people.n < _FEWEST_PEOPLE:
        return []
    orders = np.vstack([people.orders, state.orders[len(state.orders) - len(people.patterns) :]])
    relative, counts = state.places[CENTER][orders], np.concatenate([people.counts, np.ones_like(people.patterns)])
    simulated = target.distance.draw(size, -float(draws.thetas[0, -1]), _SIMULATED, rng)
    signs = [
        _pair_sign(relative, counts, simulated, [items[at] for at in state.orders[CENTER].tolist()]),
        _dispersion_sign(target.distance.measure(relative), counts, target.distance.measure(simulated)),
    ]
    if not any(signs):
        return []
    filled = "with the gaps filled in, " if len(people.patterns) else ""
    return [_misfit(target.distance.title, filled + "; and ".join(filter(None, signs)))]


def _pair_sign(relative: IntArray, counts: IntArray, simulated: IntArray, center: Sequence[Label]) -> str | None:
    """By the likelihood ratio of two binomial shares for each pair, with Bonferroni's bound."""
    from scipy.special import rel_entr

    pairs, n = np.triu_indices(len(center), 1), float(counts.sum())
    seen = Rows.from_orders(relative, counts=counts).wins()[pairs] / n
    expected = Rows.from_orders(simulated).wins()[pairs] / len(simulated)
    pooled = (n * seen + len(simulated) * expected) / (n + len(simulated))

    def divergence(share: FloatArray) -> FloatArray:
        return rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled)

    deviance = 2 * (n * divergence(seen) + len(simulated) * divergence(expected))
    worst = int(np.where(np.abs(seen - expected) >= _LEAST_GAP, deviance, 0).argmax())
    limit = NormalDist().inv_cdf(_FALSE_ALARM / (2 * len(seen))) ** 2
    if abs(seen[worst] - expected[worst]) < _LEAST_GAP or deviance[worst] < limit:
        return None
    return (
        f"{spell_share(seen[worst])} put {center[pairs[0][worst]]!r} before {center[pairs[1][worst]]!r}, where the "
        f"model expects about {spell_share(expected[worst])}"
    )


def _dispersion_sign(distances: IntArray, counts: IntArray, simulated: IntArray) -> str | None:
    squares = (simulated - simulated.mean()) ** 2
    seen = float(np.average((distances - np.average(distances, weights=counts)) ** 2, weights=counts))
    expected, error = float(squares.mean()), float(squares.std()) * math.sqrt(1 / counts.sum() + 1 / len(simulated))
    if not expected or seen <= _LEAST_RATIO * expected or seen - expected <= _LEAST_SCORE * error:
        return None
    return f"distances from the centre vary {seen / expected:.1f} times as much between rankings as the model allows"


def reading_doubts(data: Rankings) -> list[Doubt]:
    """The doubt of the consensus, if unranked items were guessed to be last and the answer depends on that."""
    if not (reading_details(data.reading).is_unranked_guessed and rows_of(data).is_partial):
        return []
    return [doubt for doubt in consensus(data, time_limit=_CONSENSUS_SECONDS).doubts if doubt.kind == "unranked"]
