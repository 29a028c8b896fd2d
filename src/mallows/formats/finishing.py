"""The last steps of reading, once all the chunks and files are one: the sampling design, and new names for items."""

import csv
import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.formats.options import ReadOptions, listed
from mallows.formats.sources.decoding import decoded
from mallows.formats.sources.loading import load
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.design_columns import with_design
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import reading_details, source_of, with_details
from mallows.rankings.summary import Summary
from mallows.rankings.unused_design import count_doubts

_Read = TypeVar("_Read", bound=Rankings | Comparisons | Summary)


def finished(data: _Read, options: ReadOptions) -> _Read:
    """`data` with the design that its reading found, and its items renamed."""
    whole: Any = data
    if named := reading_details(data.reading).design:
        drawn = named.drawn if named.drawn in whole.columns else None
        whole = with_design(whole, named.weight, named.cluster, named.strata, outside=named.outside, drawn=drawn)
        whole = _remarked(whole, f"The sample has {whole.design.description}.")
    if data.reading:
        declined = tuple(part for part in ("weight", "cluster") if listed(getattr(options, part)) == ["none"])
        whole = replace(whole, reading=with_details(whole.reading, declined=declined)) if declined else whole
        for doubt in count_doubts(whole, str(options.count)) if options.count not in (None, "none") else ():
            whole = _remarked(whole, doubt)
    return whole if options.rename is None else with_new_names(whole, new_names(options.rename))


def with_new_names(data: _Read, names: Mapping[str, str]) -> _Read:
    """As `renamed`, with a remark. Names that fit no item at all are refused."""
    known = set(map(str, data.items))
    if known.isdisjoint(names):
        raise InputError(
            f"--rename (rename=) names {listing(names) or 'nothing'}, and none is an item of {source_of(data)}. "
            f"Give each old name, then its new one. The items are {listing(data.items, most=12)}."
        )
    unused = [name for name in names if name not in known]
    remark = f"Renamed {counted(len(names) - len(unused), 'item')}."
    return _remarked(
        renamed(data, names), remark + (f" There is no item {listing(unused, last='or')}." if unused else "")
    )


def renamed(data: _Read, names: Mapping[str, str]) -> _Read:
    """`data` with those of its items that `names` has under their new names."""
    if not names:
        return data
    items = tuple(names.get(str(item), str(item)) for item in data.items)
    if twins := [name for name, times in Counter(items).items() if times > 1]:
        old = [item for item, name in zip(data.items, items, strict=True) if name == twins[0]]
        raise InputError(f"After renaming, {listing(old)} would share the name {twins[0]!r}. Give each its own.")
    whole: Any = data
    return replace(whole, items=items)


def new_names(rename: Mapping[Any, Any] | str | os.PathLike[str] | None) -> dict[str, str]:
    """From a mapping, or a file: a JSON object, or lines of an old name and a new one, with or without a header."""
    if rename is None or isinstance(rename, Mapping):
        return _checked([(str(old), str(new)) for old, new in (rename or {}).items()], "rename=")
    file = load(rename)
    text = decoded(file.content, file.name, None)[0]
    if text.lstrip().startswith("{"):
        try:
            return new_names(json.loads(text))
        except json.JSONDecodeError as error:
            raise InputError(f"{file.name} is not valid JSON: {error}. Correct it.") from None
    lines = [line for line in text.splitlines() if line.strip()]
    for delimiter in "\t,;":
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        if all(len(row) == 2 for row in rows):
            pairs = [(old.strip(), new.strip()) for old, new in rows]
            has_header = bool(pairs) and pairs[0][0].casefold() in ("old", "from", "item", "code", "id", "old name")
            return _checked(pairs[1:] if has_header else pairs, file.name)
    raise InputError(
        f"{file.name} needs two cells on every line: an old name, then the new one. Quote any with a comma."
    )


def _checked(pairs: list[tuple[str, str]], source: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for old, new in pairs:
        if not new or names.setdefault(old, new) != new:
            raise InputError(f"{source} gives {old!r} {'two new names' if new else 'no new name'}. Give it one.")
    return names


def _remarked(data: Any, remark: str) -> Any:
    return replace(data, reading=replace(data.reading, remarks=(*data.reading.remarks, remark)))
