"""Saved ratings: the result's own JSON, under a format name and version."""

import dataclasses
import math
import types
from typing import Any, Literal, get_args, get_origin, get_type_hints

from mallows.base.doubt import Doubt
from mallows.base.stored import Record, StoredFormat
from mallows.estimation.ratings.results import Ratings


def _with_places_without(record: Record) -> Record:
    """Version 1 did not keep the places that hold for the clusters in the data alone."""
    clusters = record["clusters"] and record["clusters"] | {"places_without": []}
    return record | {"clusters": clusters, "boards": list(map(_with_places_without, record["boards"]))}


def _with_clustering(record: Record) -> Record:
    """Version 2 called it "clusters", which in every other result is a count."""
    names = {"nouns": "roles", "recognised": "recognized"}
    clustering = record["clusters"] and {names.get(key, key): value for key, value in record["clusters"].items()}
    return record | {"clustering": clustering, "boards": list(map(_with_clustering, record["boards"]))}


RATINGS_FORMAT = StoredFormat(
    "mallows-ratings",
    "leaderboard",
    "Make one with: mallows rate FILE --save ratings.json",
    (_with_places_without, _with_clustering),
)


def ratings_from(record: dict[str, Any]) -> Ratings:
    """From what `Ratings.to_dict` gave."""
    doubts = {doubt["sentence"]: Doubt(**doubt) for doubt in record["doubts"]}
    kinds = {name: kind for name, kind in get_type_hints(Ratings).items() if name not in ("boards", "notes")}
    rated = Ratings(
        **{name: _restored(record[name], kind) for name, kind in kinds.items()},
        boards={board["group"]: ratings_from(board) for board in record["boards"]},
        notes=tuple(doubts.get(note, note) for note in _restored(record["notes"], tuple[str, ...])),
    )
    # The board is what is read, so an edit to one of its views would be ignored in silence.
    views = rated.to_dict()
    if not rated.board or any(views[name] != record[name] for name in ("order", "ratings", "se", "places")):
        raise ValueError("its order, ratings, errors or places do not match its board")
    return rated


def _restored(value: Any, kind: Any) -> Any:
    """JSON data as the annotated type `kind`, or a TypeError."""
    origin, inner = get_origin(kind), get_args(kind)
    if isinstance(kind, types.UnionType):
        record = next((one for one in inner if dataclasses.is_dataclass(one)), None)
        if record and value is not None:
            return _restored(value, record)
        if isinstance(value, kind):
            return value
    elif origin is Literal:
        if value in inner:
            return value
    elif origin is tuple:
        if isinstance(value, list):
            kinds = [inner[0]] * len(value) if inner[-1] is ... else inner
            return tuple(_restored(*each) for each in zip(value, kinds, strict=True))
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{field.name: _restored(value[field.name], field.type) for field in dataclasses.fields(kind)})
    elif kind is float and (value is None or isinstance(value, int)):
        # Strict JSON has no nan, and some tools write 1.0 as 1.
        return math.nan if value is None else float(value)
    elif isinstance(value, kind):
        return value
    raise TypeError(f"it has {str(value)[:40]} where another kind of value belongs")
