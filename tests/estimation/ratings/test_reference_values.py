"""With no prior, the values of ../shared/reference/ratings.json."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from support import shared

import mallows
from mallows import InputError, Rankings
from mallows.estimation.ratings.board import RatingFit
from mallows.estimation.ratings.sample import RatedSample
from mallows.rankings.observations import rows_of


def reference(name):
    return json.loads(shared("reference/ratings.json").read_text())[name]


def close(values):
    return pytest.approx(values, abs=1e-4)


def check_rankings_against(data, expected):
    rated = mallows.rate(data, prior_sd=None)
    assert rated.ratings == close(expected["rating"])
    assert rated.log_likelihood == close(expected["loglik"])
    fit = RatingFit.of(RatedSample.of(data), None)
    assert dict(zip(data.items, np.diag(fit.errors.inverse) ** 0.5, strict=True)) == close(expected["se"])


def test_nascar():
    expected = reference("nascar")
    everybody = mallows.read(shared("data/tables/nascar_2002.csv"), unranked="absent")
    with pytest.raises(InputError, match=r"Andy Hillenburg.* are infinite"):
        mallows.rate(everybody, prior_sd=None)
    assert np.isfinite(list(mallows.rate(everybody).se.values())).all()
    orders = [[name for name in order if name in expected["rating"]] for order in everybody.to_orders()]
    check_rankings_against(Rankings.from_orders(orders, unranked="absent"), expected)


def test_beans():
    with shared("data/surveys/tricot_beans.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    places = [(row["best"], *set("ABC") - {row["best"], row["worst"]}, row["worst"]) for row in rows]
    orders = [[row[f"variety_{letter.lower()}"] for letter in order] for row, order in zip(rows, places, strict=True)]
    check_rankings_against(Rankings.from_orders(orders, unranked="absent"), reference("beans"))


def test_llmfao():
    expected, log = reference("llmfao"), mallows.read(shared("data/pairwise/llmfao_crowd-comparisons.csv"))
    by_vote = mallows.rate(log, prior_sd=None, cluster=None)
    assert by_vote.order[0] == "GPT 4"
    assert by_vote.ratings == close(expected["rating"])
    assert by_vote.se == close(expected["se_by_vote"])
    assert mallows.rate(log, prior_sd=None, cluster="prompt").se == close(expected["se_by_prompt"])
    (side,) = mallows.rate(log, control="side", prior_sd=None, cluster=None).effects
    assert (side.estimate, side.se) == close((expected["left_advantage"], expected["left_advantage_se_by_vote"]))
    cost = mallows.rate(log).clustering
    assert (cost.columns, cost.sizes) == (("prompt", "worker"), (13, 124))
    assert cost.settled_without == len(mallows.rate(log, cluster=None).settled)


def test_the_weighted_survey():
    data = mallows.read(shared("data/surveys/weighted_identity.csv"), weight="weight")
    assert mallows.rate(data, prior_sd=None).ratings == close(reference("identity")["rating"])


def test_gender_in_star_wars():
    expected, data = reference("star_wars"), mallows.read(shared("data/surveys/surveymonkey_538_starwars.csv"))
    data = replace(data, items=tuple(" ".join(item.split()[2:4]) for item in data.items))
    data = data[rows_of(data).lengths == 6]
    rated = mallows.rate(data, covariates="Gender", prior_sd=None)
    assert rated.n == expected["n"]
    assert {effect.item: effect.estimate for effect in rated.effects} == close(expected["male_minus_female"])
    assert {effect.item: effect.se for effect in rated.effects} == close(expected["se"])
    assert rated.log_likelihood == close(expected["loglik"])
    assert rated.tests[0].pvalue < 1e-8
