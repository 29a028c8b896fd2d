"""Which claims to make for a proposed answer, in which order, and how far to take each."""

import math
from functools import cache
from itertools import accumulate

from mallows.elicitation.settings import Settings
from mallows.elicitation.strategies.belief import Belief
from mallows.elicitation.strategies.claims import Claim, Ledger, divergence
from mallows.elicitation.strategies.cover import cover
from mallows.elicitation.strategies.tally import Pair, PairTally

# A claim that must be withdrawn costs about as much as proving this many pairs of neighbours.
# More makes the plan shun doubtful pairs for dearer, safer ones.
_WITHDRAWAL_COST = 15
# A pair that does not chain needs others to bridge it, so a tolerance is used only where it is this much cheaper.
_TOLERANT_SAVING = 2
# Fewer answers than this on a pair are never taken as a sign that it is too close to call.
_SLOW_ANSWERS = 300
# With a tolerance, a close pair has a cheaper claim to turn to, so the plan is revised after this many answers on it.
_TOLERANT_REVIEW = 30
# An open claim counts for this share of its cost, since leaving it raises the bar. Less sticks longer to a poor plan.
_OPEN_DISCOUNT = 0.3


class Planner:
    """Weighs expected costs. A poor choice here costs answers, never validity.

    Attributes
    ----------
    plan : list of Claim
        Claims from which the answer follows. Those not in the ledger yet are drafts, which have staked nothing.
    queue : list of Claim
        The drafts, surest and cheapest first: a claim that fails raises the bar only for those opened after it.
    """

    def __init__(self, settings: Settings, tally: PairTally, ledger: Ledger, belief: Belief) -> None:
        self._settings, self._tally, self._ledger, self.belief = settings, tally, ledger, belief
        self.plan: list[Claim] = []
        self.queue: list[Claim] = []
        self._drafts: dict[tuple[Pair, float], Claim] = {}
        self._abandoned = 0
        # Pairs, in both directions, that are too close to even to chain through.
        self._loose: set[Pair] = set()

    def update_forecast(self, belief: Belief) -> None:
        """Base all forecasts on a newer belief."""
        self.belief = belief
        self._drafts.clear()
        for claim in self._ledger.claims.values():
            if claim.peak < claim.target:
                claim.update_forecast(*belief.chance(claim.pair))

    def revise(self, order: list[int]) -> None:
        """Plan for `order`, in the light of all answers so far."""
        for claim in self.obstacles():
            self._loose.update((claim.pair, claim.pair[::-1]))
        cost = cache(self._cost)
        pairs = cover(order, self._settings.chosen, cost, self._is_loose)
        self.plan = [self._claim(pair, self.margin(pair)) for pair in pairs]
        drafts = [claim for claim in self.plan if claim not in self._ledger]
        self.queue = sorted(drafts, key=lambda c: self._cost(c.pair, c.margin) if c.margin else cost(c.pair))

    def is_stale(self) -> bool:
        """Whether some pair has taken so long that another plan may be cheaper. Planning is too slow to do always."""
        most = _SLOW_ANSWERS if self._settings.chosen is None else _SLOW_ANSWERS / 2
        if self._settings.tolerance:
            most = _TOLERANT_REVIEW
        return any(claim.peak < claim.bar and (claim.count > most or claim.is_all_ties) for claim in self.plan)

    def open(self, draft: Claim) -> None:
        """Move a draft from the queue to the ledger."""
        draft.update_forecast(*self.belief.chance(draft.pair))
        self._ledger.open(draft, self._tally.record(draft.pair))
        self.queue.remove(draft)

    @property
    def _next_bar(self) -> float:
        return self._ledger.bar(self._abandoned)

    @property
    def failure_rise(self) -> float:
        """How much one more claim that fails would raise the bar of those opened after it."""
        return self._ledger.bar(self._abandoned + 1) - self._next_bar

    def margin(self, pair: Pair) -> float:
        """How far under ½ a claim on the pair may fall."""
        return self._settings.tolerance if pair in self._loose else 0.0

    def obstacles(self) -> list[Claim]:
        """Planned claims that have taken far longer than most, or that the judge will only tie."""
        counts = sorted(claim.count for claim in self.plan)
        # 16 times the lower quartile: as cost goes with 1/edge², a pair with a quarter of the usual edge.
        slow = max(_SLOW_ANSWERS, 16 * counts[len(counts) // 4]) if counts else 0
        return [
            claim
            for claim in self.plan
            if claim.peak < claim.bar and claim in self._ledger and (claim.count > slow or claim.is_all_ties)
        ]

    def _claim(self, pair: Pair, margin: float = 0.0) -> Claim:
        claim = self._ledger.claims.get((pair, margin))
        if claim is None:
            claim, record = self._drafts.get((pair, margin)), self._tally.record(pair)
            if claim is None or claim.count != sum(record):
                claim = self._drafts[pair, margin] = Claim(pair, margin, record, self.belief.chance(pair))
            claim.bar = self._next_bar
        return claim

    def _cost(self, pair: Pair, margin: float = 0.0) -> float:
        """The answers that a pair would take."""
        claim = self._claim(pair, margin)
        if claim in self._ledger:
            return _OPEN_DISCOUNT * claim.cost()
        if not (doubt := self.belief.doubt(pair)):
            return claim.cost()
        return claim.cost() + _WITHDRAWAL_COST * doubt * self._next_bar / divergence(
            max(self.belief.sharpness, 0.51), 0.5
        )

    def _is_loose(self, pair: Pair) -> bool:
        tolerance = self._settings.tolerance
        if tolerance and pair not in self._loose:
            strict, tolerant = self._claim(pair), self._claim(pair, tolerance)
            if not tolerant.is_upset and strict.cost() > _TOLERANT_SAVING * tolerant.cost():
                self._loose.update((pair, pair[::-1]))
        return pair in self._loose

    def pending(self) -> list[Claim]:
        """Give each open claim its bar and its target, and return those that need more answers."""
        ledger, planned = self._ledger, set(self.plan)
        claims = list(ledger.claims.values())
        # What a step of 1 in the bar would cost the planned claims from each position on.
        steps = [1 / claim.rate() if claim in planned and not claim.is_all_ties else 0.0 for claim in claims]
        unopened = sum(1 / claim.rate() for claim in self.queue)
        later = list(accumulate(reversed(steps), initial=unopened))[-2::-1]
        # Among the claims so far: those given up, those that are slow, and the answers that the slow ones have had.
        abandoned, slow, slow_answers = 0, 0, 0
        for claim, step in zip(claims, later, strict=True):
            claim.target = claim.bar = ledger.bar(abandoned)
            if claim.peak < claim.bar and (claim.is_all_ties or claim not in planned):
                is_cheap = claim.cost() < step * (ledger.bar(abandoned + 1) - claim.bar)
                if claim.is_all_ties or claim.is_upset or not is_cheap:
                    claim.target, abandoned = -math.inf, abandoned + 1
                    continue
            # While close pairs drag on, a cheap claim goes to the higher bar that proves it without them.
            higher = ledger.bar(abandoned + slow)
            if claim.peak < higher and (higher - claim.bar) / claim.rate() < slow_answers / len(self.plan):
                claim.target = higher
            if claim.peak < higher and claim.count > _SLOW_ANSWERS and (claim.target < higher or not slow):
                slow, slow_answers = slow + 1, slow_answers + claim.count
        self._abandoned = abandoned
        return [claim for claim in claims if claim.peak < claim.target]
