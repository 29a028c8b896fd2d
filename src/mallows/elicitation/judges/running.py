"""Putting questions to a judge: plain or async, one at a time or several at once."""

import asyncio
import inspect
import queue
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeVar

from mallows.base.background import in_thread
from mallows.base.checks import check_between, check_count
from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.elicitation.judges.answers import JudgeError, Judgment, judgment_of
from mallows.elicitation.questions import AnyQuestion, ListQuestion, judge_arguments

Judge: TypeAlias = Callable[..., Any]
_T = TypeVar("_T")

# Each job is a thread.
MAX_JOBS = 1000
# Seconds before the first retry. The pause doubles each time, which lets a rate limit recover.
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
# A judge that says when to come back has not failed, so this many such replies to a question use up no retry.
_MOST_DEFERRALS = 8
# Without a word, a wait of this many seconds would look like a hang.
_LONG_WAIT = 5
# A wait without a limit cannot be interrupted on Windows, so waits for a call are this many seconds at a time.
_POLL_SECONDS = 0.25


class QuestionSource(Protocol):
    """Numbered ask and tell. `ask` gives None when it must wait for an open question, or has no more."""

    def ask(self) -> AnyQuestion | None: ...

    def tell(self, number: int, answer: Any, /) -> object: ...


class Runner:
    """One run of a judge over a source of questions.

    A call that raises, times out or gives no readable reply is made again, up to `retries` times, and is never told
    as an answer. After that, or on an interrupt, nothing more is asked, the calls under way are waited for, since
    their answers are paid for, and the exception is raised. A second interrupt ends the wait.

    Only the thread that runs touches `source`. With one job and no time-out, a plain judge is called there too.
    """

    def __init__(
        self,
        source: QuestionSource,
        judge: Judge,
        *,
        jobs: int = 1,
        retries: int = 0,
        timeout: float | None = None,
        on_stop: Callable[[int], None] | None = None,
        on_wait: Callable[[float], None] | None = None,
        takes_question: bool = False,
    ) -> None:
        """`on_stop` hears how many calls are still waited for. With it, an interrupt never breaks into a call.

        `on_wait` hears the seconds of each long wait that the judge asks for.
        A judge that `takes_question` is called with the whole question, and any other with its items.
        """
        if not callable(judge):
            raise InputError(f"The judge is {judge!r:.80}. Give a function of the items that it is to compare.")
        self._source, self._judge, self._on_stop, self._on_wait = source, judge, on_stop, on_wait
        self._jobs = check_count("jobs", jobs, most=MAX_JOBS)
        self._retries = check_count("retries", retries, least=0, most=100)
        self._timeout = None if timeout is None else check_between("timeout", timeout, 0.001, 1e6)
        self._is_inline = self._jobs == 1 and timeout is None and on_stop is None
        self._takes_question = takes_question
        self._stopping = threading.Event()
        # No job calls the judge before this moment of the monotonic clock.
        self._quiet_until = 0.0
        self._calls: dict[int, Future[bool | Judgment]] = {}
        self._returned: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_guard = threading.Lock()
        self._own_loop: _BackgroundLoop | None = None

    def run(self) -> None:
        """Block until the source has no more questions. An async judge gets an event loop in another thread."""
        try:
            self._ask_all()
        except BaseException:
            self._stopping.set()
            self._collect_rest()
            raise
        finally:
            if self._own_loop:
                self._own_loop.close()

    async def run_async(self) -> None:
        """As `run`, with an async judge running in the caller's event loop. Cancelling acts as an interrupt."""
        self._loop = asyncio.get_running_loop()
        running = asyncio.wrap_future(in_thread(self.run))
        try:
            await asyncio.shield(running)
        except asyncio.CancelledError:
            self._stopping.set()
            with suppress(Exception):
                await asyncio.shield(running)
            raise

    def _ask_all(self) -> None:
        while True:
            while len(self._calls) < self._jobs and not self._stopping.is_set() and (question := self._source.ask()):
                if self._is_inline:
                    self._source.tell(question.number, self._reply(question))
                else:
                    self._start(question)
            if not self._calls:
                return
            with suppress(queue.Empty):
                number = self._returned.get(timeout=_POLL_SECONDS)
                self._source.tell(number, self._calls[number].result())
                del self._calls[number]

    def _start(self, question: AnyQuestion) -> None:
        call = self._calls[question.number] = in_thread(partial(self._reply, question))
        call.add_done_callback(lambda _: self._returned.put(question.number))

    def _collect_rest(self) -> None:
        if self._on_stop and (waited_for := sum(not call.done() for call in self._calls.values())):
            self._on_stop(waited_for)
        while self._calls:
            for number in [number for number, call in self._calls.items() if call.done()]:
                call = self._calls.pop(number)
                # The exception that stopped the run is the one to report.
                with suppress(InputError):
                    if call.exception() is None:
                        self._source.tell(number, call.result())
            if self._calls:
                with suppress(queue.Empty):
                    self._returned.get(timeout=_POLL_SECONDS)

    def _reply(self, question: AnyQuestion) -> bool | Judgment:
        tries = deferrals = 0
        while True:
            self._keep_quiet()
            tries += 1
            try:
                answer = self._call(question)
                is_plain = type(answer) is bool and not isinstance(question, ListQuestion)
                return bool(answer) if is_plain else judgment_of(answer, question)
            except Exception as error:
                is_lasting, wait = (error.is_lasting, error.wait) if isinstance(error, JudgeError) else (False, None)
                if wait is not None:
                    deferrals = min(deferrals + 1, _MOST_DEFERRALS)
                pause = min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE)
                is_given_up = is_lasting or tries - deferrals > self._retries
                if wait is not None and not is_given_up:
                    self._defer(wait)
                if is_given_up or self._stopping.wait(pause):
                    attempts = counted(tries, "try", "tries")
                    error.add_note(f"Question {question.number} got no answer in {attempts}, and counts as no vote.")
                    if isinstance(error, JudgeError):
                        error.question = question
                    raise

    def _defer(self, seconds: float) -> None:
        now, before = time.monotonic(), self._quiet_until
        self._quiet_until = max(before, now + seconds)
        if self._on_wait and now + seconds - max(before, now) >= _LONG_WAIT:
            self._on_wait(seconds)

    def _keep_quiet(self) -> None:
        while self._quiet_until and (seconds := self._quiet_until - time.monotonic()) > 0:
            if self._stopping.wait(seconds):
                raise JudgeError("The run was stopped while it waited for the judge.")

    def _call(self, question: AnyQuestion) -> object:
        arguments = (question,) if self._takes_question else judge_arguments(question)
        if self._timeout is None:
            reply = self._judge(*arguments)
        else:
            # A thread cannot be stopped. One that overruns is left behind, and its reply is ignored.
            reply = self._within_timeout(in_thread(partial(self._judge, *arguments)))
        if type(reply) is bool or not inspect.isawaitable(reply):
            return reply
        awaiting = asyncio.run_coroutine_threadsafe(_awaited(reply), self._event_loop())
        try:
            return self._within_timeout(awaiting)
        finally:
            awaiting.cancel()

    def _within_timeout(self, call: Future[_T]) -> _T:
        try:
            call.exception(self._timeout)
        except TimeoutError:
            raise TimeoutError(f"The judge did not answer within {self._timeout:g} seconds.") from None
        return call.result()

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._loop_guard:
            if self._loop is None:
                self._own_loop = _BackgroundLoop()
                self._loop = self._own_loop.loop
            return self._loop


class _BackgroundLoop:
    """An event loop in a thread of its own, since the caller's thread may be running one already."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._running = in_thread(self._serve)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self._closing.wait())

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self._closing.set)
        # A judge that blocks the loop or ignores cancelling must not hold the caller up.
        with suppress(TimeoutError):
            self._running.result(timeout=2)


async def _awaited(reply: Awaitable[_T]) -> _T:
    return await reply
