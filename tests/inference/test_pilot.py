"""Plans from a pilot, and what a plan from a fit owns up to."""

from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, margin, shared

import mallows
from mallows import InputError, Rankings
from mallows.rankings.design_columns import with_design
from mallows.rankings.observations import under_design

STRENGTHS = np.array([1.2, 0.8, 0.4, 0])


def places(shape, rng, strengths=STRENGTHS):
    return (-(strengths + rng.gumbel(size=(*shape, len(strengths))))).argsort(axis=-1).argsort(axis=-1)


@pytest.fixture(scope="module")
def population():
    return Rankings.from_ranks(places((60_000,), np.random.default_rng(0)))


@pytest.mark.parametrize("goal", ["best", "top", "order"])
def test_surveys_of_the_planned_size_succeed_as_promised(population, goal):
    made = mallows.plan(population, goal=goal, delta=0.2, top=2 if goal == "top" else None)
    means = places((2000, made.n), np.random.default_rng(1)).mean(axis=1)
    is_right = {
        "best": means[:, 0] < means[:, 1:].min(axis=1),
        "top": means[:, :2].max(axis=1) < means[:, 2:].min(axis=1),
        "order": (np.diff(means) > 0).all(axis=1),
    }
    # Mean places are discrete, and a dead heat counts as wrong.
    assert is_right[goal].mean() == pytest.approx(0.8, abs=margin(0.2, 2000) + 0.02)


def test_the_range_holds_the_number_that_is_needed(population):
    needed, rng, runs = mallows.plan(population).n, np.random.default_rng(2), 100
    plans = [mallows.plan(Rankings.from_ranks(places((200,), rng))) for _ in range(runs)]
    assert np.mean([one.low <= needed <= (one.high or np.inf) for one in plans]) >= 0.95 - margin(0.05, runs)
    assert np.mean([one.high is not None for one in plans]) > 0.5


def test_copies_within_clusters_multiply_the_plan(population):
    pilot, people = population[:500], np.repeat(np.arange(500), 4)
    copied = with_design(replace(pilot[people], columns={"respondent": people}), cluster="respondent")
    assert mallows.plan(copied).n == pytest.approx(4 * mallows.plan(pilot).n, rel=0.05)
    assert mallows.plan(under_design(copied, None)).doubts[0].kind == "unused_design"


def test_two_groups_are_told_apart_with_the_planned_power():
    rng, other = np.random.default_rng(3), np.array([1.2, 0.8, 0.4, 0.5])
    ranks = np.vstack([places((20_000,), rng), places((20_000,), rng, other)])
    pilot = replace(Rankings.from_ranks(ranks), columns={"g": np.repeat(["a", "b"], 20_000)})
    made = mallows.plan(pilot, by="g", delta=0.2, alpha=0.05)
    assert (made.closest.item, made.closest.ahead) == (pilot.items[3], "b")
    one, two = places((1000, made.n // 2), rng), places((1000, made.n // 2), rng, other)
    t = (one.mean(axis=1) - two.mean(axis=1)) / np.sqrt((one.var(axis=1) + two.var(axis=1)) / (made.n // 2 - 1))
    assert 0.8 - margin(0.2, 1000) <= (np.abs(t).max(axis=1) > 2.498).mean() <= 0.9


def test_a_dead_heat_and_a_unanimous_pilot():
    level = mallows.plan(Rankings.from_orders([list("abc"), list("bac")], counts=[20, 20]))
    assert (level.n, level.high, len(level.too_close)) == (None, None, 1)
    assert mallows.plan(Rankings.from_orders([list("abc")], counts=[40]), goal="order").high == 10


def test_a_close_top_gets_no_promise(cli):
    run = cli("plan", shared("cases/verdicts/close_top.csv"))
    assert run.out.startswith("No number of people can be promised")


def test_sushi_needs_far_more_than_the_model_says(cli, tmp_path):
    sushi = mallows.read(shared("data/tables/sushi_rankings.csv"))
    assert mallows.plan(sushi, goal="order", n=616).chance == pytest.approx(0.3, abs=0.04)
    mallows.save(mallows.fit(sushi), tmp_path / "fit.json")
    run = cli("plan", "--model", tmp_path / "fit.json", "--goal", "center")
    assert run.out.startswith("Caution: The Mallows model does not describe")


def test_the_command_takes_a_design_and_draws(cli, tmp_path):
    flags = "--weight", "weight", "--cluster", "village", "--plot", tmp_path / "plan.svg", "--json"
    found = cli("plan", ROOT / "examples/villages.csv", *flags).json
    assert found["design"]["clusters"] == 40
    assert found["low"] < found["n"] < found["high"]
    assert (tmp_path / "plan.svg").stat().st_size


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"goal": "center"}, "With a pilot, choose"),
        ({"goal": "compare"}, "go together"),
        ({"top": 2}, "belongs to the goal 'top'"),
        ({"epsilon": 0.1}, "takes only"),
        ({"delta": 1e-6}, "from 0.005"),
    ],
)
def test_mistakes(population, options, words):
    with pytest.raises(InputError, match=words):
        mallows.plan(population[:50], **options)
