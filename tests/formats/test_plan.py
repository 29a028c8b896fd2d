import pickle
from collections import Counter

import pytest

from mallows.formats.layouts.detect import detect
from mallows.formats.options import ReadOptions
from mallows.formats.tables.delimited import delimited_table
from mallows.formats.tables.header import split_header
from mallows.rankings.reading import reading_details


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,n\n1,2,0,4\n,,,1\n3,1,2,5\n0,1,0,6\n1,3,0,1\n",
        "Choice 1,Choice 2\nTea,Milk\n,Tea\nundervote,\nTEA,Juice\nTea,Tea\n",
        "id,view\n1,a > b\n2,\n3,c = B > a\n4,b > a\n",
    ],
)
def test_a_plan_reads_the_parts_as_it_reads_the_whole(reader, text):
    options = ReadOptions(unranked="absent")
    table = split_header(delimited_table(text, "file", options), options)
    plan = pickle.loads(pickle.dumps(detect(table, options)))
    whole, parts = plan.apply(table), [plan.apply(table.take(slice(row, row + 1))) for row in range(len(table))]
    assert [order for part in parts if len(part) for order in reader.spell(part)] == reader.spell(whole)
    assert sum(part.n for part in parts) == whole.n
    for tally in ("skipped", "repaired"):
        assert sum((Counter(getattr(part.reading, tally)) for part in parts), Counter()) == getattr(
            whole.reading, tally
        )


def test_a_reserved_column_is_no_item_and_no_count(reader):
    text = "a,b,c,w,n\n1,2,3,4,7\n2,1,3,4,8\n3,1,2,4,9\n"
    for flags in ({}, {"columns": "a:n"}, {"layout": "scores"}):
        data = reader(text, keep="w,n", **flags)
        assert (data.items, data.n, list(data.columns)) == (("a", "b", "c"), 3, ["w", "n"])
        assert reading_details(data.reading).roles[3] == ("w", "kept aside by --keep")
