"""A fit to pairwise judgments in plain words."""

from collections.abc import Iterator
from itertools import pairwise

from mallows.base.phrases import counted, spell_order, spell_share
from mallows.estimation.consensus import Consensus
from mallows.estimation.pairwise_fit import INDEPENDENT, PairwiseFit
from mallows.report.answer import Answer
from mallows.report.words.agreement import data_figure, spread_figure
from mallows.report.words.consensus import consensus_findings, consensus_table, design_findings, spell_proof
from mallows.report.words.leader import is_unsettled
from mallows.report.words.ratings import describe_ratings

_MOST_PAIRS, _MOST_MOVES = 5, 3


def describe_pairwise_fit(fit: PairwiseFit) -> Answer:
    """The ratings, and where the order with the fewest upsets differs. A fit without ratings tells of its own order."""
    own = describe_order(fit)
    if fit.ratings is None:
        return own
    rated = describe_ratings(fit.ratings)
    verdict, *findings = rated.findings
    return Answer(
        findings=[verdict, *order_findings(fit), *findings],
        tables=rated.tables,
        figures=[*rated.figures, *order_figures(fit)],
        notes=list(dict.fromkeys([*rated.notes, *order_notes(fit)])),
    )


def order_findings(fit: PairwiseFit) -> Iterator[str]:
    """Where the order with the fewest upsets differs from that of the ratings, within each connected group."""
    rated = fit.ratings
    if rated is None or not fit.method.startswith("Kemeny"):
        return
    position, moves = {item: at for at, item in enumerate(fit.model.center)}, []
    for group in rated.groups or [rated.order]:
        places = {item: place for place, item in enumerate(sorted(group, key=position.__getitem__), 1)}
        moves += [(item, place, places[item]) for place, item in enumerate(group, 1) if places[item] != place]
    # A change of leader goes first, and then the longest moves.
    moves.sort(key=lambda move: (1 not in move[1:], -abs(move[1] - move[2])))
    named = "; ".join(f"{item!r} in place {new:,}, not {old:,}" for item, old, new in moves[:_MOST_MOVES])
    more = f"; and it moves {counted(len(moves) - _MOST_MOVES, 'other item')}" if len(moves) > _MOST_MOVES else ""
    found = "" if fit.optimal else " that the search found"
    if fit.ratings_cost is not None and fit.ratings_cost <= fit.cost:
        text = f"No order{found} has fewer upsets, which are wins by the lower item, than that of the ratings."
        yield (
            f"{text} Another {'with as few' if fit.ratings_cost == fit.cost else 'good one'} has {named}{more}."
            if moves
            else text
        )
        return
    yield (
        f"The order with the fewest upsets{found} differs: it has {named}{more}. It goes against "
        f"{counted(fit.cost, 'vote')} where the ratings go against {fit.ratings_cost:,}, but it takes no account of "
        "ties, or of the strength of each opponent."
    )


def order_figures(fit: PairwiseFit) -> list[tuple[str, str]]:
    """The figures of the fit's own order, to stand beside those of its ratings."""
    _, (spread, phi), upsets, (_, method) = describe_order(fit).figures
    if fit.has_interval and fit.ratings and fit.ratings.clustering and not fit.design:
        phi += "; this takes the votes as independent"
    name = "Fewest upsets" if fit.method.startswith("Kemeny") else "Order"
    return [(name, spell_order(fit.model.center)), upsets, (spread, phi), ("Method for these", method)]


def order_notes(fit: PairwiseFit) -> list[str]:
    """The notes on the spread and the search. Those on places are left out, since the ratings have their own."""
    told = {*(fit.consensus.notes if fit.consensus else ()), *fit.doubts}
    if fit.ratings and fit.ratings.clustering:
        told.add(INDEPENDENT)
    return [note for note in fit.notes if note not in told]


def describe_order(fit: PairwiseFit) -> Answer:
    """The consensus, which pairs are settled, and how consistent the judgments are."""
    model, found, decided = fit.model, fit.consensus, fit.n - fit.ties
    findings = [f"The order that you gave is {spell_order(model.center)}.", *design_findings(fit.design, "judgment")]
    if found:
        findings = consensus_findings(found, fit.notes, "judgment")
    if found and fit.settled and not is_unsettled(fit.notes):
        findings.append(_settled(fit, found))
    share = spell_share(1 - fit.cost / decided)
    findings.append(f"Of the {counted(decided, 'judgment')} with a winner, {share} agree with the order.")
    upsets = f"{fit.cost:,} of {decided:,}"
    if found:
        upsets += spell_proof(found)
    rough = "Spread phi", f"about {model.phi:.4f}, with no interval; 0 is unanimous, 1 is random"
    return Answer(
        findings=findings,
        tables=[consensus_table(found, fit.notes)] if found else [],
        figures=[
            data_figure(fit.n, len(model.center), "judgment"),
            spread_figure(model.phi, fit.phi_interval) if fit.has_interval else rough,
            ("Upsets", upsets),
            ("Method", fit.method),
        ],
        notes=fit.notes,
    )


def _settled(fit: PairwiseFit, found: Consensus) -> str:
    size, settled = len(found.order), set(fit.settled)
    pairs = size * (size - 1) // 2
    if len(settled) == pairs:
        return "The log settles every pair."
    text = f"The log settles {len(settled):,} of the {pairs:,} pairs"
    if pairs - len(settled) <= _MOST_PAIRS:
        left = [(a, b) for at, a in enumerate(found.order) for b in found.order[at + 1 :]]
        names = [f"{a!r} and {b!r}" for a, b in left if (a, b) not in settled and (b, a) not in settled]
        return f"{text}. Still open: {'; '.join(names)}."
    close = [pair for pair in pairwise(found.order) if pair in settled]
    examples = "; ".join(spell_order(pair) for pair in (close or fit.settled)[:3])
    return f"{text}, such as {examples}. --json lists them all."
