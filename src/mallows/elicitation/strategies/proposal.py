"""Which questions to ask while the answer is still a guess."""

import math
from collections import Counter

from mallows.elicitation.strategies.belief import Belief
from mallows.elicitation.strategies.tally import Pair, PairTally

# Checking a guess further costs more than it saves once it is expected to hold this many mistakes, in an order and
# in a choice of leaders. Lower values spend more answers on the proposal, and fewer on repairs.
_ORDER_DOUBT = 0.2
_CHOICE_DOUBT = 0.03
# A batch takes the pairs that are at least this doubtful beside the worst. More asks fewer in vain, in more batches.
_FOCUS = 0.25
# Ties say nothing of the order, so each counts for this much against a pair's limit.
TIE_WEIGHT = 0.1


def answer_limit(chance: float, odds: float, tolerance: float) -> float:
    """The answers after which a pair is taken to be closer than `chance`, as it has not reached `odds` to 1."""
    chance = max(chance, 0.501)
    # Wald's mean count for a random walk to reach these odds. The limit is about three times that, or with a tolerance
    # t, the 0.4/t² answers whose standard error is about 0.8·t.
    usual = math.log(odds) / ((2 * chance - 1) * math.log(chance / (1 - chance)))
    return min(3 * usual + 6, 0.4 / tolerance**2 if tolerance else math.inf)


def next_questions(
    belief: Belief, tally: PairTally, chosen: int | None, tolerance: float, doubt_share: float = 1
) -> tuple[list[Pair], float]:
    """The next batch, empty once the guess is worth confirming, and how many doubtful pairs were given up on.

    `doubt_share` is how much of the usual doubt may remain.
    """
    if chosen is None:
        enough, most = _ORDER_DOUBT, tally.size
        odds = tally.size / enough
    else:
        # The size of the batch and the odds hardly grow with the items, as only those near the cut matter.
        enough, most = _CHOICE_DOUBT, 1 + chosen + tally.size // 16
        odds = 30
    counted = tally.total + 1 - (1 - TIE_WEIGHT) * tally.ties
    limit = answer_limit(belief.sharpness, odds, tolerance) * (tally.total + 1) / counted
    # Two items with four pairs' worth of answers each are in a crowd of near equals, which asking will not sort out.
    busy = (tally.by_item() >= 4 * limit).tolist() if tally.total >= 4 * limit else [False] * tally.size
    live, given_up = [], 0.0
    for doubt, pair in answer_doubts(belief, chosen):
        count = sum(tally.record(pair))
        if count < limit and not (busy[pair[0]] and busy[pair[1]]):
            live.append((doubt, pair, count))
        else:
            # From a doubt of ¼ on, a pair counts as a whole claim that may fail.
            given_up += min(4 * doubt, 1)
    if sum(doubt for doubt, _, _ in live) <= enough * doubt_share:
        return [], given_up
    live = [entry for entry in live[:most] if entry[0] >= _FOCUS * live[0][0]]
    # A noisy judge needs many answers on each pair, so larger batches lose nothing.
    least = 1 + int(min(limit, tally.total / tally.size) / 60)
    # Weighing the answers takes time that grows with the items, so a long list gets no tiny batches.
    least = max(least, min(tally.size // (6 * len(live)), 4))
    # A pair's answers grow by a twelfth at least, so that a long contest takes few batches.
    return interleaved([(pair, max(least, 1 + count // 12)) for _, pair, count in live]), given_up


def interleaved(repeats: list[tuple[Pair, int]]) -> list[Pair]:
    """Each pair as often as its count, taking turns: a batch that the budget cuts short is then still spread evenly."""
    batch: list[Pair] = []
    done = 0
    for level in sorted({count for _, count in repeats}):
        repeats = [entry for entry in repeats if entry[1] >= level]
        batch += [pair for pair, _ in repeats] * (level - done)
        done = level
    return batch


def answer_doubts(belief: Belief, chosen: int | None) -> list[tuple[float, Pair]]:
    """The pairs by which the best guess may be wrong, each with the chance of that, the most doubtful first."""
    return _order_doubts(belief) if chosen is None else _choice_doubts(belief, chosen)


def _order_doubts(belief: Belief) -> list[tuple[float, Pair]]:
    """Neighbours of the best guess, the most doubtful first."""
    # Those left out hold under 0.01 mistakes in all.
    least = 0.01 / belief.size
    return sorted(((doubt, pair) for pair, doubt in belief.neighbour_doubts.items() if doubt > least), reverse=True)


def _choice_doubts(belief: Belief, chosen: int) -> list[tuple[float, Pair]]:
    """Pairs of a chosen item and one that takes its place in some draws, the most frequent first."""
    order = belief.order(chosen)
    inside, outside = belief.places[:, order[:chosen]], belief.places[:, order[chosen:]]
    is_wrong = inside.max(axis=1) >= chosen
    dropped = order[inside[is_wrong].argmax(axis=1)].tolist()
    raised = order[chosen + outside[is_wrong].argmin(axis=1)].tolist()
    return [(count / len(is_wrong), pair) for pair, count in Counter(zip(dropped, raised, strict=True)).most_common()]
