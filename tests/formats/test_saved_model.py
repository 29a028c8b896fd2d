import json
import re

import pytest
from support import ROOT

import mallows
from mallows import InputError, Mallows
from mallows.cli.output import render
from mallows.report.words.fit import describe_fit

SAMPLE = ROOT / "tests" / "samples" / "fit-v1.json"


@pytest.mark.parametrize("center", [None, list(range(8))])
def test_a_saved_fit_is_the_same_fit(tmp_path, center):
    model = Mallows(range(8), 0.8)
    fit, new = mallows.fit(model.sample(30, rng=0).top(5), center), model.sample(30, rng=1)
    mallows.save(fit, tmp_path / "fit.json")
    loaded = mallows.load(tmp_path / "fit.json")
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.confidence_interval(0.8) == fit.confidence_interval(0.8)
    assert mallows.identity_test(new, loaded).to_dict() == mallows.identity_test(new, fit).to_dict()


def test_a_saved_model_keeps_the_types_of_its_labels(tmp_path):
    model = Mallows([7, "x, é"], 0.1 + 0.2)
    mallows.save(model, tmp_path / "model.json")
    assert mallows.load(tmp_path / "model.json") == model


def test_version_1_opens():
    fit = mallows.load(SAMPLE)
    assert (fit.model.center, fit.n, fit.optimal) == (tuple("gcadbfe"), 200, True)
    assert mallows.identity_test(Mallows(list("gcadbfe"), 0.7).sample(200, rng=0), fit).reject
    assert mallows.load(SAMPLE.with_name("model-v1.json")) == Mallows(["b", 2, "a"], 0.25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "Upgrade"),
        ({"format": "other"}, "not a saved model"),
        ({"phi": 3}, "from 0 to 1"),
        ({"phi": 0.123}, "changed after the fit"),
        ({"center": ["a"]}, "damaged"),
        ({"fit": {}}, "lacks 'rankings'"),
        ({"fit": 4}, "damaged"),
    ],
)
def test_damage_is_named(tmp_path, change, message):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        mallows.load(tmp_path / "bad.json")


def test_version_2_opens_with_its_claims_and_doubts():
    fit = mallows.load(SAMPLE.with_name("fit-v2.json"))
    assert (fit.consensus.claims.first, fit.consensus.claims.split.item) == ("Centre", "Left")
    assert [doubt.kind for doubt in fit.doubts] == ["runoff"]


def test_the_claims_of_version_3_take_the_keys_of_version_4(tmp_path):
    claims = mallows.load(SAMPLE.with_name("fit-v4.json")).consensus.claims
    assert (claims.leaderless, claims.cycle_shown, len(claims.cycle)) == (True, True, 3)
    text = SAMPLE.with_name("fit-v4.json").read_text().replace('"version": 4', '"version": 3')
    (tmp_path / "old.json").write_text(re.sub('"(leaderless|cycle_shown)"', r'"is_\1"', text))
    assert mallows.load(tmp_path / "old.json").consensus.claims == claims


def test_a_fit_of_version_1_claims_only_what_its_ranges_prove():
    assert "'g' is first" in describe_fit(mallows.load(SAMPLE)).findings[0]
    # The ranges of this cycle were stretched, and leave 'Ada' alone in first place.
    fit = mallows.load(SAMPLE.with_name("fit-v1-cycle.json"))
    assert [(row.low, row.high) for row in fit.consensus.places] == [(1, 2), (2, 2), (2, 3)]
    text = render(describe_fit(fit))
    assert text.startswith("Caution: This fit was saved without its majorities")
    assert not any(claim in text for claim in ("is first", "confidence", "of people put"))
