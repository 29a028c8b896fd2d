"""`fit` and `report` on a log of votes."""

import json
import shlex

import numpy as np
import pytest
from scipy.special import expit
from support import ROOT

import mallows
from experiments.simulated_votes import log_of, outcomes, random_pairs
from mallows.estimation import pairwise_fit

CASES, VOTES = ROOT / "tests/report/cases", ROOT / "examples/votes.csv"


def simulated(size, votes):
    rng = np.random.default_rng(0)
    (left, right), strengths = random_pairs(size, votes, rng), rng.normal(size=size)
    return log_of(size, left, right, outcomes(expit(strengths[left] - strengths[right]), rng))


def test_fit_leads_with_the_ratings_and_keeps_its_own_order_in_json(cli):
    path = CASES / "stray_pair_hides_note.csv"
    text, record = cli("fit", path).out, json.loads(cli("fit", path, "--json").out)
    assert text.startswith("'cedar' has the highest rating in its group of 4")
    assert "fewest upsets differs: it has 'cedar' in place 2, not 1; 'yew' in place 1, not 2." in text
    assert (record["center"][0], record["cost"]) == ("yew", 6)
    assert (record["ratings"]["order"][0], record["ratings_cost"]) == ("cedar", 7)


def test_six_prompts_against_four_settle_nothing_unless_clusters_are_declined(cli):
    assert "No pair is settled. That is for new prompts" in cli("fit", CASES / "clustered.csv").out
    assert cli("fit", CASES / "clustered.csv", "--cluster", "none").out.startswith("With 95% confidence, 'x' is first")


def test_the_advice_of_fit_is_a_command_that_works(cli):
    text = cli("fit", CASES / "two_games.csv", "--seed", 1, "--time-limit", 5).out
    assert text.startswith("With 95% confidence, 'new' is first")
    assert "The side shown first won 71%" in text
    advice = text.partition("For the board without it, give --control side.\n  Run: mallows ")[2].splitlines()[0]
    assert "Being shown first is worth 0.95" in cli(*shlex.split(advice)).out


@pytest.fixture
def limits(monkeypatch):
    limits = []

    def at_once(data, method, time_limit):
        limits.append(time_limit)
        return mallows.consensus(data, method=method, time_limit=0)

    monkeypatch.setattr(pairwise_fit, "consensus", at_once)
    return limits


@pytest.mark.parametrize("command", [["fit"], ["report", "-o", "-"]])
def test_a_given_limit_is_used_even_if_it_equals_the_default(cli, limits, monkeypatch, tmp_path, command):
    monkeypatch.setattr(pairwise_fit, "_SPARSE_ITEMS", 3)
    mallows.write(simulated(4, 10), tmp_path / "log.csv")
    cli(*command, tmp_path / "log.csv")
    cli(*command, tmp_path / "log.csv", "--time-limit", 60)
    assert limits == [3, 60]


@pytest.mark.parametrize(("size", "given", "used"), [(100, {}, 3), (61, {"time_limit": 60.0}, 60), (20, {}, 60)])
def test_a_sparse_log_gets_a_brief_search_by_default(limits, size, given, used):
    fit = mallows.fit(simulated(size, 4 * size), **given)
    assert limits == [used]
    assert any("so sparse a log" in note for note in fit.notes) == (used == 3)


def test_the_page_shows_every_row_unfolded(tmp_path):
    mallows.write_report(simulated(30, 600), tmp_path / "page.html", time_limit=0)
    page = (tmp_path / "page.html").read_text()
    assert "<details" not in page.partition("<body")[2]
    assert all(f"<td>{item}</td>" in page for item in range(30))


def test_the_page_has_a_board_for_each_group_and_names_no_folder(cli, tmp_path):
    record = json.loads(cli("report", VOTES, "--by", "category", "-o", tmp_path / "page.html", "--json").out)
    assert record["findings"]["consensus"].startswith("'Atlas' has the highest rating")
    assert "'Birch' does better" in record["findings"]["groups"]
    page = (tmp_path / "page.html").read_text()
    assert "Where category is chat" in page
    assert str(VOTES.parent) not in page


def test_unused_weights_that_change_the_leader_unsettle_the_ratings(cli, tmp_path):
    rows = ["a,b,1"] * 70 + ["b,a,9"] * 30
    (tmp_path / "log.csv").write_text("\n".join(["winner,loser,weight", *rows]))
    for command in ("fit", "rate"):
        text = cli(command, tmp_path / "log.csv").out
        assert "'weight' looks like weights" in text
        assert "No place is settled" in text


def test_a_test_against_the_saved_fit_of_a_log_cautions_that_it_was_estimated(cli, tmp_path):
    path, sample = tmp_path / "model.json", ROOT / "tests/samples/model-v3-log.json"
    cli("fit", ROOT / "examples/votes.csv", "--cluster", "prompt", "--save", path)
    for saved in (path, sample):
        mallows.write(mallows.load(saved).sample(20, rng=0), tmp_path / "new.csv")
        (doubt,) = cli("test", tmp_path / "new.csv", "--model", saved, "--json").json["doubts"]
        assert "pairwise judgments with clusters from 'prompt'" in doubt["sentence"]
