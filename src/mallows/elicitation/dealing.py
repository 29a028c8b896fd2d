"""From the pairs that a strategy wants to questions for a judge, and from the replies back to outcomes of pairs.

A *draw* is what the guarantee takes as independent: one answer, one list or one example. Whatever a dealer does, it
fixes all the questions of a draw before any of them is answered, and gives each pair at most one outcome from it.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mallows.elicitation.packing import Packer
from mallows.elicitation.settings import Settings
from mallows.elicitation.strategies.tally import Pair

# A batch of lists ends once it has served this share of the answers wanted. The strategy then plans afresh, which fills
# lists better than serving the rest would. Less takes fewer questions, and lets fewer judges work at once.
_SERVED_SHARE = 0.1


class Deal(NamedTuple):
    """The questions of one batch: the items that each shows, and for a test set, the example that it shows them on."""

    shown: Sequence[tuple[int, ...]]
    examples: Sequence[int] = ()


class Dealer(ABC):
    """One form of question. A reply is 1, −1 or 0 for a pair (left wins, right wins, tie), and an order for a list."""

    def __init__(self, settings: Settings, coin: np.random.Generator) -> None:
        self._settings, self._coin = settings, coin

    @abstractmethod
    def deal(self, batch: list[Pair], order: list[int]) -> Deal:
        """Questions that serve `batch`, or its start. None at all if the draws have run out."""

    @abstractmethod
    def outcomes(self, replies: Sequence[Any]) -> tuple[list[Pair], list[Any]]:
        """What the `replies` to the last deal say of pairs, in the order asked. None stands for a missing reply."""

    def cut(self, count: int) -> int:
        """End the last deal after `count` questions, or after the draw that they break into. Returns the new count."""
        return count

    def questions_for(self, answers: float) -> float:
        """About how many questions give this many of the answers on pairs that a strategy asks for."""
        return answers

    def _sided(self, pairs: list[Pair]) -> tuple[list[Pair], list[bool]]:
        """The pairs with their sides drawn by a fair coin, and which of them that has mirrored."""
        is_mirrored: list[bool] = (self._coin.random(len(pairs)) < 0.5).tolist()
        return [pair[::-1] if flip else pair for pair, flip in zip(pairs, is_mirrored, strict=True)], is_mirrored


class PairDealer(Dealer):
    """Each pair is a question."""

    def deal(self, batch: list[Pair], order: list[int]) -> Deal:
        self._pairs = batch
        shown, self._is_mirrored = self._sided(batch)
        return Deal(shown)

    def outcomes(self, replies: Sequence[Any]) -> tuple[list[Pair], list[Any]]:
        pairs = [pair for pair, reply in zip(self._pairs, replies, strict=False) if reply is not None]
        told = zip(replies, self._is_mirrored, strict=False)
        return pairs, [-reply if is_mirrored else reply for reply, is_mirrored in told if reply is not None]


class ExampleDealer(PairDealer):
    """The examples are taken in one random order, and never returned to. Each gets each wanted pair at most once."""

    def __init__(self, settings: Settings, coin: np.random.Generator) -> None:
        super().__init__(settings, coin)
        self._calls = 2 if settings.both_orders else 1
        self._queue: list[int] = []
        self._examples: list[int] = []
        self.used = 0
        self.extend(settings.examples or 0)

    @property
    def left(self) -> int:
        """How many examples have not been dealt."""
        return len(self._queue) - self.used

    def extend(self, total: int) -> None:
        """Take in further examples, up to this number in all. They come after those there are."""
        self._queue += (len(self._queue) + self._coin.permutation(total - len(self._queue))).tolist()

    def deal(self, batch: list[Pair], order: list[int]) -> Deal:
        rounds: defaultdict[int, list[Pair]] = defaultdict(list)
        times: Counter[frozenset[int]] = Counter()
        for pair in batch:
            rounds[times[frozenset(pair)]].append(pair)
            times[frozenset(pair)] += 1
        dealt = list(zip(self._queue[self.used : self.used + len(rounds)], rounds.values(), strict=False))
        self.used += len(dealt)
        shown = super().deal([pair for _, pairs in dealt for pair in pairs], order).shown
        self._examples = [example for example, pairs in dealt for _ in range(len(pairs) * self._calls)]
        if self._settings.both_orders:
            shown = [sides for pair in shown for sides in (pair, pair[::-1])]
        return Deal(shown, self._examples)

    def outcomes(self, replies: Sequence[Any]) -> tuple[list[Pair], list[Any]]:
        if self._settings.both_orders:
            # The two calls are one draw, with the mean of their scores.
            both = zip(replies[::2], replies[1::2], strict=True)
            replies = [None if None in (first, second) else (first - second) / 2 for first, second in both]
        return super().outcomes(replies)

    def cut(self, count: int) -> int:
        begun = set(self._examples[:count])
        self.used -= len(set(self._examples) - begun)
        self._examples = [example for example in self._examples if example in begun]
        return len(self._examples)

    def questions_for(self, answers: float) -> float:
        return answers * self._calls


class ListDealer(Dealer):
    """Wanted pairs are packed into lists. A list answers all its pairs, wanted or not."""

    def __init__(self, settings: Settings, coin: np.random.Generator) -> None:
        super().__init__(settings, coin)
        self._most = settings.list_size or 2

    def deal(self, batch: list[Pair], order: list[int]) -> Deal:
        place = {item: at for at, item in enumerate(order)}
        packer, lists = Packer(((place[a], place[b]) for a, b in batch), len(order), self._most), []
        while packer.served < _SERVED_SHARE * len(batch):
            lists.append(tuple(order[at] for at in self._coin.permutation(packer.next_list()).tolist()))
        return Deal(lists)

    def outcomes(self, replies: Sequence[Any]) -> tuple[list[Pair], list[Any]]:
        pairs = [pair for order in replies if order is not None for pair in combinations(order, 2)]
        return pairs, [1] * len(pairs)

    def questions_for(self, answers: float) -> float:
        """A list holds K − 1 pairs of neighbours. Waiting for the slowest of the m − 1 adds about one pair's worth."""
        neighbours = max(self._settings.size - 1, 1)
        return answers * min(1 / min(self._most - 1, neighbours) + 1 / neighbours, 1)


def dealer_for(settings: Settings, coin: np.random.Generator) -> Dealer:
    """The dealer of the questions that `settings` ask for. `coin` draws sides and orders, and nothing else."""
    kind = ListDealer if settings.list_size else PairDealer if settings.examples is None else ExampleDealer
    return kind(settings, coin)
