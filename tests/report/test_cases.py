"""The right results for the simulated inputs in ``cases/``."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from picture_support import Markup, blank_axes, row_names
from support import shared

import mallows
from mallows.base.phrases import isolated, spell_share
from mallows.rankings.reading import reading_details
from mallows.report.page.analyses import analyse
from mallows.report.plots.lettering import shortened

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)


def paragraphs(cli, name, *flags):
    return cli("fit", CASES / name, *flags).out.split("\n\n")


def advised(cli, text):
    """What the command in a caution prints."""
    return cli(*shlex.split(re.search("Run: mallows (.*)", text)[1])).out


@pytest.mark.parametrize("method", ["kemeny", "average"])
def test_nobody_is_first_in_a_cycle(cli, method, no_pictures, tmp_path):
    report = cli("report", CASES / "cycle.csv", "--method", method, "--omit", "clusters,model", "-o", tmp_path / "a")
    for text in (paragraphs(cli, "cycle.csv", "--method", method)[0], report.out):
        assert text.startswith("With 95% confidence, no item is first")
        assert all(
            majority in text
            for majority in ("'Ada' beats 'Bo' by 6,500", "'Bo' beats 'Cy' by 7,500", "'Cy' beats 'Ada' by 6,000")
        )
    found = cli("fit", CASES / "cycle.csv", "--method", method, "--json").json["consensus"]
    assert [(row["low"], row["high"]) for row in found["places"]] == [(1, 3)] * 3


@pytest.mark.parametrize("method", ["kemeny", "average", "rating"])
def test_a_tie_is_half_a_win(cli, method):
    text = "\n".join(paragraphs(cli, "ties.csv", "--method", method))
    assert "strong > clone > base > weak" in text
    assert "With 95% confidence, 'strong' is first" in text
    assert "equally well" not in text
    assert "Too little" not in text


def test_a_newcomer_is_doubted_in_the_first_lines(cli):
    first, second, *_ = paragraphs(cli, "newcomer.csv")
    assert first.startswith("'top' has the highest rating, but 'newcomer' could be first too.")
    assert second.startswith("Caution: Too little is known of 'newcomer': it has only 3 votes")


def test_a_stray_pair_does_not_hide_the_leader_by_ratings(cli):
    assert paragraphs(cli, "stray_pair_hides_note.csv")[0].startswith("'cedar' has the highest rating in its group")
    found = mallows.consensus(mallows.read(CASES / "stray_pair_hides_note.csv"))
    assert "put 'cedar' first in its group" in found.doubts[0]


def test_the_reading_of_unranked_items_is_doubted_first(cli):
    caution, *rest = paragraphs(cli, "listwise.jsonl")
    assert caution.startswith("Caution: The answer depends on what an unranked item means")
    assert "95% confidence" not in " ".join(rest)
    assert "best first, is m0 > " in advised(cli, caution)
    assert cli("fit", CASES / "listwise.jsonl", "--unranked", "last", "--json").json["doubts"] == []


def test_a_cut_is_known_to_leave_items_last():
    assert reading_details(mallows.read(CASES / "camps.csv").reading).is_unranked_guessed
    assert not reading_details(mallows.read(CASES / "camps.csv").top(2).reading).is_unranked_guessed
    assert mallows.consensus(mallows.read(CASES / "listwise.jsonl").top(3)).doubts[0].kind == "unranked"


def test_the_command_on_a_page_works_beside_the_data(cli, tmp_path, monkeypatch, no_pictures):
    (folder := tmp_path / "it's private").mkdir()
    data = shutil.copy(CASES / "listwise.jsonl", folder)
    run = cli("report", data, f"--output={folder / 'a.html'}", "--omit", "clusters,model,methods,reading", "--json")
    assert (list(run.json["findings"]), run.json["doubts"][0]["kind"]) == (["consensus", "agreement"], "unranked")
    text = Markup((folder / "a.html").read_text()).text
    assert not any(part in text for part in ("private", "Methods", "How the file was read"))
    assert text.index("Caution") < text.index("In this data")
    monkeypatch.chdir(folder)
    assert cli(*shlex.split(re.search("mallows (report.*)", text)[1])).json["doubts"] == []
    assert "Choose 'agreement'" in cli("report", data, "-o", "a.html", "--omit", "modle").err


def test_camps_are_not_a_want_of_data(cli, tmp_path, no_pictures):
    cli("report", CASES / "camps.csv", "-o", tmp_path / "a.html", "--omit", "clusters")
    for text in (" ".join(paragraphs(cli, "camps.csv")), Markup((tmp_path / "a.html").read_text()).text):
        assert "more data would not remove it" in text
        assert re.search("none of them put '?Cherry'? first", text)
        assert not re.search("comes first|too little data|take more data|fair summary", text)


def test_a_squeezed_centre_is_shown_under_both_rules(cli):
    first, second, *_ = paragraphs(cli, "squeeze.csv")
    assert "'Centre' is first: it beats every other item head to head" in first
    assert "an instant runoff elects 'Left'" in second


@pytest.mark.filterwarnings("ignore:No installed font")
def test_long_names_keep_the_words_that_differ():
    found = mallows.consensus(mallows.read(CASES / "long_names.csv"))
    names = row_names(mallows.plot.consensus(found, ax=blank_axes()))
    assert names[:3] == ["…primary schools…", "…public libraries…", "…road repairs…"]
    twins = ["a" + " " * gap + "long enough to be wrapped" for gap in (1, 2, 3)] + ["x\x1b", "x\\x1b"]
    assert shortened(twins, 12, 2) == shortened(twins[::-1], 12, 2)[::-1]


def test_right_to_left_names_are_isolated_everywhere(cli, no_pictures):
    source = cli("report", CASES / "right_to_left.csv", "-o", "-").out
    items = set(mallows.read(CASES / "right_to_left.csv").items)
    assert set(re.findall("<bdi[^>]*>(.*?)</bdi>", source)) >= items - {"Nokia 3310"}
    assert not re.search("[א-ת]", re.sub("<bdi.*?</bdi>", "", source))
    assert (
        isolated("is אב 15 > גד S24. 'הו 8' wins")
        == "is \u2068אב 15\u2069 > \u2068גד S24\u2069. '\u2068הו 8\u2069' wins"
    )


def test_past_200_items_the_check_is_of_the_order_shown():
    data = mallows.Mallows(range(210), 0.7).sample(9, rng=0)
    found = analyse(data, None, 5, 0)
    assert found.check.model == found.fit.model
    assert found.fit.model.center != mallows.consensus(data, method="average").order


def test_a_share_names_its_base(cli):
    notes = cli("fit", shared("data/preflib/00001-00000002.soi")).out
    assert "86% of the 12,815 rankings that order the pair (of 29,988 in all)" in notes
    assert list(map(spell_share, (134 / 29988, 0, 0.5, 0.503, 0.9999, 0.37))) == [
        "0.4%",
        "0%",
        "50%",
        "50.3%",
        "99.99%",
        "37%",
    ]
