"""One call to an endpoint that speaks OpenAI's chat completions. The key goes into a header, and nowhere else."""

import http.client
import json
import os
import re
import time
import urllib.error
import urllib.request
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from mallows.base.checks import check_between
from mallows.base.errors import InputError
from mallows.elicitation.judges.answers import JudgeError

KEY_VARIABLE = "OPENAI_API_KEY"
# Room for the longest reasoning that models return.
MAX_BODY_BYTES = 8 << 20
# An endpoint that asks for a longer wait, in seconds, has run out of quota. The study stops rather than seem to hang.
LONGEST_WAIT = 600
# Besides the server's own errors from 500 up, these may pass: a time-out, a conflict, too early, too many requests.
_PASSING = (408, 409, 425, 429)
# A shorter key is a placeholder such as "x" or "none", and hiding it would garble the text around it.
_SHORTEST_SECRET = 6
# An endpoint may echo a key cut short, masked or escaped, so any run of this many of its characters is hidden.
_SECRET_RUN = 8
# What a key in an address looks like: a parameter with such a name, or the commonest kind of key.
_KEY_IN_ADDRESS = re.compile(r"(?i)[?&#;][^=&]*(key|token|secret|pass|pwd|sig|auth|code)[^=&]*=|[/=?]sk-[\w-]{16}")
# Servers' words for a reply that a limit on tokens ended, and for one that something else broke off.
_CUT = ("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_BROKEN_OFF = re.compile(r"filter|safety|refusal|guardrail|recitation|prohibited|error|abort|cancel|insufficient")
_EXAMPLE = "Give the endpoint's base, such as http://localhost:8080/v1"


class Completion(NamedTuple):
    """What the model wrote, whether a limit on tokens cut it short, and the tokens of question and reply."""

    text: str
    is_cut: bool
    tokens: int | None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key to wherever it points."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


class Endpoint:
    """`url` is the base or the whole address. The key is read from the environment, and may be absent by default."""

    def __init__(self, url: str, *, timeout: float, key_variable: str | None = None) -> None:
        self._url = _completions_url(url)
        self._timeout = check_between("timeout", timeout, 0.001, 1e6)
        self._variable = key_variable or KEY_VARIABLE
        self._key = os.environ.get(self._variable, "").strip()
        if key_variable is not None and not self._key:
            # Its value is not repeated, since it may be the key itself.
            raise InputError("--key-variable names no variable that is set. Give the name of one, and not the key.")
        if not re.fullmatch(r"[ -~]*", self._key):
            raise InputError(f"The key in {self._variable} holds a line break or a character beyond ASCII. Mend it.")
        if len(self._key) >= _SECRET_RUN and self._key in "".join(urlsplit(unquote(url))[2:]):
            raise InputError(f"The address in --llm holds the key. Take it out: it is sent from {self._variable}.")
        self._opener = urllib.request.build_opener(_NoRedirects)

    def complete(self, request: dict[str, Any]) -> Completion:
        """The first choice of the reply to `request`."""
        body = self._post(json.dumps(request).encode())
        try:
            reply = json.loads(body)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            text, refusal = _text_of(choice["message"].get("content") or ""), choice["message"].get("refusal")
            tokens = usage.get("total_tokens")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise JudgeError(
                f"The endpoint's reply is not a chat completion: {self._quoted(body)} {_EXAMPLE}", is_general=True
            ) from None
        ending = str(choice.get("finish_reason")).lower()
        if refusal:
            raise JudgeError(f"The model refused to judge: {self._quoted(str(refusal).encode(errors='replace'))}")
        if _BROKEN_OFF.search(ending):
            raise JudgeError(f"The endpoint broke the model's reply off, for the reason {self._hidden(ending)!r:.80}.")
        is_count = type(tokens) is int and tokens >= 0
        return Completion(self._hidden(text), ending in _CUT, tokens if is_count else None)

    def _post(self, content: bytes) -> bytes:
        headers = {"Content-Type": "application/json", "User-Agent": "mallows"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        request, deadline = urllib.request.Request(self._url, content, headers), time.monotonic() + self._timeout
        try:
            try:
                with self._opener.open(request, timeout=self._timeout) as response:
                    return _read(response, deadline)
            except urllib.error.HTTPError as error:
                with error:
                    raise self._refusal(error.code, error.headers.get("Retry-After"), _read(error, deadline)) from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error) if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, TimeoutError):
                raise JudgeError(
                    f"The model did not answer within {self._timeout:g} seconds. Raise --timeout."
                ) from None
            problem = f"The endpoint cannot be reached: {self._hidden(str(cause))}. Check --llm, and the server."
            raise JudgeError(problem, is_general=True) from None

    def _refusal(self, status: int, retry_after: str | None, body: bytes) -> JudgeError:
        opening = f"The endpoint answered {status}"
        problem, wait = f"{opening}: {self._quoted(body)}", seconds_to_wait(retry_after)
        if status == 401:
            # Its own words are left out, since they often quote a part of the key.
            remedy = f"It refused the key in {self._variable}" if self._key else f"Put its key in {self._variable}"
            problem = f"{opening}. {remedy}."
        elif status < 400:
            problem = f"{opening}, a redirect, which is not followed. Give the final address."
        elif status == 404:
            problem += " Check --llm and --model."
        elif status < 500 and status not in _PASSING:
            # A text that is too long, or that a filter stops, is refused in this way.
            return JudgeError(problem, is_lasting=True)
        elif wait is None or wait <= LONGEST_WAIT:
            return JudgeError(problem, wait=wait, is_general=status == 429)
        else:
            problem += f" It asks for a wait of {wait / 60:,.0f} minutes."
        return JudgeError(problem, is_lasting=True, is_general=True)

    def _quoted(self, body: bytes) -> str:
        # An echo may spell a slash in the key as \/, as \u002f or as %2F.
        text = unquote(body.decode(errors="replace").replace("\\/", "/").replace("\\u00", "%"), encoding="latin-1")
        text = " ".join(self._hidden(text).split())
        return f"{text[:300]}…" if len(text) > 300 else f"{text.removesuffix('.') or 'nothing'}."

    def _hidden(self, text: str) -> str:
        key, run = self._key, min(len(self._key), _SECRET_RUN)
        if run < _SHORTEST_SECRET:
            return text
        runs = "|".join(re.escape(key[at : at + run]) for at in range(len(key) - run + 1))
        pieces: list[str] = []
        end = 0
        for found in re.finditer(f"(?={runs})", text):
            if found.start() > end or not pieces:
                pieces += [text[end : found.start()], "[key]"]
            end = found.start() + run
        return "".join(pieces) + text[end:]


def _completions_url(url: str) -> str:
    """No message repeats `url`, which might hold a secret."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.port != 0 and bool((parts.hostname or "").encode("idna"))
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch(r"[!-~]+", url):
        raise InputError(f"--llm is not an http(s) address. {_EXAMPLE}")
    if "@" in parts.netloc or _KEY_IN_ADDRESS.search(url):
        raise InputError(f"The address in --llm seems to hold a key. Take it out, and put it in {KEY_VARIABLE}.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return parts._replace(path=path, fragment="").geturl()


def _read(response: Any, deadline: float) -> bytes:
    """The body. The socket's own time-out is for each piece, and would let a trickle go on for ever."""
    body = bytearray()
    while piece := response.read1(1 << 16):
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise JudgeError(f"The endpoint sent more than {MAX_BODY_BYTES:,} bytes. Set --max-tokens.")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)


def _text_of(content: Any) -> str:
    """Content is text, or a list of parts, of which those that hold reasoning are left out."""
    if isinstance(content, str):
        return content
    parts = [{"text": part} if isinstance(part, str) else part for part in content]
    said = [part for part in parts if part.get("type", "text") in ("text", "output_text", "refusal")]
    return "".join(part.get("refusal") or part["text"] for part in said if not part.get("thought"))


def seconds_to_wait(retry_after: str | None) -> float | None:
    """The header Retry-After, which gives seconds or a date."""
    if retry_after is None:
        return None
    if re.fullmatch(r"\s*[0-9]+(\.[0-9]+)?\s*", retry_after):
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
