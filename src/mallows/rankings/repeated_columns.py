"""Columns that name a prompt, a judge or a respondent, and repeat: the rows that share one are seldom independent."""

import re
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from mallows.rankings.comparisons import Comparisons
from mallows.rankings.observations import Observations, is_blank

Role: TypeAlias = Literal["prompt", "judge", "respondent"]

# The words for each role, the surest first.
_WORDS: dict[Role, str] = {
    "prompt": "prompt instruction query qid question task problem example conversation",
    "respondent": "respondent resp respid participant person subject panelist panellist voter user",
    "judge": "judge worker annotator rater assessor evaluator labeler labeller grader reviewer",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
# What may follow such a word, as in prompt_id or WorkerId. Anything else, as in prompt_length, is another column.
_NAME = re.compile(f"({'|'.join(_ROLES)})(id|uid|uuid|idx|index|no|nr|num|number|key|hash|name|text|model)?")
# In a survey these number each respondent's screens, and are no sample of anything.
_SCREENS = ("question", "task")
# Fewer judges than this are a fixed panel, such as people and two language models, not a sample of judges.
FEWEST_JUDGES = 5
# Most columns show within this many rows that they repeat, which saves going through millions.
_HEAD_ROWS = 5000


@dataclass(frozen=True)
class RepeatedColumn:
    """A column, what it names, and whether it has enough distinct values to be taken as a sample of those."""

    name: str
    role: Role
    is_sample: bool


def role_of(name: str) -> Role | None:
    """What a column of this name would name."""
    word = _word(name)
    return _ROLES[word] if word else None


def prompt_columns(data: Observations) -> list[str]:
    """The columns whose names are those of prompts, the surest first."""
    words = {name: word for name in data.columns if (word := _word(name)) and _ROLES[word] == "prompt"}
    return sorted(words, key=lambda name: list(_ROLES).index(words[name]))


def repeated_columns(data: Observations, prompt: str | None = None) -> list[RepeatedColumn]:
    """At most one repeated column of prompts, and then at most one of people: respondents, or else judges.

    The column `prompt` holds prompts, whatever its name.
    """
    found: dict[bool, RepeatedColumn] = {}
    words = {name: word for name in data.columns if (word := _word(name))}
    words = words if prompt is None else {prompt: "prompt"} | {name: words[name] for name in words if name != prompt}
    for name in sorted(words, key=lambda name: list(_ROLES).index(words[name])):
        role = _ROLES[words[name]]
        is_person, fewest = role != "prompt", FEWEST_JUDGES if role == "judge" else 2
        if is_person in found and found[is_person].is_sample:
            continue
        distinct, repeats = _distinct(data.columns[name][:_HEAD_ROWS], data.counts[:_HEAD_ROWS])
        if (distinct < fewest or not repeats) and len(data) > _HEAD_ROWS:
            distinct, repeats = _distinct(data.columns[name], data.counts)
        if repeats:
            found[is_person] = RepeatedColumn(name, role, distinct >= fewest)
    is_survey = len(found) == 2 and found[True].role == "respondent" and not isinstance(data, Comparisons)
    if is_survey and words[found[False].name] in _SCREENS:
        del found[False]
    return [found[is_person] for is_person in sorted(found)]


def _word(name: str) -> str | None:
    match = _NAME.fullmatch(re.sub(r"[\W_]+", "", name).casefold())
    return match[1] if match else None


def _distinct(cells: NDArray[Any], counts: NDArray[Any]) -> tuple[int, bool]:
    """How many values the cells hold, and whether one of them stands for more than one person or vote."""
    filled = [at for at, cell in enumerate(cells.tolist()) if not is_blank(cell)]
    distinct = len(set(cells[filled].tolist()))
    return distinct, int(counts[filled].sum()) > distinct
