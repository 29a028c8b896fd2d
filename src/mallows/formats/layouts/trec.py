"""TREC runs: lines of ``query Q0 document rank score run``."""

from dataclasses import dataclass, replace

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.base.shell import rerun
from mallows.base.types import FloatArray, IntArray
from mallows.formats.layouts.layout import ParsedRows
from mallows.formats.layouts.long import LongRows
from mallows.formats.options import ReadOptions, listed
from mallows.formats.sources.sniffing import TREC_COMMENT
from mallows.formats.tables.cells import parse_number
from mallows.formats.tables.table import Heading, Table
from mallows.rankings.rows import NO_TIES

_FIELDS = ("query", "iteration", "document", "rank", "score", "run")
RANK_FIELD, SCORE_FIELD = _FIELDS.index("rank"), _FIELDS.index("score")


def trec_table(text: str, source: str) -> Table:
    """The lines of a run, split at any white space. As in trec_eval, any fields after the sixth are ignored."""
    grid = Table.from_rows(
        source, ([] if TREC_COMMENT.match(line) else line.split()[: len(_FIELDS)] for line in text.split("\n"))
    )
    assert grid.widths is not None
    table = replace(grid, unit="line").take(grid.widths > 0)
    if len(wrong := np.flatnonzero(table.widths != len(_FIELDS))) or not len(table):
        raise InputError(
            f"{table.where(wrong[0]) if len(wrong) else source} does not have the six fields of a TREC run. Write each "
            "line as: query Q0 document rank score run."
        )
    return table


def is_delimited_run(table: Table) -> bool:
    """Whether a table is a run that was saved as CSV, or loaded into a frame, without names for its fields."""
    is_nameless = all(heading.name.isdigit() for heading in table.headings)
    return table.width >= len(_FIELDS) and is_nameless and set(table.texts(1)) == {"Q0"}


@dataclass(frozen=True, kw_only=True)
class TrecRows(LongRows):
    """A long table whose six columns are known by their places."""

    breaks_ties: bool = False

    def parse(self, table: Table) -> ParsedRows:
        if table.width < len(_FIELDS):
            raise InputError(f"{table.source} has {table.width:,} columns. A TREC run has six: {', '.join(_FIELDS)}.")
        named = replace(table, codes=table.codes[:, : len(_FIELDS)], headings=tuple(map(Heading, _FIELDS)), origin="")
        parsed = super().parse(named)
        rows = parsed.rows
        if self.value == SCORE_FIELD and (queries := self._contradicted(named, parsed)):
            parsed = replace(parsed, remarks=(contradiction_doubt(queries, table.source),))
        if not len(rows.tied):
            return parsed
        if self.breaks_ties:
            # trec_eval compares the bytes of the names, and puts the greater first.
            names = [str(item).encode(errors="surrogatepass") for item in parsed.items]
            place = np.argsort(sorted(range(len(names)), key=names.__getitem__, reverse=True))
            return replace(parsed, rows=replace(rows.with_sorted_ties(place), tied=NO_TIES))
        return replace(parsed, remarks=(*parsed.remarks, tie_remark(len(np.unique(rows.owners[rows.tied])))))

    def _contradicted(self, table: Table, parsed: ParsedRows) -> int:
        assert parsed.owners is not None
        ranks, scores = table.mapped([RANK_FIELD], parse_number, np.float64)[:, 0], self.values(table, parsed.owners)
        used = np.flatnonzero((parsed.owners >= 0) & np.isfinite(ranks) & ~np.isnan(scores))
        return contradicted(parsed.owners[used], -scores[used] if self.is_high_best else scores[used], ranks[used])


def contradicted(queries: IntArray, values: FloatArray, ranks: FloatArray) -> int:
    """In how many queries one document has a lower rank than another, but a higher value. Low values are best."""
    is_rising = (np.diff(values) >= 0) & (np.diff(ranks) >= 0)
    if (np.diff(queries) >= 0).all() and (is_rising | (np.diff(queries) > 0)).all():
        return 0
    order = np.lexsort((ranks, values, queries))
    queries = queries[order]
    return len(np.unique(queries[1:][(np.diff(queries) == 0) & (np.diff(ranks[order]) < 0)]))


def contradiction_doubt(queries: int, source: str) -> Doubt:
    """On a run whose ranks go against its scores in so many queries."""
    sentence = (
        f"In {counted(queries, 'query', 'queries')} of {source} the ranks contradict the scores. The scores decide, as "
        "in trec_eval. If the ranks are the order that users saw, use --columns rank (columns='rank')."
    )
    return Doubt(sentence, "order_against_scores", rerun({"--columns": "rank", "--best": None}))


def tie_remark(queries: int) -> str:
    """On a run that has equal scores in so many queries."""
    return (
        f"Documents have equal scores in {counted(queries, 'query', 'queries')}, and are tied. trec_eval instead "
        "orders them by name, from last to first. For its rule, use --ties trec_eval."
    )


def trec_layout(options: ReadOptions) -> TrecRows:
    """As in trec_eval, the scores decide, unless ``columns=`` names the ranks."""
    value = RANK_FIELD if listed(options.columns) == ["rank"] else SCORE_FIELD
    is_high_best = options.best == "high" if options.best else value == SCORE_FIELD
    end, field = "highest" if is_high_best else "lowest", _FIELDS[value]
    breaks_ties = options.ties == "trec_eval"
    ties = "in reverse order of name, as in trec_eval" if breaks_ties else "tied"
    return TrecRows(
        breaks_ties=breaks_ties,
        name="trec",
        columns=(0, 2, value),
        description=f"a TREC run: a ranking for each query, by {field} with the {end} best and equal {field}s {ties}",
        who=(0,),
        item=2,
        value=value,
        is_score=True,
        is_high_best=is_high_best,
        repeats=options.repeats,
        spelling=options.spelling or "exact",
    )
