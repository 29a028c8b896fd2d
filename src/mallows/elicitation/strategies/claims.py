"""Claims about single pairs, the bets that prove them, and the rule that keeps all proofs within δ.

The guarantee rests on two things here, and on nothing else in how questions or stakes are chosen: `Claim.settle` is a
fair bet when the claim is false, and `Ledger.proven` raises the bar with each earlier claim that is left unproven.
"""

import math
from collections.abc import Iterable
from statistics import NormalDist

from mallows.elicitation.strategies.tally import Pair

# The largest stake. Nearer to 1 gains a little on a judge that never errs, and one loss then costs more. The guarantee
# needs only that it is below 1.
_MAX_STAKE = 0.995
# After this many ties and nothing else, a pair is given up. More would wait longer for a judge that rarely chooses.
_ALL_TIES = 100
# The prior chance that a pair is as the pooled forecast says, and the most answers that this forecast counts for.
# More of either is quicker where pairs are alike, and slower to notice one that is not.
_POOLED_TRUST = 0.93
_POOLED_ANSWERS = 500
# The Beta prior of a pair taken alone. It leans to a win, since the proposal put the first item ahead.
_OWN_WINS, _OWN_LOSSES = 1.5, 1
# Limits on a bet against the clock, so that a claim that misses keeps wealth for examples that may be added: it bets as
# if it had some draws more, as if its wealth were at least this share of the target, and at most this many deviations.
_SPARE_DRAWS, _LEAST_SHARE, _BOLDEST_EDGE = 20, 0.01, 0.25
_NORMAL = NormalDist()


class Claim:
    """That the first of a pair scores more than ½ − `margin` against the second, a tie scoring ½.

    The forecast of the next answer mixes two Beta laws by their record: one from all pairs, one from this pair alone.

    Attributes
    ----------
    wealth, peak : float
        The logarithm of what a stake of 1 has grown to, now and at its highest.
    bar, target : float
        The wealth that is expected to prove it, and the wealth, at least as high, that its last bets aim to land on.
    credit : int
        Wins that a head start or a trial is worth when deciding whether to give the claim up. They earn no wealth.
    boldness : float
        The share that it stakes of the bet that would grow fastest. Less is a little slower, and much steadier.
    draws_left : float
        The most answers that it can still get, where examples run out.
    """

    def __init__(self, pair: Pair, margin: float, record: tuple[int, int, int], pooled: tuple[float, float]) -> None:
        self.pair, self.margin = pair, margin
        self.won, self.lost, self.tied = record
        self.wealth = self.peak = 0.0
        self.credit, self.boldness = 0, 1.0
        self.bar = self.target = self.draws_left = math.inf
        self.update_forecast(*pooled)
        self._trust = _POOLED_TRUST
        if self.won or self.lost:
            odds = _log_evidence(self.won, self.lost, self._pooled_wins, self._pooled_size - self._pooled_wins)
            odds -= _log_evidence(self.won, self.lost, _OWN_WINS, _OWN_LOSSES)
            # Bayes' rule, with the logistic function written by tanh. The limits keep either law from being ruled out.
            odds = min(odds, 0.5) + math.log(_POOLED_TRUST / (1 - _POOLED_TRUST))
            self._trust = max(0.5 + 0.5 * math.tanh(odds / 2), 0.01)

    def update_forecast(self, mean: float, variance: float) -> None:
        """Take a new pooled forecast."""
        self._pooled_size = max(1 / (variance / (mean * (1 - mean)) + 1 / _POOLED_ANSWERS) - 1, 1)
        self._pooled_wins = mean * self._pooled_size
        self._rate = 0.0

    @property
    def count(self) -> int:
        """All answers on the pair, those from before the claim included."""
        return self.won + self.lost + self.tied

    def forecast(self) -> float:
        """The chance that the next answer that is not a tie is a win."""
        own = (self.won + _OWN_WINS) / (self.won + self.lost + _OWN_WINS + _OWN_LOSSES)
        return own + self._trust * (self._pooled_wins / self._pooled_size - own)

    def _stake(self, forecast: float) -> float:
        """The share q of the wealth to put on a win, from ½ − margin (no bet) to just under 1."""
        null = 0.5 - self.margin
        if self.tied:
            # Ties make the score vary less, so the same edge over the null is worth a larger bet.
            forecast += self.margin * self.tied / (self.won + self.lost + 1)
        if self.draws_left < math.inf and self.wealth < self.target < math.inf:
            forecast = max(forecast, null + self._edge_in_time() * math.sqrt(null * (1 - null)))
        forecast -= (1 - self.boldness) * (forecast - null)
        if forecast <= null:
            return null
        stake, short = min(forecast, _MAX_STAKE), self.target - self.wealth
        if short > 0 and (wins := short / math.log(stake / null)) < 8:
            # Wealth beyond the target is wasted, so near the end, land on it after a whole number of wins.
            wins = max(round(wins), math.ceil(short / math.log(_MAX_STAKE / null)))
            return null * math.exp(short / wins + 1e-9)
        return stake

    def _edge_in_time(self) -> float:
        """The bet, in deviations of a score, with the best chance of reaching the target before the draws run out.

        For a random walk of n steps and a wealth that is a share w of the target, it is ϕ(Φ⁻¹(w)) / (w·√n), whatever
        the true edge: the wealth then follows the chance, under the null, that the test of fixed size rejects.
        """
        share = min(max(math.exp(self.wealth - self.target), _LEAST_SHARE), 0.999)
        steps = (self.draws_left + _SPARE_DRAWS) * (self.won + self.lost + 1) / (self.count + 1)
        return min(_NORMAL.pdf(_NORMAL.inv_cdf(share)) / (share * math.sqrt(steps)), _BOLDEST_EDGE)

    def _gain(self, stake: float, outcome: float) -> float:
        """The logarithm of a bet's factor, which is linear in the score, and 1 at a score of ½ − margin."""
        null = 0.5 - self.margin
        on_win, on_loss = stake / null, (1 - stake) / (1 - null)
        return math.log((on_win * (1 + outcome) + on_loss * (1 - outcome)) / 2)

    def settle(self, outcome: float) -> None:
        """Bet, and only then look at `outcome`."""
        forecast, self._rate = self.forecast(), 0.0
        self.wealth += self._gain(self._stake(forecast), outcome)
        if self.wealth > self.peak:
            self.peak = self.wealth
        pooled = self._pooled_wins / self._pooled_size
        if outcome > 0:
            self._trust *= pooled / forecast
            self._pooled_wins += 1
            self._pooled_size += 1
            self.won += 1
        elif outcome:
            self._trust *= (1 - pooled) / (1 - forecast)
            self._pooled_size += 1
            self.lost += 1
        else:
            self.tied += 1

    def batch_size(self) -> int:
        """How many answers to ask for now: about the fewest that could reach the target, so that none is wasted."""
        gain = self._gain(self._stake(self.forecast()), 1)
        wins = (self.target - self.wealth) / max(gain, 1e-9)
        # Beyond a few wins the stake will move, so ask for less. A batch adds at most about a third to the answers.
        return max(1, min(int(wins + 0.01 if wins < 6 else 0.8 * wins), 3 + self.count // 3))

    def rate(self) -> float:
        """The wealth that an answer is expected to add."""
        if not self._rate:
            null, decisive = 0.5 - self.margin, (self.won + self.lost + 1) / (self.count + 1)
            # An edge within the noise of the answers is unknown rather than nil.
            edge = max(self.forecast() - 0.5 + self.margin / decisive, 0.3 / math.sqrt(self.won + self.lost + 100))
            self._rate = decisive * divergence(min(null + edge, _MAX_STAKE), null)
        return self._rate

    def cost(self) -> float:
        """The answers that it is expected to take to reach the bar."""
        return 0.0 if self.peak >= self.bar else (self.bar - self.wealth) / self.rate()

    def answers_left(self) -> float:
        """`cost`, allowing for what ties earn a tolerant claim. It is only shown, and steers no question."""
        on_tie = self._gain(self._stake(self.forecast()), 0)
        return self.cost() * self.rate() / (self.rate() + on_tie * self.tied / (self.count + 1))

    @property
    def is_upset(self) -> bool:
        """Whether the pair's own answers speak against the claim."""
        return is_upset(self.won + self.credit, self.lost, self.margin)

    @property
    def is_all_ties(self) -> bool:
        """Whether the judge will not choose between the two, so that asking again is pointless."""
        return self.tied >= _ALL_TIES and not (self.won or self.lost or self.margin)


def is_upset(won: int, lost: int, margin: float = 0.0) -> bool:
    """Whether a record should reorder its pair: it is behind by 2, and by 0.6 standard errors of a fair coin."""
    return lost - won - margin * (won + lost) >= max(2, 0.6 * math.sqrt(won + lost))


def divergence(chance: float, null: float) -> float:
    """The Kullback–Leibler divergence between two coins."""
    return chance * math.log(chance / null) + (1 - chance) * math.log((1 - chance) / (1 - null))


def _log_evidence(won: int, lost: int, a: float, b: float) -> float:
    """The log-probability of a sequence of wins and losses under a Beta(a, b) prior."""
    lgamma = math.lgamma
    return lgamma(a + won) + lgamma(b + lost) - lgamma(a + b + won + lost) - lgamma(a) - lgamma(b) + lgamma(a + b)


class Ledger:
    """Every claim ever opened. A claim is opened once and never erased, and it bets only on later answers.

    Parameters
    ----------
    slack : float
        The j-th false claim gets δ·(c/(c + j − 1) − c/(c + j)), with c the slack. Fixed before any claim is opened.
    """

    def __init__(self, delta: float, slack: float) -> None:
        self._delta, self._slack = delta, slack
        self._bars: list[float] = []
        self.claims: dict[tuple[Pair, float], Claim] = {}
        self._bettors: dict[Pair, list[tuple[Claim, int]]] = {}

    def __contains__(self, claim: Claim) -> bool:
        return (claim.pair, claim.margin) in self.claims

    def open(self, claim: Claim, record: tuple[int, int, int]) -> None:
        """Start betting on a new claim. The pair's `record` so far informs its stakes, but earns it nothing."""
        claim.won, claim.lost, claim.tied = record
        self.claims[claim.pair, claim.margin] = claim
        self._bettors.setdefault(claim.pair, []).append((claim, 1))
        self._bettors.setdefault(claim.pair[::-1], []).append((claim, -1))

    def settle(self, pairs: Iterable[Pair], outcomes: Iterable[int]) -> None:
        """Settle the bets on a batch, in the order asked."""
        for pair, outcome in zip(pairs, outcomes, strict=True):
            for claim, sign in self._bettors.get(pair, ()):
                claim.settle(sign * outcome)

    def bar(self, unproven: int) -> float:
        """The wealth that proves a claim when `unproven` of those opened before it are not proven."""
        while len(self._bars) <= unproven:
            start = self._slack + len(self._bars)
            self._bars.append(math.log(start * (start + 1) / self._slack) - math.log(self._delta))
        return self._bars[unproven]

    def proven(self) -> list[Claim]:
        """The claims that are all true, except with chance δ over the whole run."""
        proven: list[Claim] = []
        for opened, claim in enumerate(self.claims.values()):
            if claim.peak >= self.bar(opened - len(proven)):
                proven.append(claim)
        return proven
