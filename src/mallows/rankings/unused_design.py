"""Doubts about a design that was not given: columns that look like weights or clusters, and weights given as counts."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.shell import rerun
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.design_columns import as_number, blanks_among, numbered, with_design
from mallows.rankings.observations import Observations, Observed, design_of, is_blank, rows_of
from mallows.rankings.reading import reading_details
from mallows.rankings.repeated_columns import repeated_columns, role_of

# With its marks and spaces taken out. A weight of something else, as in body_weight or weight_kg, does not match.
_WEIGHT = re.compile(
    r"(survey|sample|sampling|case|design|final|fin|fnl|person|per|respondent|pop|population|post|poststrat|rake|raked|"
    r"raking|rim|base|p|s)?(weights?|wt|wgt|wght)(final|\d)?|expansion(factor)?|gewicht|poids|ponderation|ponderador"
)
# A row that was counted up often stands for a few people. A weight to a population seldom stands for fewer than this.
_POPULATION_COUNT = 50
# So many cells are enough to tell whether a column holds numbers, and whether its rows were counted up.
_HEAD_ROWS = 2000


@dataclass(frozen=True)
class _Suspect:
    """The columns for the flag of this `part`, "weight" or "cluster", and the clause that says why."""

    part: str
    columns: tuple[str, ...]
    reason: str


def is_weight_name(name: str) -> bool:
    """Whether a column of this name usually holds sampling weights."""
    return bool(_WEIGHT.fullmatch(re.sub(r"[\W_]+", "", name).casefold()))


def suspect_names(names: Iterable[str]) -> list[str]:
    """Those of a table's columns that `design_doubts` would look at."""
    return [name for name in names if is_weight_name(name) or role_of(name)]


def design_doubts(
    data: Observed, would_change: Callable[[Observed], bool], *, fixed: Collection[str] = ()
) -> list[Doubt]:
    """A doubt that unsettles the answer, if unused columns look like weights or clusters and would change it.

    `would_change` gets `data` with such a design added to its own. The `fixed` columns, such as those that make the
    groups of a comparison, are no sample. ``weight="none"`` and ``cluster="none"`` in the reading turn each check off.
    """
    suspects = _suspects(data, fixed)
    filled = {
        name: cells
        for suspect in suspects
        for name in suspect.columns
        if (cells := _blanks_filled(data.columns[name], suspect.part)) is not None
    }
    data = replace(data, columns={**data.columns, **filled}) if filled else data
    suspects = [suspect for suspect in suspects if _with(data, [suspect]) is not None]

    def changes(chosen: list[_Suspect]) -> bool:
        return (trial := _with(data, chosen)) is not None and would_change(trial)

    if not suspects or not (changes(suspects) or (len(suspects) > 1 and any(changes([one]) for one in suspects))):
        return []
    values = {suspect.part: ",".join(suspect.columns) for suspect in suspects}
    flags = " ".join(f"--{part} {value}" for part, value in values.items())
    keywords = ", ".join(f"{part}={value!r}" for part, value in values.items())
    sentence = (
        f"The rows are taken as independent and of equal weight, but {', and '.join(one.reason for one in suspects)}. "
        f"Allowing for that changes the answer. To do so, give {flags} ({keywords}). If the rows are right as they "
        f"are, give {' '.join(f'--{part} none' for part in values)}."
    )
    if data.design:
        sentence = sentence.replace("The rows are taken as independent and of equal weight", "A design was given", 1)
    command = rerun({f"--{part}": value for part, value in values.items()})
    if with_blanks := [name for suspect in suspects for name in suspect.columns if name in filled]:
        # The flags alone would be refused, and whether to drop those rows is the user's choice.
        sentence += f" Some cells of {listing(with_blanks)} are blank: fill them in, or drop their rows with --where."
        command = None
    return [Doubt(sentence, "unused_design", command, unsettles=True)]


def _blanks_filled(cells: NDArray[Any], part: str) -> NDArray[Any] | None:
    """For a trial: a blank weight is the mean of the others, and a blank cluster stands alone. None without blanks."""
    codes, labels = numbered(cells)
    if not (blanks := blanks_among(labels)):
        return None
    is_missing = np.isin(codes, blanks)
    if part == "cluster":
        return np.where(is_missing, len(labels) + np.arange(len(codes)), codes)
    weights = np.array([as_number(label) for label in labels])[codes]
    return np.where(is_missing, weights[~is_missing].mean(), weights)


def _suspects(data: Observations, fixed: Collection[str]) -> list[_Suspect]:
    if not suspect_names(data.columns):
        return []
    design, declined, found = design_of(data), reading_details(data.reading).declined, []
    if design.weight is None and "weight" not in declined:
        weights = [name for name in data.columns if name not in fixed and _holds_weights(data, name)]
        found += [_Suspect("weight", (name,), f"the column {name!r} looks like weights") for name in weights[:1]]
    if not design.cluster and "cluster" not in declined:
        repeated = [
            column
            for column in repeated_columns(data)
            if column.is_sample and column.name not in (*fixed, design.strata) and _groups_rows(data, column.name)
        ]
        if repeated:
            shared = " or ".join(f"a {column.role} (the column {column.name!r})" for column in repeated)
            found.append(_Suspect("cluster", tuple(column.name for column in repeated), f"several rows share {shared}"))
    return found


def _holds_weights(data: Observations, name: str) -> bool:
    if not is_weight_name(name):
        return False
    cells = data.columns[name]
    first = next((cell for cell in cells if not is_blank(cell)), None)
    return bool(np.isfinite(as_number(first)) and (cells != first).any())


def _groups_rows(data: Observations, name: str) -> bool:
    """Rankings with a count each, under a number of their own, are still those of separate people."""
    return isinstance(data, Comparisons) or len(numbered(data.columns[name])[1]) < len(data)


def _with(data: Observed, suspects: list[_Suspect]) -> Observed | None:
    """None if the columns make no design, as where a weight is negative."""
    design, columns = design_of(data), {suspect.part: suspect.columns for suspect in suspects}
    weight = columns["weight"][0] if "weight" in columns else design.weight
    try:
        return with_design(data, weight, columns.get("cluster", design.cluster), design.strata)
    except InputError:
        return None


def count_doubts(data: object, column: str) -> list[Doubt]:
    """A doubt if the `column` that was given as counts looks like weights, by its name or by its values.

    It unsettles the answer if both speak for that. A summary has only the name to go by.
    """
    is_named = is_weight_name(column)
    is_large = isinstance(data, Observations) and _is_like_population(data, needs_columns=not is_named)
    if not (is_named or is_large):
        return []
    sentence = (
        f"The column {column!r} is taken as counts of people, but looks like weights to a population. If each row is "
        f"one person, every result is far too sure: give --weight {column} (weight={column!r}) in place of --count."
    )
    command = rerun({"--count": None, "--weight": column})
    return [Doubt(sentence, "weights_as_counts", command, unsettles=is_named and is_large)]


def _is_like_population(data: Observations, *, needs_columns: bool) -> bool:
    """Large counts, on rows that repeat: counting people up would have merged those rows."""
    if not len(data) or np.median(data.counts) < _POPULATION_COUNT or (needs_columns and not data.columns):
        return False
    head = data[:_HEAD_ROWS]
    lists = np.split(rows_of(head).entries, rows_of(head).offsets[1:-1])
    others = (map(str, cells.tolist()) for cells in head.columns.values())
    distinct = set(zip((one.tobytes() for one in lists), *others, strict=True))
    return not needs_columns or len(distinct) < 0.9 * len(head)
