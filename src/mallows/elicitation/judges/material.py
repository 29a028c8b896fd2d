"""What a judge is shown of a question."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.types import Label
from mallows.elicitation.inputs import example_name
from mallows.elicitation.questions import AnyQuestion, ExampleQuestion, shown_in


class Material(NamedTuple):
    """The things to compare, in the order shown. On a test set, also the input that they answer, and its name."""

    shown: tuple[Label, ...]
    input: str | None = None
    example: Label | None = None


def outputs_in(example: Any) -> dict[str, Any] | None:
    """Each item's output, if `example` is of the kind that ``--outputs`` makes."""
    outputs = example.get("outputs") if isinstance(example, dict) else None
    return outputs if isinstance(outputs, dict) else None


def check_covered(items: Sequence[Label], examples: Sequence[Any]) -> None:
    """Refuse examples that have outputs, but not of all the `items`."""
    for outputs in map(outputs_in, examples):
        if outputs is not None and (lacking := [item for item in items if str(item) not in outputs]):
            raise InputError(f"The study has no outputs of {listing(lacking)}. Give a file that has them as --outputs.")


def material_of(question: AnyQuestion) -> Material:
    """Outputs stand in for their items, whose names could sway a judge. Any other example is itself the input."""
    items = shown_in(question)
    if not isinstance(question, ExampleQuestion):
        return Material(items)
    example, name = question.example, example_name(question.example, question.example_index)
    outputs = outputs_in(example)
    if outputs is None:
        return Material(items, _as_text(example), name)
    check_covered(items, [example])
    return Material(tuple(_as_text(outputs[str(item)]) for item in items), _as_text(example.get("input", "")), name)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
