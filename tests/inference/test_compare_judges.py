"""`compare_judges`, and `compare` on logs."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import mallows

NAMES = np.array(list("abcde"))


def questions(rng, prompts=40, each=10):
    prompt, first = np.repeat(np.arange(prompts), each), rng.integers(5, size=prompts * each)
    return prompt, first, (first + rng.integers(1, 5, len(first))) % 5


def votes(rng, asked, strengths, side=0.0, ties=0.0):
    prompt, first, second = asked
    wins = rng.random(len(prompt)) < expit(strengths[prompt, first] - strengths[prompt, second] + side)
    winner = np.where(rng.random(len(prompt)) < ties, "tie", np.where(wins, "model_a", "model_b"))
    return pd.DataFrame({"prompt": prompt, "model_a": NAMES[first], "model_b": NAMES[second], "winner": winner})


def test_agreement_matches_a_count_of_every_two_votes():
    rng = np.random.default_rng(0)
    asked, strengths = questions(rng), 2 * rng.normal(size=(40, 5))
    frames = [votes(rng, asked, strengths, ties=ties) for ties in (0.3, 0.1)]
    compared = mallows.compare_judges(*map(mallows.read, frames))
    for frame in frames:
        frame["pair"] = ["".join(sorted(pair)) for pair in zip(frame.model_a, frame.model_b, strict=True)]
        frame["pick"] = np.select(
            [frame.winner == "tie", frame.winner == "model_a"], ["", frame.model_a], frame.model_b
        )
    both = frames[0].merge(frames[1], on=["prompt", "pair"])
    by_question = (both.pick_x == both.pick_y).groupby([both.prompt, both.pair]).mean()
    (found,) = compared.agreements
    assert (found.questions, found.clusters, found.shown) == (len(by_question), 40, True)
    assert found.agreement == pytest.approx(by_question.mean())
    assert [judge.tie_rate for judge in compared.judges] == pytest.approx([(f.winner == "tie").mean() for f in frames])


def test_a_shared_side_bias_is_no_agreement_and_alike_judges_do_not_differ():
    rng, runs, claims = np.random.default_rng(1), 30, []
    for _ in range(runs):
        asked = questions(rng)
        logs = [mallows.read(votes(rng, asked, rng.normal(size=(40, 5)), side=3, ties=0.1)) for _ in range(2)]
        compared = mallows.compare_judges(*logs)
        claims.append((compared.agreements[0].shown, compared.reject))
    assert np.sum(claims, axis=0).max() <= stats.binom.ppf(0.995, runs, 0.05)
    assert compared.agreements[0].agreement > 0.6
    assert all(judge.side.shown for judge in compared.judges)


def test_the_command_names_a_favoured_item_from_files_or_a_column(cli, tmp_path):
    rng = np.random.default_rng(2)
    asked, strengths = questions(rng, 60), rng.normal(size=(60, 5))
    people, model = votes(rng, asked, strengths), votes(rng, asked, strengths + np.array([0, 0, 2, 0, 0]))
    people.to_csv(tmp_path / "people.csv", index=False)
    model.to_csv(tmp_path / "model.csv", index=False)
    pd.concat([people.assign(judge="people"), model.assign(judge="model")]).to_csv(tmp_path / "all.csv", index=False)
    files = tmp_path / "model.csv", tmp_path / "people.csv"
    run = cli("compare", *files, "--fail-on-reject")
    assert run.code == 1
    assert "'model.csv' rates 'c' higher" in run.out
    apart = json.loads(cli("compare", *files, "--json").out)
    together = json.loads(cli("compare", tmp_path / "all.csv", "--by", "judge", "--json").out)
    assert apart["cluster"] == together["cluster"] == ["prompt"]
    assert apart["agreements"][0]["kappa"] == pytest.approx(together["agreements"][0]["kappa"])
    assert "is for rankings" in cli("compare", *files, "--margin", 1).err


@pytest.fixture
def frames():
    """People, and a model that favours 'c' and the first side."""
    rng = np.random.default_rng(3)
    asked, strengths = questions(rng, 60), 2 * rng.normal(size=(60, 5))
    return votes(rng, asked, strengths), votes(rng, asked, strengths + np.array([0, 0, 3, 0, 0]), side=1.5)


def compare(*frames, **options):
    return mallows.compare_judges(*map(mallows.read, frames), **options)


def kinds(compared):
    return [doubt.kind for doubt in compared.doubts]


def test_one_model_beside_a_crowd_is_no_single_cluster(frames):
    people, model = frames[0].assign(judge=np.arange(600) % 37), frames[1].assign(judge="model")
    stacked = pd.concat([people.assign(kind="people"), model.assign(kind="model")]).astype(str)
    for compared in (compare(people, model), compare(stacked, by="kind")):
        assert (compared.cluster, compared.reject, kinds(compared)) == (("prompt", "judge"), True, [])
        assert sum(judge.side.shown for judge in compared.judges) == 1


def test_the_prompt_counts_the_same_under_any_name(frames):
    plain = compare(*frames)
    renamed = compare(frames[0], frames[1].rename(columns={"prompt": "question_id"}))
    given = compare(*(frame.rename(columns={"prompt": "case"}) for frame in frames), id="case")
    behind = compare(*(frame.assign(task=frame.prompt % 3)[["task", *frame]] for frame in frames))
    for other in (renamed, given, behind):
        assert (other.agreements, other.pvalue) == (plain.agreements, pytest.approx(plain.pvalue))
    assert kinds(renamed) == kinds(compare(frames[0], frames[1].drop(columns="prompt"))) == ["prompts_unmatched"]


def test_a_judge_agrees_fully_with_itself_or_the_answer_doubts_its_questions(cli, tmp_path, frames):
    frame = frames[0].assign(turn=np.arange(600) % 10)
    assert compare(frame, frame).agreements[0].agreement == 1
    bare = frames[0].drop(columns="prompt")
    assert kinds(compare(bare, bare)) == ["questions_merged"]
    frame.rename(columns={"turn": "step"}).to_csv(tmp_path / "log.csv", index=False)
    (doubt,) = cli("compare", tmp_path / "log.csv", tmp_path / "log.csv", "--json").json["doubts"]
    assert cli(*shlex.split(doubt["command"])[1:]).json["agreements"][0]["agreement"] == 1


def test_a_log_without_sides_does_not_hide_the_other_judges_bias(frames):
    people, is_first = frames[0], frames[0].winner == "model_a"
    sides = people.model_a.where(is_first, people.model_b), people.model_b.where(is_first, people.model_a)
    compared = compare(pd.DataFrame({"prompt": people.prompt, "winner": sides[0], "loser": sides[1]}), frames[1])
    assert [judge.side for judge in compared.judges] == [None, compare(*frames).judges[1].side]
    assert compared.agreements[0].chance == 0.5


def test_a_noisier_judge_is_not_left_to_look_like_one_of_other_tastes():
    rng = np.random.default_rng(4)
    asked, strengths = questions(rng, 100), np.tile(np.linspace(2, -2, 5), (100, 1))
    assert kinds(compare(votes(rng, asked, strengths), votes(rng, asked, strengths / 3))) == ["other_scale"]


def test_a_column_of_verdicts_for_each_judge_is_refused_with_a_remedy_that_works(cli, tmp_path, frames):
    wide = frames[0].rename(columns={"winner": "people"}).assign(llm=frames[1].winner)
    wide.to_csv(tmp_path / "wide.csv", index=False)
    flags = {judge: ("--layout", "pairs", "--columns", f"model_a,model_b,{judge}") for judge in ("people", "llm")}
    assert "mallows convert FILE" in cli("compare", tmp_path / "wide.csv", *flags["llm"]).err
    for judge, own in flags.items():
        cli("convert", tmp_path / "wide.csv", tmp_path / f"{judge}.csv", *own)
    (found,) = cli("compare", tmp_path / "people.csv", tmp_path / "llm.csv", "--json").json["agreements"]
    assert found["kappa"] == pytest.approx(compare(*frames).agreements[0].kappa)
