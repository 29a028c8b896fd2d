"""A consensus, a fit and a report under weights, clusters and strata, and the doubts about a design left out."""

import inspect
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, margin, shared

import mallows
from mallows import Comparisons, InputError, Rankings
from mallows.cli.app import COMMANDS
from mallows.rankings.design_columns import with_design
from mallows.rankings.observations import design_of, under_design, with_counts

VILLAGES = ROOT / "examples/villages.csv"
DESIGN = {"weight": "weight", "cluster": "village", "strata": "region"}
FLAGS = [word for name, column in DESIGN.items() for word in (f"--{name}", column)]


def case(name):
    return shared(f"cases/verdicts/{name}.csv")


def weighted_by(data, weights):
    return with_design(replace(data, columns={"w": np.asarray(weights)}), "w")


def kinds(result):
    return [doubt.kind for doubt in result.doubts]


@pytest.fixture(scope="module")
def villages():
    return mallows.read(VILLAGES, **DESIGN)


def test_weights_give_the_estimates_of_counts_but_not_their_certainty():
    data = mallows.Mallows(list("abcde"), 0.7).sample(60, rng=0)
    weights = np.random.default_rng(0).integers(1, 9, len(data))
    by_weight, by_count = mallows.fit(weighted_by(data, weights)), mallows.fit(with_counts(data, weights))
    assert by_weight.model.center == by_count.model.center
    assert by_weight.model.phi == pytest.approx(by_count.model.phi, abs=1e-4)
    assert by_weight.cost == pytest.approx(by_count.cost / weights.mean(), abs=0.6)
    assert by_weight.n == 60
    assert by_weight.design.effective_n == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert np.ptp(by_weight.phi_interval) > 1.8 * np.ptp(by_count.phi_interval)
    assert "approximate" in by_weight.method


@pytest.mark.parametrize("scale", [1e-200, 1 / 3, 1e9])
def test_the_scale_of_the_weights_changes_nothing(scale):
    rng = np.random.default_rng(1)
    log = Comparisons.from_pairs([rng.permutation(4)[:2].tolist() for _ in range(80)])
    for data in (mallows.Mallows(list("abcd"), 0.6).sample(80, rng=1), log):
        weights = rng.lognormal(size=len(data))
        one, other = (mallows.fit(weighted_by(data, each)) for each in (weights, scale * weights))
        assert (one.model, one.cost, one.consensus.claims) == (other.model, other.cost, other.consensus.claims)
        assert one.phi_interval == pytest.approx(other.phi_interval)


def test_false_claims_among_equal_items_in_clusters():
    rng, runs, cluster = np.random.default_rng(2), 150, np.repeat(np.arange(13), 15)
    honoured = ignored = 0
    for _ in range(runs):
        liking = rng.gumbel(size=(len(cluster), 4)) + rng.normal(size=(13, 4))[cluster]
        data = Rankings.from_ranks((-liking).argsort(axis=1).argsort(axis=1))
        designed = with_design(replace(data, columns={"c": cluster}), cluster="c")
        ignored += any((row.low, row.high) != (1, 4) for row in mallows.consensus(data).places)
        honoured += any((row.low, row.high) != (1, 4) for row in mallows.consensus(designed).places)
    assert honoured / runs <= 0.05 + margin(0.05, runs) < 0.5 < ignored / runs


def test_copies_within_a_cluster_do_not_narrow_the_spread():
    data = mallows.Mallows(list("abcde"), 0.5).sample(200, rng=3)
    people = np.repeat(np.arange(len(data)), 6)
    copied = with_design(replace(data[people], columns={"who": people}), cluster="who")
    own, found = (mallows.fit(each, center=list("abcde")) for each in (data, copied))
    assert found.phi_interval == pytest.approx(own.phi_interval, abs=0.01)
    assert found.design.clusters == len(data)


def test_one_cluster_shows_nothing(tmp_path):
    log = Comparisons.from_pairs([("a", "b")] * 30 + [("b", "a")])
    for data in (log, mallows.Mallows(list("abc"), 0.2).sample(50, rng=0)):
        fitted = mallows.fit(with_design(replace(data, columns={"c": np.zeros(len(data), int)}), cluster="c"))
        assert (fitted.phi_interval, fitted.consensus.claims.first, kinds(fitted)) == ((0, 1), None, ["too_few"])
    mallows.save(fitted, tmp_path / "fit.json")
    assert mallows.load(tmp_path / "fit.json").confidence_interval(0.9) == (0, 1)


def test_a_split_and_a_runoff_are_weighted():
    orders = [list("lcr")] * 100 + [list("rcl")] * 100 + [list("clr")] * 300
    data = Rankings.from_orders(orders)
    assert mallows.consensus(data).claims.split is None
    found = mallows.consensus(weighted_by(data, [2.1] * 100 + [1.9] * 100 + [1 / 3] * 300))
    assert (found.claims.split.item, found.claims.split.first, found.claims.split.last) == ("l", 210, 190)
    assert "Of the 500 rankings, 20% have 'c'" in found.doubts[0]


def test_a_saved_fit_keeps_its_design_and_is_no_reference(villages, tmp_path):
    fitted = mallows.fit(villages)
    mallows.save(fitted, tmp_path / "fit.json")
    loaded = mallows.load(tmp_path / "fit.json")
    assert loaded.to_dict() == fitted.to_dict()
    assert loaded.confidence_interval(0.8) == fitted.confidence_interval(0.8)
    sample = mallows.load(ROOT / "tests/samples/fit-v3-design.json")
    assert (sample.n, sample.design.clusters, round(sample.design.effective_n)) == (600, 40, 121)
    plain = under_design(villages, None)
    for test in (mallows.identity_test, mallows.spread_test):
        with pytest.raises(InputError, match="mallows compare"):
            test(plain, loaded)
    with pytest.raises(InputError, match="equal weight"):
        mallows.Monitor(loaded)


def test_chunks_give_the_same_fit(villages):
    summed = mallows.summarize(VILLAGES, **DESIGN)
    assert mallows.fit(summed).to_dict() == mallows.fit(villages).to_dict()


@pytest.mark.parametrize(("name", "flags"), [("weights", "--weight weight"), ("clustered", "--cluster prompt,worker")])
def test_an_unused_design_withholds_what_it_would_change(cli, name, flags):
    found = cli("fit", case(name), "--json").json
    assert found["doubts"][0]["command"].endswith(flags)
    assert found["consensus"]["claims"]["settled"] == []
    assert "--count" not in " ".join(found["notes"])
    honoured = cli("fit", case(name), *flags.split(), "--json").json
    assert honoured["consensus"]["claims"]["first"] == ("Quality" if name == "weights" else None)
    assert cli("fit", case(name), flags.split()[0], "none", "--json").json["consensus"]["claims"]["settled"]


def test_a_table_has_the_same_doubt():
    assert kinds(mallows.table(mallows.read(case("weights")))) == ["unused_design"]


def test_harmless_columns_leave_the_answer_alone():
    data, rng = mallows.Mallows(list("abcd"), 0.4).sample(400, rng=4), np.random.default_rng(4)
    columns = {"weight": rng.uniform(0.8, 1.2, len(data)), "respondent": np.arange(len(data)) // 2}
    assert mallows.consensus(replace(data, columns=columns)) == mallows.consensus(data)


def test_weights_given_as_counts_are_doubted():
    found = mallows.consensus(mallows.read(case("popweights"), count="weight"))
    assert (kinds(found), found.claims.settled) == (["weights_as_counts"], ())


def test_the_verdicts_of_a_line_are_one_cluster():
    assert mallows.fit(mallows.read(case("two_games"))).design.clusters == 400


def test_no_public_analysis_ignores_a_design(villages):
    """Each function that takes data either refuses the design, or gives another answer than without it."""
    plain, model = replace(villages, _design=None, reading=None, columns={}), mallows.Mallows(villages.items, 0.7)
    designed = replace(plain, _design=design_of(villages), columns=villages.columns)
    data_names = {"data", "a", "samples", "groups", "first", "new", "old", "model_or_baseline", "source"}
    others = {"model": model, "reference": model, "center": model.center, "mixture": None, "items": ["Water"]}
    walked = []
    for name in mallows.__all__:
        function = getattr(mallows, name)
        # Judges are compared on logs alone, and have tests of their own.
        if not inspect.isfunction(function) or name in ("read", "write", "write_report", "compare_judges"):
            continue
        parameters = inspect.signature(function).parameters
        if next(iter(parameters), None) not in data_names:
            continue

        def call(data, function=function, parameters=parameters):
            needed = [key for key, one in parameters.items() if one.default is one.empty and one.kind < one.VAR_KEYWORD]
            given = [others.get(key, data) for key in needed]
            if function is mallows.stage_spreads_test:
                return function(data, mallows.fit_generalized(plain))
            return function(data[:300], data[300:]) if function is mallows.two_sample_test else function(*given)

        walked.append(name)
        try:
            found = call(designed)
        except InputError as error:
            assert "weight" in str(error), name  # noqa: PT017
        else:
            assert repr(found) != repr(call(plain)), name
    assert {"fit", "consensus", "table", "rate", "identity_test", "two_sample_test", "fit_mixture"} <= set(walked)


MODEL = ["--center", "Water,Roads,Clinic,School,Power", "--phi", "0.7"]
FURTHER = {
    "test": MODEL,
    "monitor": MODEL,
    "bias": [*MODEL, "--group", "Water"],
    "compare": ["--by", "age"],
    "gate": [VILLAGES],
}


@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"sample", "elicit", "convert", "plan"}))
def test_no_command_ignores_a_design(cli, command, tmp_path):
    further = ["-o", tmp_path / "page.html"] if command == "report" else FURTHER.get(command, [])
    run = cli(command, VILLAGES, *further, *FLAGS)
    if run.code == 2:
        assert "weight" in run.err
    elif command == "report":
        assert "effective sample size of 121" in (tmp_path / "page.html").read_text()
        assert "The model was not checked" in run.out
    else:
        assert "effective" in run.out.lower()


def test_short_lists_zero_weights_and_the_plot_of_pairs(villages):
    weights = np.where(np.arange(len(villages)) % 5, design_of(villages).weights, 0)
    data = weighted_by(villages.top(2), weights)
    fitted, without = mallows.fit(data), mallows.fit(weighted_by(data[weights > 0], weights[weights > 0]))
    assert fitted.model.center == without.model.center
    assert fitted.model.phi == pytest.approx(without.model.phi, abs=1e-4)
    assert fitted.phi_interval == pytest.approx(without.phi_interval, abs=0.01)
    shown = [text.get_text() for text in mallows.plot.pairwise(fitted, data=data).texts]
    assert shown != [text.get_text() for text in mallows.plot.pairwise(fitted, data=under_design(data, None)).texts]


@pytest.mark.parametrize("part", ["weight", "cluster"])
def test_a_unit_that_outweighs_the_rest_settles_nothing(tmp_path, part):
    """The light units all agree, but one more like the heavy one could turn the majority."""
    heavy = ["a > b,300,0"] if part == "weight" else ["a > b,1,0"] * 300
    (path := tmp_path / "s.csv").write_text(
        "\n".join(["ranking,w,c", *heavy, *(f"a > b,1,{at}" for at in range(1, 99))])
    )
    data = mallows.read(path, **{part: part[0]})
    assert not mallows.table(data, pairs=True).pairs[0].settled
    assert "too close" not in str(mallows.fit(data))
    assert mallows.table(data[len(heavy) :], pairs=True).pairs[0].settled


@pytest.mark.parametrize(("column", "cells"), [("weight", ["9", "1"]), ("respondent", ["p", "q"])])
def test_a_blank_cell_does_not_hide_an_unused_design(tmp_path, column, cells):
    rows = ["a > b > c,", *[f"b > a > c,{cells[0]}"] * 20, *[f"a > b > c,{cells[1]}"] * 60]
    (path := tmp_path / "s.csv").write_text("\n".join([f"ranking,{column}", *rows]))
    for analysis in (mallows.fit, mallows.table):
        (doubt,) = (doubt for doubt in analysis(mallows.read(path)).doubts if doubt.kind == "unused_design")
        assert doubt.unsettles
        assert f"cells of {column!r} are blank" in doubt


def test_saving_the_fit_of_a_log_says_what_is_lost(cli, tmp_path):
    saved = cli("fit", case("clustered"), "--cluster", "prompt", "--save", tmp_path / "m.json")
    assert "which a later test takes as known" in " ".join(saved.out.split())
