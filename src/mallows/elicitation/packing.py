"""Which items to show together, so that one list answers as many wanted pairs as it can. Items go by their places."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from mallows.elicitation.strategies.tally import Pair

# The search keeps this many partial lists of each length. Lists of 5 are then within 1% of the best, and 5% with one.
_BEAM = 4


class Packer:
    """Hands out lists for the `pairs` of places, where a pair is named once for each answer that it wants."""

    def __init__(self, pairs: Iterable[Pair], size: int, length: int) -> None:
        self._size, self._length = size, min(length, size)
        self._wanted = Counter((min(pair), max(pair)) for pair in pairs)
        self._worth: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for pair in self._wanted:
            self._weigh(pair)
        self.served = 0

    def _weigh(self, pair: Pair) -> None:
        # The root favours the pairs that are furthest behind, but less than it favours serving one more pair.
        first, second = pair
        self._worth[first][second] = self._worth[second][first] = math.sqrt(self._wanted[pair])

    def next_list(self) -> list[int]:
        """The places of one more list, in order. Its pairs then want one answer less."""
        members = set(self._worthiest())
        while len(members) < self._length:
            # A spare seat goes to a neighbour, whose pair says the most about the order.
            members.add(min({at + step for at in members for step in (-1, 1)} & set(range(self._size)) - members))
        places = sorted(members)
        for pair in combinations(places, 2):
            if self._wanted[pair]:
                self._wanted[pair] -= 1
                self._weigh(pair)
                self.served += 1
        return places

    def _worthiest(self) -> frozenset[int]:
        """A beam search. A partial list grows by a partner of one of its members, or by a pair that is new to it."""
        # Enough pairs that a few are new to any partial list.
        neediest = [pair for pair, count in self._wanted.most_common(_BEAM + self._length) if count]
        found: list[dict[frozenset[int], float]] = [{frozenset(): 0.0}, *({} for _ in range(self._length))]
        for seats, partial in enumerate(found[:-1]):
            for members in heapq.nlargest(_BEAM, partial, key=partial.__getitem__):
                gains = self._gains(members)
                for other, gain in gains.items():
                    found[seats + 1][members | {other}] = partial[members] + gain
                for a, b in neediest if seats + 2 <= self._length else ():
                    if a not in members and b not in members:
                        gain = self._worth[a][b] + gains.get(a, 0) + gains.get(b, 0)
                        found[seats + 2][members | {a, b}] = partial[members] + gain
        worths = {members: worth for partial in found for members, worth in partial.items()}
        return max(worths, key=worths.__getitem__)

    def _gains(self, members: frozenset[int]) -> dict[int, float]:
        """What each partner of the `members` would add to their worth."""
        gains: dict[int, float] = {}
        for member in sorted(members):
            for other, worth in self._worth[member].items():
                if worth and other not in members:
                    gains[other] = gains.get(other, 0) + worth
        return gains
