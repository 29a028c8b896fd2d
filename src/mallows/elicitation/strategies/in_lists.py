"""The default strategy where a question is a list.

A list earns most when all its pairs of neighbours are wanted. So no pair waits for another: those on trial share lists
with those that are being proven, and a draft is opened the moment it has passed. The numbers are tuning values.
"""

import math
from collections import defaultdict

from mallows.elicitation.strategies.claims import Claim, is_upset
from mallows.elicitation.strategies.confirm import LEAST_CHANCE, NEAR_ENOUGH, Confirm
from mallows.elicitation.strategies.head_start import VouchedBelief
from mallows.elicitation.strategies.planner import Planner
from mallows.elicitation.strategies.proposal import answer_limit
from mallows.elicitation.strategies.tally import Asking, Pair

# A pair asks for one answer for every so many that it is expected to need.
_STEP = 8
# The doubt that a guess may keep, as a multiple of what it may with pairs. Trials go on mending a whole order, but
# would not notice a contender that a choice has overlooked.
_ROUGH_GUESS, _CAREFUL_GUESS = 10.0, 0.3
# A draft is opened at these odds in its favour, times the wealth that it and the other drafts would lose if it failed.
_OPENING_ODDS = 7
# The belief takes the pairs of a list as independent. Its error in the chance of a win has this many times the
# variance that its draws show, as measured with lists of 5.
_VARIANCE_FACTOR = 4
# The boldness of a claim that is all but proven. It rises to 1 for the claim that has furthest to go.
_LEAST_BOLDNESS = 0.5


class _ListBelief(VouchedBelief):
    def chance(self, pair: Pair) -> tuple[float, float]:
        """A stake matters only if a strict claim is true, and the pair then wins at least as often as neighbours do."""
        mean, variance = super().chance(pair)
        if pair in self.vouched:
            return mean, variance
        if mean < self.sharpness:
            mean, variance = self.sharpness, float(self._neighbour_chances.var())
        return mean, _VARIANCE_FACTOR * variance


class ConfirmInLists(Confirm):
    """Trials and proofs run side by side, and the pairs with furthest to go are served first."""

    review_growth = 1.2
    trial_credit = 3

    def play(self) -> Asking[None]:
        # A tolerant claim is opened without a trial, and may be true of a pair that mostly loses.
        is_strict = not self.settings.tolerance
        self.belief_kind = _ListBelief if is_strict else VouchedBelief
        self.doubt_share = _ROUGH_GUESS if is_strict and self.settings.chosen is None else _CAREFUL_GUESS
        return super().play()

    def _open_wave(self, planner: Planner) -> Asking[int | None]:
        count = len(planner.queue)
        while on_trial := self._open_passed(planner):
            pending = planner.pending()
            yield from self._ask(_shared_out(pending, on_trial))
            is_misordered = any(is_upset(*self.tally.record(draft.pair)[:2]) for draft in on_trial)
            if is_misordered or self._is_review_due(planner) or any(c.is_upset or c.is_all_ties for c in pending):
                return None
        return count

    def _open_passed(self, planner: Planner) -> dict[Claim, float]:
        """Open the drafts that have passed. Gives the rest, each with the answers that it needs up to its proof."""
        while True:
            left = {draft: self._trial_left(planner, draft) for draft in planner.queue}
            if not (passed := [draft for draft in planner.queue if not left[draft]]):
                return {draft: answers + draft.cost() for draft, answers in left.items()}
            # Each one opened leaves fewer drafts to suffer, so more may pass.
            for draft in sorted(passed, key=lambda draft: -self.tally.lead(draft.pair)):
                self._open(planner, draft)

    def _trial_left(self, planner: Planner, draft: Claim) -> float:
        """The answers that a draft is expected to need before it is opened.

        Only its own answers count. For two neighbours under a Mallows judge, a list that shows both says nothing more
        of their order than which of them it put first.
        """
        chance = max(planner.belief.sharpness, LEAST_CHANCE)
        if self.settings.chosen is not None:
            chance = max(chance, draft.forecast())
        if not self._needs_trial(planner.belief, draft, chance):
            return 0
        won, lost, tied = self.tally.record(draft.pair)
        odds_per_draft = _OPENING_ODDS * planner.failure_rise
        if won + lost + tied >= answer_limit(chance, 1 + odds_per_draft * len(planner.plan), self.settings.tolerance):
            return 0
        lead = math.log(1 + odds_per_draft * len(planner.queue)) / math.log(chance / (1 - chance))
        return max(lead - NEAR_ENOUGH - (won - lost), 0) / (2 * chance - 1)

    def _repeats(self, pending: list[Claim]) -> list[tuple[Pair, int]]:
        return _shared_out(pending, {})


def _shared_out(pending: list[Claim], on_trial: dict[Claim, float]) -> list[tuple[Pair, int]]:
    """The answers to ask of each pair now. This also sets each claim's boldness.

    A claim that is ahead rides along in the lists of those that are behind, so it gains nothing by haste. It bets less,
    and so seldom falls behind itself: a pair that is left over alone takes two seats for one answer.
    """
    needs = {claim: max(claim.target - claim.wealth, 0) / claim.rate() for claim in pending} | on_trial
    most_on: defaultdict[int, float] = defaultdict(lambda: 1.0)
    for claim, answers in needs.items():
        for item in claim.pair:
            most_on[item] = max(most_on[item], answers)
    most = max(most_on.values())
    for claim in pending:
        # Its need as a share of the greatest: of all pairs, and of those that share an item with it.
        lag = (needs[claim] / most + needs[claim] / max(most_on[item] for item in claim.pair)) / 2
        claim.boldness = _LEAST_BOLDNESS + (1 - _LEAST_BOLDNESS) * lag
    return [(claim.pair, 1 + int(answers / _STEP)) for claim, answers in needs.items()]
