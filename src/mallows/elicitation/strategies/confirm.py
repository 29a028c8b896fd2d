"""The default strategy: propose an answer cheaply, then confirm it with bets on fresh answers.

The numbers here are tuning values without a derivation. They set the cost, and the guarantee holds for any of them.
"""

import math
from collections.abc import Iterable
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from mallows.elicitation.settings import SPREAD_SHARE, Settings
from mallows.elicitation.strategies.belief import Belief
from mallows.elicitation.strategies.chains import clear_pairs, find_cycle, is_clear, promoted
from mallows.elicitation.strategies.claims import Claim, Ledger, is_upset
from mallows.elicitation.strategies.head_start import START_CREDIT, VouchedBelief, is_far_off, vouched_pairs
from mallows.elicitation.strategies.planner import Planner
from mallows.elicitation.strategies.proposal import answer_limit, interleaved, next_questions
from mallows.elicitation.strategies.sorting import insert_into, once_each, select
from mallows.elicitation.strategies.spread import SpreadMeter, choose_gap
from mallows.elicitation.strategies.strategy import Strategy
from mallows.elicitation.strategies.tally import Asking, Pair, PairTally

# The ledger's slack when the proposal left no pair in doubt: the first false claim gets 1/(1 + slack) of δ, here 93%.
# Less makes a run without a failed claim cheaper, and one with it dearer. The guarantee needs only that the slack is
# positive, and fixed before a claim is opened.
_SLACK = 0.08
# A draft is opened at these odds in its favour, times the number of its like that would suffer if it failed.
# Higher odds spend more answers that prove nothing, and leave fewer failed claims to raise the bar.
_OPENING_ODDS = 10
# A pair on trial is taken to win with at least this chance, which keeps the lead that it needs finite.
LEAST_CHANCE = 0.52
# A lead this close to its aim is not worth another answer.
NEAR_ENOUGH = 0.3
# A draft that wins with this chance, and that the belief does not doubt, is opened without a trial.
_SURE_WIN = 0.95
# A choice rests on few answers, so the belief is not trusted alone: a pair on trial needs these odds from its own
# answers too. Higher odds guard better against a lucky item, and make every trial longer.
_OWN_ODDS = 40
# A head start that has stood its trial still adds this much to the slack, as the trial is short.
_START_SLACK = 0.02
# The plan is opened in about this many parts. More give proofs earlier, but in smaller batches for judges to share.
_WAVES = 4
# One claim may take this many questions of a batch, or twice as many as the shortest claim if that is more.
_CLAIM_BATCH = 24
# Pairs tried in each of the two searches for a cycle. More would find more cycles, at one question each. The guarantee
# assumes that there is none, so a search can only withhold a certificate.
_SPOT_CHECKS = 3


class Trial(NamedTuple):
    """A draft is opened once its pair has this `lead`, or has had `limit` answers."""

    pair: Pair
    lead: float
    limit: float


class Confirm(Strategy):
    """Sort once, ask where the guess is in doubt, then prove a set of pairs from which the answer follows."""

    description = "propose, then confirm by betting"
    # Orders drawn for each belief. Time grows with them, and with fewer a doubt under about 1/draws goes unseen.
    belief_draws = 32
    belief_kind: type[VouchedBelief] = VouchedBelief
    # The belief is drawn afresh when the answers have grown by this factor. Less gives better stakes, and takes longer.
    review_growth = 1.5
    # See `next_questions`.
    doubt_share = 1.0
    # The `Claim.credit` of a strict claim.
    trial_credit = 0

    def __init__(self, settings: Settings, tally: PairTally, rng: np.random.Generator) -> None:
        super().__init__(settings, tally, rng)
        self._delta = settings.delta if settings.kl is None else settings.delta * (1 - SPREAD_SHARE)
        self._spread_delta = settings.delta * SPREAD_SHARE
        self._ledger = Ledger(self._delta, _SLACK)
        self._planner: Planner | None = None
        self._meter: SpreadMeter | None = None
        # The number of items and of leaders that `order` was last sorted for.
        self._sorted_for: tuple[int, int | None] | None = None
        # Pairs of a head start that need no further trial.
        self._vouched: set[Pair] = set()

    def take(self, pairs: list[Pair], outcomes: list[int]) -> None:
        super().take(pairs, outcomes)
        if self._ledger.claims and not self._meter:
            self._ledger.settle(pairs, outcomes)

    def play(self) -> Asking[None]:
        settings, self._planner = self.settings, None
        if settings.size == 1 or settings.chosen == settings.size:
            self.found = self.finished = True
            return
        planner = self._planner = yield from self._propose()
        self.found = yield from self._confirm(planner)
        if self.found and settings.kl is not None:
            meter = self._meter = SpreadMeter(self.order, planner.belief.phi, settings.kl, self._spread_delta)
            yield from meter.play()
            self.phi, self.phi_interval = meter.phi, meter.interval
        self.finished = self.found

    def _believe(self, start: list[int] | Belief) -> Belief:
        belief = self.belief_kind(self.tally, start, self.rng, self.belief_draws, self.settings.chosen)
        if self.settings.chosen is None:
            belief.vouched = self._vouched
        return belief

    def _propose(self) -> Asking[Planner]:
        belief, risk = yield from self._guess()
        # After an amendment the ledger goes on, so that δ covers all that a study ever certifies.
        if not self._ledger.claims:
            self._ledger = Ledger(self._delta, _SLACK + risk)
        return Planner(self.settings, self.tally, self._ledger, belief)

    def _guess(self) -> Asking[tuple[Belief, float]]:
        """Set `order`. Returns the belief, and about how many claims for that order are likely to fail."""
        settings = self.settings
        if (yield from self._sort()):
            return self._believe(self.order), _START_SLACK
        belief = self._believe(self.order)
        while True:
            self.order = belief.order(settings.chosen).tolist()
            batch, given_up = next_questions(belief, self.tally, settings.chosen, settings.tolerance, self.doubt_share)
            if not batch:
                return belief, given_up
            yield batch
            belief = self._believe(belief)

    def _sort(self) -> Asking[bool]:
        """Bring `order` roughly right, from what is known of it. True if a head start is ready to be confirmed."""
        size, chosen = self.settings.size, self.settings.chosen
        is_started = self._sorted_for is None and len(self.start) > 1
        if is_started and not (yield from is_far_off(self.start, self.tally)):
            self._lead_with(self.start)
            placed = len(self.start)
        else:
            is_started, placed = False, self._sorted_for[0] if self._sorted_for and self._sorted_for[1] == chosen else 0
        sort = insert_into(self.order[:placed], self.order[placed:]) if placed else select(self.order, chosen)
        self._lead_with((yield from once_each(sort, self.tally)))
        self._sorted_for = size, chosen
        if is_started and placed == size:
            self._vouched = yield from vouched_pairs(self.order, chosen, self.tally)
            return bool(self._vouched)
        return False

    def _ask(self, repeats: list[tuple[Pair, int]]) -> Asking[None]:
        yield interleaved(repeats)

    def _ask_more(self, pairs: Iterable[Pair]) -> Asking[None]:
        """Add an eighth to each pair's answers: few batches, and at most that share asked in vain."""
        return self._ask([(pair, 1 + sum(self.tally.record(pair)) // 8) for pair in pairs])

    def _confirm(self, planner: Planner) -> Asking[bool]:
        """Plan, bet and repair until the plan is proven (True), or a cycle or endless ties stand in the way."""
        is_plan_current = False
        while True:
            if self._is_review_due(planner):
                planner.update_forecast(self._believe(self.order))
            if not is_plan_current or planner.is_stale():
                planner.revise(self.order)
            is_plan_current = False
            if upsets := [claim.pair for claim in planner.plan if claim.peak < claim.bar and claim.is_upset]:
                if not (yield from self._repair(planner, upsets)):
                    return False
                continue
            if (count := (yield from self._open_wave(planner))) is None:
                continue
            pending, is_plan_current = planner.pending(), True
            if pending or count:
                # The next wave starts once two thirds of this one are proven.
                yield from self._bet(pending, count // 3 if planner.queue else 0, planner)
            elif set(planner.plan) <= set(self._ledger.proven()):
                yield from self._look_for_cycle({claim.pair for claim in planner.plan})
                return not find_cycle(self.proven() + clear_pairs(self.tally, self.settings.delta))
            else:
                return False

    def _open_wave(self, planner: Planner) -> Asking[int | None]:
        """Try the next drafts until they are worth claiming, and open them. Gives how many, or None to plan afresh."""
        count = self._wave_size(planner.plan, planner.queue)
        trials = self._trials(planner.belief, planner.queue, count)
        while not any(is_upset(*self.tally.record(trial.pair)[:2]) for trial in trials):
            if not (repeats := self._unfinished(trials)):
                for claim in planner.queue[:count]:
                    self._open(planner, claim)
                return count
            yield from self._ask(repeats)
        return None

    def _open(self, planner: Planner, claim: Claim) -> None:
        if claim.pair in self._vouched:
            claim.credit = START_CREDIT
        elif not claim.margin:
            claim.credit = self.trial_credit
        planner.open(claim)

    def _is_review_due(self, planner: Planner) -> bool:
        return self.tally.total >= self.review_growth * planner.belief.total

    def _wave_size(self, plan: list[Claim], queue: list[Claim]) -> int:
        """How many drafts to open together: a share of the plan's cost, so that proofs arrive as the run goes on."""
        if not queue:
            return 0
        share = sum(1 / claim.rate() for claim in plan) / _WAVES
        return 1 + sum(total < share for total in accumulate(1 / claim.rate() for claim in queue[:-1]))

    def _trials(self, belief: Belief, queue: list[Claim], count: int) -> list[Trial]:
        """What each of the first `count` drafts must show before it is opened, unless it is sure enough."""
        costs = [claim.cost() for claim in queue]
        # What each draft and those behind it will cost: all of them face a higher bar if it fails.
        costs_onward = list(accumulate(reversed(costs)))[::-1]
        trials = []
        for claim, cost, cost_onward in zip(queue[:count], costs, costs_onward, strict=False):
            chance, odds = max(claim.forecast(), belief.sharpness, LEAST_CHANCE), _OPENING_ODDS * cost_onward / cost
            if self._needs_trial(belief, claim, chance):
                per_win = math.log(chance / (1 - chance))
                lead = belief.lead(claim.pair) + (math.log(odds) - belief.log_odds(claim.pair)) / per_win
                if self.settings.chosen is not None:
                    lead = max(lead, math.log(min(odds, _OWN_ODDS)) / per_win)
                trials.append(Trial(claim.pair, lead, answer_limit(chance, odds, self.settings.tolerance)))
        return trials

    def _needs_trial(self, belief: Belief, claim: Claim, chance: float) -> bool:
        if claim.margin or claim.pair in self._vouched:
            return False
        return chance < _SURE_WIN or belief.doubt(claim.pair) > 0

    def _unfinished(self, trials: list[Trial]) -> list[tuple[Pair, int]]:
        """The pairs of the trials that go on, each with the answers to ask for next."""
        repeats = []
        for pair, lead, limit in trials:
            won, lost, tied = self.tally.record(pair)
            # Half of what is missing is asked at once.
            if won - lost < lead - NEAR_ENOUGH and won + lost + tied < limit:
                repeats.append((pair, max(1, int(lead - won + lost) // 2)))
        return repeats

    def _bet(self, pending: list[Claim], stragglers: int, planner: Planner) -> Asking[None]:
        """Ask the pending claims until few are left, one looks reversed, or it is time to review the plan."""
        while pending:
            yield from self._ask(self._repeats(pending))
            pending = [claim for claim in pending if claim.peak < claim.target]
            is_due = self._is_review_due(planner) or len(pending) <= stragglers
            if is_due or any(claim.is_upset or claim.is_all_ties for claim in pending):
                return

    def _repeats(self, pending: list[Claim]) -> list[tuple[Pair, int]]:
        """Long-running claims wait for the short ones, so that a budget buys as many proofs as it can."""
        repeats = [claim.batch_size() for claim in pending]
        most = max(_CLAIM_BATCH, 2 * min(repeats))
        return [(claim.pair, min(count, most)) for claim, count in zip(pending, repeats, strict=True)]

    def _repair(self, planner: Planner, upsets: list[Pair]) -> Asking[bool]:
        """Reorder so that some upsets stand, or else ask the pairs that forbid it. False if they form a cycle."""
        firm = [pair for pair, won, lost in self.tally.leads(2) if is_upset(lost, won, planner.margin(pair))]
        doubtful: list[Pair] = []
        for pair in upsets:
            if self.order.index(pair[0]) < self.order.index(pair[1]):
                self.order, chain = promoted(self.order, pair, firm)
                if chain:
                    unclear = [edge for edge in (*chain, pair[::-1]) if not self._is_clear(edge)]
                    if not unclear:
                        return False
                    doubtful += unclear
        if doubtful:
            yield from self._ask_more(dict.fromkeys(doubtful))
        else:
            planner.update_forecast(self._believe(self.order))
        return True

    def _is_clear(self, pair: Pair) -> bool:
        won, lost, _ = self.tally.record(pair)
        return is_clear(won, lost, self.tally.size, self.settings.delta)

    def _look_for_cycle(self, claimed: set[Pair]) -> Asking[None]:
        """Try a few pairs that were only inferred, and follow up those that contradict the answer."""
        order, chosen, tally = self.order, self.settings.chosen, self.tally
        place = {item: at if chosen is None else int(at >= chosen) for at, item in enumerate(order)}

        def contrary(lead: int) -> list[Pair]:
            return [(a, b) for (a, b), _, _ in tally.leads(lead) if place[a] > place[b] and (b, a) not in claimed]

        inferred = [(order[0], order[-1]), *zip(order, order[2:], strict=False)]
        unseen = (pair for pair in inferred if place[pair[0]] < place[pair[1]] and not any(tally.record(pair)))
        if self.draws_left and (checks := list(dict.fromkeys(islice(unseen, _SPOT_CHECKS)))):
            yield from self._ask([(pair, 1) for pair in checks])
        checks = sorted(contrary(1), key=lambda pair: place[pair[1]] - place[pair[0]])[:_SPOT_CHECKS]
        if self.draws_left and checks:
            yield from self._ask([(pair, 1) for pair in checks])
        suspects = contrary(2)
        # Following them up may add a quarter to the run, and 50 answers so that a short run gets some too.
        limit = 1.25 * tally.total + 50
        while self.draws_left and tally.total < limit and not any(map(self._is_clear, suspects)):
            records = {pair: tally.record(pair) for pair in suspects}
            suspects = [pair for pair, (won, lost, _) in records.items() if is_upset(lost, won)]
            if not suspects:
                return
            yield from self._ask_more(suspects)

    def proven(self) -> list[Pair]:
        return [claim.pair for claim in self._ledger.proven() if not claim.margin]

    def remaining(self) -> float | None:
        if self._meter:
            return self._meter.remaining()
        if not self._planner:
            return None
        needed = sum(claim.answers_left() for claim in self._planner.plan)
        if (kl := self.settings.kl) is not None:
            needed += choose_gap(self.settings.size, self._planner.belief.phi, kl, self._spread_delta)[1]
        return needed

    def draws_needed(self) -> float | None:
        return max((claim.answers_left() for claim in self._planner.plan), default=0.0) if self._planner else None

    def obstacles(self) -> list[Pair]:
        return [claim.pair for claim in self._planner.obstacles()] if self._planner else []
