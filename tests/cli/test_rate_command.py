"""`mallows rate`: its sentences on known cases, its files, and its reading in chunks."""

import csv
import json
import shlex

import pytest
from support import ROOT, shared

import mallows
from mallows.formats.streaming import files
from mallows.formats.streaming.for_ratings import read_for_ratings

VOTES = ROOT / "examples/votes.csv"


@pytest.mark.parametrize(
    ("case", "start", "also"),
    [
        ("ties", "With 95% confidence, 'strong' is first", "'clone' ties 87% of its votes"),
        ("newcomer", "'top' has the highest rating, but 'newcomer' could", "Too little is known of 'newcomer'"),
        ("stray_pair_hides_note", "'cedar' has the highest rating in its group", "No chain of comparisons connects"),
        ("clustered", "'x' has the highest rating, but 'y' could be first too. No pair", "10 prompts"),
        ("cycle", "'Bo' has the highest rating, but is not first: it loses to 'Ada'", "there is a cycle"),
    ],
)
def test_known_cases(cli, case, start, also):
    out = cli("rate", shared(f"cases/verdicts/{case}.csv")).out
    assert out.startswith(start)
    assert also in out


def test_the_advised_commands_run(cli):
    out = cli("rate", VOTES).out
    commands = [shlex.split(line.partition(": mallows ")[2]) for line in out.splitlines() if ": mallows " in line]
    independent, controlled = (cli(*command, "--json").json for command in commands)
    assert (independent["clustering"], controlled["effects"][0]["term"]) == (None, "side")


def test_ratings_are_saved_written_drawn_and_shown(cli, tmp_path):
    saved, table, picture = tmp_path / "r.json", tmp_path / "r.csv", tmp_path / "r.svg"
    flags = "--by", "category", "--control", "side,length", "--save", saved, "-o", table, "--plot", picture
    found = cli("rate", VOTES, *flags, "--json").json
    assert {"order", "ratings", "se", "places", "effects"} <= set(found)
    loaded = mallows.load(saved)
    assert loaded == mallows.rate(mallows.read(str(VOTES)), by="category", control=["side", "length"])
    assert [row["group"] for row in csv.DictReader(table.read_text().splitlines())][::6] == ["", "chat", "code"]
    assert picture.read_text().count("<path") > 24
    assert '<td style="text-align:left">Ember</td>' in loaded._repr_html_()
    assert "holds ratings" in cli("sample", "--model", saved, "-n", 1).err


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_saved_version_opens_and_an_edit_is_refused(tmp_path, version):
    sample = ROOT / f"tests/samples/ratings-v{version}.json"
    rated, record = mallows.load(sample), json.loads(sample.read_text())
    assert (rated.ratings, list(rated.boards), rated.scale) == (record["ratings"], ["chat", "code"], "elo")
    assert (rated.boards["chat"].clustering.roles, rated.clustering.recognized) == (("prompt",), True)
    for edit in ({"order": record["order"][::-1]}, {"n": "many"}):
        (tmp_path / "edited.json").write_text(json.dumps(record | edit))
        with pytest.raises(mallows.InputError, match="is damaged"):
            mallows.load(tmp_path / "edited.json")


@pytest.fixture
def long_log(tmp_path):
    """Past the head on which a layout is judged, so that it can be read in chunks."""
    header, *lines = VOTES.read_text().splitlines(keepends=True)
    (tmp_path / "long.csv").write_text(header + "".join(lines) * 16)
    return str(tmp_path / "long.csv")


@pytest.mark.parametrize("flags", [(), ("--control", "side,length", "--by", "category"), ("--cluster", "none")])
def test_chunks_keep_the_columns_that_ratings_use(cli, monkeypatch, long_log, flags):
    whole = cli("rate", long_log, *flags, "--json").json
    monkeypatch.setattr(files, "SMALL", 100)
    chunked = cli("rate", long_log, *flags, "--json").json
    assert (chunked["se"], chunked["by"]) == (pytest.approx(whole["se"]), whole["by"])


def test_a_log_that_needs_no_column_is_counted_up_as_it_is_read(monkeypatch, long_log):
    monkeypatch.setattr(files, "SMALL", 100)
    log = read_for_ratings([long_log] * 5, {"cluster": "none"}, [], None)
    assert (log.n, len(log) < 12 * 6**2) == (120_000, True)


def test_a_dask_cluster_gives_the_same_board(cli, monkeypatch, long_log):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(files, "SMALL", 100)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", **local
    ) as cluster:
        log = read_for_ratings([long_log], {"cluster": None}, ["length"], cluster)
    rated = mallows.rate(log, control="length")
    assert rated.se == pytest.approx(cli("rate", long_log, "--control", "length", "--json").json["se"])
    assert (rated.clustering.sizes, set(log.columns)) == ((150,), {"prompt", "length_a", "length_b"})
