"""What the lines of a journal say: the questions put and the answers given. None of it depends on a strategy.

A later release may add lines to a journal that this one began, and cannot raise the version in its header, since the
file only grows. So each line speaks for itself: an event, a key or a winner that is not listed here is refused.

To extend the journal, add an event to `_EVENT_KEYS` with its ``_on_`` method, or a key that older lines may lack. What
changes the meaning of a question or an answer must be a new event, as the first release passes over unknown keys.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import combinations
from typing import NamedTuple

from mallows.base.checks import check_between, check_count
from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.stored import Record
from mallows.base.types import Label
from mallows.elicitation.journal.amending import AMENDABLE, amended
from mallows.elicitation.journal.header import StudyHeader, check_budget
from mallows.elicitation.journal.refusal import UnknownMeaningError, known_word
from mallows.elicitation.judges.answers import REPLIES, Judgment, Reply, check_extras, check_order
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.questions import AnyQuestion, ExampleQuestion, ListQuestion, Question, shown_in
from mallows.elicitation.session import STRATEGY_VERSION, Amendment

_EVENT_KEYS = {
    "ask": {"question", "left", "right", "example", "shown"},
    "answer": {"question", "winner", "order", "time", "judge", "reason", "cost"},
    "spare": {"question", "winner", "order", "time", "judge", "reason", "cost"},
    "undo_spare": {"question", "judge"},
    "amend": {"after", *AMENDABLE},
    "undo": {"question"},
    "budget": {"budget"},
    "certified": {"strategy", "order", "ranges", "phi"},
}
_WINNERS = {reply: winner for winner, reply in REPLIES.items()}


class Vote(NamedTuple):
    """An answer: the side that won, ``"tie"`` or a list's order; who said so if that is known, and when."""

    winner: str | tuple[Label, ...]
    judge: str | None
    time: str
    reason: str | None = None
    cost: float | None = None

    @property
    def reply(self) -> Reply | tuple[Label, ...]:
        return REPLIES[self.winner] if isinstance(self.winner, str) else self.winner


class GivenAnswer(NamedTuple):
    """An answer with its question's number. A *spare* one is kept, but no strategy reads it and no budget counts it."""

    number: int
    vote: Vote
    is_spare: bool


@dataclass(frozen=True)
class CertifiedAnswer:
    """What was certified: the order, the range of places for each item in it, and φ if the goal was a model."""

    order: tuple[Label, ...]
    ranges: tuple[tuple[int, int], ...]
    phi: float | None


class JournalContents:
    """The state that a journal's records add up to.

    Attributes
    ----------
    first_header, header : StudyHeader
        What the study began with, and that with its `amendments`.
    questions : list
        In the order asked, numbered from 1.
    votes : dict
        The standing answer of each answered question, by its number, in the order given.
    taken_back : set of int
        The questions that have had an answer undone.
    spares : list of GivenAnswer
        Answers to questions that had gone to another judge, or that came when the study could take no more.
    """

    def __init__(self, header: StudyHeader) -> None:
        self.first_header = self.header = header
        self.amendments: list[Amendment] = []
        self.budget = header.budget
        self.questions: list[AnyQuestion] = []
        self.votes: dict[int, Vote] = {}
        self.taken_back: set[int] = set()
        self.spares: list[GivenAnswer] = []
        self._by_judge: defaultdict[str | None, list[GivenAnswer]] = defaultdict(list)
        self.certificate: CertifiedAnswer | None = None
        self._index = {item: at for at, item in enumerate(header.items)}

    def apply(self, record: Record) -> None:
        """Take in one record. One that is unknown or out of place raises an error for `reading_line` to report."""
        event = known_word(record, "event", _EVENT_KEYS)
        if unknown := record.keys() - _EVENT_KEYS[event] - {"event"}:
            raise UnknownMeaningError(f"its event {event!r} comes with {listing(sorted(unknown))}")
        getattr(self, f"_on_{event}")(record)

    def _on_ask(self, record: Record) -> None:
        number = len(self.questions) + 1
        if record["question"] != number:
            raise InputError(f"it asks question {record['question']!r} where {number} comes next.")
        header = self.header
        expected = (
            {"shown"} if header.list_size else {"left", "right", "example"} if header.examples else {"left", "right"}
        )
        if unknown := record.keys() - expected - {"event", "question"}:
            raise UnknownMeaningError(f"its event 'ask' comes with {listing(sorted(unknown))}")
        shown = tuple(map(self._item, record["shown"] if header.list_size else (record["left"], record["right"])))
        if len(set(shown)) < max(len(shown), 2):
            raise InputError("it compares an item with itself.")
        if header.list_size:
            self.questions.append(ListQuestion(number, shown))
        elif header.examples:
            index = check_count("its example", record["example"], 0, len(header.examples) - 1)
            self.questions.append(ExampleQuestion(number, shown[0], shown[1], header.examples[index], index))
        else:
            self.questions.append(Question(number, *shown))

    def _on_answer(self, record: Record) -> None:
        number, vote = self._numbered_vote(record)
        if number in self.votes:
            raise InputError(f"it answers question {number} a second time.")
        self.votes[number] = vote
        self._by_judge[vote.judge].append(GivenAnswer(number, vote, is_spare=False))

    def _on_spare(self, record: Record) -> None:
        spare = GivenAnswer(*self._numbered_vote(record), is_spare=True)
        self.spares.append(spare)
        self._by_judge[spare.vote.judge].append(spare)

    def _numbered_vote(self, record: Record) -> tuple[int, Vote]:
        number = record["question"]
        if type(number) is not int or not 1 <= number <= len(self.questions):
            raise InputError(f"it answers question {number!r}, which was not asked.")
        question, judge = self.questions[number - 1], record.get("judge")
        winner: str | tuple[Label, ...]
        if isinstance(question, ListQuestion):
            winner = check_order(list(map(self._item, record["order"])), question.shown)
        else:
            winner = known_word(record, "winner", REPLIES)
        extras = check_extras(record.get("reason"), record.get("cost"))
        return number, Vote(winner, None if judge is None else str(judge), str(record["time"]), *extras)

    def _on_amend(self, record: Record) -> None:
        header = self.header = amended(self.header, record)
        after = check_count("after", record["after"], least=0)
        # Lists are read in the journal's order. Pairs are not, so the strategy's count of them may be the greater.
        if header.list_size and after > len(self.questions):
            raise InputError(f"it amends the study after question {after}, which was not asked.")
        self.amendments.append(Amendment(after, header.settings(), header.items, header.examples))
        self._index = {item: at for at, item in enumerate(header.items)}
        self.certificate = None

    def _on_undo(self, record: Record) -> None:
        if (vote := self.votes.pop(record["question"], None)) is None:
            raise InputError(f"it takes back the answer to question {record['question']!r}, which has none.")
        self._by_judge[vote.judge].remove(GivenAnswer(record["question"], vote, is_spare=False))
        self.taken_back.add(record["question"])
        self.certificate = None

    def _on_undo_spare(self, record: Record) -> None:
        given = self._by_judge[record["judge"]]
        spare = next((one for one in reversed(given) if one.is_spare and one.number == record["question"]), None)
        if spare is None:
            raise InputError(f"it takes back a spare answer to question {record['question']!r}, which has none.")
        given.remove(spare)
        self.spares.remove(spare)

    def _on_budget(self, record: Record) -> None:
        self.budget = check_budget(record["budget"])

    def _on_certified(self, record: Record) -> None:
        size = len(self.header.items)
        order = tuple(map(self._item, record["order"]))
        ranges = tuple(
            (check_count("a place", low, most=size), check_count("a place", high, most=size))
            for low, high in record["ranges"]
        )
        if not len(set(order)) == len(order) == len(ranges) == size:
            raise InputError("it does not give each item one place.")
        phi = check_between("phi", record["phi"], 0, 1) if self.header.goal == "model" else None
        self.certificate = CertifiedAnswer(order, ranges, phi)

    def _item(self, index: object) -> Label:
        if type(index) is not int or not 0 <= index < len(self.header.items):
            raise InputError(f"there is no item {index!r}.")
        return self.header.items[index]

    def answers(self) -> Iterator[tuple[Label, Label, Reply]]:
        """``(left, right, reply)`` for each pair of each answered question, in the order asked."""
        for question in self.questions:
            if vote := self.votes.get(question.number):
                if isinstance(vote.reply, tuple):
                    yield from ((better, worse, True) for better, worse in combinations(vote.reply, 2))
                else:
                    left, right = shown_in(question)
                    yield left, right, vote.reply

    def last_answered(self, judge: str | None = None) -> int | None:
        """The number of the question that was answered last, by anyone or by `judge`."""
        return next((at for at, vote in reversed(self.votes.items()) if judge in (None, vote.judge)), None)

    def given_by(self, judge: str) -> list[GivenAnswer]:
        """The standing answers of `judge`, spare ones too, in the order given."""
        return list(self._by_judge.get(judge, ()))

    def ask_record(self, question: AnyQuestion) -> Record:
        """For a session's question, under the journal's next number."""
        record = {"event": "ask", "question": len(self.questions) + 1}
        shown = [self._index[item] for item in shown_in(question)]
        if isinstance(question, ListQuestion):
            return record | {"shown": shown}
        example = {"example": question.example_index} if isinstance(question, ExampleQuestion) else {}
        return record | {"left": shown[0], "right": shown[1], **example}

    def answer_record(self, number: int, judgment: Judgment, judge: str | None) -> Record:
        reply = judgment.reply
        said = (
            {"order": [self._index[item] for item in reply]}
            if isinstance(reply, tuple)
            else {"winner": _WINNERS[reply]}
        )
        time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        known = {"time": time, "judge": judge, "reason": judgment.reason, "cost": judgment.cost}
        return {"event": "answer", "question": number, **said} | {
            key: value for key, value in known.items() if value is not None
        }

    def certified_record(self, result: Elicitation) -> Record:
        places = {standing.item: [standing.low, standing.high] for standing in result.places}
        return {
            "event": "certified",
            "strategy": STRATEGY_VERSION,
            "order": [self._index[item] for item in result.order],
            "ranges": [places[item] for item in result.order],
            "phi": result.answer.phi if self.header.goal == "model" else None,
        }
