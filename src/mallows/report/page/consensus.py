"""The report's sections on the consensus, and on how far the data agrees with it."""

from dataclasses import replace

import numpy as np

from mallows.base.phrases import counted, listing, spell_share
from mallows.estimation.claims import Claims
from mallows.estimation.consensus import Consensus, item_numbers
from mallows.estimation.fit import Fit, evidence_of
from mallows.estimation.pairwise_fit import PairwiseFit
from mallows.estimation.weighting import weighted
from mallows.estimation.winners import first_choices
from mallows.rankings.comparisons import Comparisons, ties_of
from mallows.rankings.observations import rows_of
from mallows.rankings.rankings import Rankings
from mallows.report.answer import TextTable
from mallows.report.page.analyses import Analyses
from mallows.report.page.clusters import camps_doubts
from mallows.report.page.section import Picture, Section
from mallows.report.words.agreement import agreement_finding
from mallows.report.words.consensus import (
    consensus_findings,
    order_finding,
    spell_consensus,
    spell_shared_places,
    standing_claims,
)
from mallows.report.words.leader import MOST_NAMED, is_unsettled, leader_sentences

_MOST_ROWS = 3000


def consensus_section(found: Analyses) -> Section:
    """Who is first, the order, and how much of it is settled."""
    fit, consensus = found.fit, found.fit.consensus
    assert consensus is not None
    noun, claims = "judgment" if isinstance(fit, PairwiseFit) else "ranking", standing_claims(consensus, fit.notes)
    answer, *findings = consensus_findings(consensus, fit.notes, noun)
    if not consensus.groups:
        answer = " ".join([*leader_sentences(consensus, claims, noun), *_followers(consensus, claims)])
        findings.insert(0, order_finding(consensus, claims))
    if (
        isinstance(fit, PairwiseFit)
        and fit.settled
        and (size := len(consensus.order)) > 2
        and not is_unsettled(fit.notes)
    ):
        findings.append(f"The judgments settle {len(fit.settled):,} of the {size * (size - 1) // 2:,} pairs.")
    if not consensus.optimal and consensus.method.startswith("Kemeny"):
        findings.append("This is the best order that the search found. A slightly better one may exist.")
    picture = Picture("consensus", fit, "Each item's place, with the range of places that it could hold.")
    return Section(
        "Consensus",
        "The consensus",
        answer,
        findings,
        picture,
        [_standings(found.given, consensus)],
        [*fit.doubts, *camps_doubts(found)],
    )


def _followers(consensus: Consensus, claims: Claims) -> list[str]:
    """The head of the order, as an order of this data and no more."""
    if claims.leaderless or (claims.split and claims.first is None):
        return []
    if claims.first != consensus.order[0]:
        if claims.first is None and 0 < len(claims.contenders) <= MOST_NAMED < len(consensus.order):
            # The sentences on first place have named them.
            return []
        head = spell_consensus(consensus, 3, counts_rest=False)
        return [f"In this data, the order {'is' if len(consensus.order) <= 3 else 'starts'} {head}."]
    following = consensus.order[1:3]
    if len(following) < 2:
        return []
    if set(following) <= set(claims.settled):
        return [f"{following[0]!r} is second, and {following[1]!r} third."]
    if following[0] in claims.settled:
        return [f"{following[0]!r} is second."]
    rivals = [row.item for row in consensus.places[1:] if row.low <= 2]
    return [f"Second place is open among {listing(rivals, most=4)}."] if len(rivals) > 1 else []


def _standings(data: Rankings | Comparisons, consensus: Consensus) -> TextTable:
    rows, order, shared = rows_of(weighted(data)), item_numbers(consensus)[:_MOST_ROWS], spell_shared_places(consensus)
    places = [shared.get(item, f"{at:,}") for at, item in enumerate(consensus.order, 1)]
    if consensus.groups:
        places = [
            f"{at + 1:,} in set {number}" for number, one in enumerate(consensus.groups, 1) for at in range(len(one))
        ]
    columns = {"Place": places[:_MOST_ROWS], "Item": [str(data.items[at]) for at in order]}
    if consensus.places:
        columns["Could be"] = [f"{r.low:,}" if r.low == r.high else f"{r.low:,}–{r.high:,}" for r in consensus.places]
    title = "All items" if len(order) == len(data.items) else f"The first {len(order):,} items"
    won, lost = rows.margins()
    if isinstance(data, Comparisons):
        halves = rows.take(np.flatnonzero(ties_of(data))).mentions() / 2
        won, lost = won + halves, lost + halves
        judged = rows_of(data).mentions()
        columns["Judged"] = [f"{judged[at]:,}" for at in order]
        title += ". Pairs won: its share of the times that it was judged, with a tie as half a win"
    else:
        title += ". Pairs won: how often it is ahead, when a ranking orders it and another item"
    columns["Pairs won"] = [spell_share(won[at] / (won[at] + lost[at])) if won[at] + lost[at] else "" for at in order]
    if isinstance(data, Rankings) and (rows.rest_last or not rows.is_partial):
        tops = rows.top(1)
        alone = first_choices(replace(tops, counts=np.where(tops.lengths == 1, tops.counts, 0)))
        columns["Put first by"] = [spell_share(people / rows.n) for people in alone[order]]
        title += f". Put first by: the share of all {counted(data.n, 'ranking')} that have it alone at the top"
    if data.design and data.design.weight:
        title += ". Shares are weighted"
    numeric = [at for at, name in enumerate(columns) if name != "Item"]
    return TextTable(title, tuple(columns), list(zip(*columns.values(), strict=True)), numeric)


def _shows_a_pattern(consensus: Consensus | None) -> bool:
    """Whether a shown win rules out chance, as it can in a circle of majorities whatever the interval for φ."""
    if consensus is None:
        return False
    is_narrowed = any((row.low, row.high) != (1, len(consensus.order)) for row in consensus.places)
    return consensus.claims.cycle_shown or (is_narrowed and consensus.simultaneous)


def agreement_section(found: Analyses) -> Section:
    """How often the data matches the consensus."""
    fit = found.fit
    if fit.n == 1:
        answer = f"With one {'ranking' if isinstance(fit, Fit) else 'judgment'}, nothing can be said of agreement."
    elif isinstance(fit, Fit):
        answer = agreement_finding(fit.cost, evidence_of(fit).pairs)
    else:
        decided, cost = fit.n - fit.ties, fit.cost if fit.ratings_cost is None else fit.ratings_cost
        answer = (
            f"Of the {counted(decided, 'judgment')} with a winner, {spell_share(1 - cost / decided)} agree with "
            f"the {'order of the ratings' if fit.ratings else 'consensus'}, where coin tosses would agree with a given "
            "order 50% of the time."
        )
        if fit.ties:
            answer += f" Another {fit.ties:,} {'was a tie' if fit.ties == 1 else 'were ties'}."
    could_be_random = fit.phi_interval[1] >= 1 and (isinstance(fit, Fit) or fit.has_interval)
    if fit.n > 1 and fit.cost and could_be_random and not _shows_a_pattern(fit.consensus):
        answer += " Chance alone could give this much agreement."
    return Section("Agreement", "How much agreement there is", answer)
