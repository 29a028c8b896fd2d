"""The keys under which a language model is shown things, and how its verdict is read from a reply."""

import re
from string import ascii_uppercase

from mallows.base.types import Label
from mallows.elicitation.judges.answers import TIE, Reply
from mallows.elicitation.judges.material import Material

# A to Z, then AA and on. Numbers could be mistaken for places.
_KEYS = [first + second for first in ("", *ascii_uppercase) for second in ascii_uppercase]
# A text that goes by a letter: "B", "(B) Paris", "Plan B", "The answer is B."
_OWN_LETTER = re.compile(r"^\W*([A-Z]{1,2})[).:]|\b([A-Z]{1,2})\W*$")
_LEAD_IN = re.compile(r"(?i)^(?:final )?(?:verdict|answer|winner|order|ranking) *:")
_FENCE = re.compile(r"\s*```\w{0,10}\s*")


def keys_for(material: Material) -> list[str]:
    """From A on, or from X on if a text goes by a letter itself, since "B" could then mean the key or the text."""
    count = len(material.shown)
    own = {first or last for text in material.shown for first, last in _OWN_LETTER.findall(str(text))}
    if own.isdisjoint(_KEYS[: max(count, len(ascii_uppercase))]):
        return _KEYS[:count]
    return [key for key in _KEYS[_KEYS.index("X") :] if key not in own][:count]


def after_reasoning(reply: str) -> str:
    """A server whose template opens the reasoning returns only the closing tag. Reasoning left open has no end."""
    rest = reply.rpartition("</think>")[2]
    return "" if "<think>" in rest else rest.strip()


def stated_lines(reply: str) -> list[str]:
    """The lines after any reasoning that say something, without their Markdown and quotes."""
    lines = (_plain(line) for line in after_reasoning(reply).splitlines() if not _FENCE.fullmatch(line))
    return [line for line in lines if line]


def read_verdict(reply: str, material: Material, *, is_list: bool) -> Reply | tuple[Label, ...] | None:
    """The verdict, if it is all that the reply says, or if it ends the reply under a label such as "Verdict:".

    Beside prose, a bare letter is no verdict: it may be a heading, the loser, or a choice that the prose takes back.
    """
    lines = stated_lines(reply)
    things = dict(zip(keys_for(material), material.shown, strict=True))
    names = {_plain(str(text)).upper() for text in material.shown}
    verdicts = [_verdict(line, things, names, is_list) for line in lines]
    if len(lines) <= 1:
        return verdicts[0] if lines else None
    is_quoted = any(lines[-1].upper() in _plain(str(text)).upper() for text in (material.input, *material.shown))
    if not _LEAD_IN.match(lines[-1]) or is_quoted or set(verdicts) - {None, verdicts[-1]}:
        return None
    return verdicts[-1]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*_`\"'\[\]]", "", text).split()).removesuffix(".")


def _verdict(line: str, things: dict[str, Label], names: set[str], is_list: bool) -> Reply | tuple[Label, ...] | None:
    words = _LEAD_IN.sub("", line).replace(",", " ").replace(">", " ").split()
    # "b" or "tie" may name one of the things shown. Only in capitals is it surely meant as a verdict.
    if any(word != word.upper() and word.upper() in names for word in words):
        return None
    given, keys = [word.upper() for word in words], list(things)
    if is_list:
        return tuple(things[key] for key in given) if sorted(given) == sorted(keys) else None
    replies: dict[str, Reply] = {keys[0]: True, keys[1]: False, "TIE": TIE}
    return replies.get(" ".join(given))
