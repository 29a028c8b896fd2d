"""Reading PrefLib's ordinal formats (soc, soi, toc, toi), from before and after September 2022."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from mallows.base.errors import InputError
from mallows.base.types import IntArray
from mallows.formats.layouts.lists import BLANK, Lists, without_repeats
from mallows.formats.layouts.preflib_body import parse_body
from mallows.formats.limits import check_items
from mallows.formats.options import ReadOptions
from mallows.formats.sources.preflib_header import KINDS, PreflibHeader, preflib_header
from mallows.rankings.building import check_people
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import Reading, ReadingDetails
from mallows.rankings.rows import Rows

# A header alone may claim this many items. More must be paid for by the size of the file, as names or as orders.
_MOST_UNMENTIONED = 100_000


def read_preflib(text: str, name: str, options: ReadOptions, remarks: tuple[str, ...] = ()) -> Rankings:
    """The rankings of a PrefLib file, labelled by the names of its alternatives."""
    header = preflib_header(text, name)
    numbers, items, renamed = _items(header, name)
    listed, counts, lines = parse_body(header.body, header.lines + 1, name)

    def where(row: int) -> str:
        return f"{name}, line {lines[row]:,}"

    lists = Lists(_numbered(listed, numbers, where), listed.lengths, listed.tied)
    lists, repaired = without_repeats(lists, items, options.repeats, where)
    rows = Rows.from_flat(len(items), lists.entries, lists.lengths, lists.tied, counts, options.unranked == "last")
    _check_totals(header, rows, name)
    _check_kind(header.kind, lists, len(items), where)
    skipped = {}
    if not lists.lengths.all():
        rows = rows.take(np.flatnonzero(lists.lengths))
        skipped[BLANK] = len(counts) - len(rows)
    if not rows.n:
        raise InputError(f"{name} has a header but no rankings. Add lines such as '3: 1,2,3' under it.")
    kind = KINDS.get(header.kind, "orders")
    reading = Reading(
        source=name,
        layout="preflib",
        description=f"PrefLib{' (old format)' if header.is_old else ''}: {kind}, each with a count",
        skipped=skipped,
        repaired=repaired,
        _details=ReadingDetails(is_unranked_guessed=not options.states_unranked),
        remarks=remarks + renamed,
    )
    return Rankings(items, rows, reading=reading)


def _items(header: PreflibHeader, name: str) -> tuple[IntArray, tuple[str, ...], tuple[str, ...]]:
    """The alternatives' numbers in rising order, their labels, and a remark if any had to be told apart."""
    size, line = header.claims.get("NUMBER ALTERNATIVES", (len(header.names), 0))
    check_items(size, name)
    if not size:
        raise InputError(f"{name} names no alternatives. Start it with '# NUMBER ALTERNATIVES: 3' or the like.")
    if not header.names and size > max(_MOST_UNMENTIONED, len(header.body)):
        raise InputError(
            f"{name}, line {line:,}: NUMBER ALTERNATIVES is {size:,}, but the file names none, and is too short to "
            "rank more than a few of them. Correct the number, or add an ALTERNATIVE NAME line for each."
        )
    names = dict(sorted(header.names.items())) or {number: str(number) for number in range(1, size + 1)}
    if len(names) != size:
        raise InputError(
            f"{name}, line {line:,}: NUMBER ALTERNATIVES is {size:,}, but the header names {len(names):,}. "
            "Correct the number, or the ALTERNATIVE NAME lines."
        )
    remarks: tuple[str, ...] = ()
    while len(set(names.values())) < size:
        times = Counter(names.values())
        names = {number: f"{label} ({number})" if times[label] > 1 else label for number, label in names.items()}
        remarks = ("Some alternatives share a name, so their numbers were added to it.",)
    return np.array(list(names), np.int64), tuple(names.values()), remarks


def _numbered(listed: Lists, numbers: IntArray, where: Callable[[int], str]) -> IntArray:
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        entries = listed.entries - numbers[0]
        is_unknown = (entries < 0) | (entries >= len(numbers))
    else:
        entries = np.searchsorted(numbers, listed.entries).clip(max=len(numbers) - 1)
        is_unknown = numbers[entries] != listed.entries
    if is_unknown.any():
        at = is_unknown.argmax()
        raise InputError(
            f"{where(listed.owners[at])} ranks alternative {listed.entries[at]}, which the header does not name "
            f"(it has {numbers[0]} to {numbers[-1]}). Correct the line, or add the alternative to the header."
        )
    return entries


def _check_totals(header: PreflibHeader, rows: Rows, name: str) -> None:
    check_people(rows.counts.sum(dtype=np.float64), name)
    found = {"NUMBER VOTERS": rows.n, "NUMBER UNIQUE ORDERS": len(rows)}
    for key, actual in found.items():
        claimed, line = header.claims.get(key, (actual, 0))
        if claimed != actual and (key == "NUMBER VOTERS" or claimed != _distinct_orders(header.body)):
            raise InputError(
                f"{name}, line {line:,}: the header gives {key} as {claimed:,}, but the body has {actual:,}. "
                "The file may be cut short or edited: fetch it again, or correct the header."
            )


def _distinct_orders(body: str) -> int:
    return len({"".join(line.partition(":")[2].split()) for line in body.split("\n") if line.strip()[:1].isdigit()})


def _check_kind(kind: str, lists: Lists, size: int, where: Callable[[int], str]) -> None:
    if kind in ("soc", "soi") and lists.tied.any():
        raise InputError(
            f"{where(lists.owners[lists.tied.argmax()])} has a tie, but the header's DATA TYPE is {kind}. "
            f"Correct the line, or change the type to t{kind[1:]}."
        )
    if kind in ("soc", "toc") and (lists.lengths < size).any():
        row = int((lists.lengths < size).argmax())
        raise InputError(
            f"{where(row)} ranks {lists.lengths[row]:,} of {size:,} items, but the header's DATA TYPE is {kind}. "
            f"Complete the line, or change the type to {kind[:2]}i."
        )
