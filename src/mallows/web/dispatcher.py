"""Who is judging which question. It knows nothing of HTTP."""

import hashlib
import hmac
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.questions import AnyQuestion, shown_in

# An open page calls in every few seconds, so this measures absence, not thought. A limit on thinking time would
# favour whichever answer is quicker to give.
ABSENCE_SECONDS = 30.0
# But one open tab must not hold up the others for ever. This is far longer than any reading should take.
LONGEST_HOLD_SECONDS = 20 * 60.0
# After a start, the open questions are kept this long for pages that still show them. Those call in every 5 seconds.
RETURN_SECONDS = 8.0
# A judge who has waited this long for the others gets a question ahead of the strategy, which may be asked in vain.
PATIENCE_SECONDS = 1.0
# Once a study has stopped, its result may become known, and an undo could depend on it. A slip is noticed sooner.
LAST_UNDO_SECONDS = 30.0
# Bounds the memory that visitors can take up. Anyone beyond it waits.
MAX_JUDGES = 1000


@dataclass
class _Visit:
    """A judge at the page. `question` is what they see, and `since` is when they got it or began to wait."""

    last_seen: float
    since: float
    question: AnyQuestion | None = None
    answered_at: float | None = None


@dataclass(frozen=True)
class Turn:
    """All that a judge is told. `ticket` shows that the question was put to them; `undo` is their last answer."""

    question: AnyQuestion | None
    ticket: str | None
    done: bool
    answers: int
    undo: int | None
    is_last_spare: bool


class QuestionDispatcher:
    """Gives each judge one question at a time, which stays before them until they answer it or leave.

    A question has at most one *holder*, whose answer is the one that counts; any other is kept as a spare. It passes
    to another judge only for want of an answer, so neither what an answer says nor a race decides which one counts.

    A judge is known by a secret that their browser made up. The journal gets only a digest of it.
    """

    def __init__(self, study: StudyEngine, key: str, *, clock: Callable[[], float] = time.monotonic) -> None:
        self._study, self._key, self._clock = study, key.encode(), clock
        self._visits: dict[str, _Visit] = {}
        self._holders: dict[int, str] = {}
        self._guard = threading.Lock()
        self._started = clock()
        self._kept_for_return = {number for number in study.awaited() if study.ask_again(number)}

    def turn(self, secret: str, showing: tuple[int, str] | None = None) -> Turn:
        """The judge's question. `showing` is the number and ticket of the one on their page, if there is one."""
        judge = _journal_name(secret)
        with self._guard:
            visit = self._arrive(judge)
            if showing and self._replies_since(judge, *showing) == []:
                self._show(judge, visit, self._study.question(showing[0]))
            elif not self._holds_open(judge, visit.question):
                self._show(judge, visit, None)
                self._show(judge, visit, self._next_for(judge, visit))
            question, given = visit.question, self._study.given_by(judge)
            return Turn(
                question=question,
                ticket=self._new_ticket(judge, question.number) if question else None,
                done=self._study.done,
                answers=self._study.comparisons,
                undo=given[-1].number if given and self._may_undo(visit) else None,
                is_last_spare=bool(given) and given[-1].is_spare,
            )

    def asked(self, secret: str, number: int, ticket: str) -> AnyQuestion | None:
        """The question, if it was put to this judge."""
        is_theirs = self._replies_since(_journal_name(secret), number, ticket) is not None
        return self._study.question(number) if is_theirs else None

    def answer(self, secret: str, question: AnyQuestion, ticket: str, reply: Any) -> bool:
        """Keep the answer to a question from `asked`. Returns whether it counted now; a repeat changes nothing."""
        judge, number = _journal_name(secret), question.number
        with self._guard:
            visit = self._arrive(judge)
            earlier = self._replies_since(judge, number, ticket) or []
            if reply in earlier:
                return False
            # Another verdict from the same judge is no repeat: a duplicated tab shares their secret.
            may_count = not earlier and self._holders.get(number, judge) == judge and self._study.is_open(number)
            is_counted = may_count and self._study.tell(number, reply, judge=judge)
            if not is_counted:
                self._study.keep_spare(number, reply, judge=judge)
            if visit.question is None or visit.question.number == number:
                self._show(judge, visit, None)
            visit.answered_at = visit.since = self._clock()
            return is_counted

    def undo(self, secret: str, number: int) -> tuple[int, str] | None:
        """Take back the judge's last answer if it is to `number`. Returns what their page is `showing` then."""
        judge = _journal_name(secret)
        with self._guard:
            visit = self._arrive(judge)
            if self._may_undo(visit) and self._study.undo_own(judge, number):
                visit.answered_at = None
                self._show(judge, visit, self._study.question(number))
            is_shown = visit.question is not None and visit.question.number == number
            return (number, self._new_ticket(judge, number)) if is_shown else None

    def has_answered(self, secret: str, number: int) -> bool:
        """Whether an answer of the judge's to this question stands."""
        return bool(self._replies(_journal_name(secret), number))

    def leave(self, secret: str) -> None:
        """Put the judge's question back."""
        with self._guard:
            self._end_visit(_journal_name(secret))

    def present(self) -> int:
        """How many judges are at the page."""
        with self._guard:
            self._clear_absent()
            return len(self._visits)

    def _arrive(self, judge: str) -> _Visit:
        now = self._clock()
        visit = self._visits.get(judge) or _Visit(now, now)
        visit.last_seen = now
        self._clear_absent()
        if len(self._visits) < MAX_JUDGES:
            self._visits[judge] = visit
        return visit

    def _next_for(self, judge: str, visit: _Visit) -> AnyQuestion | None:
        if judge not in self._visits or self._study.done:
            return None
        question = self._study.ask() or self._take_overdue()
        if question is None and not self._kept_for_return and self._clock() - visit.since >= PATIENCE_SECONDS:
            return self._study.ask_ahead()
        return question

    def _show(self, judge: str, visit: _Visit, question: AnyQuestion | None) -> None:
        """Put `question` before the judge in place of their last. They hold it, if it is open and nobody else does."""
        if visit.question != question:
            if visit.question and self._holders.get(visit.question.number) == judge:
                del self._holders[visit.question.number]
                self._study.release(visit.question.number)
            visit.question, visit.since = question, self._clock()
        if question and judge in self._visits and question.number not in self._holders:
            self._kept_for_return.discard(question.number)
            if self._study.ask_again(question.number):
                self._holders[question.number] = judge

    def _take_overdue(self) -> AnyQuestion | None:
        for number, judge in self._holders.items():
            if self._clock() - self._visits[judge].since > LONGEST_HOLD_SECONDS and self._study.is_awaited(number):
                del self._holders[number]
                return self._study.question(number)
        return None

    def _clear_absent(self) -> None:
        now = self._clock()
        for judge in [judge for judge, visit in self._visits.items() if now - visit.last_seen > ABSENCE_SECONDS]:
            self._end_visit(judge)
        for number in list(self._kept_for_return):
            if now - self._started > RETURN_SECONDS or not self._study.is_awaited(number):
                self._kept_for_return.remove(number)
                self._study.release(number)

    def _end_visit(self, judge: str) -> None:
        if visit := self._visits.pop(judge, None):
            self._show(judge, visit, None)

    def _holds_open(self, judge: str, question: AnyQuestion | None) -> bool:
        if question is None:
            return False
        return self._holders.get(question.number) == judge and self._study.is_open(question.number)

    def _may_undo(self, visit: _Visit) -> bool:
        is_fresh = visit.answered_at is not None and self._clock() - visit.answered_at <= LAST_UNDO_SECONDS
        return is_fresh or not self._study.done

    def _replies(self, judge: str, number: int) -> list[Any]:
        """The judge's standing answers to this question."""
        return [given.vote.reply for given in self._study.given_by(judge) if given.number == number]

    def _replies_since(self, judge: str, number: int, ticket: str) -> list[Any] | None:
        """Those of `_replies` that were given since the judge got this ticket. None if it is not theirs."""
        if not 1 <= number <= self._study.asked:
            return None
        replies = self._replies(judge, number)
        for before in range(len(replies) + 1):
            if hmac.compare_digest(ticket.encode(errors="replace"), self._ticket(judge, number, before).encode()):
                return replies[before:]
        return None

    def _new_ticket(self, judge: str, number: int) -> str:
        return self._ticket(judge, number, len(self._replies(judge, number)))

    def _ticket(self, judge: str, number: int, before: int) -> str:
        """Signed rather than stored, so that it holds after a restart.

        A question can come back to a judge whose answer to it was a spare. The count of their answers `before` tells
        the next one from a request that is sent twice.
        """
        message = ascii((judge, number, *shown_in(self._study.question(number)))) + "+" * before
        return hmac.new(self._key, message.encode(), "sha256").hexdigest()[:32]


def _journal_name(secret: str) -> str:
    return "web-" + hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:12]
