import json
import shlex

import numpy as np
import pytest
from support import shared

import mallows
from mallows.formats.options import ReadOptions
from mallows.formats.streaming import query_files

TEN = [f"d{at}" for at in range(10)]


def tall(row):
    return lambda query, items: "".join(row(query, item, at) for at, item in enumerate(items, 1))


FORMS = {
    "run": ("", tall(lambda query, item, at: f"q{query} Q0 {item} {at} {-at} name\n")),
    "csv": ("market,query,doc,rank\n", tall(lambda query, item, at: f"m{query % 2},q{query},{item},{at}\r\n")),
    "tsv": ("query\tdoc\tscore\n", tall(lambda query, item, at: f'"q{query}"\t{item} \t{1 / (1 + at // 2)}\n')),
    "jsonl": (
        "",
        lambda query, items: json.dumps({"market": f"m{query % 2}", "qid": f"q{query}", "hits": items}) + "\n",
    ),
    "json": ("", lambda query, items: json.dumps(items) + "\n"),
}


@pytest.fixture
def log(tmp_path):
    def write(name, lists):
        header, spell = FORMS[name.rpartition(".")[2]]
        (tmp_path / name).write_bytes((header + "".join(spell(*pair) for pair in enumerate(lists))).encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("form", FORMS)
def test_the_exit_code_is_the_gate(cli, log, form):
    old = log(f"old.{form}", [TEN] * 100)
    fine = cli("gate", log(f"fine.{form}", [TEN[:7] + TEN[:6:-1]] * 100), old)
    assert (fine.code, fine.out[:7]) == (0, "Passed:")
    down = cli("gate", log(f"down.{form}", [[]] * 90 + [TEN] * 10), old, "--json")
    assert (down.code, down.json["passed"], down.json["similarity"]) == (1, False, pytest.approx(0.1))


def test_a_system_that_returns_nothing_at_all_fails(cli, log):
    run = cli("gate", log("new.jsonl", [[]] * 50), log("old.jsonl", [TEN] * 50))
    assert (run.code, "no results for 50 of 50 queries (50 empty)" in run.out) == (1, True)


def test_the_old_flags_count_a_missing_query_as_no_overlap(cli, log):
    flags = ("--top", 10, "--phi", 0.3, "--min-overlap", 0.9, "--fail-on-reject")
    run = cli("test", log("new.run", [TEN] * 10), "--reference", log("old.run", [TEN] * 100), *flags)
    assert (run.code, "10.00%" in run.out) == (1, True)


def test_like_takes_several_files_after_the_two(cli, log):
    old, swapped = log("old.run", [TEN] * 100), log("swapped.run", [TEN[1::-1] + TEN[2:]] * 100)
    assert cli("gate", swapped, old).code == 1
    assert "its own limit" in cli("gate", swapped, old, "--like", old, swapped).err
    earlier = log("earlier.run", [TEN[1::-1] + TEN[2:]] * 100)
    for like in (("--like", old, earlier), ("--like", old, "--like", earlier)):
        run = cli("gate", swapped, old, *like, "--json")
        assert (run.code, len(run.json["like"])) == (0, 2)
    third = log("third.run", [TEN])
    assert "before --like" in cli("gate", "--like", third, swapped, swapped, old).err
    assert "is a third" in cli("gate", swapped, old, third).err
    assert "would be lost" in cli("gate", swapped, old, "--markdown", old).err


@pytest.mark.parametrize("by", [(), ("--by", "market")])
def test_the_plot_and_a_summary_in_which_users_text_stays_text(cli, log, tmp_path, by):
    parser = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")
    odd = ["<img src=x>", "a|b", "`[c](d)`", "@team **e**", "f\\|g"]
    new, old = log("<b>_new_.jsonl", [odd + TEN[:5]] * 61), log("old.jsonl", [TEN] * 60)
    for path in (new, old):
        path.write_text(path.read_text().replace('"m1"', '"[x](y) it\'s <i>"'))
    run = cli(
        "gate", new, old, *by, "--question", "hits", "--markdown", tmp_path / "a.md", "--plot", tmp_path / "a.svg"
    )
    assert (run.code, (tmp_path / "a.svg").exists()) == (1, True)
    spans = [span for token in parser.parse((tmp_path / "a.md").read_text()) for span in token.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline", "strong_open", "strong_close"}
    assert set(odd) <= {span.content.replace("\u200b", "") for span in spans if span.type == "code_inline"}


@pytest.mark.parametrize(("first", "code"), [("", 2), ("N/A", 2), ("BLANKED", 1)])
def test_a_blank_first_result_does_not_pass(cli, tmp_path, first, code):
    for name, items in (("old.csv", "a,b,c,"), ("new.csv", f"{first},a,b,c")):
        rows = "".join(f"q{query},{items if query % 2 else 'a,b,c,d'}\n" for query in range(100))
        (tmp_path / name).write_text("query,rank1,rank2,rank3,rank4\n" + rows)
    assert cli("gate", tmp_path / "new.csv", tmp_path / "old.csv").code == code


def test_repeats_that_were_dropped_reach_the_summary(cli, log):
    new, old = log("new.run", [TEN[:1] + TEN] * 50), log("old.run", [TEN] * 50)
    assert "**Caution:** Repaired 50 rows" in cli("gate", new, old, "--repeats", "first", "--markdown", "-").out


def test_real_runs(cli):
    one, other = (shared(f"data/trec/robust03_input.{name}.gz") for name in ("NLPR03vb10", "humR03dc"))
    assert cli("gate", one, one).code == 0
    run = cli("gate", one, other, "--json")
    assert (run.code, run.json["verdict"]) == (1, "changed")
    assert run.json["similarity"] == mallows.gate(mallows.read(one), mallows.read(other)).similarity


@pytest.fixture
def in_blocks(monkeypatch):
    def switch():
        for name, size in (("_LARGE", 0), ("_HEAD", 2000), ("_BLOCK", 300), ("_LISTS_AT_ONCE", 7)):
            monkeypatch.setattr(query_files, name, size)

    return switch


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_reading_in_blocks_gives_what_read_gives(cli, log, in_blocks, monkeypatch, form, is_shuffled):
    rng = np.random.default_rng(0)
    lists = [[f"d{at}" for at in rng.permutation(15)[: rng.integers(12)]] for _ in range(120)]
    paths = log(f"new.{form}", lists[:60]), log(f"old.{form}", lists[60:])
    if is_shuffled:
        for path in paths:
            lines = path.read_bytes().splitlines(keepends=True)
            path.write_bytes(b"".join([lines[0], *rng.permutation(np.array(lines[1:], object))]))
    flags = ("--json", "--top", 8, *(("--by", "market") if form in ("csv", "jsonl") else ()))
    expected = cli("gate", *paths, *flags).json
    in_blocks()
    monkeypatch.setattr(query_files, "load", None)
    assert cli("gate", *paths, *flags).json | {"notes": 0} == expected | {"notes": 0}


@pytest.mark.parametrize(
    ("form", "line", "message"),
    [
        ("run", "q1 Q0 d1 1 -1\n", "line 601"),
        ("run", "q1 Q0 d1 1 -1 name\n", "repeats 'd1'"),
        ("csv", "m1,q1,z,high\n", "row 602"),
        ("csv", "m1,q1,z,0\n", "--zero"),
        ("jsonl", '{"qid": "q99", "hits": ["a"\n', "line 61 is not JSON"),
    ],
)
def test_a_fault_in_a_late_block_is_named_as_read_names_it(log, in_blocks, form, line, message):
    path = log(f"new.{form}", [TEN] * 60)
    path.write_bytes(path.read_bytes() + line.encode())
    in_blocks()
    with pytest.raises(mallows.InputError, match=message):
        query_files.read_query_lists(str(path), ReadOptions())


@pytest.mark.parametrize("is_large", [False, True])
def test_ranks_that_contradict_the_scores_get_a_caution_whose_command_reads_them(cli, tmp_path, in_blocks, is_large):
    def run(name, reversed_from):
        lines = [
            f"q{query} Q0 d{at} {3 - at if query >= reversed_from and at < 3 else at + 1} {-min(at, 8)} name\n"
            for query in range(100)
            for at in range(10)
        ]
        (tmp_path / name).write_text("".join(lines))
        return tmp_path / name

    if is_large:
        in_blocks()
    found = cli("gate", run("new.run", 20), run("old.run", 100), "--json").json
    (doubt,) = found["doubts"]
    assert (found["similarity"], doubt["sentence"][:14]) == (pytest.approx(1), "In 80 queries ")
    assert sum("equal scores in 100 queries" in note for note in found["notes"]) >= 1
    by_rank = cli(*shlex.split(doubt["command"])[1:]).json
    assert (by_rank["similarity"], by_rank["doubts"]) == (pytest.approx(0.2 + 0.8 * 0.855), [])


def test_a_margin_claims_nothing_of_an_item_that_one_side_has_lost(cli, log):
    run = cli("compare", log("a.json", [TEN[:4]] * 200), log("b.json", [TEN[:3]] * 200), "--margin", 0.5)
    assert run.out.startswith("Among only the 3 items compared: with 95% confidence")
