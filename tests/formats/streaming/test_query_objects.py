import json
import shlex

import pytest

from mallows.formats.streaming import query_files

TEN = [f"d{at}" for at in range(10)]
TOP_REVERSED = TEN[2::-1] + TEN[3:]


def scored(items):
    return [[item, 9.5 - at] for at, item in enumerate(items)]


def lines(fields):
    return lambda lists: "".join(json.dumps({"query": query, **fields(own)}) + "\n" for query, own in lists.items())


def objects(items):
    return [{"title": "t", "_id": item, "_score": score} for item, score in scored(items)]


FORMS = {
    "objects": lines(lambda own: {"tags": ["x", "y"], "took": {"ms": 3}, "results": objects(own)}),
    "nested": lines(lambda own: {"hits": {"total": {"value": 9}, "hits": objects(own)}}),
    "ids": lines(lambda own: {"found": [{"article_id": item} for item in own]}),
    "ranks": lines(lambda own: {"found": [{"doc": item, "rank": own.index(item)} for item in sorted(own)]}),
    "distances": lines(lambda own: {"matches": [{"id": item, "distance": -x} for item, x in scored(own)]}),
    "pairs": lines(lambda own: {"results": scored(own)}),
    "mapping": lines(lambda own: {"results": dict(sorted(scored(own)))}),
    "mapping of ranks": lines(lambda own: {"ranks": {item: own.index(item) + 1 for item in sorted(own)}}),
    "keyed scores": lambda lists: json.dumps({query: dict(scored(own)) for query, own in lists.items()}, indent=1),
    "a key a line": lambda lists: "".join(json.dumps({query: scored(own)}) + "\n" for query, own in lists.items()),
    "id is a place": lines(lambda own: {"results": [{"id": at, "article_id": item} for at, item in enumerate(own)]}),
    "text beside timings": lines(lambda own: {"ranking": " > ".join(own), "took": {"db": 5, "all": 3}}),
    "wrapped": lambda lists: json.dumps({"v": 1, "queries": [{"id": q, "results": own} for q, own in lists.items()]}),
    "keyed lists": json.dumps,
    "plain beside objects": lines(lambda own: {"results": own, "experiments": [{"id": "e1"}], "took": {"ms": 3}}),
}


@pytest.fixture
def gate(cli, tmp_path):
    def run(spell, *flags, new=TOP_REVERSED):
        (tmp_path / "new.json").write_text(spell({f"q{at}": new if at else [] for at in range(50)}))
        (tmp_path / "old.json").write_text(spell({f"q{at}": TEN for at in range(50)}))
        return cli("gate", tmp_path / "new.json", tmp_path / "old.json", "--json", *flags)

    return run


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("large", [0, 2**22])
def test_each_form_gives_the_similarity_of_the_plain_lists(gate, monkeypatch, form, large):
    monkeypatch.setattr(query_files, "_LARGE", large)
    found = gate(FORMS[form]).json
    assert (found["similarity"], found["empty"], found["doubts"]) == (pytest.approx(0.855 * 49 / 50), 1, [])


def test_an_order_against_the_scores_gets_a_caution_whose_command_sorts(cli, gate):
    found = gate(lines(lambda own: {"results": sorted(objects(own), key=lambda one: one["_id"])})).json
    (doubt,) = found["doubts"]
    assert (found["similarity"], doubt["sentence"][:14]) == (pytest.approx(49 / 50), "In 49 queries ")
    assert cli(*shlex.split(doubt["command"])[1:]).json["similarity"] == pytest.approx(0.855 * 49 / 50)


@pytest.mark.parametrize(
    ("fields", "message", "remedy"),
    [
        (lambda own: {"results": {item: -x for item, x in scored(own)}}, "--best", ("--best", "low")),
        (lambda own: {"shown": objects(own), "pool": objects(TEN)}, "--columns", ("--columns", "shown")),
        (lambda own: {"ids": own, "docs": {"n": 3}}, "--columns", ("--columns", "ids")),
    ],
)
def test_what_is_unclear_is_refused_with_a_remedy_that_works(gate, fields, message, remedy):
    refused = gate(lines(fields))
    assert (refused.code, message in refused.err) == (2, True)
    assert gate(lines(fields), *remedy).json["similarity"] == pytest.approx(0.855 * 49 / 50)


def test_a_result_without_an_id_is_refused(gate):
    assert "record 2 has" in gate(FORMS["objects"], new=["d0", None]).err
    assert "Call that one 'doc_id'" in gate(lines(lambda own: {"results": [{"text": item} for item in own]})).err
