"""Numbered ask and tell, without I/O."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mallows.base.checks import check_count, generator
from mallows.base.errors import InputError
from mallows.base.types import Label, Seed
from mallows.elicitation.dealing import Deal, ExampleDealer, dealer_for
from mallows.elicitation.judges.answers import TIE, Reply, check_reply, judgment_of
from mallows.elicitation.outcome import Elicitation, Progress, position_bias
from mallows.elicitation.questions import AnyQuestion, ExampleQuestion, ListQuestion, Question
from mallows.elicitation.settings import Settings, default_budget
from mallows.elicitation.strategies import registry
from mallows.elicitation.strategies.tally import Pair, PairTally
from mallows.elicitation.summary import RunCounts, planned_questions, summarize
from mallows.rankings.labels import as_labels

# Raise this with any change to the questions that given settings, seed and answers lead to.
STRATEGY_VERSION = 1

_SCORES = {True: 1, False: -1, TIE: 0}
# The trace gains a point when the answers have grown by this factor, so a run of any length has some dozens.
_TRACE_GROWTH = 1.1


class Amendment(NamedTuple):
    """What a study wants from the question after number `after` on. Its items and examples start with the old ones."""

    after: int
    settings: Settings
    items: tuple[Label, ...]
    examples: Sequence[Any] | None


class Session:
    """One elicitation. The arguments are those of `elicit`, with `start` as an order.

    Questions come in batches, and the strategy sees a batch only when all of it is answered, in the order asked. So
    each question depends on the settings, the seed and the answers to earlier batches, and never on the order in which
    answers arrive, nor on the budget.

    Parameters
    ----------
    earlier : iterable of (left, right, reply)
        Answers to questions that this session did not choose. They count as comparisons and steer the guess, but no
        claim is proven from them.
    amendments : iterable of Amendment
        Each takes effect at its question, or as soon as there is nothing else to ask.
    """

    def __init__(
        self,
        items: Iterable[Label],
        goal: str = "order",
        delta: float = 0.05,
        rng: Seed = 0,
        *,
        k: int | None = None,
        kl: float | None = None,
        method: str = "confirm",
        tolerance: float = 0.0,
        budget: int | None = None,
        examples: Sequence[Any] | None = None,
        both_orders: bool = False,
        list_size: int | None = None,
        start: Sequence[Label] | None = None,
        earlier: Iterable[tuple[Label, Label, Reply]] = (),
        amendments: Iterable[Amendment] = (),
    ) -> None:
        self.items, self._examples, self._amendments = as_labels(items), examples, deque(amendments)
        self._numbers = {item: at for at, item in enumerate(self.items)}
        settings = Settings.checked(len(self.items), goal, delta, k, kl, method, tolerance)
        self.settings = settings.asking(examples, both_orders, list_size, has_start=start is not None)
        size = self._amendments[-1].settings.size if self._amendments else settings.size
        self.budget = default_budget(size) if budget is None else check_count("budget", budget, least=0)
        # Streams of their own, so that they stay independent of a simulated judge that was given the same seed.
        coin, strategy_rng = map(np.random.default_rng, generator(rng).integers(2**63, size=2).tolist())
        self._dealer, self._tally = dealer_for(self.settings, coin), PairTally(settings.size)
        # For each answer that was taken in: 1 if the item shown first won, −1 if the one shown last did, 0 for a tie.
        self._sides = {1: 0, -1: 0, 0: 0}
        self._add_earlier(earlier)
        self.asked = self.comparisons = self._tally.total
        self._strategy = registry.strategy_for(self.settings)(self.settings, self._tally, strategy_rng)
        if start is not None:
            self._strategy.start_from([self._numbers[item] for item in start])
        self._trace: list[Progress] = []
        self._last_batches: deque[list[Pair]] = deque(maxlen=2)
        self._play()

    def _add_earlier(self, earlier: Iterable[tuple[Label, Label, Reply]]) -> None:
        numbers = self._numbers
        for left, right, reply in earlier:
            if left not in numbers or right not in numbers or left == right:
                raise InputError(f"An earlier answer is about {left!r} and {right!r}. Name two of the items.")
            score = _SCORES[check_reply(reply, left, right)]
            self._tally.add([(numbers[left], numbers[right])], [score])
            self._sides[score] += 1

    def _play(self) -> None:
        self._tell_draws_left()
        self._batches = self._strategy.play()
        self._deal(next(self._batches, []))

    def _tell_draws_left(self) -> None:
        if isinstance(self._dealer, ExampleDealer):
            self._strategy.draws_left = self._dealer.left

    def _deal(self, batch: list[Pair]) -> None:
        self._is_wanting, self._before = bool(batch), self.asked
        self._last_batches.append(batch)
        self._shown, self._shown_on = self._dealer.deal(batch, self._strategy.order)
        count = len(self._shown)
        if self._amendments:
            count = self._dealer.cut(min(count, max(self._amendments[0].after - self.asked, 0)))
        self._replies: list[Any] = [None] * count
        if self._amendments and not count:
            self._amend()

    def _amend(self) -> None:
        _, self.settings, self.items, self._examples = self._amendments.popleft()
        self._numbers = {item: at for at, item in enumerate(self.items)}
        if isinstance(self._dealer, ExampleDealer):
            self._dealer.extend(self.settings.examples or 0)
        self._strategy.amend(self.settings)
        self._play()

    @property
    def is_current(self) -> bool:
        """Whether all amendments have taken effect."""
        return not self._amendments

    @property
    def done(self) -> bool:
        """Whether nothing is left to ask or to wait for."""
        return self.asked == self.comparisons and (not self._replies or self.asked >= self.budget)

    def ask(self) -> AnyQuestion | None:
        """The next question, or None if there is none until the open ones are answered, or none at all."""
        if self.asked - self._before == len(self._replies) or self.asked >= self.budget:
            return None
        self.asked += 1
        return self._question(self.asked)

    def _question(self, number: int) -> AnyQuestion:
        return self._worded(number, Deal(self._shown, self._shown_on), number - self._before - 1)

    def _worded(self, number: int, deal: Deal, at: int) -> AnyQuestion:
        items, shown = self.items, deal.shown[at]
        if self.settings.list_size:
            return ListQuestion(number, tuple(items[item] for item in shown))
        if self._examples is None:
            return Question(number, items[shown[0]], items[shown[1]])
        example = deal.examples[at]
        return ExampleQuestion(number, items[shown[0]], items[shown[1]], self._examples[example], example)

    def substitute(self, number: int, shown: Sequence[Label]) -> None:
        """Take this list in place of the open one under `number`. Any list is a fresh draw for the pairs in it."""
        self._shown = list(self._shown)
        self._shown[number - self._before - 1] = tuple(self._numbers[item] for item in shown)

    def further_list(self, waiting: Iterable[Sequence[Label]], coin: np.random.Generator) -> tuple[Label, ...]:
        """A list for what this batch still wants after its own lists and those `waiting`, or else for all it wants."""
        lists = [*self._shown, *([self._numbers[item] for item in shown] for shown in waiting)]
        served = Counter(frozenset(pair) for shown in lists for pair in combinations(shown, 2))
        batch, rest = self._last_batches[-1], []
        for pair in batch:
            served[frozenset(pair)] -= 1
            if served[frozenset(pair)] < 0:
                rest.append(pair)
        deal = dealer_for(self.settings, coin).deal(rest or batch, self._strategy.order)
        return tuple(self.items[item] for item in deal.shown[0])

    def later_examples(self) -> Iterator[AnyQuestion]:
        """Unnumbered questions that put the pairs of both the last two batches to each unused example in turn."""
        before = set(map(frozenset, self._last_batches[0]))
        steady = list(dict.fromkeys(pair for pair in self._last_batches[-1] if frozenset(pair) in before))
        dealer = deepcopy(self._dealer)
        while (deal := dealer.deal(steady, self._strategy.order)).shown:
            yield from (self._worded(0, deal, at) for at in range(len(deal.shown)))

    def tell(self, number: int, answer: Any) -> None:
        """Answer an open question: True if its left item wins, False if its right one does, `TIE`, or an order."""
        at = number - self._before - 1
        if at < 0 or number > self.asked or self._replies[at] is not None:
            reason = "has its answer already" if 0 < number <= self.asked else "has not been asked"
            raise InputError(f"Question {number!r} {reason}. Answer each question that `ask` gives, once.")
        if type(answer) is not bool or self.settings.list_size:
            answer = judgment_of(answer, self._question(number)).reply
        self._replies[at] = tuple(map(self._numbers.get, answer)) if type(answer) is tuple else _SCORES[answer]
        self.comparisons += 1
        if self.comparisons == self._before + len(self._replies):
            self._advance()

    def _with_sides(self, replies: list[Any]) -> dict[int, int]:
        """`_sides`, with these first replies of the batch added."""
        if self.settings.list_size:
            lists = zip(replies, self._shown, strict=False)
            replies = [1 if order.index(shown[0]) < order.index(shown[-1]) else -1 for order, shown in lists]
        return {score: count + replies.count(score) for score, count in self._sides.items()}

    def _advance(self) -> None:
        pairs, outcomes = self._dealer.outcomes(self._replies)
        self._strategy.take(pairs, outcomes)
        self._sides = self._with_sides(self._replies)
        self._tell_draws_left()
        if self._amendments and self.asked >= self._amendments[0].after:
            self._amend()
        else:
            try:
                batch = self._batches.send(outcomes)
            except StopIteration:
                batch = []
            self._deal(batch)
        if self.comparisons >= (self._trace[-1].comparisons * _TRACE_GROWTH if self._trace else 0) + len(self.items):
            remaining = planned_questions(self._strategy, self._dealer.questions_for)
            self._trace.append(Progress(self.comparisons, remaining, len(self._strategy.proven())))

    def result(self) -> Elicitation:
        """The result so far. Asking for it changes nothing."""
        tally = self._tally.copy()
        tally.add(*self._dealer.outcomes(self._replies))
        if self._replies:
            status = "budget" if self.done else "running"
        else:
            status = "exhausted" if self._is_wanting else "finished" if self._strategy.finished else "stuck"
        # Only up to the first open question, or a side that answers faster would look favoured.
        sides = self._with_sides(self._replies[: [*self._replies, None].index(None)])
        counts = RunCounts(
            questions=self.comparisons,
            ties=self._sides[0] + self._replies.count(0),
            bias=position_bias(sides[1], sides[-1]),
            trace=self._trace,
            questions_for=self._dealer.questions_for,
        )
        if isinstance(self._dealer, ExampleDealer):
            unasked = set(self._shown_on[: len(self._replies)]) - set(self._shown_on[: self.asked - self._before])
            counts = replace(counts, examples_used=self._dealer.used - len(unasked))
        return summarize(self._strategy, tally, self.items, status, counts)
