"""False alarms and power of `compare` and `bias --baseline` under designs, of a trend, and of a margin."""

from dataclasses import dataclass, replace

import numpy as np

import mallows
from experiments.designs import falling
from experiments.harness import arguments, print_table, progress
from mallows import Rankings
from mallows.inference.comparing.groups import form_groups
from mallows.inference.comparing.sameness import sameness
from mallows.rankings.design_columns import with_design

ITEMS, ALPHA = 6, 0.05
# The fewest with which a two-sided test can use all of alpha.
REPLICATES = 39
# Kish's design effect of log-normal weights is exp(deviation²).
DOUBLING = float(np.sqrt(np.log(2)))


@dataclass(frozen=True)
class Sample:
    """Clusters of these `sizes`, or else `people` alone, in two groups that split the clusters or `span` them.

    If `tilted`, the second group is sampled unevenly: those who like the first item are too many, and weigh less.
    """

    name: str
    sizes: tuple[int, ...] = ()
    people: int = 0
    deviation: float = 0.0
    span: bool = False
    tilted: bool = False

    def draw(self, rng: np.random.Generator, shift: float = 0.0) -> Rankings:
        """With the first item stronger by `shift` in the second group."""
        cluster = np.repeat(np.arange(len(self.sizes)), self.sizes) if self.sizes else np.arange(self.people)
        n, units = len(cluster), cluster[-1] + 1
        group = rng.permutation(np.arange(n) % 2) if self.span else rng.permutation(np.arange(units) % 2)[cluster]
        liking, weight = rng.gumbel(size=(n, ITEMS)), rng.lognormal(0, self.deviation, n)
        if self.sizes:
            # Where groups span clusters, each cluster also has a gap of its own between them.
            liking += rng.normal(size=(units, ITEMS))[cluster]
            liking += rng.normal(0, 0.5, (units, 2, ITEMS))[cluster, group] if self.span else 0
        if self.tilted:
            is_fan = rng.random(n) < np.where(group == 1, 0.7, 0.3)
            liking[:, 0] += 2 * is_fan
            weight *= np.where(group == 1, np.where(is_fan, 3 / 7, 7 / 3), 1)
        liking[:, 0] += shift * group
        columns = {"group": group, "weight": weight, "cluster": cluster}
        data = replace(Rankings.from_ranks((-liking).argsort(axis=1).argsort(axis=1)), columns=columns)
        names = "weight" if self.deviation else None, "cluster" if self.sizes else None
        return with_design(data, *names, None)


SAMPLES = [
    Sample("200 people, weights of design effect 2", people=200, deviation=DOUBLING),
    Sample("200 people, weights that undo a tilt in one group", people=200, deviation=0.5, tilted=True),
    Sample("13 even clusters, within groups", (20,) * 13),
    Sample("30 even clusters, within groups", (10,) * 30),
    Sample("30 clusters, sizes as 1/k, within groups", falling(30, 120)),
    Sample("13 even clusters that span groups", (20,) * 13, span=True),
    Sample("30 even clusters that span groups", (10,) * 30, span=True),
    Sample("30 clusters, sizes as 1/k, that span groups", falling(30, 120), span=True),
]


@dataclass(frozen=True)
class Study:
    """People in clusters of these `sizes`, or else alone, perhaps crossed with `judges`, and a column x to compare by.

    x is drawn by its `law` for each of its `holder`: "person", "cluster" or "judge". Each stratum, cluster and judge
    adds a normal deviation of 1 to every item. Where x varies within a cluster or judge, so does its effect, around 0.
    """

    name: str
    law: str
    holder: str = "person"
    sizes: tuple[int, ...] = ()
    people: int = 0
    judges: int = 0
    strata: int = 0
    deviation: float = 0.0

    def draw(self, rng: np.random.Generator, shift: float = 0.0) -> Rankings:
        """With the first item stronger by `shift` for each two standard deviations of x."""
        cluster = np.repeat(np.arange(len(self.sizes)), self.sizes) if self.sizes else np.arange(self.people)
        n = len(cluster)
        codes = {"person": np.arange(n), "cluster": cluster, "judge": rng.integers(max(self.judges, 1), size=n)}
        count = codes[self.holder].max() + 1
        drawn = {
            "groups": rng.permutation(np.arange(count) % 2),
            "even": rng.uniform(18, 80, count),
            "skewed": rng.lognormal(0, 1, count),
        }
        x = drawn[self.law][codes[self.holder]]
        standard, stratum = (x - x.mean()) / (2 * x.std()), cluster % max(self.strata, 1)
        liking = rng.gumbel(size=(n, ITEMS)) + rng.normal(size=(n, ITEMS))[stratum]
        clusters = [name for name, is_used in (("cluster", self.sizes), ("judge", self.judges)) if is_used]
        for name in clusters:
            liking += rng.normal(size=(n, ITEMS))[codes[name]]
            if name != self.holder:
                liking += rng.normal(0, 0.5, (n, ITEMS))[codes[name]] * standard[:, None]
        liking[:, 0] += shift * standard
        columns = {**codes, "x": x, "stratum": stratum, "weight": rng.lognormal(0, self.deviation, n)}
        data = Rankings.from_ranks((-liking).argsort(axis=1).argsort(axis=1))
        names = "weight" if self.deviation else None, clusters, "stratum" if self.strata else None
        kept = {name: columns[name] for name in ("x", names[0], *clusters, names[2]) if name}
        return with_design(replace(data, columns=kept), *names)


THIRTY = (10,) * 30
STUDIES = {
    "strata": [
        Study("200 people in 5 strata, weights", "groups", people=200, strata=5, deviation=DOUBLING),
        Study("30 clusters within groups, 5 strata, weights", "groups", "cluster", THIRTY, strata=5, deviation=0.5),
        Study("30 clusters within groups, 15 strata", "groups", "cluster", THIRTY, strata=15),
        Study("30 clusters that span groups, 15 strata", "groups", "person", THIRTY, strata=15),
        Study("30 clusters within groups, crossed with 30", "groups", "cluster", THIRTY, judges=30),
        Study("30 clusters crossed with 30, both span groups", "groups", "person", THIRTY, judges=30),
        Study("30 clusters crossed with 10 within groups", "groups", "judge", THIRTY, judges=10),
    ],
    "trends": [
        Study("200 people, no design", "even", people=200),
        Study("30 people, skewed", "skewed", people=30),
        Study("200 people, skewed, weights of design effect 2", "skewed", people=200, deviation=DOUBLING),
        Study("200 people, skewed, 5 strata", "skewed", people=200, strata=5),
        Study("30 clusters, one number each", "even", "cluster", THIRTY),
        Study("30 clusters, one skewed number each, 5 strata", "skewed", "cluster", THIRTY, strata=5),
        Study("13 clusters, numbers vary within", "even", "person", (20,) * 13),
        Study("30 clusters, sizes as 1/k, skewed within", "skewed", "person", falling(30, 120)),
        Study("30 clusters crossed with 30, one number each", "even", "cluster", THIRTY, judges=30),
    ],
}


def study_alarms(study: Study, rng: np.random.Generator, shift: float = 0.0) -> tuple[bool, bool]:
    """Whether `compare` rejects, and whether it marks an item or a pair."""
    test = mallows.two_sample_test(study.draw(rng, shift), by="x", trend=study.law != "groups", replicates=99, rng=rng)
    return test.reject, test.items[0].reject or test.pairs[0].reject


def study_row(study: Study, runs: int, few: int) -> list[str]:
    """The false alarms in `runs`, with the power in `few`."""
    rng = np.random.default_rng(0)
    level = np.mean([study_alarms(study, rng) for _ in range(runs)], axis=0)
    power = np.mean([study_alarms(study, rng, 1.0) for _ in range(few)], axis=0)
    return [study.name, *(f"{a:.1%} ({b:.0%})" for a, b in zip(level, power, strict=True))]


def alarms(data: Rankings, rng: np.random.Generator) -> tuple[bool, bool, bool]:
    """Whether `compare` rejects, whether it marks an item or a pair, and whether `bias` rejects."""
    test = mallows.two_sample_test(data, by="group", replicates=99, rng=rng)
    new, old = (data[data.columns["group"] == group] for group in (1, 0))
    bias = mallows.bias_test(new, old, data.items[:1], replicates=REPLICATES, rng=rng)
    return test.reject, test.items[0].reject or test.pairs[0].reject, bias.reject


def is_same(data: Rankings, margin: float) -> tuple[bool, bool]:
    """Whether sameness is claimed, and whether a move beyond the margin is."""
    verdict = sameness(form_groups([data], "group", False, None, "auto"), margin, ALPHA).verdict
    return verdict == "same", verdict == "moved"


def true_move(sample: Sample, shift: float, rng: np.random.Generator) -> float:
    """Of the first item's mean place, from one sample of 400,000 people."""
    large = replace(sample, sizes=(1,) * 400_000 if sample.sizes else (), people=400_000, deviation=0)
    data = large.draw(rng, shift)
    places, group = data.to_ranks()[:, 0], data.columns["group"]
    return float(places[group == 0].mean() - places[group == 1].mean())


def main() -> None:
    """Print the tables."""
    flags = arguments(__doc__, ("alarms", *STUDIES, "margin"))
    runs, few = (3, 2) if flags.quick else (1000, 100)
    if "alarms" in flags.only:
        rows = []
        for sample in progress(SAMPLES, "False alarms"):
            rng = np.random.default_rng(0)
            level = np.mean([alarms(sample.draw(rng), rng) for _ in range(runs)], axis=0)
            power = np.mean([alarms(sample.draw(rng, 1.0), rng) for _ in range(few)], axis=0)
            rows.append((sample.name, *(f"{a:.1%} ({b:.0%})" for a, b in zip(level, power, strict=True))))
        print_table("Differences", ("Design", "`compare` rejects", "Marks an item or pair", "`bias` rejects"), rows)
    for part in (part for part in STUDIES if part in flags.only):
        found = (study_row(study, runs, few) for study in progress(STUDIES[part], part.title()))
        print_table(part.title(), ("Design", "`compare` rejects", "Marks an item or pair"), found)
    if "margin" in flags.only:
        cases = [
            (Sample("200 people, no design", people=200), 1.0),
            (SAMPLES[0], 1.0),
            *((SAMPLES[at], 1.5) for at in (2, 4)),
            (SAMPLES[6], 1.0),
        ]
        margins = []
        for sample, shift in progress(cases, "Margins"):
            rng = np.random.default_rng(0)
            margin = true_move(sample, shift, rng)
            same, moved = np.mean([is_same(sample.draw(rng, shift), margin) for _ in range(runs)], axis=0)
            power = np.mean([is_same(sample.draw(rng), margin)[0] for _ in range(few)])
            margins.append((sample.name, f"{margin:.2f}", f"{same:.1%}", f"{moved:.1%}", f"{power:.0%}"))
        print_table(
            "Margins", ("Design", "Margin", "Same, at the edge", "Moved, at the edge", "Same, if alike"), margins
        )


if __name__ == "__main__":
    main()
