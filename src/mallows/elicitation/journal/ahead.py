"""Questions for a judge who would otherwise wait for the others to finish a batch.

Such a question joins the end of its tape (see `replay`) when it is asked. So whether and when the strategy reads its
answer is settled without that answer, and the guarantee holds. At worst the answer is never called for.
"""

from collections import Counter

import numpy as np

from mallows.elicitation.journal.contents import JournalContents
from mallows.elicitation.journal.replay import Replay
from mallows.elicitation.questions import AnyQuestion, ExampleQuestion, ListQuestion, Question, shown_in

# The pairs of this many of the strategy's latest questions are the guess at what it will want next.
_RECENT = 40
# Unread answers may come to this many, plus this share of all answers. That bounds what can be asked in vain.
_MOST_UNREAD = 6
_UNREAD_SHARE = 0.1


def most_unread(answers: int) -> float:
    """Nothing is asked ahead once this many questions wait for the strategy, in a study of so many `answers`."""
    return _MOST_UNREAD + _UNREAD_SHARE * answers


def question_ahead(contents: JournalContents, replay: Replay) -> AnyQuestion | None:
    """A question that the strategy is likely to read, unless a guess would be wasteful."""
    header, votes, untaken = contents.header, contents.votes, set(replay.untaken)
    # The method "consistent" wants no pair twice, and what it asks next hangs on the answers that are out.
    if header.method != "confirm" or contents.certificate or not replay.due or not replay.session.is_current:
        return None
    promised = len(votes) + len(replay.awaited) + len(replay.wanted) + len(untaken - votes.keys())
    if promised >= replay.session.budget or len(untaken) >= most_unread(len(votes)):
        return None
    number = len(contents.questions) + 1
    # Sides and orders need a coin of their own for each question.
    coin = np.random.default_rng([header.seed, number])
    if header.list_size:
        waiting = [shown_in(contents.questions[at - 1]) for at in untaken]
        return ListQuestion(number, replay.session.further_list(waiting, coin))
    question = _on_later_example(replay) if header.examples else _recent_pair(contents, untaken)
    if not isinstance(question, Question | ExampleQuestion):
        return None
    if coin.random() < 0.5 and not header.both_orders:
        question = question._replace(left=question.right, right=question.left)
    return question._replace(number=number)


def _recent_pair(contents: JournalContents, untaken: set[int]) -> Question | None:
    """The pair that was wanted most of late, for each answer that is in stock."""
    latest = contents.questions[-(_RECENT + len(untaken)) :]
    recent = [shown_in(question) for question in latest if question.number not in untaken]
    if not recent:
        return None
    wanted = Counter(map(frozenset, recent))
    in_stock = Counter(frozenset(shown_in(contents.questions[number - 1])) for number in untaken)
    return Question(
        0, *max(reversed(recent), key=lambda pair: wanted[frozenset(pair)] / (1 + in_stock[frozenset(pair)]))
    )


def _on_later_example(replay: Replay) -> AnyQuestion | None:
    return next((question for question in replay.session.later_examples() if not replay.has_waiting(question)), None)
