"""Today's strategy, run over the answers in a journal.

Each pair's questions, in the order asked, form a tape. The strategy's n-th question about a pair is the n-th on that
pair's tape, and only a question past the tape's end is put to a judge. A pair's answers are independent draws whatever
made us ask, and the strategy sees none before it asks for it, so its guarantee holds whoever wrote the tape. On a
test set each pair has a tape for each example, so that no call is made twice. All lists share one tape: the strategy's
n-th list is the journal's n-th, whatever its items, since any list is a fresh draw for the pairs in it.

If this same strategy wrote it, the tapes are read back exactly as they were written. Otherwise (after an upgrade, when
an undo changes the course, or if questions were asked ahead) some answers wait unread until it comes to their pair.
"""

from collections import defaultdict, deque
from collections.abc import Hashable

from mallows.elicitation.journal.contents import JournalContents
from mallows.elicitation.questions import AnyQuestion, ExampleQuestion, ListQuestion, shown_in


class Replay:
    """A session that has read all it can of `contents`.

    Attributes
    ----------
    awaited : dict
        The journal's open questions that the session waits for: the session's question, by the journal's number.
    wanted : deque of Question
        The session's questions that are not in the journal yet.
    has_mirrored : bool
        Whether any answer was given with its sides the other way round than the session had drawn them.
    """

    def __init__(self, contents: JournalContents) -> None:
        self._contents = contents
        self.session = contents.first_header.session(contents.budget, amendments=contents.amendments)
        self.awaited: dict[int, AnyQuestion] = {}
        self.wanted: deque[AnyQuestion] = deque()
        self.has_mirrored = False
        # The number of the last of the session's questions that the journal holds.
        self._reached = 0
        self._tapes: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for question in contents.questions:
            self._tapes[self._tape_of(question)].append(question.number)
        self._advance()

    @property
    def unread(self) -> int:
        """How many answers the session has not asked for."""
        return len(self._contents.votes) - self.session.comparisons

    @property
    def amendable_after(self) -> int:
        """After how many of the session's questions an amendment may take effect: up to the last in the journal.

        The organiser may have seen its answer, so a new claim must not bet on it. Some before it may be `wanted` still.
        """
        if not self._contents.taken_back.isdisjoint(self.awaited):
            # An undo holds the session back. Amending there would stake afresh on later answers that have been seen.
            return max(len(self._contents.questions), self._reached)
        return self._reached

    @property
    def due(self) -> list[int]:
        """The awaited questions that the budget covers, oldest first. Unread answers have used it up too."""
        return sorted(self.awaited)[: max(self.session.budget - len(self._contents.votes), 0)]

    @property
    def can_ask(self) -> bool:
        """Whether a new question is wanted, and within the budget."""
        return bool(self.wanted) and len(self._contents.votes) + len(self.awaited) < self.session.budget

    @property
    def untaken(self) -> list[int]:
        """The journal's questions that the session has not come to, answered or not."""
        return [number for tape in self._tapes.values() for number in tape]

    @property
    def done(self) -> bool:
        return not (self.can_ask or self.due)

    def asked(self, question: AnyQuestion) -> None:
        """Take in a question that was just added to the contents."""
        tape = self._tape_of(question)
        match = next((wanted for wanted in self.wanted if self._tape_of(wanted) == tape), None)
        if match is None:
            self._tapes[tape].append(question.number)
        else:
            self.wanted.remove(match)
            self.awaited[question.number] = self._standing_for(match, question.number)

    def has_waiting(self, question: AnyQuestion) -> bool:
        """Whether the session would find this question on its tape."""
        return bool(self._tapes.get(self._tape_of(question)))

    def answered(self, number: int) -> None:
        """Take in an answer that was just added to the contents."""
        if number in self.awaited:
            self._tell(self.awaited.pop(number), number)
            self._advance()

    def _advance(self) -> None:
        # The questions of a batch do not depend on each other's answers, so taking them all early changes nothing.
        while question := self.session.ask():
            tape = self._tapes.get(self._tape_of(question))
            if not tape:
                self.wanted.append(question)
            elif (number := tape.popleft()) in self._contents.votes:
                self._tell(self._standing_for(question, number), number)
            else:
                self.awaited[number] = self._standing_for(question, number)

    def _standing_for(self, question: AnyQuestion, number: int) -> AnyQuestion:
        """The session's `question`, once the journal's under `number` is to answer it."""
        self._reached = max(self._reached, question.number)
        if not isinstance(question, ListQuestion):
            return question
        shown = shown_in(self._contents.questions[number - 1])
        self.session.substitute(question.number, shown)
        return ListQuestion(question.number, shown)

    def _tell(self, question: AnyQuestion, number: int) -> None:
        reply = self._contents.votes[number].reply
        is_mirrored = shown_in(self._contents.questions[number - 1]) != shown_in(question)
        self.has_mirrored |= is_mirrored
        self.session.tell(question.number, not reply if is_mirrored and isinstance(reply, bool) else reply)

    def _tape_of(self, question: AnyQuestion) -> Hashable:
        if isinstance(question, ListQuestion):
            return "lists"
        shown = shown_in(question)
        example = question.example_index if isinstance(question, ExampleQuestion) else None
        return shown if self._contents.header.both_orders else frozenset(shown), example
