"""From the state of a strategy to a result in the user's labels. Nothing here changes that state."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mallows.base.phrases import counted, listing, spell_order
from mallows.base.types import Label
from mallows.elicitation.forecast import questions_at, sorting_answers, typical, usual_spreads
from mallows.elicitation.outcome import ClosePair, Elicitation, PositionBias, Progress, Standing, goal_answer
from mallows.elicitation.settings import Settings
from mallows.elicitation.strategies.belief import Belief
from mallows.elicitation.strategies.chains import clear_pairs, find_cycle, place_ranges, respecting
from mallows.elicitation.strategies.proposal import TIE_WEIGHT
from mallows.elicitation.strategies.strategy import Strategy
from mallows.elicitation.strategies.tally import Pair, PairTally


@dataclass(frozen=True)
class RunCounts:
    """What only the session knows. `questions_for` turns a number of answers on pairs into one of questions."""

    questions: int
    ties: int
    bias: PositionBias
    trace: Sequence[Progress]
    questions_for: Callable[[float], float]
    examples_used: int | None = None


def summarize(strategy: Strategy, tally: PairTally, items: Sequence[Label], status: str, run: RunCounts) -> Elicitation:
    """`tally` may hold answers of an unfinished batch. They improve the guess, but nothing is proven from them."""
    settings = strategy.settings
    is_consistent = settings.method == "consistent"
    proven = [pair for pair, _, _ in tally.leads()] if is_consistent else strategy.proven()
    firm = proven + clear_pairs(strategy.tally, settings.delta)
    if cycle := find_cycle(firm):
        proven = firm = []
        status = "stuck" if status == "finished" else status
    # Lists show a pair again, so they may overturn an answer on which a sort has built.
    split = _split_pairs(tally) if is_consistent else 0
    order, phi = _guess(strategy, tally, firm, is_found=strategy.found and not (is_consistent and (split or cycle)))
    chained = respecting(order, proven)
    ranges = dict(zip(chained, place_ranges(chained, proven), strict=True))
    counts, labels = tally.by_item().tolist(), tuple(items[at] for at in order)
    remaining = _remaining(strategy, tally, status, phi, run)
    circle = tuple(items[at] for at in cycle)
    notes = _caveats(settings, circle, run.ties, has_start=bool(strategy.start))
    if split:
        notes.insert(
            0,
            f"The judge put {counted(split, 'pair')} one way in some lists and the other way in others, so not every "
            "answer is right. The order is a best guess from all of them.",
        )
    if status == "exhausted" and (unjudged := [items[at] for at in order if not counts[at]]):
        notes.insert(
            0,
            f"No answer is about {listing(unjudged)}, so the guess says nothing there. An example that has been used "
            "cannot serve again, even for a new item: add examples, or start a new study of all the items.",
        )
    return Elicitation(
        answer=goal_answer(settings.goal, labels, settings.k, phi),
        certified=status == "finished" and not is_consistent,
        comparisons=run.questions,
        remaining=remaining,
        status=status,
        goal=settings.goal,
        delta=None if is_consistent else settings.delta,
        tolerance=settings.tolerance,
        kl=settings.kl,
        order=labels,
        places=tuple(Standing(items[item], at + 1, *ranges[item], counts[item]) for at, item in enumerate(order)),
        proven=tuple((items[winner], items[loser]) for winner, loser in proven),
        close=tuple(ClosePair(items[a], items[b], *tally.record((a, b))) for a, b in strategy.obstacles()),
        cycle=circle,
        phi_interval=strategy.phi_interval,
        ties=run.ties,
        bias=run.bias,
        trace=(
            *(step for step in run.trace if step.comparisons < run.questions),
            Progress(run.questions, remaining, len(proven)),
        ),
        examples_used=run.examples_used,
        examples_needed=_examples_needed(strategy, status, remaining),
        method=strategy.description,
        notes=tuple(notes),
    )


def _split_pairs(tally: PairTally) -> int:
    """How many pairs have had answers both ways."""
    _, _, won, lost, _ = tally.columns()
    return int(np.count_nonzero(np.minimum(won, lost))) // 2


def _guess(strategy: Strategy, tally: PairTally, firm: list[Pair], *, is_found: bool) -> tuple[list[int], float]:
    """The best order that agrees with the `firm` pairs, and with the strategy's answer if it `is_found`; and φ."""
    settings, rng = strategy.settings, np.random.default_rng(0)
    if not tally.total:
        return strategy.order if strategy.start else list(range(settings.size)), 1.0
    if is_found and settings.chosen is None and (settings.kl is None or strategy.phi is not None):
        return strategy.order, strategy.phi or 0.0
    # About 8,000 places in all, within limits, so that a result takes much the same time for any number of items.
    # A first chain, a third as long, warms up the second.
    draws = 24 if is_found else max(24, min(300, 8000 // settings.size))
    belief = Belief(tally, Belief(tally, strategy.order, rng, draws // 3), rng, draws)
    order = respecting(belief.order(settings.chosen).tolist(), firm)
    if is_found:
        leaders = set(strategy.order[: settings.chosen])
        order = sorted(order, key=lambda item: item not in leaders) if settings.chosen else strategy.order
    return order, belief.phi


def planned_questions(strategy: Strategy, questions_for: Callable[[float], float], answered: int = 0) -> int | None:
    """What the strategy's own plan still takes, if it has one, once so many pairs of its batch are `answered`."""
    if (estimate := strategy.remaining()) is None:
        return None
    answers = typical(estimate, strategy.settings)
    if not strategy.settings.list_size:
        return max(1, math.ceil(questions_for(answers - answered)))
    # A list also answers pairs that were not asked for, so none are taken off. It gives the slowest claim one answer.
    return max(1, math.ceil(max(questions_for(answers), strategy.draws_needed() or 0)))


def _remaining(strategy: Strategy, tally: PairTally, status: str, phi: float, run: RunCounts) -> int | None:
    if status in ("finished", "stuck"):
        return 0 if status == "finished" else None
    if planned := planned_questions(strategy, run.questions_for, tally.total - strategy.tally.total):
        return planned
    is_early = tally.total < sorting_answers(strategy.settings)
    spread = usual_spreads(strategy.settings)[1] if is_early else phi
    # A tie is no use to a strict claim. It speaks for a tolerant one, so only the guess is then slowed.
    wasted = tally.ties * (1 - TIE_WEIGHT if strategy.settings.tolerance else 1)
    whole = questions_at(strategy.settings, spread) * (tally.total + 1) / (tally.total + 1 - wasted)
    if strategy.settings.method == "confirm" and strategy.proven():
        # Proofs without a plan: the study has taken on more, and keeps those that still serve.
        return max(1, math.ceil(whole * _unproven_share(strategy)))
    # A run that has outlasted its forecast is not nearly over: at least 30% is said to remain.
    return math.ceil(max(whole - run.questions, 0.3 * max(whole, run.questions)))


def _unproven_share(strategy: Strategy) -> float:
    """Of the m − 1 or so claims that an answer needs. One more is counted, as a new item may part a proven pair."""
    order, chosen, proven = strategy.order, strategy.settings.chosen, set(strategy.proven())
    if chosen is None:
        serving = len(proven.intersection(pairwise(order)))
    else:
        serving = len({loser for _, loser in proven}.intersection(order[chosen:]))
    return min((len(order) - serving) / (len(order) - 1), 1)


def _examples_needed(strategy: Strategy, status: str, remaining: int | None) -> int | None:
    """Beyond those that there are."""
    if strategy.settings.examples is None or remaining is None:
        return None
    draws = strategy.draws_needed()
    if status == "finished" or draws is None:
        return 0 if status == "finished" else None
    short = typical(draws, strategy.settings) - strategy.draws_left
    return max(math.ceil(short), 1 if status == "exhausted" else 0)


def list_assumption(tolerance: float) -> str:
    """What the guarantee assumes of a judge of lists. A tolerant claim is about another share than a half."""
    words = "Which of two items most answers put first is assumed not to depend on what else is in the list."
    if tolerance:
        words += f" The same goes for whether one is put first more than {100 * (0.5 - tolerance):.4g}% of the time."
    return words


def _caveats(settings: Settings, cycle: tuple[Label, ...], ties: int, *, has_start: bool) -> list[str]:
    notes = []
    if cycle:
        notes.append(
            f"The answers go round in a cycle, {spell_order((*cycle, cycle[0]))}, so no order agrees with every "
            "majority. Nothing is certified, and the order given is a compromise."
        )
    if settings.method == "consistent":
        asked = "Each pair was asked at most once and the rest inferred"
        if settings.list_size:
            asked = "No answer was checked, and the pairs that were never in one list are inferred"
        notes.append(f"{asked}, so no confidence level is claimed: one wrong answer can misplace an item.")
        if ties:
            notes.append(f"{counted(ties, 'answer')} tied. Tied items stand in an arbitrary order.")
        return notes
    if settings.examples is None:
        notes.append(
            "The guarantee needs independent answers. One person who remembers, or a language model at temperature 0, "
            "repeats itself: give such a judge the examples of a test set, or use the method 'consistent'."
        )
    else:
        notes.append(
            "The guarantee is about this judge's verdicts on examples like these, taken as independent draws from a "
            "larger population. Examples that are variants of one another count for less than it assumes."
        )
    if settings.list_size:
        notes.append(list_assumption(settings.tolerance))
    if has_start and settings.examples is None:
        notes.append("The head start only guided the questions. Nothing is certified from it.")
    elif has_start:
        notes.append(
            "The head start guided the questions. The guarantee needs it to come from other examples than these: one "
            "that was worked out from them, even by another judge, shares their luck."
        )
    if settings.goal == "model":
        notes.append("The judge is assumed to follow a Mallows model. That was not tested.")
    elif not cycle and settings.size > 2:
        notes.append("Majorities are assumed to hold no cycle. The answers showed none, but few pairs were checked.")
    return notes
