"""The calls, command lines and studies whose outcomes a release freezes. Add to them; never change or drop one."""

import contextlib
import io
import random
from functools import cache
from pathlib import Path

import mallows

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
DESSERTS, BASELINE, TODAY, VOTES = (
    str(EXAMPLES / name) for name in ("desserts.csv", "feed_baseline.jsonl", "feed_today.jsonl", "votes.csv")
)
CENTER = ["c", "a", "f", "b", "e", "h", "d", "g"]
DISTANCES = ("cayley", "hamming", "footrule", "spearman", "ulam")


def _model(phi=0.6):
    return mallows.Mallows(CENTER, phi)


def _drawn(n=60, seed=1, phi=0.6):
    return _model(phi).sample(n, rng=seed)


def _subsets(seed):
    rng = random.Random(seed)
    orders = [
        [item for item in order if item in kept]
        for order in _drawn(80, seed).to_orders()
        for kept in [rng.sample(CENTER, 4)]
    ]
    return mallows.Rankings.from_orders(orders, items=CENTER, unranked="absent")


def _tied(seed):
    return mallows.Rankings.from_orders(
        [[a, {b, c}, *rest] for a, b, c, *rest in _drawn(50, seed).to_orders()], [1, 3] * 25
    )


def _log():
    judge, rng = mallows.simulated_judge(_model(), rng=2), random.Random(3)
    pairs = [rng.sample(CENTER, 2) for _ in range(400)]
    return mallows.Comparisons.from_pairs([(a, b) if judge(a, b) in (True, a) else (b, a) for a, b in pairs])


def _unsure_fit():
    return mallows.fit(_drawn(25, 2, 0.8))


def _monitored(reference):
    monitor = mallows.Monitor(reference, run_length=500)
    monitor.update(_drawn(40, 5))
    monitor.update(mallows.Mallows(CENTER[::-1], 0.6).sample(60, rng=6))
    return monitor.alarm


@cache
def _example(name, **flags):
    with contextlib.chdir(EXAMPLES):
        return mallows.read(name, **flags)


def _villages():
    return _example("villages.csv", weight="weight", cluster="village", strata="region")


def _blocs():
    return mallows.Rankings.from_orders([list("abc"), list("bca"), list("cab")], [400, 350, 250])


def _wings():
    return mallows.Rankings.from_orders([list("lmnr"), list("rmnl"), list("mnlr"), list("mnrl")], [400, 380, 130, 90])


def _circular_log():
    """Three items beat each other in a circle, and a fourth mostly ties."""
    # For each pair: the wins of the first, the wins of the second, and the ties.
    record = {"ab": (90, 10, 3), "bc": (80, 21, 4), "ca": (85, 14, 2)}
    record |= {"ad": (14, 5, 80), "bd": (12, 7, 75), "cd": (11, 6, 83)}
    pairs = [pair for a, b in record for pair in ((a, b), (b, a), {a, b})]
    return mallows.Comparisons.from_pairs(pairs, [count for counts in record.values() for count in counts])


def _camps():
    others = mallows.Mallows(CENTER[::-1], 0.4).sample(40, rng=2)
    return mallows.Rankings.from_orders(_drawn(60, phi=0.4).to_orders() + others.to_orders())


def _along_age():
    orders = _drawn(30).to_orders() + mallows.Mallows(CENTER[::-1], 0.6).sample(30, rng=2).to_orders()
    lines = [f"{age},{'>'.join(order)}\n" for age, order in enumerate(orders, 20)]
    return mallows.read(io.StringIO("".join(["age,ranking\n", *lines])))


def _gated():
    old, harmless, new = (_drawn(80, seed, phi) for seed, phi in enumerate([0, 0.1, 0.3]))
    return mallows.gate(new, old, top=4, like=[harmless], max_bad_share=0.2, by={at + 1: at % 2 for at in range(80)})


@cache
def _posterior():
    return mallows.posterior(_drawn(200, phi=0.4).top(7), effective_size=200)


def _other(distance="cayley"):
    return mallows.DistanceMallows(CENTER[:5], 0.4, distance)


def _bad_lists():
    monitor = mallows.Monitor(_model(), run_length=500, bad_rate=0.01)
    return next(alarm for _ in range(50) if (alarm := monitor.count_bad()))


def _judged_on_examples(**settings):
    def judge(a, b, example):
        return (a < b) == (random.Random(f"{sorted([a, b])}{example}").random() < 0.9)

    return mallows.elicit(CENTER[:4], judge, examples=range(200), **settings)


def _elicited(**settings):
    return mallows.elicit(sorted(CENTER), mallows.simulated_judge(_model(0.3), rng=4), **settings)


RESULTS = {
    "sample": lambda: _drawn(5).to_orders(),
    "generalized sample": lambda: mallows.GeneralizedMallows(CENTER[:4], [0.2, 0.5, 0.9]).sample(5, rng=1).to_orders(),
    "logpmf": lambda: _model().logpmf(_tied(1)[:5]).tolist(),
    "divergences": lambda: [
        mallows.total_variation(_model(), _model(0.7)),
        mallows.kl_divergence(_model(), _model(0.7)),
    ],
    "consensus": lambda: mallows.consensus(_drawn()),
    "consensus by average": lambda: mallows.consensus(_subsets(1), method="average"),
    "consensus of a log": lambda: mallows.consensus(_log(), method="rating"),
    "fit": lambda: mallows.fit(_drawn()),
    "fit, unsure": _unsure_fit,
    "fit at a centre": lambda: mallows.fit(_drawn(), CENTER),
    "fit of top lists": lambda: mallows.fit(_drawn(phi=0.8).top(3)),
    "fit of subsets": lambda: mallows.fit(_subsets(1)),
    "fit of ties": lambda: mallows.fit(_tied(1)),
    "fit of a summary": lambda: mallows.fit(mallows.Summary.of(_drawn()) + mallows.Summary.of(_drawn(seed=2))),
    "fit of a log": lambda: mallows.fit(_log()),
    "fit_generalized": lambda: mallows.fit_generalized(_drawn()),
    "fit_mixture": lambda: mallows.fit_mixture(mallows.read(DESSERTS), max_groups=3, restarts=3),
    "spread_test": lambda: mallows.spread_test(_drawn(), _model(0.55)),
    "spread_test, randomized": lambda: mallows.spread_test(_drawn(), _model(0.55), randomize=True, rng=1),
    "spread_test, chi2": lambda: mallows.spread_test(_drawn(), _model(0.55), method="chi2"),
    "spread_test against a fit": lambda: mallows.spread_test(_drawn(), _unsure_fit()),
    "identity_test": lambda: mallows.identity_test(_tied(2), _model()),
    "identity_test against a fit": lambda: mallows.identity_test(_drawn(), _unsure_fit()),
    "identity_test of top lists": lambda: mallows.identity_test(_drawn().top(3), mallows.fit(_drawn(90, 3).top(4))),
    "identity_test in two stages": lambda: mallows.identity_test(_drawn(400), _model(), method="two-stage"),
    "two_sample_test": lambda: mallows.two_sample_test(_drawn(), _drawn(50, 2, 0.75), replicates=199),
    "two_sample_test, paired": lambda: mallows.two_sample_test(_drawn(), _drawn(seed=2), paired=True, replicates=199),
    "goodness_of_fit": lambda: mallows.goodness_of_fit(_drawn(), replicates=99),
    "goodness_of_fit of subsets": lambda: mallows.goodness_of_fit(_subsets(1), replicates=99),
    "goodness_of_fit of ties": lambda: mallows.goodness_of_fit(_tied(1), replicates=99),
    "bias_test": lambda: mallows.bias_test(_drawn(), _model(), ["a", "e"], replicates=199),
    "bias_test against a sure fit": lambda: mallows.bias_test(
        _drawn(), mallows.fit(_drawn(900, 2)), ["a", "e"], replicates=199
    ),
    "bias_test against an unsure fit": lambda: mallows.bias_test(_drawn(), _unsure_fit(), ["a", "e"], replicates=199),
    "bias_test against rankings": lambda: mallows.bias_test(
        _drawn(), _drawn(seed=2), ["a", "e"], top=3, replicates=199
    ),
    "equal_spreads_test": lambda: mallows.equal_spreads_test(_drawn(), replicates=99),
    "equal_spreads_test at a centre": lambda: mallows.equal_spreads_test(_drawn().top(4), CENTER, replicates=99),
    "stage_spreads_test": lambda: mallows.stage_spreads_test(_drawn(), mallows.GeneralizedMallows(CENTER, [0.6] * 7)),
    "match_lists": lambda: mallows.match_lists(_drawn(6), _drawn(6, 2), top=4),
    "power": lambda: [mallows.power(reference, 0.7, 50) for reference in (_model(), _unsure_fit())],
    "plan": lambda: mallows.plan(_model(), 0.2),
    "plan from a fit": lambda: mallows.plan(mallows.fit(_drawn(900, 2)), phi=0.7),
    "plan for the centre": lambda: mallows.plan(_model(), goal="center"),
    "Monitor of a model": lambda: _monitored(_model()),
    "Monitor of a fit": lambda: _monitored(_unsure_fit()),
    "Monitor of a baseline": lambda: _monitored(_drawn(200, 7)),
    "elicit": _elicited,
    "elicit the best": lambda: _elicited(goal="best"),
    "total_distance": lambda: _model().total_distance(5),
    "reading": lambda: _example("desserts.csv").reading,
    # Added for the second release.
    "data with a design": _villages,
    "a log's data": lambda: _example("votes.csv", cluster="prompt"),
    "a doubt": lambda: mallows.consensus(_example("villages.csv", cluster="region")).doubts[0].to_dict(),
    "consensus of a cycle": lambda: mallows.consensus(_blocs()),
    "consensus of a split": lambda: mallows.consensus(_wings()),
    "fit under a design": lambda: mallows.fit(_villages()),
    "table": lambda: mallows.table(_villages(), by="age", top=2, pairs=True),
    "rate": lambda: mallows.rate(_example("votes.csv")),
    "rate with controls": lambda: mallows.rate(
        _example("votes.csv"), by="category", control=["side", "length"], scale="elo", anchor="Atlas"
    ),
    "rate with covariates": lambda: mallows.rate(_villages(), covariates="age", prior_sd=None),
    "rate of a cycle": lambda: mallows.rate(_circular_log()),
    "compare_judges": lambda: mallows.compare_judges(*(_example("votes.csv")[at::2] for at in (0, 1))),
    "two_sample_test under a design": lambda: mallows.two_sample_test(_villages(), by="age", margin=0.5, replicates=99),
    "two_sample_test of a trend": lambda: mallows.two_sample_test(_along_age(), by="age", replicates=199),
    "bias_test under a design": lambda: mallows.bias_test(
        _villages()[:300], _villages()[300:], ["Clinic"], replicates=99
    ),
    "plan from a pilot": lambda: mallows.plan(_example("desserts.csv"), goal="best", n=300),
    "plan to compare": lambda: mallows.plan(_example("desserts.csv"), goal="compare", by="segment"),
    "plan by learning": lambda: mallows.plan(_model(), 0.2, method="learning"),
    "gate": _gated,
    "Monitor of bad lists": _bad_lists,
    "find_camps": lambda: mallows.find_camps(camps := _camps(), mallows.fit_mixture(camps, max_groups=2, restarts=2)),
    "compare_models": lambda: mallows.compare_models(_other("ulam").sample(100, rng=1)),
    "samples at each distance": lambda: {name: _other(name).sample(3, rng=1).to_orders() for name in DISTANCES},
    "laws at each distance": lambda: {name: float(_other(name).total_distance(9).cdf(12)) for name in DISTANCES},
    "fit with a distance": lambda: mallows.fit(_other().sample(60, rng=1), distance="cayley"),
    "spread_test with a distance": lambda: mallows.spread_test(_other().sample(60, rng=1), _other()),
    "plan with a distance": lambda: mallows.plan(_other("hamming"), phi=0.5),
    "posterior": _posterior,
    "posterior's prediction": lambda: _posterior().predict(0),
    "posterior's draws": lambda: dict.fromkeys(_posterior().draws()),
    "elicit on examples": _judged_on_examples,
    "elicit in both orders": lambda: _judged_on_examples(goal="best", both_orders=True),
    "elicit with lists": lambda: _elicited(goal="best", list_size=4),
    "elicit of a dead heat": lambda: mallows.elicit(
        list("abc"), mallows.simulated_judge(mallows.Mallows(list("abc"), 1), rng=1), budget=900
    ),
    "elicit from a start": lambda: _elicited(start=CENTER),
}

_GIVEN = ["--center", "news,weather,sport,business,culture,science,food,travel", "--phi", "0.5"]
_VILLAGES = [str(EXAMPLES / "villages.csv"), "--weight", "weight", "--cluster", "village", "--strata", "region"]
_POSTERIOR_FILES = ["--draws", "draws.csv", "--predict", "places.csv"]
COMMAND_LINES = {
    "fit": ["fit", DESSERTS],
    "fit of lists": ["fit", TODAY, "--reference", TODAY],
    "test": ["test", TODAY, *_GIVEN],
    "test of the spread": ["test", TODAY, *_GIVEN, "--spread-only"],
    "test of lists": ["test", TODAY, "--reference", TODAY, "--top", "4", "--phi", "0.3", "--min-overlap", "0.5"],
    "plan": ["plan", "--items", "6", "--phi", "0.5", "--epsilon", "0.2"],
    "compare": ["compare", DESSERTS, "--by", "segment", "--replicates", "199"],
    "check": ["check", DESSERTS, "--replicates", "99"],
    "bias": ["bias", TODAY, "--group", "food,travel", "--baseline", BASELINE, "--replicates", "199"],
    "clusters": ["clusters", DESSERTS, "--groups", "2", "--restarts", "3"],
    "stages": ["stages", DESSERTS, "--replicates", "99"],
    "monitor": ["monitor", TODAY, "--baseline", BASELINE],
    "elicit, estimate": ["elicit", str(EXAMPLES / "slogans.txt"), "--estimate"],
    "elicit, status": ["elicit", "--journal", "study.jsonl", "--status"],
    "convert": ["convert", DESSERTS, "out.soc"],
    "report": ["report", DESSERTS, "-o", "out.html", "--by", "segment"],
    # Added for the second release.
    "convert, explained": ["convert", DESSERTS, "--explain"],
    "convert with a design": ["convert", *_VILLAGES, "out.csv", "--where", "village != sim-01"],
    "table": ["table", *_VILLAGES, "--by", "age", "--pairs", "-o", "out.csv"],
    "rate": ["rate", VOTES, "--control", "side", "--by", "category", "-o", "out.csv"],
    "compare of logs": ["compare", VOTES, "--by", "category"],
    "compare at a margin": ["compare", TODAY, BASELINE, "--margin", "0.1", "--replicates", "99", "--fail-on-reject"],
    "plan from a pilot": ["plan", *_VILLAGES, "--goal", "top", "--top", "2"],
    "gate that passes": ["gate", TODAY, TODAY, "--top", "4"],
    "gate that fails": ["gate", "reversed.jsonl", TODAY, "--top", "4"],
    "clusters with members": ["clusters", DESSERTS, "--groups", "2", "--restarts", "1", "--members", "out.csv"],
    "fit with a distance": ["fit", DESSERTS, "--distance", "footrule"],
    "posterior": ["fit", TODAY, "--posterior", "--top", "3", "--effective-size", "200", *_POSTERIOR_FILES],
    "elicit, estimate on a test set": ["elicit", "--outputs", str(EXAMPLES / "outputs.csv"), "--estimate"],
    "elicit, status of a test set": ["elicit", "--journal", "study-v2-examples.jsonl", "--status"],
    "elicit, status of lists": ["elicit", "--journal", "study-v2-lists.jsonl", "--status"],
}

STUDIES = {
    "order": {},
    "best": {"goal": "best"},
    "top": {"goal": "top", "k": 3},
    "model": {"goal": "model", "kl": 2.0},
    "tolerance": {"tolerance": 0.2},
    "budget": {"budget": 60},
    "consistent": {"method": "consistent"},
    "mpr": {"method": "mpr"},
    # Added for the second release.
    "test set": {"examples": range(100)},
    "test set, both orders": {"examples": range(100), "both_orders": True, "goal": "best"},
    "lists": {"list_size": 3, "budget": 60},
    "head start": {"start": sorted(CENTER)},
}

# Of these cases, only the values of the fields named here are promised, and the keys of the rest. A Markov chain, and
# draws from a covariance, follow the last bits of the machine's arithmetic. Forecasts and prose may get better.
_OF_CHAINS = {"order", "items", "n", "distance", "chains", "top_places"}
_OF_STUDY = {"answer", "certified", "comparisons", "order", "status", "goal", "delta"}
HELD_VALUES = {
    ("results", "a doubt"): {"kind", "unsettles"},
    ("results", "two_sample_test under a design"): {"statistic", "reject", "groups", "design", "sameness"},
    ("results", "posterior"): _OF_CHAINS,
    ("results", "posterior's prediction"): {"order", "items"},
    ("results", "elicit on examples"): _OF_STUDY,
    ("results", "elicit in both orders"): _OF_STUDY,
    ("results", "elicit with lists"): _OF_STUDY,
    ("results", "elicit from a start"): _OF_STUDY,
    ("results", "elicit of a dead heat"): {"certified", "comparisons", "status"},
    ("printed", "convert, explained"): {"layout"},
    ("printed", "posterior"): _OF_CHAINS - {"order"},
    ("printed", "elicit, estimate on a test set"): set(),
    ("printed", "elicit, status of a test set"): _OF_STUDY - {"answer", "order"},
    ("printed", "elicit, status of lists"): _OF_STUDY - {"answer", "order"},
}
