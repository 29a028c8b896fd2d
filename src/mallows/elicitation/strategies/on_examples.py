"""The default strategy on a test set.

An example can be put to many pairs, and only once, so all claims are opened together. The numbers are tuning values.
"""

from collections.abc import Iterable

from mallows.elicitation.strategies.belief import Belief
from mallows.elicitation.strategies.claims import Claim
from mallows.elicitation.strategies.confirm import Confirm, Trial
from mallows.elicitation.strategies.proposal import answer_doubts, interleaved
from mallows.elicitation.strategies.tally import Asking, Pair

# A guess on a test set is confirmed once it is expected to hold this many mistakes. The allowance grows by the second
# number times the share of the examples used, since each one spent on the guess is lost to the proof.
_DOUBT, _DOUBT_PER_SHARE = 0.02, 0.6
# The guess never takes more than this share of the examples, nor more than this many: past that, pairs are too close.
_MOST_SHARE, _MOST_EXAMPLES = 0.3, 400
# Doubt up to this adds nothing to the ledger's slack: few examples are left for a second try, so the first gets more.
_FREE_DOUBT = 0.3
# Until this many examples are used, every item is in a pair, so that none is dropped on a few unlucky answers.
_FIRST_EXAMPLES = 16
# A start that the answers so far agree with makes each doubt count this much.
_START_DISCOUNT = 0.2
# A batch adds about this share to the examples used so far. Less reacts sooner, and lets fewer calls run at once.
_BATCH_SHARE = 1 / 10


class ConfirmOnExamples(Confirm):
    """Examples are scarce, so each is put to every pair that could use it."""

    belief_draws = 128

    def _guess(self) -> Asking[tuple[Belief, float]]:
        """Ask all doubtful pairs on each example. Only with new items is a guess that has claims made again."""
        chosen, at_first, is_new = self.settings.chosen, self.draws_left, not self._ledger.claims
        is_wanted = is_new or self._sorted_for != (self.settings.size, chosen)
        self._sorted_for, belief = (self.settings.size, chosen), self._believe(self.order)
        while is_wanted:
            used, self.order = int(at_first - self.draws_left), belief.order(chosen).tolist()
            doubts = answer_doubts(belief, chosen)
            doubt = sum(doubt for doubt, _ in doubts)
            if self._agrees_with_start():
                doubt *= _START_DISCOUNT
            is_sure = used >= _FIRST_EXAMPLES and doubt <= _DOUBT + _DOUBT_PER_SHARE * used / at_first
            if is_sure or used >= min(_MOST_SHARE * at_first, _MOST_EXAMPLES):
                return belief, min(max(doubt - _FREE_DOUBT, 0), 1)
            if used < _FIRST_EXAMPLES:
                yield [pair for _ in range(2) for pair in self._matching()]
            else:
                yield [pair for _, pair in doubts[: self.settings.size]] * self._depth(used)
            belief = self._believe(belief)
        return belief, 0.0

    def _agrees_with_start(self) -> bool:
        cut = self.settings.chosen
        return self.start == self.order if cut is None else set(self.start[:cut]) == set(self.order[:cut])

    def _matching(self) -> list[Pair]:
        """Random pairs that hold every item once, or one of them twice."""
        items = self.rng.permutation(self.settings.size).tolist()
        return list(zip(items[::2], [*items[1::2], items[0]], strict=False))

    def _depth(self, used: float) -> int:
        return 1 + int(_BATCH_SHARE * used)

    def _wave_size(self, plan: list[Claim], queue: list[Claim]) -> int:
        return len(queue)

    def _trials(self, belief: Belief, queue: list[Claim], count: int) -> list[Trial]:
        """The guess was the trial."""
        return []

    def _repeats(self, pending: list[Claim]) -> list[tuple[Pair, int]]:
        for claim in pending:
            claim.draws_left = self.draws_left
        # An example that one claim sits out is lost to it, so they go in step.
        depth = min(claim.batch_size() for claim in pending)
        return [(pair, depth) for pair in dict.fromkeys(claim.pair for claim in pending)]

    def _ask_more(self, pairs: Iterable[Pair]) -> Asking[None]:
        """The claims that are still open ride along."""
        riders = [claim.pair for claim in self._ledger.claims.values() if claim.peak < claim.target]
        asked = list({frozenset(pair): pair for pair in (*riders, *pairs)}.values())
        yield interleaved([(pair, self._depth(max(sum(self.tally.record(pair)) for pair in asked))) for pair in asked])
