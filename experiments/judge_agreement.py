"""How often `compare` on logs finds a difference between alike judges, and how often kappa's interval covers.

Both judges vote on the same questions. On each prompt every strength moves by a standard normal amount, and for each
vote by a taste of deviation `TASTE`. In a crowd that taste is the voter's own, on all their votes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

import mallows
from experiments.harness import arguments, print_table, progress
from experiments.simulated_votes import log_of, outcomes, random_pairs

ITEMS, TASTE = 6, 0.7


@dataclass(frozen=True)
class Judges:
    """Two judges of the same law. The first may be a `crowd` of so many people."""

    name: str
    prompts: int
    each: int
    crowd: int = 0

    def draw(self, rng: np.random.Generator) -> list[mallows.Comparisons]:
        """A log of each, with 20% ties."""
        prompt = np.repeat(np.arange(self.prompts), self.each)
        left, right = random_pairs(ITEMS, len(prompt), rng, False)
        own, logs = rng.normal(size=(self.prompts, ITEMS)) + np.linspace(1, -1, ITEMS), []
        for crowd in (self.crowd, 0):
            voter = rng.integers(crowd, size=len(prompt)) if crowd else np.arange(len(prompt))
            taste = rng.normal(0, TASTE, (voter.max() + 1, ITEMS))
            leads = own[prompt, left] - own[prompt, right] + taste[voter, left] - taste[voter, right]
            judge = voter if crowd else np.full(len(prompt), "model", object)
            logs.append(log_of(ITEMS, left, right, outcomes(expit(leads), rng, 0.2), prompt=prompt, judge=judge))
        return logs


KINDS = (
    Judges("Two models, 300 prompts of 1 vote", 300, 1),
    Judges("Two models, 13 prompts of 30 votes", 13, 30),
    Judges("A crowd of 20 and a model, 60 prompts of 10 votes", 60, 10, crowd=20),
)


def row(kind: Judges, runs: int) -> list[str]:
    """The true kappa is taken as the mean over the runs."""
    rng = np.random.default_rng(0)
    found = [mallows.compare_judges(*kind.draw(rng)) for _ in progress(range(runs), kind.name)]
    agreements = [each.agreements[0] for each in found]
    kappa = np.mean([each.kappa for each in agreements])
    rates = np.mean([each.reject for each in found]), np.mean([each.low <= kappa <= each.high for each in agreements])
    return [kind.name, *(f"{rate:.1%}" for rate in rates)]


if __name__ == "__main__":
    runs = 5 if arguments(__doc__).quick else 500
    header = ["Data", "Ratings said to differ", "Covers kappa"]
    print_table(f"Alike judges at 5%, {runs:,} runs", header, (row(kind, runs) for kind in KINDS))
