"""The routes of the judging page and of the organiser's view."""

import hmac
import json
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from mallows.base.errors import InputError
from mallows.base.phrases import printable
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.judges.answers import REPLIES
from mallows.elicitation.questions import AnyQuestion, ListQuestion
from mallows.web.cards import question_cards
from mallows.web.dispatcher import QuestionDispatcher, Turn
from mallows.web.images import MEDIA_TYPES, image_file, reduced_copy
from mallows.web.standings import standings

_T = TypeVar("_T")
_Handler: TypeAlias = Callable[[Request], Response]
_Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]
_STATIC = files("mallows.web") / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# An SVG file can hold scripts, which must not run if it is opened by itself.
_IMAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
    "Cache-Control": "private, no-cache",
}


class StudySite:
    """The judges' page lies under ``/`` or ``/judge/TOKEN/``, and the organiser's under ``/results/KEY/``.

    Each refers to its parts by relative links, so its secret goes with every request and no cookie is needed.
    """

    def __init__(self, study: StudyEngine, *, key: str, token: str | None = None, images: Path | None = None) -> None:
        self._study, self._key, self._token, self._images = study, key, token, images
        self._dispatcher = QuestionDispatcher(study, key)

    def app(self) -> Starlette:
        shared = _parts("style.css", "dom.js", "text.js")
        shared |= {"image/{index:int}": self._image, "preview/{index:int}": partial(self._image, may_reduce=True)}
        judges = {"": _static("judge.html"), **shared, **_parts("judge.css", "judge.js", "connection.js")}
        judges |= _parts("question.js", "ordering.js", "picture.js", "words.js")
        actions = {"next": self._next, "answer": self._answer, "undo": self._undo, "leave": self._leave}
        organiser = {"": _static("results.html"), "standings": self._standings, "answers.csv": self._export, **shared}
        organiser |= _parts("results.css", "results.js")
        home = "/judge/{secret}/" if self._token else "/"
        routes = [
            *(Route(home + path, _endpoint(get, self._token)) for path, get in judges.items()),
            *(Route(home + path, _endpoint(post, self._token), methods=["POST"]) for path, post in actions.items()),
            *(Route("/results/{secret}/" + path, _endpoint(get, self._key)) for path, get in organiser.items()),
            Route("/results/{secret}", _endpoint(_add_slash, self._key)),
        ]
        if self._token:
            routes += [Route("/judge/{secret}", _endpoint(_add_slash, self._token)), Route("/", _refuse)]
        app = Starlette(routes=routes, exception_handlers={InputError: _unavailable})
        app.router.redirect_slashes = False
        return app

    def _next(self, request: Request) -> Response:
        judge = _judge(request)
        is_showing = "ticket" in request.state.fields
        showing = (_field(request, "number", int), _field(request, "ticket", str)) if is_showing else None
        return self._reply(self._dispatcher.turn(judge, showing))

    def _answer(self, request: Request) -> Response:
        judge, ticket = _judge(request), _field(request, "ticket", str)
        question = self._dispatcher.asked(judge, _field(request, "number", int), ticket)
        if question is None:
            raise HTTPException(409, "That question was not put to you.")
        is_counted = self._dispatcher.answer(judge, question, ticket, _verdict(request, question))
        turn = self._dispatcher.turn(judge)
        return self._reply(turn, counted=is_counted, spare=turn.is_last_spare)

    def _undo(self, request: Request) -> Response:
        judge, number = _judge(request), _field(request, "number", int)
        showing = self._dispatcher.undo(judge, number)
        # The request may be a repeat, long after the first one took the answer back.
        is_undone = showing is not None or not self._dispatcher.has_answered(judge, number)
        return self._reply(self._dispatcher.turn(judge, showing), undone=is_undone)

    def _leave(self, request: Request) -> Response:
        self._dispatcher.leave(_judge(request))
        return Response(status_code=204)

    def _reply(self, turn: Turn, **more: bool) -> Response:
        header, question = self._study.header, None
        if turn.question is not None:
            cards = question_cards(turn.question, header.items if self._images else None)
            question = {"number": turn.question.number, "ticket": turn.ticket, **cards}
        state = {"prompt": header.prompt, "done": turn.done, "answers": turn.answers, "undo": turn.undo}
        status = self._study.result().status if turn.done else "running"
        return _json({**state, "status": status, "question": question, **more})

    def _image(self, request: Request, *, may_reduce: bool = False) -> Response:
        index, items = request.path_params["index"], self._study.header.items
        path = image_file(self._images, items[index]) if self._images and index < len(items) else None
        if path is None:
            raise HTTPException(404)
        # A picture comes up again and again, and is sent to each judge once.
        status = path.stat()
        headers = _IMAGE_HEADERS | {"ETag": f'"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        if may_reduce and (copy := reduced_copy(path)):
            return Response(copy, media_type="image/webp", headers=headers)
        return FileResponse(path, media_type=MEDIA_TYPES[path.suffix.lower()], headers=headers)

    def _standings(self, request: Request) -> Response:
        return _json(standings(self._study, self._images) | {"judges": self._dispatcher.present()})

    def _export(self, request: Request) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="answers.csv"'}
        return Response(self._study.answers_csv(), media_type="text/csv", headers=headers)


def _endpoint(handler: _Handler, secret: str | None) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        given = request.path_params.get("secret", "")
        if secret is not None and not hmac.compare_digest(given.encode(errors="replace"), secret.encode()):
            return await _refuse(request)
        try:
            request.state.fields = json.loads(await request.body()) if request.method == "POST" else {}
        except (ValueError, RecursionError):
            raise HTTPException(400, "The request is not JSON.") from None
        # A handler waits for the disk, which must not hold up the other requests.
        return await run_in_threadpool(handler, request)

    return endpoint


def _field(request: Request, name: str, kind: type[_T]) -> _T:
    fields = request.state.fields
    value = fields.get(name) if isinstance(fields, dict) else None
    if type(value) is not kind:
        raise HTTPException(400, f'The request needs "{name}", of type {kind.__name__}.')
    return value


def _judge(request: Request) -> str:
    return _field(request, "judge", str)


def _verdict(request: Request, question: AnyQuestion) -> Any:
    """The answer in the request. A list's order comes as positions in the list shown, from 0."""
    if not isinstance(question, ListQuestion):
        if (winner := _field(request, "winner", str)) not in REPLIES:
            raise HTTPException(400, "The winner is left, right or tie.")
        return REPLIES[winner]
    order = _field(request, "order", list)
    if any(type(at) is not int for at in order) or sorted(order) != list(range(len(question.shown))):
        raise HTTPException(400, "The order holds each position of the list once, from 0.")
    return tuple(question.shown[at] for at in order)


def _parts(*names: str) -> dict[str, _Handler]:
    return {name: _static(name) for name in names}


def _static(name: str) -> _Handler:
    content = (_STATIC / name).read_bytes()
    return lambda request: Response(content, media_type=_TYPES[Path(name).suffix])


def _json(content: dict[str, Any]) -> Response:
    # Escaped to ASCII, since a file name can hold a character that UTF-8 cannot.
    return Response(json.dumps(content, allow_nan=False), media_type="application/json")


def _add_slash(request: Request) -> Response:
    return RedirectResponse(f"{request.path_params['secret']}/")


async def _refuse(request: Request) -> Response:
    return PlainTextResponse("This link is incomplete or no longer valid. Ask the organiser for the link.", 403)


async def _unavailable(request: Request, error: Exception) -> Response:
    # The message names files, so it goes to the organiser's terminal and not to the page.
    logging.getLogger(__name__).error("%s", printable(error))
    return PlainTextResponse("The study cannot be reached just now.", 503)
