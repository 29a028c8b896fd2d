"""A design is attached from columns, survives slicing, and is never ignored."""

from dataclasses import replace

import numpy as np
import pytest

import mallows
from mallows.rankings.design_columns import with_design
from mallows.rankings.observations import design_of, row_weights

MODEL = mallows.Mallows(list("abcd"), 0.5)


def survey(**columns):
    data = MODEL.sample(len(next(iter(columns.values()))), rng=0)
    return replace(data, columns={name: np.array(cells, object) for name, cells in columns.items()})


def test_a_slice_keeps_its_design_and_the_size_of_the_whole_sample():
    data = with_design(survey(w=["1", "2", "3", "4"], v=list("xxyz")), "W", "v")[[3, 0]]
    assert row_weights(data) == pytest.approx([1.6, 0.4])
    assert (data.n, data.design.weight, design_of(data).stratum_units.tolist()) == (2, "w", [3])
    assert design_of(data.top(1)) is design_of(data)


@pytest.mark.parametrize(("cell", "words"), [("-1", "'-1'"), ("", "no weight"), ("n/a", "'n/a'"), ("1,250", "'1,250'")])
def test_a_bad_weight_is_named_with_its_row(cell, words):
    with pytest.raises(mallows.InputError, match=f"row 2 .*{words}"):
        with_design(survey(w=["1,5", cell, "2"]), "w")


def test_a_stratum_needs_two_clusters():
    with pytest.raises(mallows.InputError, match="only one cluster: 'S'"):
        with_design(survey(v=list("xyzz"), r=list("NNSS")), cluster="v", strata="r")


def test_clusters_within_clusters_add_nothing():
    design = design_of(with_design(survey(home=list("1234"), v=list("xxyy")), cluster="home,v"))
    assert [each.size for each in design.clusterings] == [2]


@pytest.mark.parametrize(
    "analysis",
    [
        lambda data: mallows.fit(data, distance="cayley"),
        mallows.fit_generalized,
        mallows.fit_mixture,
        mallows.goodness_of_fit,
        mallows.Summary.of,
        mallows.simulated_judge,
        mallows.Monitor,
        lambda data: mallows.Monitor(MODEL).update(data),
        lambda data: mallows.identity_test(data, MODEL),
        lambda data: mallows.spread_test(data, 0.5),
        lambda data: mallows.bias_test(data, MODEL, ["a"]),
    ],
)
def test_no_analysis_ignores_a_design(analysis):
    with pytest.raises(mallows.InputError, match=r"weights from 'w'.*mallows table"):
        analysis(with_design(survey(w=[1, 2, 3, 4]), "w"))


def test_no_analysis_of_a_log_ignores_a_design():
    log = replace(mallows.Comparisons.from_pairs([("a", "b"), ("b", "a")]), columns={"prompt": np.array([1, 2])})
    for analysis in (mallows.fit, mallows.consensus):
        assert analysis(with_design(log, cluster="prompt")).design.clusters == 2
