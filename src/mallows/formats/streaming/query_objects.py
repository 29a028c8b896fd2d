"""Search results that JSON holds as objects, rewritten as one plain list for each query.

The forms are a list of objects with an id each, a list of [id, score], and a mapping from id to score. They stand under
a key of each record, or else the whole file is one object whose keys are the queries.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any, Self

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.shell import rerun
from mallows.formats.options import ReadOptions, listed
from mallows.formats.tables.json_lines import json_records
from mallows.rankings.query_lists import bare_name

# Names of keys, as `bare_name` gives them. Of several in one object, the first here is taken.
_IDS = ("id", "docid", "documentid", "docno", "corpusid", "itemid", "productid", "sku", "doc", "document", "item")
_IDS_OF_LAST_RESORT = ("url", "uri", "key", "name")
_RANKS = ("rank", "ranks", "position", "positions", "place")
_SCORES = ("score", "scores", "similarity", "relevancescore", "relevance")
_DISTANCES = ("distance", "distances")
_RESULTS = ("results", "hits", "docs", "documents", "items", "matches", "recommendations", "ranking", "retrieved")
# Elasticsearch and Solr put their results one object down. No usual format goes past this.
_DEEPEST = 3
# An object with more keys than this is no single record, even if one of its queries is the word "query".
_MOST_FIELDS = 20

Record = dict[str, Any]


def as_plain_lists(text: str, source: str, options: ReadOptions) -> tuple[str, tuple[str, ...], ReadOptions] | None:
    """JSON Lines of plain lists, remarks on how they were made, and how to read them. None if there are no objects."""
    numbered, is_moved = _records(text, source)
    field = _results_field([record for _, record in numbered], source, options, is_moved)
    if field is None:
        return None
    form = _Form.of(field, [record.get(field) for _, record in numbered], source, options.best)
    lines, unsorted = ["" for _ in range(numbered[-1][0])], 0
    for number, record in numbered:
        ids, numbers = form.entries(record.get(field), f"{source}, record {number:,}")
        unsorted += form.goes_against(numbers)
        plain = {name: value for name, value in record.items() if not isinstance(value, list | dict)}
        lines[number - 1] = json.dumps({**plain, field: form.ordered(ids, numbers)})
    remarks = [f"In {source}, {form.description}."]
    if unsorted:
        sentence = (
            f"In {counted(unsorted, 'query', 'queries')} of {source} the results are not written from the "
            f"{'highest' if form.is_high_best else 'lowest'} score on. They are taken as written. To order them by "
            "score, use --best high or --best low."
        )
        remarks.append(
            Doubt(sentence, "order_against_scores", rerun({"--best": "high" if form.is_high_best else "low"}))
        )
    return "\n".join(lines), tuple(remarks), replace(options, layout="lists", question=None, columns=[field], best=None)


def _records(text: str, source: str) -> tuple[list[tuple[int, Record]], bool]:
    """The numbered records, with inner objects opened, and whether they were rearranged: `read` would not find them."""
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        whole = None
    if not isinstance(whole, dict):
        found = list(json_records(text, source))
        is_one_a_line = all(isinstance(one, dict) and len(one) == 1 for _, one in found)
        whole = {key: own for _, one in found for key, own in one.items()} if is_one_a_line else {}
        whole = whole if len(whole) == len(found) else {}
    else:
        found = [(1, whole)]
    if _is_keyed_by_query(whole):
        return [(at, {"query": query, "results": own}) for at, (query, own) in enumerate(whole.items(), 1)], True
    inner = [own for own in whole.values() if _are_records(own)] if len(found) == 1 else []
    if len(inner) == 1:
        found = list(enumerate(inner[0], 1))
    opened = [(at, dict(_opened(one)) if isinstance(one, dict) else {"results": one}) for at, one in found]
    return opened, len(inner) == 1


def _are_records(value: Any) -> bool:
    """Whether it is a list of objects that hold lists or objects of their own."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and any(isinstance(own, list | dict) for own in first.values())


def _is_keyed_by_query(whole: Record) -> bool:
    """Not if its keys are those of one record, or of a table's columns."""
    is_named = {"query", "qid", "queryid", "queries"} & set(map(bare_name, whole)) and len(whole) <= _MOST_FIELDS
    kinds = {type(own) for own in whole.values() if own or not isinstance(own, list | dict | None)}
    return len(whole) > 1 and not is_named and kinds in ({list}, {dict})


def _opened(record: Record, depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Its fields, and those of any inner object that is no mapping to scores, under names such as ``hits.hits``."""
    for name, value in record.items():
        if isinstance(value, dict) and not _is_mapping(value) and depth < _DEEPEST:
            yield from ((f"{name}.{inner}", own) for inner, own in _opened(value, depth + 1))
        else:
            yield name, value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and value == value


def _is_mapping(value: Any) -> bool:
    return isinstance(value, dict) and all(own is None or type(own) in (int, float) for own in value.values())


def _is_scored_pair(entry: Any) -> bool:
    """Two texts, or two whole numbers, are a tie inside a plain list."""
    is_pair = isinstance(entry, list) and len(entry) == 2 and _is_number(entry[1])
    return is_pair and (type(entry[0]) is str or (type(entry[0]), type(entry[1])) == (int, float))


def _results_field(records: list[Record], source: str, options: ReadOptions, is_moved: bool) -> str | None:
    """The key of the results, if they are objects."""
    first: Record = {}
    keys: dict[str, set[str]] = defaultdict(set)
    for record in records:
        for name, value in record.items():
            if value and (isinstance(value, list) or _is_mapping(value)):
                first.setdefault(name, value)
                keys[name].update(value if isinstance(value, dict) else ())
    # A mapping with much the same keys on every line may be timings or counts, and no results.
    fixed = {name for name, own in first.items() if isinstance(own, dict) and len(keys[name]) <= 2 * len(own)}
    objects = [
        name
        for name, value in first.items()
        if is_moved or "." in name or isinstance(value, dict) or isinstance(value[0], dict) or _is_scored_pair(value[0])
    ]
    if not objects or options.layout not in (None, "lists"):
        return None
    if stated := [options.question] if options.question else listed(options.columns):
        return stated[0] if len(stated) == 1 and stated[0] in objects else None
    called = {name: bare_name(name.rpartition(".")[2]) for name in first}
    choices = [name for name in first if name not in fixed or called[name] in _RESULTS + _RANKS + _SCORES + _DISTANCES]
    choices = [name for name in choices if called[name] in _RESULTS and name not in fixed] or choices
    if set(choices).isdisjoint(objects):
        return None
    if len(choices) > 1:
        raise InputError(f"{source} has lists under {listing(choices)}. Name that of the results with --columns.")
    return choices[0]


@dataclass(frozen=True)
class _Form:
    """How each result gives its id and its number. Unless `is_sorted` by those numbers, the written order stands."""

    field: str
    id_key: str | int | None
    number_key: str | int | None
    is_high_best: bool
    is_sorted: bool

    @classmethod
    def of(cls, field: str, values: list[Any], source: str, best: str | None) -> Self:
        """From the first list that has results, or from all the mappings."""
        first = next(value for value in values if value and isinstance(value, list | dict))
        if isinstance(first, dict):
            best = best or _best_of_mappings(field, [own for own in values if own and _is_mapping(own)], source)
            return cls(field, 0, 1, best == "high", is_sorted=True)
        if _is_scored_pair(first[0]):
            return cls(field, 0, 1, best != "low", is_sorted=best is not None)
        if not isinstance(first[0], dict):
            return cls(field, None, None, is_high_best=True, is_sorted=False)
        keys = {bare_name(key): key for key in first[0]}
        if "id" in keys and _holds_places(keys["id"], values):
            del keys["id"]
        ids = [name for name in _IDS if name in keys] or [name for name in keys if name.endswith("id")]
        if len(ids) != 1 and not set(ids) & set(_IDS):
            ids = [name for name in _IDS_OF_LAST_RESORT if name in keys]
        if not ids:
            raise InputError(
                f"The results under {field!r} in {source} have the keys {listing(list(first[0]))}, and none is "
                "plainly the document's id. Call that one 'doc_id'."
            )
        # --best speaks of scores, so with it they go before a rank.
        wanted = _SCORES + _DISTANCES + _RANKS if best else _RANKS + _SCORES + _DISTANCES
        number = next((name for name in wanted if name in keys and first[0][keys[name]] is not None), None)
        is_high_best = best == "high" if best else number in _SCORES
        is_sorted = number is not None and (best is not None or number in _RANKS)
        return cls(field, keys[ids[0]], keys[number] if number else None, is_high_best, is_sorted)

    @property
    def description(self) -> str:
        """The rule, in a clause."""
        named = f", named by {self.id_key!r}," if isinstance(self.id_key, str) else ""
        number = repr(self.number_key) if isinstance(self.number_key, str) else "their numbers"
        by_number = f"ordered by {number}, the {'highest' if self.is_high_best else 'lowest'} first, and tied if equal"
        return f"the results under {self.field!r}{named} are {by_number if self.is_sorted else 'taken as written'}"

    def entries(self, value: Any, where: str) -> tuple[list[Any], list[Any]]:
        """The ids and the numbers of one query's results, as written."""
        results = list(map(list, value.items())) if isinstance(value, dict) else [] if value is None else value
        if self.id_key is None and isinstance(value, list | None):
            return results, []
        kind = dict if isinstance(self.id_key, str) else list
        try:
            if not isinstance(results, list) or not all(isinstance(one, kind) for one in results):
                raise LookupError
            ids = [one[self.id_key] for one in results]
            numbers = [] if self.number_key is None else [_number_of(one, self.number_key) for one in results]
            if not all(type(name) in (str, int) for name in ids) or (self.is_sorted and None in numbers):
                raise LookupError
        except LookupError:
            raise InputError(
                f"{where} has {json.dumps(value)[:80]} under {self.field!r}. Give every result an id"
                f"{' and a number' if self.is_sorted else ''}, in the form of the first query's."
            ) from None
        return ids, [number for number in numbers if number is not None]

    def ordered(self, ids: list[Any], numbers: list[Any]) -> list[Any]:
        """A plain list, with an inner one for a tie."""
        if not self.is_sorted:
            return ids
        order = sorted(range(len(ids)), key=numbers.__getitem__, reverse=self.is_high_best)
        places = ([ids[at] for at in level] for _, level in groupby(order, numbers.__getitem__))
        return [place if len(place) > 1 else place[0] for place in places]

    def goes_against(self, numbers: list[Any]) -> bool:
        """Whether the written order stands, and some result has a better number than the one before."""
        return not self.is_sorted and any(b > a if self.is_high_best else b < a for a, b in pairwise(numbers))


def _holds_places(key: str, values: list[Any]) -> bool:
    """Whether this key only numbers the results of each query, from 0 or from 1."""
    lists = ([str(one.get(key)) for one in own if isinstance(one, dict)] for own in values if isinstance(own, list))
    return all(own in ([str(at + start) for at in range(len(own))] for start in (0, 1)) for own in lists)


def _number_of(result: Any, key: str | int) -> float | None:
    number = result.get(key) if isinstance(result, dict) else result[key]
    return number if _is_number(number) else None


def _best_of_mappings(field: str, mappings: list[Record], source: str) -> str:
    """Which end of the numbers is best. They are scores, unless their name or their pattern speaks against that."""
    name = bare_name(field.rpartition(".")[2])
    if name in _RANKS + _DISTANCES + _SCORES:
        return "high" if name in _SCORES else "low"
    rows = [own for mapping in mappings if len(set(own := list(filter(_is_number, mapping.values())))) > 1]
    is_rising = 2 * sum(own == sorted(own) for own in rows) > len(rows)
    are_ranks = all(min(own) in (0, 1) and all(x % 1 == 0 and x <= len(own) for x in own) for own in rows)
    if rows and (is_rising or are_ranks):
        if are_ranks and (is_rising or name == "ranking"):
            return "low"
        raise InputError(
            f"The numbers under {field!r} in {source} may be scores, or else ranks or distances. Say which end is "
            "best with --best high or --best low."
        )
    return "high"
