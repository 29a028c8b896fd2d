"""``--distance`` on the command line, and the files of its models."""

import json
import shlex

import pytest
from support import ROOT

import mallows
from mallows import DistanceMallows, InputError

SAMPLES, DESSERTS = ROOT / "tests" / "samples", ROOT / "examples" / "desserts.csv"
STATED = ("--center", "c,a,e,b,d", "--phi", "0.4", "--distance", "footrule")


@pytest.fixture
def drawn(cli, tmp_path):
    assert cli("sample", *STATED, "-n", 200, "--seed", 0, "-o", tmp_path / "drawn.csv").code == 0
    return tmp_path / "drawn.csv"


def test_sample_fit_save_test_and_plan(cli, drawn, tmp_path):
    saved = tmp_path / "fit.json"
    fit = cli("fit", drawn, "--distance", "footrule", "--save", saved, "--json").json
    assert (fit["center"], fit["distance"], fit["optimal"]) == (list("caebd"), "footrule", True)
    assert fit["phi_interval"][0] < 0.4 < fit["phi_interval"][1]
    assert mallows.load(saved).to_dict() == fit
    assert "places moved" in cli("fit", drawn, "--distance", "footrule").out
    same = cli("test", drawn, "--model", saved, "--spread-only").out
    assert "No evidence" in same
    assert "not allowed for" in same
    assert "pairs" not in same
    assert "swap" not in same
    other = cli("test", drawn, "--model", saved, "--phi", 0.6, "--spread-only", "--fail-on-reject")
    assert other.code == 1
    assert "closer to the reference order" in other.out
    assert "footrule" in other.out
    assert "places moved" in cli("plan", "--model", saved, "--detect", 0.5).out
    assert cli("sample", "--model", saved, "--seed", 1).code == 0


def test_the_command_of_a_plan_runs_its_test(cli, drawn):
    plan = cli("plan", *STATED, "-n", 200, "--json").json
    test = cli(*[drawn if word == "FILE" else word for word in shlex.split(plan["command"])[1:]], "--json").json
    assert test["model"] == plan["model"]
    assert test["model"]["distance"] == "footrule"
    assert test["detectable"]["phi_below"] == pytest.approx(plan["detectable"][0])


@pytest.mark.parametrize("command", ["fit", "test", "plan"])
def test_the_plots_are_drawn(cli, drawn, tmp_path, command):
    pytest.importorskip("matplotlib")
    words = {"fit": (drawn, *STATED[-2:]), "test": (drawn, *STATED, "--spread-only"), "plan": STATED}[command]
    assert cli(command, *words, "--plot", tmp_path / "plot.svg").code == 0
    assert "Reversed pairs" not in (tmp_path / "plot.svg").read_text()


def test_what_is_refused(cli, drawn):
    saved = SAMPLES / "distance-fit-v1.json"
    for words, reason in [
        (("test", drawn, *STATED), "--spread-only"),
        (("test", drawn, *STATED, "--spread-only", "--top", 2), "needs complete rankings"),
        (("fit", drawn, "--reference", drawn, "--distance", "ulam"), "Drop --distance"),
        (("plan", "--model", saved, "--distance", "cayley"), "means nothing under another"),
        (("monitor", drawn, "--model", saved), "this model has the Ulam distance"),
        (("sample", "--items", 61, "--phi", 0.5, "--distance", "ulam"), "at most 60 items"),
    ]:
        run = cli(*words)
        assert run.code == 2
        assert reason in " ".join(run.err.split())


def test_check_ranks_the_models_or_says_why_not(cli, drawn, tmp_path):
    checked = cli("check", drawn, "--replicates", 39, "--json").json
    assert checked["comparison"]["models"][0]["name"] == "footrule"
    assert checked["pvalue"] == mallows.goodness_of_fit(mallows.read(drawn), replicates=39).pvalue
    assert "the footrule model predicts held-out rankings best" in cli("check", drawn, "--replicates", 39).out
    mallows.write(mallows.read(drawn).top(2), tmp_path / "tops.csv")
    partial = cli("check", tmp_path / "tops.csv", "--replicates", 39, "--json").json
    assert partial["comparison"] is None
    assert "No other model was tried" in " ".join(partial["notes"])


def test_version_1_opens():
    assert mallows.load(SAMPLES / "distance-model-v1.json") == DistanceMallows(["b", 7, "a"], 0.25, "hamming")
    fit = mallows.load(SAMPLES / "distance-fit-v1.json")
    assert (fit.model.center, fit.model.distance, fit.n, fit.cost) == (tuple("caebd"), "ulam", 8, 7)
    assert [doubt.kind for doubt in fit.doubts] == ["fitted_center"]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"phi": 0.9}, "changed after the fit"),
        ({"center": list("abcde")}, "changed after the fit"),
        ({"distance": "cayley"}, "changed after the fit"),
        ({"distance": ["ulam"]}, "is damaged"),
        ({"version": 2}, "Upgrade mallows"),
        ({"format": "mallows-model"}, "cannot honour"),
        ({"fit": {}}, "is damaged"),
    ],
)
def test_an_edited_file_is_refused(tmp_path, edit, reason):
    record = json.loads((SAMPLES / "distance-fit-v1.json").read_text())
    (tmp_path / "fit.json").write_text(json.dumps(record | edit))
    with pytest.raises(InputError, match=reason):
        mallows.load(tmp_path / "fit.json")
