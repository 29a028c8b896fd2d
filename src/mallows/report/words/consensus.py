"""The consensus order in plain words."""

from collections.abc import Sequence

import numpy as np

from mallows.base.phrases import counted, listing, printable, spell_order, spell_places
from mallows.base.types import Label
from mallows.estimation.claims import Claims, withheld
from mallows.estimation.consensus import MOST_OTHERS, Consensus, open_others
from mallows.estimation.weighting import SampleSize
from mallows.report.answer import TextTable
from mallows.report.words.leader import is_unsettled, leader_sentences, spell_confidence

_MOST_ROWS, _HEAD, _TAIL = 60, 30, 5
_MOST_GROUPS = 5


def standing_claims(consensus: Consensus, notes: Sequence[str] = ()) -> Claims:
    """Its claims, less any that a doubt among the `notes` of the result around it withholds."""
    return withheld(consensus.claims) if is_unsettled(notes) else consensus.claims


def consensus_findings(consensus: Consensus, notes: Sequence[str] = (), noun: str = "ranking") -> list[str]:
    """Who is first and the order; any orders that are as good; and how much of it is settled."""
    claims = standing_claims(consensus, notes)
    if consensus.groups:
        findings = [_unconnected(consensus.groups)]
    else:
        lead, order = leader_sentences(consensus, claims, noun), order_finding(consensus, claims)
        findings = [" ".join([order, *lead] if claims.first == consensus.order[0] else [*lead, order])]
        if others := open_others(consensus):
            findings.append(_equal_orders(consensus.order, others))
    if len(consensus.places) > 1:
        findings.append(settled_finding(consensus, notes))
    return [*findings, *design_findings(consensus.design, noun)]


def design_findings(size: SampleSize | None, noun: str = "ranking") -> list[str]:
    """What the design is and what the sample is worth, if there is one."""
    if size is None:
        return []
    clusters = "" if size.clusters is None else f", in {counted(size.clusters, 'cluster')},"
    return [
        f"The sample has {size.description}. That is allowed for, approximately. The {counted(size.n, noun)}{clusters} "
        f"{'has' if size.n == 1 else 'have'} an effective sample size of {size.effective_n:,.0f}."
    ]


def settled_finding(consensus: Consensus, notes: Sequence[str] = ()) -> str:
    """Which places are settled."""
    claims, size, level = consensus.claims, len(consensus.order), spell_confidence(consensus)
    if is_unsettled((*notes, *consensus.notes)):
        return "While the caution above stands, no place counts as settled. Ranges take the data as it was read."
    is_blank = all((row.low, row.high) == (1, size) for row in consensus.places)
    if not consensus.simultaneous and is_blank:
        return f"With {level} confidence, no part of this order is settled. So few rankings can settle little."
    if not consensus.simultaneous:
        return f"With so few rankings, each item's range of places has {level} confidence on its own, not all at once."
    if len(claims.settled) == size:
        return f"With {level} confidence, every place is settled."
    if not claims.settled:
        return f"With {level} confidence, {'no part of this order' if is_blank else 'no single place'} is settled."
    return (
        f"With {level} confidence, {len(claims.settled):,} of the {size:,} places "
        f"{'is settled: that' if len(claims.settled) == 1 else 'are settled: those'} of {listing(claims.settled)}."
    )


def spell_consensus(consensus: Consensus, most: int = 12, *, counts_rest: bool = True) -> str:
    """``a > b = c``, where the second sign joins items that are exactly level."""
    level = {item for run in consensus.claims.ties for item in run[1:]}
    words = [word for item in consensus.order[:most] for word in ("=" if item in level else ">", printable(item))]
    rest = len(consensus.order) - most
    return " ".join(words[1:]) + (f" … ({rest:,} more)" if rest > 0 and counts_rest else "")


def consensus_table(consensus: Consensus, notes: Sequence[str] = ()) -> TextTable:
    """Each item with its place and the places it could hold. A long table loses its middle."""
    size, groups = len(consensus.order), consensus.groups
    shown = range(size) if size <= _MOST_ROWS else [*range(_HEAD), *range(size - _TAIL, size)]
    starts = np.cumsum([0, *map(len, groups)])
    places = spell_shared_places(consensus)
    columns = {
        "Place": [places.get(consensus.order[at], f"{at + 1:,}") for at in shown],
        "Item": [str(consensus.order[at]) for at in shown],
    }
    if groups:
        # Places count from the top of each group, since the groups stand in no order.
        numbers = np.searchsorted(starts, shown, side="right")
        columns["Place"] = [f"{at - starts[number - 1] + 1:,}" for at, number in zip(shown, numbers, strict=True)]
        columns = {"Group": [f"{number:,}" for number in numbers], **columns}
    if consensus.places:
        level = "as read" if is_unsettled((*notes, *consensus.notes)) else spell_confidence(consensus)
        name = f"Could be{', among all' if groups else ''} ({level})"
        columns[name] = [spell_places(consensus.places[at].low, consensus.places[at].high) for at in shown]
    rows = list(zip(*columns.values(), strict=True))
    if size > _MOST_ROWS:
        gap = f"… {size - len(rows):,} more; --json gives all"
        rows.insert(_HEAD, tuple(gap if name == "Item" else "" for name in columns))
    return TextTable("Consensus", tuple(columns), rows, numeric=(0, 1) if groups else (0,))


def shared_places(consensus: Consensus) -> dict[Label, int]:
    """For each item that is exactly level with a neighbour, the best place of their run."""
    place = {item: at for at, item in enumerate(consensus.order, 1)} if consensus.claims.ties else {}
    return {item: place[run[0]] for run in consensus.claims.ties for item in run}


def spell_shared_places(consensus: Consensus) -> dict[Label, str]:
    """`shared_places`, as ``=2``."""
    return {item: f"={place:,}" for item, place in shared_places(consensus).items()}


def spell_proof(consensus: Consensus) -> str:
    """What follows the cost: that no order does better, or how much better one might do."""
    if consensus.optimal:
        return ", proved to be the least possible"
    return f"; no order has under {consensus.lower_bound:,}"


def order_finding(consensus: Consensus, claims: Claims) -> str:
    """The order, which is not called a consensus where the claims show that there is none."""
    is_contested = claims.leaderless or (claims.split is not None and claims.first is None)
    name = "The nearest thing to a consensus" if is_contested else "The consensus"
    return f"{name}, best first, is {spell_consensus(consensus)}."


def _unconnected(groups: Sequence[Sequence[Label]]) -> str:
    orders = [spell_order(group) for group in groups if len(group) > 1]
    text = (
        f"There is no single order: the items fall into {len(groups):,} groups that no chain of comparisons connects."
    )
    if orders:
        more = f"; and {counted(len(orders) - _MOST_GROUPS, 'more group')}" if len(orders) > _MOST_GROUPS else ""
        text += f" Within each, best first: {'; '.join(orders[:_MOST_GROUPS])}{more}."
    if alone := [group[0] for group in groups if len(group) == 1]:
        text += f" Nothing places {listing(alone, most=10, last='or')} above or below any other item."
    return text


def _equal_orders(order: Sequence[Label], others: Sequence[Sequence[Label]]) -> str:
    count = len(others)
    amount = f"At least {count} other orders fit" if count == MOST_OTHERS else f"{count} other orders fit"
    lead = "One other order fits the data equally well. It has" if count == 1 else f"{amount} equally well. One has"
    return f"{lead} {_difference(order, others[0])}."


def _difference(order: Sequence[Label], other: Sequence[Label]) -> str:
    moved = [at for at, (mine, theirs) in enumerate(zip(order, other, strict=True)) if mine != theirs]
    return f"{spell_order(other[moved[0] : moved[-1] + 1], most=8)} in places {moved[0] + 1:,} to {moved[-1] + 1:,}"
