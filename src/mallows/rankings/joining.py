"""Putting data from several places together: its items, its rows, and the records of how it was read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.types import IntArray, Label
from mallows.rankings.comparisons import Comparisons, details_of, ties_of
from mallows.rankings.labels import positions
from mallows.rankings.observations import rows_of
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import Reading, ReadingDetails, reading_details
from mallows.rankings.rows import Rows
from mallows.rankings.vote_details import VoteDetails

_Listed = TypeVar("_Listed", Rankings, Comparisons)
# Past this many remarks on single files, the rest are only counted.
_MOST_REMARKS = 20


def united(first: tuple[Label, ...], second: Sequence[Label]) -> tuple[tuple[Label, ...], IntArray]:
    """The items of `first`, then the further ones of `second`; and the place among them of each item of `second`."""
    place = positions(second, first)
    further = np.flatnonzero(place < 0)
    place[further] = len(first) + np.arange(len(further))
    return first + tuple(second[at] for at in further.tolist()), place


def joined(parts: Sequence[_Listed]) -> _Listed:
    """The rows of all `parts`, over all their items, with the columns that all have and the first's `reading`."""
    items, places = parts[0].items, []
    for part in parts:
        items, place = united(items, part.items)
        places.append(place)
    rows = Rows.joined([rows_of(part).renumbered(at, len(items)) for part, at in zip(parts, places, strict=True)])
    shared = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
    columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in shared}
    whole: Any = type(parts[0])(items, rows, columns=columns, reading=parts[0].reading)
    logs: list[Comparisons] = [part for part in parts if isinstance(part, Comparisons)]
    if logs:
        whole = replace(whole, _details=VoteDetails.joined([*map(details_of, logs)], [*map(ties_of, logs)]))
    return whole


def summed(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Rows by reason, in an order that does not depend on where each reason first came up."""
    return dict(sorted(sum(map(Counter, counts), Counter[str]()).items()))


def combined(readings: Sequence[Reading]) -> Reading:
    """One record for several files. What holds for only some of them is said under their names."""
    first = readings[0]
    if len(readings) == 1:
        return first
    details = [reading_details(reading) for reading in readings]
    design = details[0].design
    if other := next((reading for reading in readings if reading_details(reading).design != design), None):
        raise InputError(
            f"{first.source} and {other.source} differ in their columns of weights, clusters or strata. Name the same "
            "ones for both with --weight, --cluster and --strata."
        )
    holders: dict[str, list[str]] = defaultdict(list)
    for reading in readings:
        other_form = [f"Read as {reading.description}."] if reading.description != first.description else []
        for remark in dict.fromkeys([*other_form, *reading.remarks]):
            holders[remark].append(reading.source)
    remarks = [text if len(names) == len(readings) else _under(names, text) for text, names in holders.items()]
    # Doubts go first, so that they are not among those cut.
    remarks.sort(key=lambda text: not isinstance(text, Doubt))
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = [f"There are {len(remarks) - _MOST_REMARKS:,} more remarks on single files."]
    is_alike = all(reading.description == first.description for reading in readings)
    return Reading(
        source=_named([reading.source for reading in readings]),
        layout=first.layout,
        description=first.description if is_alike else f"one set of data, the first file as {first.description}",
        skipped=summed(reading.skipped for reading in readings),
        repaired=summed(reading.repaired for reading in readings),
        remarks=tuple(remarks),
        doubtful=summed(reading.doubtful for reading in readings),
        _details=ReadingDetails(
            design=design and design.of_parts(each.design for each in details),
            is_unranked_guessed=any(each.is_unranked_guessed for each in details),
        ),
    )


def _under(files: list[str], remark: str) -> str:
    text = f"{_named(files)}: {remark}"
    return Doubt(text, remark.kind, remark.command, remark.unsettles) if isinstance(remark, Doubt) else text


def _named(files: list[str]) -> str:
    names = files if len(files) <= 4 else [*files[:3], f"{len(files) - 3:,} more files"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
