"""The covariance from a design, against its definitions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import mallows
from mallows.rankings.design_columns import with_design
from mallows.rankings.observations import design_of, row_weights, with_counts
from mallows.resampling.covariance import cluster_sums, covariance, weighted_means
from mallows.resampling.simultaneous import pair_claims

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "w": RANDOM.lognormal(size=120),
    "v": RANDOM.integers(12, size=120),
    "j": RANDOM.integers(7, size=120),
    "r": np.arange(120) % 3,
}
DATA = replace(mallows.Mallows(list("abcd"), 0.6).sample(120, rng=1), columns=COLUMNS)


def places(data):
    return weighted_means(data.to_ranks().astype(float), design_of(data), data.counts)


def test_a_simple_sample_gets_the_textbook_error():
    errors = places(DATA)[1]
    assert errors.linearised == pytest.approx(np.cov(DATA.to_ranks().T) / 120)
    assert errors.small_sample == pytest.approx(errors.linearised)
    assert (errors.df.tolist(), errors.effective_n, errors.too_few) == ([119] * 4, 120, None)


def test_the_small_sample_covariance_of_a_mean_is_the_jackknife():
    data = with_design(DATA, "w", "v")
    means, errors = places(data)
    moves = np.array([places(data[COLUMNS["v"] != left])[0] - means for left in range(12)])
    assert errors.small_sample == pytest.approx(np.cov(moves.T) * 11**2 / 12)
    assert errors.clusters == 12
    assert "only 12 clusters" in errors.too_few


@pytest.mark.parametrize("cluster", [None, "v", "v,j"])
def test_counts_are_people_and_the_scale_of_weights_is_nothing(cluster):
    counts = np.arange(120) % 4 + 1
    grouped = with_design(with_counts(DATA, counts), "w", cluster, "r")
    spelled = replace(DATA, columns=COLUMNS | {"w": COLUMNS["w"] * 1e6})[np.repeat(np.arange(120), counts)]
    one, other = places(grouped)[1], places(with_design(spelled, "w", cluster, "r"))[1]
    for name in ("linearised", "small_sample", "df", "effective_n"):
        assert getattr(one, name) == pytest.approx(getattr(other, name))


@pytest.mark.parametrize("cluster", [None, "v"])
def test_a_slice_has_the_variance_of_a_subpopulation(cluster):
    data, inside = with_design(DATA, "w", cluster, "r"), COLUMNS["v"] < 5
    whole = weighted_means(np.where(inside[:, None], data.to_ranks(), np.nan), design_of(data), data.counts)[1]
    assert places(data[inside])[1].linearised == pytest.approx(whole.linearised)


@pytest.mark.parametrize("cluster", [None, "v", "v,j"])
def test_sparse_scores_and_cluster_totals_give_what_dense_ones_do(cluster):
    data, random = with_design(DATA, "w", cluster, "r"), np.random.default_rng(2)
    scores = random.normal(size=(120, 5)) * (random.random((120, 5)) < 0.4)
    exposure, weights, rest = (scores != 0) * 1.0, row_weights(data), (np.eye(5) + 0.1, design_of(data), data.counts)

    def totals(codes, size):
        clustering = replace(design_of(data).clusterings[0], codes=codes, size=size)
        return cluster_sums(scores, clustering, weights), cluster_sums(exposure, clustering, weights)

    dense = covariance(scores, *rest, exposure=exposure)
    for form in [csr_array(scores), totals] if cluster else [csr_array(scores)]:
        errors = covariance(form, *rest)
        assert errors.small_sample == pytest.approx(dense.small_sample)
        assert errors.df == pytest.approx(dense.df)


def test_claims_give_ranges_that_are_narrower_for_each_item_alone():
    errors = replace(places(DATA)[1], small_sample=np.eye(4) / 2)
    estimates = np.array([20, 2.49, 0, 1.2])
    together, alone = pair_claims(estimates, errors, 0.05), pair_claims(estimates, errors, 0.05, together=False)
    assert (together.low.tolist(), together.high.tolist()) == ([1, 2, 3, 2], [1, 3, 4, 4])
    assert (alone.high - alone.low <= together.high - together.low).all()
    assert pair_claims(estimates * 0.945, errors, 0.05).high[1] == 4
    assert pair_claims(estimates * 0.945, errors, 0.05, together=False).high[1] == 3


def test_one_cluster_shows_nothing():
    means, errors = places(with_design(DATA, cluster="v")[COLUMNS["v"] == 0])
    assert not pair_claims(means, errors, 0.05).beats.any()
    assert np.isinf(errors.margins(0.05)).all()
