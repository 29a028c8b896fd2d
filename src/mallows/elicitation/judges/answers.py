"""What a judge may reply."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, Final, Literal, NamedTuple, TypeAlias

import numpy as np

from mallows.base.checks import check_between
from mallows.base.errors import InputError
from mallows.base.types import Label
from mallows.elicitation.questions import AnyQuestion, ListQuestion


class Tie(Enum):
    """The type of `TIE`."""

    TIE = "tie"

    def __repr__(self) -> str:
        return "mallows.TIE"

    def __bool__(self) -> bool:
        raise TypeError("A tie is neither true nor false. Test for it with `answer is mallows.TIE`.")


TIE: Final = Tie.TIE
"""A judge's reply when neither item is better."""

Reply: TypeAlias = bool | Literal[Tie.TIE]
# The word for each reply: in a journal, from a command, on the page and at the terminal.
REPLIES: dict[str, Reply] = {"left": True, "right": False, "tie": TIE}


class JudgeError(InputError):
    """One call of a command or a model gave no answer.

    Attributes
    ----------
    wait : float or None
        The seconds for which the judge asked to be left alone.
    is_lasting : bool
        Whether the same call would fail again, so that it is not worth a retry.
    is_general : bool
        Whether the cause is known to lie elsewhere than in the question, as with a wrong key.
    question : Question, ExampleQuestion, ListQuestion or None
        The one that was given up, once a run has.
    """

    def __init__(
        self, message: str, *, wait: float | None = None, is_lasting: bool = False, is_general: bool = False
    ) -> None:
        super().__init__(message)
        self.wait, self.is_lasting, self.is_general = wait, is_lasting, is_general
        self.question: AnyQuestion | None = None


class Judgment(NamedTuple):
    """A checked answer: a `Reply`, or the items of a list from best to worst. The judge may add why, and its cost."""

    reply: Reply | tuple[Label, ...]
    reason: str | None = None
    cost: float | None = None


def judgment_of(answer: Any, question: AnyQuestion) -> Judgment:
    """What a judge returned: a bare reply, or a mapping of "winner" or "order", with any "reason" and "cost"."""
    if isinstance(answer, Judgment):
        return answer
    reason = cost = None
    if isinstance(answer, Mapping):
        key = "order" if isinstance(question, ListQuestion) else "winner"
        if key not in answer:
            raise InputError(f'The judge answered {answer!r:.80}, which lacks "{key}". Put the answer under that key.')
        (reason, cost), answer = check_extras(answer.get("reason"), answer.get("cost")), answer[key]
        answer = REPLIES.get(answer, answer) if isinstance(answer, str) else answer
    if isinstance(question, ListQuestion):
        return Judgment(check_order(answer, question.shown), reason, cost)
    return Judgment(check_reply(answer, question.left, question.right), reason, cost)


def check_extras(reason: Any, cost: Any) -> tuple[str | None, float | None]:
    """The reason as text, and the cost as a number in the judge's own unit."""
    return None if reason is None else str(reason), None if cost is None else check_between("cost", cost, 0, 1e18)


def check_order(answer: Any, shown: tuple[Label, ...]) -> tuple[Label, ...]:
    """A judge's order of the items `shown`."""
    # A set has no order, and the letters of a text are not items.
    is_sequence = isinstance(answer, Sequence | np.ndarray | Iterator) and not isinstance(answer, str | bytes)
    given = list(answer) if is_sequence else []
    by_name = {str(item): item for item in shown}
    if sorted(map(str, given)) != sorted(by_name):
        raise InputError(
            f"The judge answered {given or answer!r:.120} for the list {list(shown)!r:.120}. "
            "Answer with exactly those items, best first, each once."
        )
    return tuple(by_name[str(item)] for item in given)


def check_reply(reply: Any, left: object, right: object) -> Reply:
    """A judge's reply about two items as True (`left` wins), False (`right` wins) or `TIE`."""
    if reply is True or reply is False or reply is TIE:
        return reply
    if isinstance(reply, np.bool_):
        return bool(reply)
    hint = " Is a `return` missing?" if reply is None else ""
    raise InputError(
        f"The judge answered {reply!r:.80} for {left!r} against {right!r}. "
        f"Answer True if the first wins, False if the second wins, or mallows.TIE.{hint}"
    )
