"""Weights, clusters, strata, filters and new names, however a file is read."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import mallows
from mallows.cli.app import main
from mallows.formats.layouts.selection import DRAWN
from mallows.formats.streaming import files
from mallows.rankings.observations import design_of
from mallows.resampling.covariance import weighted_means

DESIGN = {"weight": "weight", "cluster": "village", "strata": "region"}
PEOPLE = "a,b,c,age,home town,day\n1,2,3,20,New York,2024-05-01\n2,3,1,30.0,Oslo,2024-05-31 10:00\n3,1,2,,oslo,\n"


def survey(n):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((n, 4)).argsort(axis=1) + 1, columns=list("abcd"))
    village = random.integers(24, size=n)
    return frame.assign(
        weight=random.integers(1, 5, n), village=village, region=village % 3, age=random.integers(18, 80, n)
    )


def errors(data):
    order = np.argsort(data.items)
    means, found = weighted_means(data.to_ranks()[:, order].astype(float), design_of(data), data.counts)
    return np.append(means, found.se)


def read(text, **options):
    return mallows.read(io.StringIO(text), **options)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("age >= 30", [1]),
        ("age == 30", [1]),
        ("age != 30", [0, 2]),
        ("age = ''", [2]),
        ("home town = OSLO", [1, 2]),
        ("`home town` in ['New York', Rome] or a = 3 and b = 1", [0, 2]),
        ("(a = 1 or a = 2) and home town not in (Oslo)", [0]),
        ("day <= 2024-05-31", [0, 1]),
        (["a > 1", "b > 1"], [1]),
    ],
)
def test_where_keeps_the_rows_that_pass_and_counts_the_rest(where, rows):
    data = read(PEOPLE, where=where)
    assert data.to_orders() == read(PEOPLE)[rows].to_orders()
    assert sum(data.reading.skipped.values()) == 3 - len(rows)


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("age", "needs one of"),
        ("age > 1 and", "at its end"),
        ("18 < age < 30", "'and' or 'or'"),
        ("len(age) > 1", "needs one of"),
        ("agee > 1", "no column 'agee'"),
        ("home town > 1", "row 2.*New York"),
        ("age > old", "Give a number"),
        ("age > 99", "No row"),
    ],
)
def test_a_filter_that_cannot_be_used_says_why(where, words):
    with pytest.raises(mallows.InputError, match=words):
        read(PEOPLE, where=where)


@pytest.mark.parametrize("design", [DESIGN, {"weight": "weight", "strata": "region"}])
def test_where_gives_a_subpopulation_of_the_whole_sample(design):
    frame = survey(200)
    sliced = mallows.read(frame, **design)[(frame.village < 4).to_numpy()]
    assert errors(mallows.read(frame, where="village < 4", **design)) == pytest.approx(errors(sliced))


@pytest.mark.parametrize("cell", ["-1", "", "heavy", "inf"])
def test_a_bad_weight_is_refused_unless_its_row_is_left_out(cell):
    text = f"a,b,c,w,id\n1,2,3,1.5,x\n2,3,1,{cell},y\n3,1,2,2,z\n"
    with pytest.raises(mallows.InputError, match=r"row 3, column 'w'.*a weight is a number"):
        read(text, weight="w")
    assert design_of(read(text, weight="w", where="id != y")).weights.tolist() == [1.5, 2]


def test_counts_and_weights_do_not_pass_for_each_other():
    assert mallows.read(survey(50), weight="weight").n == 50
    with pytest.raises(mallows.InputError, match="both counts and weights"):
        mallows.read(survey(50), weight="weight", count="weight")


def test_a_long_table_may_be_clustered_by_its_respondents():
    rows = [
        f"{who},{who}-{screen},{item},{rank},{who + 1}"
        for who in range(3)
        for screen in range(2)
        for rank, item in enumerate("xyz", 1)
    ]
    text = "respondent,screen,item,rank,w\n" + "\n".join(rows)
    data = read(text, cluster="respondent", weight="w", layout="long", columns="screen,item,rank")
    assert (len(data), design_of(data).stratum_units.tolist(), design_of(data).weights.tolist()) == (
        6,
        [3],
        [1, 1, 2, 2, 3, 3],
    )
    with pytest.raises(mallows.InputError, match="unlike other rows"):
        read(text + "0", weight="w", layout="long", columns="screen,item,rank")


@pytest.mark.parametrize(
    ("name", "format"), [("s.csv", None), ("s.csv", "orders"), ("s.jsonl", None), ("s.parquet", None)]
)
def test_a_written_design_reads_back(tmp_path, name, format):
    data = mallows.read(survey(200), **DESIGN)
    mallows.write(data, tmp_path / name, format=format)
    back = mallows.read(tmp_path / name)
    assert (back.design.description, set(back.columns)) == (data.design.description, set(data.columns))
    assert errors(back) == pytest.approx(errors(data))
    plain = mallows.read(tmp_path / name, weight="none", cluster="none", strata="none")
    assert (plain.design, plain.n) == (None, 200)


def test_a_log_keeps_two_cluster_columns(tmp_path):
    log = read("prompt,judge,winner,loser\np,x,a,b\np,y,b,c\nq,x,a,c\nq,y,c,a\n", cluster="prompt,judge")
    mallows.write(log, tmp_path / "log.csv")
    assert mallows.read(tmp_path / "log.csv").design.cluster == ("prompt", "judge")


def test_a_format_without_columns_refuses_a_design(tmp_path):
    with pytest.raises(mallows.InputError, match="cannot hold weights"):
        mallows.write(mallows.read(survey(50), weight="weight"), tmp_path / "s.soc")
    mallows.write(mallows.read(survey(50)), tmp_path / "s.soc")
    with pytest.raises(mallows.InputError, match="no other columns"):
        mallows.read(tmp_path / "s.soc", where="age > 1")


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "dask", "files"])
def test_chunks_give_what_a_whole_reading_does(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(files, "SMALL", 1000)
    frame, source = survey(45_000 if kind != "files" else 200), tmp_path / f"s.{kind}"
    if kind == "jsonl":
        lists = np.array(list("abcd"))[frame[list("abcd")].to_numpy().argsort(axis=1)].tolist()
        frame.drop(columns=list("abcd")).assign(ranking=lists).to_json(source, orient="records", lines=True)
    elif kind == "dask":
        source = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=4)
    elif kind == "files":
        source = [frame[frame.village < 3], frame[frame.village >= 3]]
    else:
        getattr(frame, f"to_{kind}")(source, index=False)
    options = DESIGN | {"where": "age >= 30 and village != 7"}
    chunked, whole = mallows.summarize(source, **options), mallows.read(frame, **options)
    assert errors(chunked) == pytest.approx(errors(whole))
    assert chunked.reading.skipped == whole.reading.skipped
    assert mallows.summarize(source, where=options["where"], count="none").n == whole.n


@pytest.mark.parametrize("text", ['old,new\na,"Tea, hot"\nb,a\n', "a\tTea, hot\nb\ta", '{"a": "Tea, hot", "b": "a"}'])
def test_items_are_renamed_from_a_file(tmp_path, text):
    (tmp_path / "names").write_text(text)
    assert read(PEOPLE, rename=tmp_path / "names").items == ("Tea, hot", "a", "c")


@pytest.mark.parametrize(("names", "words"), [({"a": "b"}, "share the name"), ({"z": "y"}, "none is an item")])
def test_new_names_must_fit(names, words):
    with pytest.raises(mallows.InputError, match=words):
        read(PEOPLE, rename=names)


def test_a_repeated_flag_is_used_or_refused(tmp_path, capsys):
    survey(60).to_csv(path := str(tmp_path / "s.csv"), index=False)
    with pytest.raises(SystemExit, match="2"):
        main(["table", path, "--weight", "region", "--weight=age"])
    assert "--weight takes one value in mallows table, and was given 'region' and 'age'" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="0"):
        main(["convert", path, path + ".csv", "--where", "age > 40", "--where", "age < 60", "--json"])
    assert json.loads(capsys.readouterr().out)["rankings"] == survey(60).age.between(41, 59).sum()


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    "design", [{"cluster": "village"}, {"strata": "region"}, {"cluster": "village", "strata": "region"}]
)
def test_a_written_subpopulation_keeps_its_errors(tmp_path, design, suffix):
    orders = mallows.Mallows(list("abc"), 0.7).sample(40, rng=0).to_orders()
    frame = pd.DataFrame({"ranking": list(map(" > ".join, orders)), "village": np.arange(40) // 2})
    data, path = mallows.read(frame.assign(region=np.arange(40) // 20), **design), tmp_path / f"part.{suffix}"
    # The second region keeps one person of one village.
    part = data[6:21]
    assert mallows.write(part, path) == ()
    mallows.write(mallows.read(path), tmp_path / "again.csv")
    for back in (mallows.read(path), mallows.summarize(path), mallows.read(tmp_path / "again.csv")):
        assert design_of(back).stratum_units.tolist() == design_of(part).stratum_units.tolist()
        places = weighted_means(back.to_ranks()[:, np.argsort(back.items)], design_of(back), back.counts)[1]
        expected = weighted_means(part.to_ranks()[:, np.argsort(part.items)], design_of(part), part.counts)[1]
        assert places.margins(0.05) == pytest.approx(expected.margins(0.05))
    assert design_of(mallows.read(path, cluster="village", strata="none")).stratum_units.tolist() == [8]
    mallows.write(data, path)
    assert DRAWN not in mallows.read(path).columns
