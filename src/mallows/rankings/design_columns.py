"""Attach a `SamplingDesign` to data from its named columns, and check them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.types import BoolArray, FloatArray, IntArray
from mallows.rankings.building import MAX_PEOPLE
from mallows.rankings.design import Clustering, SamplingDesign
from mallows.rankings.observations import Observations, Observed, column_name, is_blank, under_design
from mallows.rankings.reading import source_of


def with_design(
    data: Observed,
    weight: str | None = None,
    cluster: str | Sequence[str] | None = None,
    strata: str | None = None,
    *,
    outside: Mapping[tuple[str, ...], int] | None = None,
    drawn: str | None = None,
) -> Observed:
    """`data` with the design that these of its `columns` give, in place of any that it had.

    The rows, with any people `outside` them (see `DesignColumns`), are taken as the whole sample. So attach the design
    first and slice afterwards. Clusters are nested in strata: one label in two strata names two clusters.
    The column `drawn` may say that each row's stratum had more units than these.
    """
    names, outside = cluster_names(data, cluster), outside or {}
    if weight is None and not names and strata is None:
        return under_design(data, None)
    weight = None if weight is None else column_name(data, weight, "of weights")
    strata = None if strata is None else column_name(data, strata, "of strata")
    # Until the units are counted, each one outside is a further row.
    counts = np.append(data.counts, np.array(list(outside.values()), np.int64))
    clusterings = _without_nested(
        [_numbered(data, name, "cluster", [unit[at] for unit in outside])[0] for at, name in enumerate(names)]
    )
    layers, labels = Clustering(np.zeros(len(counts), np.int64), 1), [None]
    if strata is not None:
        layers, labels = _numbered(data, strata, "stratum", [unit[-1] for unit in outside])
        clusterings[:1] = [first.crossed(layers) for first in clusterings[:1]]
    units = _units_by_stratum(layers, clusterings, counts)
    if drawn is not None:
        np.maximum.at(units, layers.codes[: len(data)], _unit_counts(data, drawn))
    is_used = np.bincount(layers.codes[: len(data)], minlength=layers.size) > 0
    if strata is not None and (lonely := np.flatnonzero((units == 1) & is_used)).size:
        unit = "cluster" if clusterings else "person"
        raise InputError(
            f"In {source_of(data)}, the column {strata!r} has {counted(len(lonely), 'stratum', 'strata')} with only "
            f"one {unit}: {listing(labels[at] for at in lonely)}. One {unit} shows no variation. Give such a stratum "
            "the label of a similar one, or leave out --strata (strata=), which errs towards wider intervals."
        )
    design = SamplingDesign(
        weight=weight,
        cluster=names,
        strata=strata,
        weights=None if weight is None else _weights(data, weight),
        clusterings=tuple(clusterings),
        stratum_codes=None if strata is None else layers.codes,
        stratum_units=units,
    )
    return under_design(data, design.take(np.arange(len(data))) if outside else design)


def cluster_names(data: Observations, cluster: str | Sequence[str] | None) -> tuple[str, ...]:
    """The columns that `cluster` names: one, a list, or ``"prompt,judge"``."""
    given = [cluster] if isinstance(cluster, str) else list(cluster or ())
    parts = [part for name in given for part in ([name] if name in data.columns else str(name).split(","))]
    names = tuple(dict.fromkeys(column_name(data, part, "of clusters") for part in parts))
    if len(names) > 2:
        raise InputError(f"The clusters are {listing(names)}. Give one column or two.")
    return names


def numbered(cells: NDArray[Any]) -> tuple[IntArray, list[Any]]:
    """A number for each cell, and the distinct values that the numbers stand for."""
    if cells.dtype.kind == "i" and len(cells) and cells.min() >= 0 and cells.max() < 4 * len(cells):
        # Small whole numbers are counted, which is several times faster than sorting them.
        is_present = np.bincount(cells) > 0
        return (np.cumsum(is_present) - 1)[cells], np.flatnonzero(is_present).tolist()
    if cells.dtype.kind in "iufb":
        distinct, codes = np.unique(cells, return_inverse=True)
        return codes, distinct.tolist()
    values = cells.tolist()
    number = {value: at for at, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(number.__getitem__, values), np.int64, len(values)), list(number)


def blanks_among(labels: list[Any]) -> list[int]:
    """Which of the distinct values from `numbered` are blank."""
    if set(map(type, labels)) <= {int, str}:
        return [labels.index("")] if "" in labels else []
    return [at for at, label in enumerate(labels) if is_blank(label)]


def _numbered(data: Observations, column: str, noun: str, further: list[str]) -> tuple[Clustering, list[Any]]:
    cells = data.columns[column]
    codes, labels = numbered(np.append(cells, np.array(further, object)) if further else cells)
    if blanks := blanks_among(labels):
        raise _refusal(data, column, np.isin(codes, blanks), noun, f"Give every row its {noun}")
    return Clustering(codes, len(labels)), labels


def _without_nested(clusterings: list[Clustering]) -> list[Clustering]:
    """Households within villages add nothing to the villages: the variance between the larger units holds both."""
    if len(clusterings) == 2:
        coarse, fine = sorted(clusterings, key=lambda clustering: clustering.size)
        if fine.crossed(coarse).size == fine.size:
            return [coarse]
    return clusterings


def _units_by_stratum(layers: Clustering, clusterings: list[Clustering], counts: IntArray) -> IntArray:
    if not clusterings:
        return np.bincount(layers.codes, counts, layers.size).astype(np.int64)
    first = clusterings[0]
    stratum = np.zeros(first.size, np.int64)
    stratum[first.codes] = layers.codes
    return np.bincount(stratum[np.bincount(first.codes, counts, first.size) > 0], minlength=layers.size)


def _unit_counts(data: Observations, column: str) -> IntArray:
    codes, labels = numbered(data.columns[column])
    numbers = np.array(list(map(as_number, labels)), np.float64)[codes]
    if (is_bad := ~((numbers >= 1) & (numbers <= MAX_PEOPLE) & (numbers == np.floor(numbers)))).any():
        raise _refusal(data, column, is_bad, "count", "Give every row a whole number, or delete the column")
    return numbers.astype(np.int64)


def _weights(data: Observations, column: str) -> FloatArray:
    cells = data.columns[column]
    try:
        weights = cells.astype(np.float64)
    except (TypeError, ValueError):
        weights = np.array([as_number(cell) for cell in cells.tolist()], np.float64)
    if (is_bad := ~np.isfinite(weights) | (weights < 0)).any():
        raise _refusal(data, column, is_bad, "weight", "Give every row a number of 0 or more; 0 leaves a row out")
    if len(weights) and not weights[data.counts > 0].any():
        raise InputError(f"Every weight in the column {column!r} of {source_of(data)} is 0. Give some above 0.")
    return weights


def as_number(cell: Any) -> float:
    """The number in a cell, or nan. A comma is a decimal mark, unless it could part thousands, as in 1,250."""
    text = str(cell).strip()
    whole, comma, decimals = text.partition(",")
    if comma and (len(decimals) != 3 or whole.lstrip("-") == "0"):
        text = f"{whole}.{decimals}"
    try:
        return float(text)
    except ValueError:
        return np.nan


def _refusal(data: Observations, column: str, is_bad: BoolArray, noun: str, remedy: str) -> InputError:
    row = int(is_bad.argmax())
    cell = data.columns[column][row : row + 1].tolist()[0]
    found = f"no {noun}" if is_blank(cell) else f"the {noun} {cell!r}"
    others = int(is_bad.sum()) - 1
    more = f", and {counted(others, 'more row')} cannot be used either" if others else ""
    return InputError(
        f"In {source_of(data)}, row {row + 1:,} of those read has {found} in the column {column!r}{more}. {remedy}."
    )
