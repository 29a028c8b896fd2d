"""False claims, power and coverage under weights and clusters, for mean places, shares, majorities and groups.

People rank by Plackett–Luce. Each cluster adds its own normal deviation, of 1, to every item's strength.
"""

from dataclasses import dataclass, replace

import numpy as np

from experiments.harness import arguments, print_table, progress
from mallows import Rankings
from mallows.estimation.majorities import settled_majorities
from mallows.inference.topline.groups import RowGroups, shown_larger
from mallows.inference.topline.measures import Averages, measured
from mallows.rankings.design_columns import with_design
from mallows.resampling.simultaneous import pair_claims

ALPHA = 0.05
# In the runs for power, the first half of the items are this much stronger than the rest, which are equal.
GAP = 1.0


@dataclass(frozen=True)
class Survey:
    """Clusters of these `sizes`, or else `people` alone, with log-normal weights of this deviation."""

    name: str
    items: int
    sizes: tuple[int, ...] = ()
    people: int = 0
    deviation: float = 0.0
    strata: int = 1
    judges: int = 0

    def draw(self, rng: np.random.Generator, gap: float = 0.0) -> Rankings:
        """One sample, with its design."""
        cluster = np.repeat(np.arange(len(self.sizes)), self.sizes)
        n = self.people or len(cluster)
        liking = rng.gumbel(size=(n, self.items)) + gap * (np.arange(self.items) < self.items // 2)
        columns = {"weight": rng.lognormal(0, self.deviation, n)}
        if self.sizes:
            liking += rng.normal(size=(len(self.sizes), self.items))[cluster]
            columns |= {"cluster": cluster, "stratum": cluster % self.strata}
        if self.judges:
            columns["judge"] = rng.integers(self.judges, size=n)
            liking += rng.normal(size=(self.judges, self.items))[columns["judge"]]
        data = replace(Rankings.from_ranks((-liking).argsort(axis=1).argsort(axis=1)), columns=columns)
        clusters = [name for name in ("cluster", "judge") if name in columns]
        return with_design(data, "weight", clusters, "stratum" if self.strata > 1 else None)


def falling(clusters: int, largest: int) -> tuple[int, ...]:
    """Sizes that fall as 1/k."""
    return tuple(round(largest / k) for k in range(1, clusters + 1))


SURVEYS = [
    Survey("10 people, no design", 8, people=10),
    Survey("30 people, no design", 8, people=30),
    # Kish's design effect of log-normal weights is exp(deviation²).
    Survey("200 people, weights of design effect 2", 8, people=200, deviation=float(np.sqrt(np.log(2)))),
    Survey("13 even clusters", 8, (20,) * 13),
    Survey("30 even clusters", 8, (10,) * 30),
    Survey("100 even clusters, 20 items", 20, (4,) * 100),
    Survey("30 clusters, sizes as 1/k", 8, falling(30, 120)),
    Survey("100 clusters, sizes as 1/k, 20 items", 20, falling(100, 120)),
    Survey("30 clusters in 15 strata, weights", 8, (10,) * 30, deviation=0.5, strata=15),
    Survey("30 clusters crossed with 30", 8, (15,) * 30, judges=30),
]


def claims(data: Rankings) -> list[np.ndarray]:
    """``beats`` for mean places, shares first and majorities."""
    places, first, _ = measured(data, 3)
    places, first = Averages.of_places(places, data, ALPHA), Averages.of_shares(first, data, ALPHA)
    return [
        pair_claims(-places.means, places.errors, ALPHA, are_places=True).beats,
        pair_claims(first.means, first.errors, ALPHA).beats,
        settled_majorities(data, ALPHA).beats,
    ]


def false_claims(survey: Survey, runs: int) -> np.ndarray:
    """How often any claim is made among equal items, for each kind in `claims`."""
    rng = np.random.default_rng(1)
    return np.mean([[beats.any() for beats in claims(survey.draw(rng))] for _ in range(runs)], axis=0)


def power(survey: Survey, runs: int) -> tuple[np.ndarray, np.ndarray]:
    """With half the items stronger: the share of the true claims that are made, and how often any other is."""
    rng, is_strong = np.random.default_rng(2), np.arange(survey.items) < survey.items // 2
    is_true = np.outer(is_strong, ~is_strong)
    found = np.array([claims(survey.draw(rng, GAP)) for _ in range(runs)])
    return found[:, :, is_true].mean(axis=(0, 2)), found[:, :, ~is_true].any(axis=2).mean(axis=0)


def table_rates(survey: Survey, runs: int) -> np.ndarray:
    """Among equal items: the coverage of mean places and of shares first, and how often alike groups are marked.

    The three groups hold 60%, 30% and 10% of the people at random, or else a third of the clusters each.
    """
    rng, rates = np.random.default_rng(3), []
    for _ in range(runs):
        data = survey.draw(rng)
        values = measured(data, 3)
        found = Averages.of_places(values[0], data, ALPHA), Averages.of_shares(values[1], data, ALPHA)
        truths = (survey.items + 1) / 2, 1 / survey.items
        covered = [
            np.mean((each.low <= truth) & (truth <= each.high)) for each, truth in zip(found, truths, strict=True)
        ]
        groups = rng.choice(3, len(data), p=[0.6, 0.3, 0.1]), data.columns.get("cluster", np.arange(len(data))) % 3
        marked = [
            shown_larger(np.hstack(values), data, RowGroups("", list("abc"), codes), ALPHA).any() for codes in groups
        ]
        rates.append(covered + marked)
    return np.mean(rates, axis=0)


def main() -> None:
    """Print the tables."""
    flags = arguments(__doc__, ("level", "power", "table"))
    runs, kinds = 10 if flags.quick else 1000, ("Mean places", "Shares first", "Majorities")
    # Power and coverage are averages over many pairs or items, and so need fewer runs.
    fewer = 10 if flags.quick else 100
    if "level" in flags.only:
        rows = (
            [each.name, *(f"{rate:.1%}" for rate in false_claims(each, runs))] for each in progress(SURVEYS, "Level")
        )
        print_table("Any false claim among equal items", ("Design", *kinds), rows)
    if "power" in flags.only:
        rows = (
            [each.name, *(f"{found:.0%} ({wrong:.1%})" for found, wrong in zip(*power(each, fewer), strict=True))]
            for each in progress(SURVEYS, "Power")
        )
        print_table("True claims made (and any false claim)", ("Design", *kinds), rows)
    if "table" in flags.only:
        rows = (
            [each.name, *(f"{rate:.1%}" for rate in table_rates(each, fewer))]
            for each in progress([each for each in SURVEYS if each.items <= 8], "Table")
        )
        header = ("Design", "Covers the mean place", "Covers the share", "Any mark, groups of people", "Of clusters")
        print_table("Intervals and marks", header, rows)


if __name__ == "__main__":
    main()
