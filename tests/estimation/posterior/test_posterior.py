"""What a posterior says, doubts and refuses, in Python and on the command line."""

import csv
import shlex
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

import mallows
from mallows import Comparisons, InputError, Mallows, Rankings
from mallows.estimation.posterior import diagnostics, sampler
from mallows.estimation.posterior.people import people_of
from mallows.estimation.posterior.probing import walled_pair
from mallows.estimation.posterior.target import Prior, target_of_people
from mallows.models.family import DISTANCES

DATA = Mallows(list("cadb"), 0.6).sample(15, rng=0)
EXAMPLES = ROOT / "examples"


def kinds(found):
    return [doubt.kind for doubt in found.doubts]


def test_the_parts_of_the_result_agree_and_a_seed_repeats_them():
    found = mallows.posterior(DATA, top_places=2)
    assert np.array_equal(found.phi, mallows.posterior(DATA).phi)
    assert found.place_probabilities.sum(axis=0) == pytest.approx(1)
    assert found.top_probabilities(2) == {row.item: row.top for row in found.places}
    place = found.draws()["place"].reshape(-1, 4)
    assert found.precedes("a", "b") == np.mean(place[:, found.items.index("a")] < place[:, found.items.index("b")])
    assert found.draws()["alpha"].ravel() == pytest.approx(-4 * np.log(found.phi))
    assert (found.converged, found.doubts) == (True, ())


@pytest.mark.parametrize("name", DISTANCES)
def test_two_tied_items_are_each_first_half_the_time(name):
    found = mallows.posterior(Rankings.from_orders([["a", "b"], ["b", "a"]]), name)
    assert found.converged
    assert found.precedes("a", "b") == pytest.approx(0.5, abs=0.045)


def test_the_diagnostics_are_those_of_arviz():
    arviz = pytest.importorskip("arviz")
    found = mallows.posterior(DATA)
    exported = found.to_arviz().posterior
    assert np.array_equal(exported["place"].sel(item="d"), found.draws()["place"][:, :, found.items.index("d")])
    walks = np.random.default_rng(0).standard_normal((4, 1000)) + 0.02 * np.arange(4)[:, None]
    for at in range(1, 1000):
        walks[:, at] += 0.8 * walks[:, at - 1]
    mixing = diagnostics.mixing_of(walks, np.zeros((4, 1000, 0)))
    assert mixing.r_hat == pytest.approx(float(arviz.rhat(walks)), abs=1e-6)
    assert mixing.effective_size == pytest.approx(float(arviz.ess(walks)), rel=0.03)


def test_chains_in_two_camps_are_said_to_disagree(monkeypatch):
    monkeypatch.setattr(sampler, "_MOST_THIN", 4)
    camps = Rankings.from_orders([list("abcde"), list("cdeab")], [500, 500])
    found = mallows.posterior(camps, "hamming", chains=12)
    assert not found.converged
    assert found.doubts[0].unsettles
    assert "The chains disagree about the place of" in found.doubts[0]


def test_chains_that_all_fall_into_one_camp_are_not_called_converged(monkeypatch):
    """Each camp's order has half of the posterior. Two chains often share a camp, and then have a perfect R-hat."""
    monkeypatch.setattr(sampler, "_MOST_THIN", 1)
    camps = Rankings.from_orders([list("abcdefg"), list("cdefgab")], [500, 500])
    runs = [mallows.posterior(camps, "hamming", chains=2, effective_size=100, rng=seed) for seed in range(8)]
    assert all(found.doubts[0].unsettles and not found.converged for found in runs)
    assert any("none drew the order" in found.doubts[0] for found in runs)
    # Here the second camp has under e^(−10) of it, so the chains are right to stay away.
    uneven = Rankings.from_orders([list("abcdefg"), list("cdefgab")], [510, 490])
    assert "chains" not in kinds(mallows.posterior(uneven, "hamming", effective_size=100))


def test_an_item_that_nobody_was_shown_unsettles_the_places():
    shown = Rankings.from_orders(DATA.to_orders()[:4], items=list("abcdx"), unranked="absent")
    (doubt,) = mallows.posterior(shown, effective_size=100).doubts
    assert (doubt.kind, doubt.unsettles) == ("unseen", True)
    assert "'x'" in doubt
    left_last = Rankings.from_orders(DATA.to_orders()[:4], items=list("abcdx"), unranked="last")
    assert "unseen" not in kinds(mallows.posterior(left_last, effective_size=100))


def test_a_centre_that_only_filled_in_rankings_hold_in_place_is_found():
    """Nothing tells 1 from 2, yet two chains that start alike never swap them."""
    pairs = [(0, 1), (0, 2), (1, 3), (2, 3), (1, 2), (0, 3)]
    log = Comparisons.from_pairs(pairs + [pair[::-1] for pair in pairs], [240] * 4 + [150, 270] + [60] * 4 + [150, 30])
    target = target_of_people(DISTANCES["kendall"], people_of(log, None), Prior(1.0, 1.0, np.arange(4), 0.0))
    chains = sampler.Chains(target, 2, np.random.default_rng(0))
    chains.states = [target.state_at(np.arange(4)) for _ in range(2)]
    thetas, centers = chains.run(100, 1)
    draws = sampler.Draws(thetas, centers, 1, None, chains.states[0], None, False)
    assert walled_pair(target, draws, np.random.default_rng(0)) == (1, 2)


def test_no_time_gives_an_answer_with_a_doubt():
    found = mallows.posterior(Mallows(range(20), 0.9).sample(30, rng=0).top(5), "footrule", time_limit=0)
    assert (found.converged, kinds(found)[0]) == (False, "chains")
    assert "Time ran out" in found.doubts[0]


@pytest.mark.parametrize(("name", "top"), [("kendall", 7), ("kendall", 3), ("footrule", 7), ("footrule", 5)])
def test_a_misfit_is_a_doubt(name, top):
    orders = [Mallows(range(7), phi).sample(60, rng=1).to_orders() for phi in (0.05, 1)]
    data = Rankings.from_orders(orders[0] + orders[1] + [[6, 0, 1, 2, 3, 4, 5]] * 50).top(top)
    assert "misfit" in kinds(mallows.posterior(data, name, effective_size=100))


def test_a_person_who_contradicts_themselves_is_refused_with_the_circle():
    log = Comparisons.from_pairs([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("a", "d")])
    log = replace(log, columns={"respondent": np.array(["x", "x", "x", "x", "y"])})
    with pytest.raises(InputError, match=r"no ranking fits those of 'x': 'x' has a > b > c > a\. Give --person none"):
        mallows.posterior(log)
    assert "repeated" in kinds(mallows.posterior(log, person=None))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (lambda: mallows.read(EXAMPLES / "desserts.csv", cluster="respondent"), {}, "The posterior needs independent"),
        (lambda: mallows.Summary.of(DATA), {}, "needs the rankings themselves"),
        (lambda: Rankings.from_orders([["a"]]), {}, "at least 2 items"),
        (lambda: Rankings.from_orders([[{"a", "b"}]]), {}, "Nobody in"),
        (lambda: Rankings.from_orders([range(21)]), {"distance": "spearman"}, "at most 20 items, not 21"),
        (lambda: Comparisons.from_pairs([(1, 2), (2, 3)], [10**7, 1]), {}, "can fill in at most 1,000,000"),
        (lambda: DATA, {"prior_phi": 0.5}, "Give both"),
        (lambda: DATA, {"prior_rate": 0}, "prior_rate is 0"),
        (lambda: DATA, {"chains": 1}, "chains is 1"),
        (lambda: DATA, {"person": "who"}, "no column 'who'"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        mallows.posterior(data(), **options)


def test_the_command_prints_writes_and_advises(cli, tmp_path):
    source, draws, predicted = (tmp_path / name for name in ("data.csv", "draws.csv", "predicted.csv"))
    mallows.write(DATA, source)
    flags = ("--top", 2, "--distance", "ulam", "--prior-center", "b,a,d,c", "--prior-phi", 0.5)
    found = cli("fit", source, "--posterior", *flags, "--draws", draws, "--predict", predicted, "--json").json
    assert [float(row["phi"]) for row in csv.DictReader(draws.read_text().splitlines())] == found["phi"]
    rows = list(csv.DictReader(predicted.read_text().splitlines()))
    assert [row["item"] for row in rows[:2]] == DATA.to_orders()[0][:2]
    assert (len(rows), rows[2]["low"], rows[2]["high"]) == (60, "3", "4")
    assert "Chances of places" in cli("fit", source, "--posterior").out
    hurried = cli("fit", source, "--posterior", "--time-limit", 0, "--effective-size", 100, "--json").json
    for doubt in hurried["doubts"]:
        assert cli(*shlex.split(doubt["command"])[1:]).json["converged"]
    for wrong in (["--chains", 3], ["--posterior", "--save", tmp_path / "x"], ["--posterior", "--draws", source]):
        assert cli("fit", source, *wrong).code == 2
