"""Short labels for long items, so that a study's sentences stay readable."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mallows.base.types import Label
from mallows.elicitation.outcome import Elicitation, goal_answer
from mallows.report.words.study import shortened

# An item of more characters than these, or of several lines, gets a label of at most `_LABEL_LENGTH` and a number.
# On the page a label unfolds. In a terminal it cannot, so only a text of paragraph length is cut there.
ON_THE_PAGE, _IN_A_TERMINAL = 60, 200
_LABEL_LENGTH = 28


def short_labels(items: Sequence[Label], longest_plain: int) -> dict[Label, Label]:
    """Each item's label. Long texts often open alike, so theirs start with their number in the list of items."""
    labels: dict[Label, Label] = {}
    for number, item in enumerate(items, 1):
        is_plain = len(str(item)) <= longest_plain and len(str(item).splitlines()) <= 1
        labels[item] = item if is_plain else f"#{number} {shortened(' '.join(str(item).split()), _LABEL_LENGTH)}"
    return labels


def in_short(result: Elicitation, items: Sequence[Label]) -> Elicitation:
    """`result` for a terminal, with a note if any of the study's `items` goes by a label."""
    labels = short_labels(items, _IN_A_TERMINAL)
    if all(label == item for item, label in labels.items()):
        return result
    short = relabelled(result, labels)
    note = "A long item goes by its number among the study's items and its first words. --json has the whole text."
    return replace(short, notes=(*short.notes, note))


def relabelled(result: Elicitation, labels: Mapping[Label, Label]) -> Elicitation:
    """`result` with each item under its label, for putting into words."""
    order, notes = tuple(labels[item] for item in result.order), result.notes
    for item, label in labels.items():
        if label != item:
            notes = tuple(note.replace(repr(item), repr(label)) if repr(item) in note else note for note in notes)
    k = len(result.answer) if result.goal == "top" else None
    return replace(
        result,
        answer=goal_answer(result.goal, order, k, result.answer.phi if result.goal == "model" else None),
        order=order,
        places=tuple(replace(standing, item=labels[standing.item]) for standing in result.places),
        proven=tuple((labels[winner], labels[loser]) for winner, loser in result.proven),
        close=tuple(replace(pair, first=labels[pair.first], second=labels[pair.second]) for pair in result.close),
        cycle=tuple(labels[item] for item in result.cycle),
        notes=notes,
    )
