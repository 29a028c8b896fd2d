"""Logs that break what a plain leaderboard assumes. None may give a confident wrong answer."""

import numpy as np
import pytest
from scipy.special import expit

import mallows
from experiments.simulated_votes import log_of, outcomes, random_pairs
from mallows.rankings.design_columns import with_design
from mallows.report.words.ratings import describe_ratings


def votes(strengths, left, right, lead=0.0, seed=0, **columns):
    strengths = np.array(strengths, float)
    shares = outcomes(expit(strengths[left] - strengths[right] + lead), np.random.default_rng(seed))
    return log_of(len(strengths), left, right, shares, **columns)


def pairs(size=3, n=3000, seed=1):
    return random_pairs(size, n, np.random.default_rng(seed))


def doubts(rated):
    return {doubt.kind: doubt for doubt in rated.doubts}


def test_a_side_bias_that_the_pairings_hide_unsettles_the_board():
    left, right = np.repeat([[0, 1, 2, 1], [1, 0, 1, 2]], [1350, 150, 1350, 150], axis=1)
    log = votes([0, 0.3, -1.9], left, right, lead=1.0)
    rated = mallows.rate(log)
    assert rated.order[0] == 0
    assert not rated.side.shown
    assert doubts(rated)["side"].unsettles
    assert "is first" not in describe_ratings(rated).findings[0]
    assert mallows.rate(log, control="side").order[0] == 1


def test_an_item_that_is_always_shown_first_gets_a_caution():
    log = votes([0, 0, 0], np.zeros(3000, int), np.arange(3000) % 2 + 1, lead=1.0)
    assert "never swapped" in doubts(mallows.rate(log))["side"]
    assert "never swapped" in doubts(mallows.rate(log, control="side"))["control"]


def test_controls_that_cannot_be_told_apart_are_named():
    (left, right), (a, b) = pairs(), np.random.default_rng(2).normal(300, 50, (2, 3000))
    sizes = np.array([100, 200, 400])
    columns = {"length_a": a, "length_b": b, "tokens_a": a / 4, "tokens_b": b / 4}
    log = votes([0, 0.5, 1], left, right, (a - b) / 70, size_a=sizes[left], size_b=sizes[right], **columns)
    assert not mallows.rate(log, control="side,length").doubts
    assert "'length' and 'tokens' nearly repeat" in doubts(mallows.rate(log, control="length,tokens"))["control"]
    assert "'size' hardly varies" in doubts(mallows.rate(log, control="size,length"))["control"]


def test_a_category_of_one_prompt_shows_no_effect():
    for seed in range(5):
        (left, right), prompt = pairs(n=8000), np.arange(8000) % 40
        moves = np.random.default_rng(seed).normal(size=(40, 3))
        lead, topic = moves[prompt, left] - moves[prompt, right], np.where(prompt == 0, "poetry", "code")
        rated = mallows.rate(votes([0, 0, 0], left, right, lead, prompt=prompt, topic=topic), covariates="topic")
        assert not any(effect.shown for effect in rated.effects)
        assert not rated.tests[0].reject


def test_a_rare_category_hides_no_effect_and_stops_no_board():
    (left, right), region = pairs(), np.array(["a"] * 2 + ["b", "c"] * 1499)
    lead = np.where(region == "c", (left == 0).astype(float) - (right == 0), 0)
    log = votes([0, 0, 0], left, right, lead, region=region, age=np.r_[30, 30, np.arange(2998) % 50])
    assert ("region: c vs b", 0) in [
        (e.term, e.item) for e in mallows.rate(log, covariates="region").effects if e.shown
    ]
    rated = mallows.rate(log, by="region", covariates="age")
    assert list(rated.boards) == ["b", "c"]
    assert any("no board where 'region' is 'a'" in note for note in rated.notes)


def test_one_heavy_vote_is_no_evidence_against_one_scale():
    for seed in range(5):
        log = votes([0, 0, 0], *pairs(n=300, seed=seed), seed=seed + 9, w=np.r_[500, np.ones(299)])
        assert not mallows.rate(with_design(log, "w")).check.reject


@pytest.mark.parametrize("prompt", ["", "{line}", "{few}"])
def test_two_verdicts_of_one_line_are_one_cluster(tmp_path, prompt):
    lines = ["question_id,model_1,model_2,g1_winner,g2_winner"]
    for line in range(100):
        winner = "model_1" if line % 50 < 29 else "model_2"
        name = prompt.format(line=line, few="q" if line == 0 else "r" if line == 99 else "")
        lines.append(f"{name},old,new,{winner},{winner}")
    (path := tmp_path / "two.csv").write_text("\n".join(lines))
    for cluster in ("auto", None):
        rated = mallows.rate(mallows.read(path), cluster=cluster)
        # 58 of 100 settles nothing, though 116 of 200 would.
        assert (rated.n, rated.clustering.sizes, rated.settled) == (200, (100,), ())
        assert not rated.clustering.settled_without


def test_what_holds_for_these_prompts_stands_beside_what_holds_for_new_ones():
    (left, right), prompt = pairs(), np.arange(3000) % 5
    moves = np.random.default_rng(3).normal(size=(5, 3))
    log = votes([0, 0.5, 1], left, right, moves[prompt, left] - moves[prompt, right], prompt=prompt)
    rated, plain = mallows.rate(log), mallows.rate(log, cluster=None)
    assert rated.clustering.places_without == plain.places != rated.places
    answer = describe_ratings(rated)
    assert "That is for new prompts. For just the 5 prompts in the data" in answer.findings[0]
    assert "On these prompts" in answer.tables[0].header
