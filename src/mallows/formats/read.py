"""`read`: rankings from a file as it was downloaded, or from a data frame."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mallows.base.types import Unranked
from mallows.formats.finishing import finished
from mallows.formats.layouts.abif import read_abif
from mallows.formats.layouts.blt import read_blt
from mallows.formats.layouts.preflib import read_preflib
from mallows.formats.options import LAST_BY_DEFAULT, ReadOptions
from mallows.formats.refusal import no_columns
from mallows.formats.sources.decoding import decoded
from mallows.formats.sources.loading import LoadedFile, load
from mallows.formats.sources.opening import is_folder
from mallows.formats.sources.sniffing import container_of, sniff
from mallows.formats.sources.unsupported import refuse_unsupported_bytes
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import reading_details, source_of

# The kinds of text that are no tables.
_BALLOT_READERS = {"preflib": read_preflib, "blt": read_blt, "abif": read_abif}


def read(
    source: Any,
    *,
    layout: str | None = None,
    question: str | None = None,
    unranked: Unranked = LAST_BY_DEFAULT,
    columns: str | Sequence[str] | None = None,
    keep: str | Sequence[str] | None = None,
    count: str | None = None,
    weight: str | None = None,
    cluster: str | Sequence[str] | None = None,
    strata: str | None = None,
    where: str | Sequence[str] | None = None,
    rename: Mapping[Any, Any] | str | os.PathLike[str] | None = None,
    best: str | None = None,
    zero: str | None = None,
    separator: str | None = None,
    picks: str | None = None,
    shown: str | None = None,
    screens: int | None = None,
    repeats: str | None = None,
    overvotes: str | None = None,
    verdicts: str | Mapping[Any, Any] | None = None,
    both_orders: str | None = None,
    ties: str | None = None,
    spelling: str | None = None,
    missing: str | Sequence[str] | None = None,
    empty: str | None = None,
    sheet: str | None = None,
    skip_rows: int | None = None,
    header_rows: int | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Rankings | Comparisons:
    r"""Read rankings, or a log of pairwise judgments, and work out how they are laid out.

    Each keyword overrides a guess. The result's ``notes`` say which guesses were made, and count the rows that were
    skipped or repaired.

    Parameters
    ----------
    source : path, "-", open file or data frame
        PrefLib, BLT, ABIF, CSV, TSV, a workbook, SPSS, Stata, Parquet, Arrow, JSON Lines or a TREC run, compressed
        or not; a folder of Parquet files; or a pandas, Polars or Arrow frame. ``"-"`` is standard input.
    layout : {"ranks", "orders", "scores", "lists", "long", "transposed", "pairs", "wins", "preflib", …}, optional
        A column for each item holding its rank; a column for each place holding an item; a column for each item
        holding a score; a whole ranking in one cell; a row for each person and item; a row for each item and
        a column for each person; pairwise judgments; or a matrix of wins. Also ``"slots"``, for items
        named in slots with a rank for each; ``"best-worst"``, ``"best-worst-grid"`` and ``"best-worst-long"``, for
        MaxDiff and tricot screens; and ``"chosen"``, for screens with only a best. ``"preflib"``, ``"blt"``,
        ``"abif"`` and ``"trec"`` name formats.
    question : str, optional
        Which of several ranking questions: its number, or a part of its name.
    unranked : {"last", "absent"}
        Whether the items that a ranking leaves out are tied last, or were not judged. By default they are last, except
        where the layout shows that they were not judged: best-worst screens, slots, and missing scores.
    columns : sequence of str, optional
        The columns that hold the rankings, by name or number from 1, with ``"first:last"`` for a range. For a long
        table: who, item, rank or score. For pairs: winner, loser; or left, right, verdict. For slots: the items, then
        their ranks. For screens: the items shown, the best, the worst.
    keep : sequence of str, optional
        Columns that are no part of the rankings, whatever they look like. They are kept in the result's ``columns``.
    count : str, optional
        The column that counts the people who gave each row, or ``"none"``.
    weight : str, optional
        The column of sampling weights: how much of a population each person stands for. Their scale does not matter.
    cluster : str or sequence of str, optional
        One or two columns whose rows are not independent, such as a village, a respondent, a prompt or a judge.
    strata : str, optional
        The column of the strata within which the sample was drawn. Each of these three may be ``"none"``, to leave
        out what a file from `write` declares.
    where : str or sequence of str, optional
        Which rows to use, such as ``"age >= 30 and region in (North, South)"``. Nothing in it is run as code.
    rename : mapping or path, optional
        New names for items. A file holds lines of an old name and a new one, or a JSON object.
    best : {"low", "high"}, optional
        Which end of the numbers is best. By default, low ranks and high scores.
    zero : {"first", "missing"}, optional
        What a rank of 0 means.
    separator : {">", ";", ",", "|", "space", "none"}, optional
        What stands between the entries of a ranking in one cell. ``"none"`` is for ``1423`` and ``BCAD``.
    picks : {"name", "position"}, optional
        Whether the best and the worst of a screen name their items, or give their positions, such as 2 or B.
    shown : {"all", "marked"}, optional
        In a best-worst grid, whether every item was shown or only those whose cells are not blank.
    screens : int, optional
        How many best-worst screens each row holds. `columns` then names those of each screen in turn.
    repeats : {"first", "refuse"}, optional
        Whether an item that a row ranks twice keeps its best place, as it does by default on ballots.
    overvotes : {"stop", "skip", "tie"}, optional
        Whether an overvote ends a ballot, which is the default, or is passed over; or whether the candidates that it
        lists are tied.
    verdicts : str or mapping, optional
        What the verdicts of a log mean: codes, as in ``"0=first,1=tie,2=second"``; a scale from a win for the first
        item to one for the second, as in ``"1..2"``; ``"winner"`` or ``"loser"`` for the item that a cell names; or
        ``"marks"``, ``"higher"`` or ``"lower"`` where each item has a column.
    both_orders : {"by-item", "by-position"}, optional
        That each row has a second verdict, given with the sides swapped, and whether its "first" is the same item as
        before, or the one that was then shown first.
    ties : {"keep", "trec_eval"}, optional
        Whether documents of equal score in a TREC run are tied, which is the default, or in trec_eval's order.
    spelling : {"merge", "exact"}, optional
        Whether names that differ only in letter case or spaces are one. By default they are, unless rankings hold both.
    missing : sequence of str, optional
        The cells that stand for no answer, such as ``"99"``.
    empty : {"skip", "keep"}, optional
        Whether a row of a table or a log that ranks nothing, such as ``[]``, is skipped, which is the default. Keep
        such rows for `gate` and `Monitor`, to which they are evidence.
    sheet : str, optional
        A workbook's sheet, by name or number from 1.
    skip_rows, header_rows : int, optional
        How many rows lie above the header, and how many make it up.
    delimiter, encoding : str, optional
        Of a text file.

    Returns
    -------
    Rankings or Comparisons
        `Comparisons` for a log of pairwise judgments.

    Raises
    ------
    InputError
        If the source cannot be read, or can be read in two ways. The message names the place and the remedy.

    Notes
    -----
    The kind of file is told from its content. The layout is judged from the headings and the first 20,000 rows, and
    then every row is checked against it. Columns that hold neither rankings nor counts, such as a survey's region or
    a log's prompt and judge, are kept as text in the result's ``columns``.

    Examples
    --------
    A simulated survey, with a column for each dessert:

    >>> import mallows
    >>> data = mallows.read("examples/desserts.csv")
    >>> data.reading.layout, list(data.columns)
    ('ranks', ['respondent', 'segment'])
    >>> data.to_orders()[0][:3]
    ['Apple pie', 'Sorbet', 'Tiramisu']

    A log of pairwise judgments:

    >>> import io
    >>> log = mallows.read(io.StringIO("judge,winner,loser\nAda,tea,milk\nBo,milk,juice\n"))
    >>> log, log.columns["judge"].tolist()
    (Comparisons: 2 judgments of 3 items, ['Ada', 'Bo'])
    """
    options = ReadOptions(**{name: value for name, value in locals().items() if name != "source"})
    return finished(read_part(source, options), options)


def read_part(source: Any, options: ReadOptions) -> Rankings | Comparisons:
    """As `read`, but not `finished`, since more of the sample may lie in other files."""
    data = _read_source(source, options)
    has_columns = reading_details(data.reading).roles
    if not has_columns and (options.weight or options.cluster or options.strata or options.where):
        raise no_columns(source_of(data))
    return data


def _read_source(source: Any, options: ReadOptions) -> Rankings | Comparisons:
    if is_folder(source):
        from mallows.formats.tabular import read_folder

        return read_folder(os.fsdecode(source), options)
    if isinstance(source, str | os.PathLike) or callable(getattr(type(source), "read", None)):
        return read_loaded(load(source), options)
    from mallows.formats.tabular import read_frame

    return read_frame(source, options)


def read_loaded(file: LoadedFile, options: ReadOptions) -> Rankings | Comparisons:
    """As `read_part`, for a file that is in memory."""
    # The code for tables is imported where it is needed, since PrefLib needs none of it.
    if (container := container_of(file.content, file.suffix)) != "text":
        from mallows.formats.tabular import read_binary

        return read_binary(file, container, options)
    refuse_unsupported_bytes(file.content, file.name)
    text, remarks = decoded(file.content, file.name, options.encoding)
    kind, options = sniff(text, file.name, file.suffix, options)
    if kind in _BALLOT_READERS:
        return _BALLOT_READERS[kind](text, file.name, options, remarks)
    from mallows.formats.tabular import read_text_table

    return read_text_table(text, remarks, file.name, options)
