"""The work of a study. `Study` is its public face; the page and the command line use it directly."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mallows.base.atomic import write_text
from mallows.base.checks import check_count
from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.elicitation.inputs import as_start, as_stored_examples
from mallows.elicitation.journal.ahead import question_ahead
from mallows.elicitation.journal.amending import changes
from mallows.elicitation.journal.contents import GivenAnswer
from mallows.elicitation.journal.file import Journal
from mallows.elicitation.journal.header import StudyHeader, as_seed, check_budget
from mallows.elicitation.journal.outputs import answers_csv, study_result
from mallows.elicitation.journal.state import JournalState
from mallows.elicitation.judges.answers import judgment_of
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.questions import AnyQuestion
from mallows.rankings.labels import as_labels


class StudyEngine:
    """Hands out a journal's questions and writes their answers. A member that `Study` has too is described there.

    Each call first takes in what other threads and processes have written.

    Parameters
    ----------
    **options
        By their names in `StudyHeader`. None stands for one that the user left out.
    """

    def __init__(self, journal: str | os.PathLike[str] | Journal, **options: Any) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        for name, check in (
            ("items", as_labels),
            ("budget", check_budget),
            ("seed", as_seed),
            ("examples", as_stored_examples),
        ):
            if name in given:
                given[name] = check(given[name])
        self.journal = journal if isinstance(journal, Journal) else Journal(journal)
        if not self.journal.exists():
            self._start(given)
        self._state = JournalState(self.journal)
        # The questions that this object has handed out, and that are neither answered nor released.
        self._handed_out: set[int] = set()
        self._take_on(given)

    @property
    def header(self) -> StudyHeader:
        """What the study is to find, with its amendments."""
        with self._state.current() as contents:
            return contents.header

    @property
    def comparisons(self) -> int:
        with self._state.current() as contents:
            return len(contents.votes)

    @property
    def asked(self) -> int:
        """How many questions the journal holds, answered or not."""
        with self._state.current() as contents:
            return len(contents.questions)

    @property
    def budget(self) -> int | None:
        """The budget in force, which may differ from the header's."""
        with self._state.current() as contents:
            return contents.budget

    @property
    def done(self) -> bool:
        with self._state.current() as contents:
            return contents.certificate is not None or self._state.replay.done

    def question(self, number: Any) -> AnyQuestion:
        """The question that was asked under `number`."""
        with self._state.current() as contents:
            if check_count("The question's number", number) > len(contents.questions):
                raise InputError(f"Question {number} has not been asked. Give the number of a question from ask().")
            return contents.questions[int(number) - 1]

    def is_awaited(self, number: int) -> bool:
        """Whether the study needs the answer to this question before it can go on."""
        with self._state.current() as contents:
            return number in self._state.replay.due and contents.certificate is None

    def is_open(self, number: int) -> bool:
        """Whether an answer to this question would count: it `is_awaited`, or may be later and fits the budget."""
        with self._state.current() as contents:
            replay = self._state.replay
            if self.done or number in contents.votes:
                return False
            return number in replay.due or len(contents.votes) + len(replay.due) < replay.session.budget

    def awaited(self) -> list[int]:
        """The numbers of the questions that have been asked, and that the study waits for."""
        with self._state.current() as contents:
            return [] if contents.certificate else self._state.replay.due

    def given_by(self, judge: str) -> list[GivenAnswer]:
        """The standing answers of `judge`, spare ones too, in the order given."""
        with self._state.current() as contents:
            return contents.given_by(judge)

    def ask(self) -> AnyQuestion | None:
        if self.done:
            return None
        with self._state.current(writing=True) as contents:
            number = None if contents.certificate else self._next_number()
            if number is None:
                return None
            self._handed_out.add(number)
            return contents.questions[number - 1]

    def adopt(self, question: AnyQuestion) -> int:
        """Hand out a question that a draft of this study has asked. Returns its number here."""
        with self._state.current(writing=True) as contents:
            number = question.number
            if question not in contents.questions[number - 1 : number]:
                self._state.write(contents.ask_record(question))
                number = len(contents.questions)
            self._handed_out.add(number)
            return number

    def ask_ahead(self) -> AnyQuestion | None:
        """Where `ask` has none until others answer: a question that the study will probably come to."""
        with self._state.current(writing=True) as contents:
            if question := question_ahead(contents, self._state.replay):
                self._state.write(contents.ask_record(question))
                self._handed_out.add(question.number)
            return question

    def ask_again(self, number: int) -> AnyQuestion | None:
        """As `ask`, for one question in particular. None unless it `is_open`."""
        with self._state.current():
            if not self.is_open(number):
                return None
            self._handed_out.add(number)
            return self.question(number)

    def tell(self, number: int, answer: Any, *, judge: str | None) -> bool:
        with self._state.current(writing=True) as contents:
            question = self.question(number)
            judgment = judgment_of(answer, question)
            is_new = question.number not in contents.votes
            if is_new:
                self._state.write(contents.answer_record(question.number, judgment, judge))
            self._handed_out.discard(question.number)
            return is_new

    def tell_or_keep(self, number: int, answer: Any, *, judge: str | None) -> bool:
        """As `tell`, but if another process has answered the question, keep this answer as a spare."""
        is_counted = self.tell(number, answer, judge=judge)
        if not is_counted:
            self.keep_spare(number, answer, judge=judge)
        return is_counted

    def keep_spare(self, number: int, answer: Any, *, judge: str | None) -> None:
        """Keep an answer that cannot count. The question stays as it is."""
        with self._state.current(writing=True) as contents:
            judgment = judgment_of(answer, self.question(number))
            self._state.write(contents.answer_record(number, judgment, judge) | {"event": "spare"})

    def undo_own(self, judge: str, number: int) -> bool:
        """Take back the last answer of `judge`, spare or not, if it is to this question. Returns whether it was."""
        with self._state.current(writing=True) as contents:
            given = contents.given_by(judge)
            if not given or given[-1].number != number:
                return False
            spare = {"event": "undo_spare", "question": number, "judge": judge}
            self._state.write(spare if given[-1].is_spare else {"event": "undo", "question": number})
            return True

    def release(self, number: int) -> None:
        with self._state.current():
            self._handed_out.discard(self.question(number).number)

    def undo(self, *, judge: str | None = None) -> AnyQuestion | None:
        with self._state.current(writing=True) as contents:
            number = contents.last_answered(judge)
            if number is None:
                return None
            self._state.write({"event": "undo", "question": number})
            self._handed_out.discard(number)
            return contents.questions[number - 1]

    @contextmanager
    def question_source(self) -> Iterator["_RunSource"]:
        """Questions for one `Runner`. Those left open are released at the end."""
        source = _RunSource(self)
        try:
            yield source
        finally:
            self._handed_out -= source.unanswered

    def result(self) -> Elicitation:
        with self._state.current() as contents:
            return study_result(contents, self._state.replay, is_torn=self.journal.is_torn)

    def answers_csv(self) -> str:
        """The text that `export` writes."""
        with self._state.current() as contents:
            return answers_csv(contents)

    def export(self, path: str | os.PathLike[str]) -> None:
        if os.path.exists(path) and os.path.samefile(path, self.journal.path):
            raise InputError(f"{path} is the journal itself. Export to another file, such as answers.csv.")
        write_text(path, self.answers_csv())

    def _start(self, given: dict[str, Any]) -> None:
        if "items" not in given:
            raise InputError(f"There is no study in {self.journal.name}. Check the name, or give items to start one.")
        header = StudyHeader.new(given)
        if header.start is not None:
            given["start"] = header.start
        with self.journal.locked():
            if not self.journal.exists():
                self.journal.create(header.to_record())

    def _take_on(self, given: dict[str, Any]) -> None:
        """Write what the options `given` change. If any of them is refused, nothing is written."""
        if "start" in given:
            given["start"] = as_start(given["start"], self.header.start or self.header.items)
        if not changes(self.header, given, self.journal.name) and given.get("budget", self.budget) == self.budget:
            return
        with self._state.current(writing=True) as contents:
            amendment = changes(contents.header, given, self.journal.name)
            budget: Any = given.get("budget", contents.budget)
            if budget != contents.budget and budget < (answers := len(contents.votes)):
                raise InputError(
                    f"The budget is {budget:,}, but {self.journal.name} holds {counted(answers, 'answer')} already. "
                    "A budget counts them all: raise it, or leave it out."
                )
            if amendment:
                self._state.write({"event": "amend", "after": self._state.replay.amendable_after, **amendment})
            if budget != contents.budget:
                self._state.write({"event": "budget", "budget": budget})

    def _next_number(self) -> int | None:
        due = self._state.replay.due
        free = [number for number in due if number not in self._handed_out]
        if abandoned := [number for number in free if number not in self._state.asked_by_others]:
            return abandoned[0]
        if self._state.replay.can_ask:
            self._state.write(self._state.contents.ask_record(self._state.replay.wanted[0]))
            return len(self._state.contents.questions)
        # The other writer may have died. With nothing of our own to wait for, we would otherwise wait for ever.
        return free[0] if free and free == due else None


class _RunSource:
    """The study as one run sees it. It keeps the numbers of the questions to hand back if the run stops early."""

    def __init__(self, engine: StudyEngine) -> None:
        self._engine = engine
        self.unanswered: set[int] = set()

    def ask(self) -> AnyQuestion | None:
        if question := self._engine.ask():
            self.unanswered.add(question.number)
        return question

    def tell(self, number: int, answer: Any) -> None:
        self._engine.tell_or_keep(number, answer, judge=None)
        self.unanswered.discard(number)
