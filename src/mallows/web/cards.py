"""A question as a judge's page gets it. A name could sway a judge, so none goes with a picture or an output."""

from typing import Any

from mallows.base.types import Label
from mallows.elicitation.judges.material import material_of
from mallows.elicitation.questions import AnyQuestion, ListQuestion


def question_cards(question: AnyQuestion, pictured: tuple[Label, ...] | None) -> dict[str, Any]:
    """The keys left, right and any input; or for a list, shown. `pictured` is the items, if they are pictures."""
    material = material_of(question)
    cards = [_card(shown, pictured or ()) for shown in material.shown]
    if isinstance(question, ListQuestion):
        return {"shown": cards}
    pair: dict[str, Any] = {"left": cards[0], "right": cards[1]}
    return pair if material.input is None else pair | {"input": material.input}


def picture_links(index: int) -> dict[str, str]:
    """Where the item with this index has its picture, and a copy that may be quicker to load."""
    return {"image": f"image/{index}", "preview": f"preview/{index}"}


def _card(shown: Label, pictured: tuple[Label, ...]) -> dict[str, str]:
    return picture_links(pictured.index(shown)) if shown in pictured else {"text": str(shown)}
