"""The logs of several judges as one: which rows are whose, who is a sample of people, and what makes a question."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.natural_order import natural_key
from mallows.base.phrases import counted, listing
from mallows.base.types import IntArray
from mallows.inference.comparing.concordance import question_numbers
from mallows.inference.comparing.groups import sample_names
from mallows.inference.comparing.pooling import design_of_samples
from mallows.rankings.comparisons import Comparisons, details_of, lines_of, with_details
from mallows.rankings.design_columns import numbered
from mallows.rankings.joining import joined
from mallows.rankings.observations import column_name, under_design
from mallows.rankings.query_lists import bare_name, spelled_id
from mallows.rankings.repeated_columns import FEWEST_JUDGES, prompt_columns, repeated_columns

# Every two judges are compared, which past this many is too much to read.
_MOST_JUDGES = 12
# In a conversation, each turn is judged as a question of its own.
_TURNS = ("turn", "turnid", "turnindex")


def one_log(logs: Sequence[Comparisons]) -> tuple[Comparisons, str, list[str]]:
    """The logs end to end, the name of a new column that says which is which, and any doubts.

    Their prompts go under one name, and so do their people. Where a log has none, that column is blank. A log that
    does not tell its sides gets arbitrary ones, so that the others keep theirs.
    """
    names, column = sample_names(logs), "log"
    while any(column in log.columns for log in logs):
        column += "_"
    shared = [name for name in prompt_columns(logs[0]) if all(name in log.columns for log in logs)]
    prompts = [next(iter(shared or prompt_columns(log)), None) for log in logs]
    people = [_people_column(log) for log in logs]
    parts = []
    for at, log in enumerate(logs):
        columns = {**log.columns, column: np.full(len(log), names[at], object)}
        for own in (prompts, people):
            if name := next(filter(None, own), None):
                cells = log.columns.get(own[at] or name, np.full(len(log), "", object))
                # One file may hold an id as text, and another as a number.
                columns[name] = np.array(list(map(spelled_id, cells.tolist())), object)
        if (details := details_of(log)).shown_first is None:
            details = replace(details, shown_first=np.ones(len(log), np.bool_))
        parts.append(with_details(replace(log, columns=columns), details))
    return under_design(joined(parts), design_of_samples(logs)), column, _prompt_doubts(names, prompts)


def _people_column(log: Comparisons) -> str | None:
    return next((each.name for each in repeated_columns(log) if each.role != "prompt" and each.is_sample), None)


def _prompt_doubts(names: list[str], prompts: list[str | None]) -> list[str]:
    if len(set(prompts)) == 1:
        return []
    if lacking := [name for name, own in zip(names, prompts, strict=True) if own is None]:
        sentence = (
            f"No column of {listing(lacking)} is known to name the prompt, so no vote there is matched with another "
            f"judge's. If one does, call it {next(filter(None, prompts))!r}."
        )
    else:
        sentence = (
            f"The prompts are under {listing(dict.fromkeys(prompts))} in different logs, and equal values are taken as "
            "one prompt. If the logs number them differently, the agreement means nothing."
        )
    return [Doubt(sentence, "prompts_unmatched")]


def members_of(log: Comparisons, column: str, in_order: bool) -> dict[str, IntArray]:
    """The rows of each judge: in the order given, or else in natural order."""
    codes, labels = numbered(log.columns[column])
    if not 2 <= len(labels) <= _MOST_JUDGES:
        raise InputError(
            f"There are votes from {counted(len(labels), 'judge')} ({listing(labels)}), and a comparison takes 2 to "
            f"{_MOST_JUDGES}. Choose some with --where, or give --by a column that says of which kind each is."
        )
    order = range(len(labels)) if in_order else sorted(range(len(labels)), key=lambda at: natural_key(labels[at]))
    return {str(labels[at]): np.flatnonzero(codes == at) for at in order}


def with_fixed_panels(log: Comparisons, column: str) -> tuple[Comparisons, list[str]]:
    """With a person of its own for each line of a judge that is one model, or a few people, beside a crowd.

    Such a judge is the subject of the comparison, and no sample. As one cluster, nothing could be shown of it.
    """
    people = _people_column(replace(log, columns={name: own for name, own in log.columns.items() if name != column}))
    if people is None:
        return log, []
    (persons, names), (judges, labels) = numbered(log.columns[people]), numbered(log.columns[column])
    lines, persons, fixed = lines_of(log), persons.copy(), []
    for at, label in enumerate(labels):
        rows = np.flatnonzero(judges == at)
        if len(own := np.unique(persons[rows])) < FEWEST_JUDGES:
            fixed += [label] if any(spelled_id(names[code]) for code in own) else []
            persons[rows] = len(names) + (rows if lines is None else lines[rows])
    cells = np.array([names[code] if code < len(names) else f"\0{code}" for code in persons.tolist()], object)
    note = (
        f"The votes of {listing(fixed)} have too few values of {people!r} to be a sample of people, so the results "
        "hold for those alone."
    )
    return replace(log, columns={**log.columns, people: cells}), [note] if fixed else []


def question_columns(log: Comparisons, given: str | Sequence[str] | None, judges: str) -> tuple[str, ...]:
    """The columns that, with the pair of items, make a question."""
    if given is None:
        prompts = [name for name in prompt_columns(log) if name != judges][:1]
        return (*prompts, *(name for name in log.columns if prompts and bare_name(name) in _TURNS and name != judges))
    if isinstance(given, str):
        given = [given] if given in log.columns else given.split(",")
    return tuple(dict.fromkeys(column_name(log, name, "of prompts") for name in given))


def questions_of(log: Comparisons, columns: Sequence[str]) -> IntArray:
    """A number from 0 for each question. A vote that is blank in the first of `columns` has one of its own."""
    prompts: IntArray = np.zeros(len(log), np.int64)
    for name in columns:
        cells, values = numbered(log.columns[name])
        spelled, labels = numbered(np.array(list(map(spelled_id, values)), object))
        codes = spelled[cells]
        if "" in labels and name == columns[0]:
            codes = np.where(codes == labels.index(""), len(labels) + np.arange(len(log)), codes)
        prompts = np.unique(prompts * (codes.max() + 1) + codes, return_inverse=True)[1]
    return question_numbers(log, prompts)
