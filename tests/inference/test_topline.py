"""The topline table: its figures against a reference, its claims, and the files that it writes."""

import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import ROOT, shared

import mallows
from mallows.base.natural_order import natural_key
from mallows.cli.app import main

DESIGN = {"weight": "weight", "cluster": "village", "strata": "region"}
VILLAGES = ROOT / "examples" / "villages.csv"


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main(["table", *map(str, arguments)])
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("section", "file", "design"),
    [("identity", "weighted_identity", {"weight": "weight"}), ("simulated_clustered", "simulated_clustered", DESIGN)],
)
def test_means_and_errors_match_the_reference(section, file, design):
    reference = json.loads(shared("reference/ratings.json").read_text())[section]
    frame = mallows.table(mallows.read(shared(f"data/surveys/{file}.csv"), **design)).to_frame().set_index("item")
    for measure in ("mean_place", "first"):
        assert frame[measure].to_dict() == pytest.approx(reference[measure]["estimate"], abs=1e-7)
        assert frame[f"{measure}_se"].to_dict() == pytest.approx(reference[measure]["se"], abs=1e-7)


def test_tied_and_unranked_items_share_their_places():
    data = mallows.Rankings.from_orders([[{"a", "b"}, "c"], ["d"]], counts=[3, 1])
    rows = {row.item: (row.mean_place, row.first, row.top) for row in mallows.table(data, top=2).rows}
    assert rows["a"] == pytest.approx(((3 * 1.5 + 3) / 4, 3 / 8, (3 + 1 / 3) / 4))
    assert np.sum(list(rows.values()), axis=0) == pytest.approx([10, 1, 2])


def test_an_absent_item_counts_only_where_it_is_ranked():
    data = mallows.Rankings.from_orders(
        [["a", "b"], ["b", "c"]], items=list("abcd"), counts=[20, 30], unranked="absent"
    )
    topline = mallows.table(data, pairs=True)
    assert [(row.item, row.n) for row in topline.rows] == [("a", 20), ("b", 50), ("c", 30), ("d", 0)]
    assert (topline.rows[3].low, topline.rows[3].high) == (1, 4)
    assert ([doubt.kind for doubt in topline.doubts], topline.winners) == (["subsets"], ())
    json.dumps(topline.to_dict(), allow_nan=False)


def test_a_few_people_who_agree_settle_nothing():
    topline = mallows.table(mallows.Rankings.from_orders([list("abc")] * 4), pairs=True)
    assert {(row.low, row.high) for row in topline.rows} == {(1, 3)}
    assert topline.rows[0].mean_place_high > 2
    assert topline.rows[0].first_low < 0.5
    assert not any(pair.settled for pair in topline.pairs)


def test_weights_turn_a_majority():
    data = mallows.read(shared("cases/verdicts/weights.csv"), weight="weight")
    pair = next(
        pair for pair in mallows.table(data, pairs=True).pairs if {pair.item, pair.other} == {"Price", "Quality"}
    )
    assert (pair.item, round(pair.share, 2), pair.settled) == ("Quality", 0.68, True)


def test_population_weights_are_not_people():
    topline = mallows.table(mallows.read(shared("cases/verdicts/popweights.csv"), weight="weight"), by="sex")
    assert topline.groups[0].effective_n < topline.groups[0].n == 200
    assert not any(row.mean_place_ahead_of for row in topline.rows if row.item == "Brand")


def test_groups_that_differ_are_marked_the_right_way_round():
    topline = mallows.table(mallows.read(VILLAGES, **DESIGN), by=["age", "region"])
    marked = {(row.group, row.item): row.mean_place_ahead_of for row in topline.rows if row.mean_place_ahead_of}
    assert marked == {("60+", "Clinic"): ("Under 30", "30-59")}
    crossed = mallows.table(mallows.read(VILLAGES), by=["region", "age"], cross=True)
    assert [group.group for group in crossed.groups][:3] == ["All", "East × Under 30", "East × 30-59"]


@pytest.mark.parametrize(
    "labels",
    [
        ["< 18", "18-29", "30-44", "60", "> 60", "Prefer not to say"],
        ["Under $25,000", "$25,000 - $49,999", "$100,000 - $149,999", "$150,000+"],
        ["-5", "-1", "0.25", "0.5", "10"],
        ["Wave 2", "wave 10"],
    ],
)
def test_labels_come_in_natural_order(labels):
    keys = list(map(natural_key, labels))
    assert keys == sorted(keys)
    assert len(set(map(repr, keys))) == len(keys)


def test_ballots_get_four_winners_side_by_side(capsys):
    words = run(capsys, shared("cases/verdicts/squeeze.csv"))
    assert "Condorcet, Centre; Plurality, Left; Borda, Centre; Instant runoff, Left" in words
    assert "no official count" in words


def test_every_question_of_an_export_is_tabled(capsys):
    found = json.loads(run(capsys, shared("data/surveys/qualtrics_amherst_fruit_veg.csv"), "--json"))
    assert [group["question"][:8] for group in found["groups"]] == ["1. Veget", "2. Best "]
    assert len(found["rows"]) == 5 + 7


def test_repeated_by_flags_are_all_used(capsys, tmp_path):
    text = run(capsys, VILLAGES, "--by", "age", "--by", "region", "-o", "-", "--plot", tmp_path / "t.svg")
    assert {row["by"] for row in csv.DictReader(io.StringIO(text))} == {"", "age", "region"}
    assert (tmp_path / "t.svg").stat().st_size


def test_labels_stay_text_in_a_workbook_and_in_csv(tmp_path):
    text = "a,b,c,g\n" + "1,2,3,1-2\n2,3,1,007\n" * 20
    data = mallows.read(io.StringIO(text), rename={"a": "=1+1", "b": "12"}, keep="g")
    topline = mallows.table(data, by="g", pairs=True)
    mallows.write(topline, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"=1+1", "12", "1-2", "007"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert "f" not in {cell.data_type for cell in cells}
    assert book["Data"]["C2"].value == topline.rows[0].mean_place
    assert "head-to-head" in mallows.write(topline, tmp_path / "t.csv")[0]
    assert "All,'=1+1,1.5," in (tmp_path / "t.csv").read_text()


def test_the_plot_draws_each_interval():
    from matplotlib.figure import Figure

    topline = mallows.table(mallows.read(VILLAGES, **DESIGN))
    ax = mallows.plot.table(topline, measure="first", ax=Figure().add_subplot())
    ends = [tuple(segment[:, 0]) for segment in ax.collections[0].get_segments()]
    assert ends == [(row.first_low, row.first_high) for row in topline.rows]


def test_what_cannot_be_tabled_is_refused():
    with pytest.raises(mallows.InputError, match="mallows rate"):
        mallows.table(mallows.Comparisons.from_pairs([("a", "b")]))
    with pytest.raises(mallows.InputError, match="at most 52"):
        mallows.table(mallows.read(VILLAGES), by="weight")


def test_rows_of_weight_zero_are_left_out_and_counted():
    topline = mallows.table(mallows.read(io.StringIO("a,b,c,w\n1,2,3,1\n2,3,1,0\n1,3,2,2\n"), weight="w"))
    assert (topline.groups[0].n, topline.rows[0].mean_place) == (2, 1)
    assert "Left out 1 ranking with a weight of 0." in topline.notes


def test_a_plain_difference_between_groups_is_marked():
    """Two groups of 100 in 40 shared clusters, with weights. One item is stronger by 1.5 in the second."""
    rng, group, marked = np.random.default_rng(0), np.arange(200) % 2, 0
    for _ in range(20):
        strengths = rng.gumbel(size=(200, 4)) + np.repeat(rng.normal(0, 0.5, (40, 4)), 5, axis=0)
        strengths[group == 1, 0] += 1.5
        ranks = dict(zip("abcd", (-strengths).argsort(axis=1).argsort(axis=1).T + 1, strict=True))
        frame = pd.DataFrame(ranks | {"g": np.array(["x", "y"])[group], "w": rng.lognormal(0, 0.5, 200)})
        data = mallows.read(frame.assign(village=np.arange(200) // 5), weight="w", cluster="village")
        rows = mallows.table(data, by="g").rows
        marked += any((row.item, row.group, row.mean_place_ahead_of) == ("a", "y", ("x",)) for row in rows)
    assert marked >= 18


def test_ranges_among_ten_people_keep_their_level():
    model, rng = mallows.Mallows(list("abcdefgh"), 1), np.random.default_rng(0)
    tables = (mallows.table(model.sample(10, rng=rng)) for _ in range(400))
    assert sum(any(row.low > 1 for row in table.rows) for table in tables) <= 0.05 * 400
