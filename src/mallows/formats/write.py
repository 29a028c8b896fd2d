"""`write`: rankings to a file that reads back the same without flags."""

import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import PurePath
from typing import Any

import numpy as np

from mallows.base.atomic import atomic_file
from mallows.base.checks import check_choice
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.terminal import write_standard_output
from mallows.formats.layouts.detect import HEAD_ROWS
from mallows.formats.layouts.orders import is_plain_label
from mallows.formats.layouts.pair_columns import speaks_of_verdict
from mallows.formats.layouts.rank_questions import RANK_OF
from mallows.formats.layouts.spelling import spelling_key
from mallows.formats.options import ReadOptions
from mallows.formats.read import read_part
from mallows.formats.sources.preflib_header import KINDS
from mallows.formats.sources.unpacking import PACKER_BY_SUFFIX, plain_suffix
from mallows.formats.tables.cells import clean, trimmed
from mallows.formats.writers import tables
from mallows.formats.writers.design import check_holds_no_design, only_design, with_design_declared
from mallows.formats.writers.preflib import preflib_text, wider_than_needed
from mallows.formats.writers.topline import write_topline
from mallows.inference.topline.results import Topline
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.observations import Observations, rows_of, with_counts
from mallows.rankings.rankings import Rankings, check_rankings
from mallows.rankings.vote_details import VoteDetails

FORMATS = ("ranks", "orders", "jsonl", "parquet", "preflib", *KINDS, "csv", "tsv")
_BY_SUFFIX = {**{name: name for name in (*KINDS, "jsonl", "parquet", "tsv")}, "ndjson": "jsonl", "json": "jsonl"}
# The most cells that are written and read back as a trial, which keeps that to a fraction of a second.
_TRIAL_CELLS = 400_000
Pieces = Iterable[str | bytes]


def write(
    data: Rankings | Comparisons | Topline, target: str | os.PathLike[str], *, format: str | None = None
) -> tuple[str, ...]:
    """Write rankings or pairwise judgments. A file is replaced whole or not at all.

    Parameters
    ----------
    data : Rankings, Comparisons or the result of `table`
        Its counts and other columns are written too, where the format has room for them. A table is written as
        ``.csv``, ``.tsv`` or a formatted ``.xlsx``, by the ending of `target`.
    target : path or "-"
        ``"-"`` is standard output. A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is compressed.
    format : {"ranks", "orders", "csv", "tsv", "jsonl", "parquet", "preflib", "soc", "soi", "toc", "toi"}, optional
        By default from the extension, or else ``"ranks"``: CSV with a column for each item. ``"orders"`` is CSV with
        a column for each place. ``"csv"`` is ``"ranks"``, and ``"tsv"`` is that with tabs. ``"preflib"`` picks the
        narrowest of its four types. Pairwise judgments are written as CSV, TSV or JSON Lines only.

    Returns
    -------
    tuple of str
        A sentence on anything that the format cannot hold.

    Raises
    ------
    InputError
        If the format cannot hold the data, or its items would not read back. Any file already there is untouched.

    Notes
    -----
    The first rows of a table are read back before it is written, and the plainest form that gives the same data is
    used. So items may be headed ``rank of …``, and a column whose name would mislead `read` gains ``other``.
    A sampling design is declared by headings such as ``design weight: w``, so it reads back too.

    Examples
    --------
    >>> import mallows
    >>> data = mallows.Rankings.from_orders([["tea", "milk", "juice"], ["milk", "juice", "tea"]])
    >>> mallows.write(data, "drinks.csv", format="orders")
    ()
    >>> mallows.read("drinks.csv").to_orders()
    [['tea', 'milk', 'juice'], ['milk', 'juice', 'tea']]
    """
    if isinstance(target, Rankings | Comparisons):
        raise InputError("The arguments are swapped. Give the data first, then the file: write(data, path).")
    if isinstance(data, Topline):
        if format is not None:
            raise InputError("A table's format comes from the ending of the file's name. Leave out format=.")
        return write_topline(data, target)
    name = os.fsdecode(target)
    suffix = plain_suffix(name)[1:]
    if suffix in ("xlsx", "xls", "ods", "sav", "zsav", "dta", "blt", "abif") or name.lower().endswith(".zip"):
        raise InputError(f"Cannot write {name}: that format is only read. Write a .csv file, which spreadsheets open.")
    format = check_choice("format", _BY_SUFFIX.get(suffix, "ranks") if format is None else format, FORMATS)
    format = suffix if format == "preflib" and suffix in KINDS else format
    delimiter = "\t" if "tsv" in (suffix, format) else ","
    data = with_design_declared(data) if isinstance(data, Observations) else data
    if isinstance(data, Comparisons):
        log, pieces = _readable_log(data, format, delimiter)
        _put(pieces, name)
        return tuple(_lost_columns(data, log))
    check_rankings(data, takes_design=True)
    if format == "preflib" or format in KINDS:
        check_holds_no_design(data, format)
        written = replace(data, columns={})
        kind = None if format == "preflib" else format
        _put(preflib_text(data, kind, "" if name == "-" else PurePath(name).name), name)
        return (*wider_than_needed(data, kind), *_losses(data, written, format))
    written, make = _readable(data, format, delimiter)
    _put(make(written), name)
    return tuple(_losses(data, written, format))


def _readable_log(data: Comparisons, format: str, delimiter: str) -> tuple[Comparisons, Pieces]:
    """The log and its text. Columns that would change how it reads back are renamed, or failing that left out."""
    if format not in ("ranks", "csv", "tsv", "jsonl"):
        raise InputError(f"The format {format} holds rankings, not pairwise judgments. Write CSV or JSON Lines.")
    form: Callable[[Comparisons], Pieces]
    form = tables.pairs_jsonl if format == "jsonl" else partial(tables.pairs_csv, delimiter=delimiter)

    def as_read(log: Comparisons) -> object:
        back = _read_back(form(log[:HEAD_ROWS]))
        return back and (back.notes[0], back.items, _canonical(back, np.arange(len(back.items))))

    bare, misleading = only_design(data), filter(speaks_of_verdict, data.columns)
    plain = replace(with_counts(data, np.ones_like(data.counts)), _details=VoteDetails())
    renamed = replace(data, columns=tables.other_columns(plain, misleading))
    expected = as_read(bare) if data.columns else None
    log = next((log for log in (data, renamed) if log.columns and as_read(log) == expected), bare)
    return log, form(log)


def _read_back(pieces: Pieces) -> Rankings | Comparisons | None:
    try:
        return read_part(io.BytesIO(b"".join(_encoded(pieces))), ReadOptions())
    except InputError:
        return None


def _readable(data: Rankings, format: str, delimiter: str) -> tuple[Rankings, Callable[[Rankings], Pieces]]:
    """The plainest form of the table whose first rows read back as they were written."""
    labels, bare = list(map(str, data.items)), only_design(data)
    forms: list[tuple[Rankings, Callable[[Rankings], Pieces]]]
    if format == "jsonl":
        forms = [(part, tables.orders_jsonl) for part in (data, bare)]
    elif format == "orders":
        parts = (data, bare) if all(map(is_plain_label, labels)) else ()
        forms = [(part, partial(tables.orders_csv, delimiter=delimiter)) for part in parts]
    else:
        make = tables.ranks_parquet if format == "parquet" else partial(tables.ranks_csv, delimiter=delimiter)
        plain, declared = (partial(make, header=[start + label for label in labels]) for start in ("", RANK_OF))
        forms = [(data, plain), (data, declared), (bare, declared)]
    for part, form in forms:
        if _reads_back(part, form, is_listed=format in ("orders", "jsonl")):
            return part, form
    if not rows_of(data).lengths.any():
        raise InputError("No row ranks an item, so there is nothing to write.")
    keys = Counter(map(spelling_key, labels))
    odd = [label for label in labels if keys[spelling_key(label)] > 1 or not is_plain_label(label)] or labels
    remedy = "Write CSV of ranks instead" if format in ("orders", "jsonl") else "Rename them"
    raise InputError(f"Items such as {listing(odd, most=3)} would not read back from this format. {remedy}.")


def _reads_back(data: Rankings, form: Callable[[Rankings], Pieces], is_listed: bool) -> bool:
    rows = rows_of(data)
    width = int(rows.lengths.max()) + 1 if is_listed else rows.size
    trial = data[np.flatnonzero(rows.lengths)[: min(HEAD_ROWS, 1 + _TRIAL_CELLS // width)]]
    if not len(trial):
        return False
    if not trial.n:
        trial = with_counts(trial, trial.counts + 2)
    if not isinstance(back := _read_back(form(trial)), Rankings):
        return False
    numbers = {clean(str(item)): at for at, item in enumerate(data.items)}
    numbers |= {trimmed(str(item)): at for at, item in enumerate(data.items)}
    places = np.array([numbers.get(str(item), -1) for item in back.items])
    if (places < 0).any() or not (is_listed or len(places) == rows.size):
        return False
    return _canonical(back, places) == _canonical(trial, np.arange(rows.size))


def _canonical(data: Observations, numbers: Any) -> tuple[bytes, ...]:
    rows = rows_of(data).with_sorted_ties(numbers)
    return tuple(part.tobytes() for part in (numbers[rows.entries], rows.tie_flags(), rows.offsets, rows.counts))


def _losses(data: Rankings, written: Rankings, format: str) -> Iterator[str]:
    rows = rows_of(data)
    if rows.is_partial and not rows.rest_last:
        yield "The file cannot say that unranked items were not judged. Read it with --unranked absent."
    yield from _lost_columns(data, written)
    if format in ("orders", "jsonl"):
        unlisted = np.flatnonzero(np.bincount(rows.entries, minlength=rows.size) == 0)
        if len(unlisted):
            yield f"No row ranks {listing(data.items[at] for at in unlisted)}, so the file does not mention that."
    if blank := int((rows.lengths == 0).sum()):
        yield f"Reading the file will skip the {counted(blank, 'row')} in which no item is ranked."


def _lost_columns(data: Observations, written: Observations) -> Iterator[str]:
    if len(written.columns) < len(data.columns):
        names = listing(name[:40] for name in data.columns)
        yield f"Left out the {counted(len(data.columns), 'other column')} ({names})."


def _encoded(pieces: Pieces) -> Iterator[bytes]:
    return (piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece for piece in pieces)


def _put(pieces: Pieces, name: str) -> None:
    if name == "-":
        write_standard_output(_encoded(pieces))
        return
    packer = PACKER_BY_SUFFIX.get(PurePath(name).suffix.lower())
    with atomic_file(name) as file, import_module(packer).open(file, "wb") if packer else nullcontext(file) as stream:
        stream.writelines(_encoded(pieces))
