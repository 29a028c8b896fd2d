"""What a release promises: its names, arguments, flags, fields and keys, its seeded results and its questions.

To freeze a new one, run this with that release installed:
``python tests/release_support.py > tests/samples/release-N.jsonl``.
"""

import contextlib
import inspect
import io
import json
import math
import random
import re
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import typer
from release_cases import CENTER, COMMAND_LINES, EXAMPLES, RESULTS, STUDIES, TODAY

import mallows
from mallows.cli.app import build, main

ROOT = EXAMPLES.parent
# Sentences may be reworded, so only the presence of these keys is frozen.
PROSE = {"notes", "method", "description", "remarks", "assumption", "assumptions", "doubts", "too_few", "slip", "prior"}


def arguments(function):
    parameters = inspect.signature(function).parameters.values()
    return [[one.name, one.kind.name, repr(one.default)] for one in parameters if not one.name.startswith("_")]


def members(thing):
    """The public attributes of `thing`, with the arguments of those that are methods."""
    names = [name for name in dir(thing) if not name.startswith("_")]
    found = {name: inspect.getattr_static(thing, name) for name in names}
    is_method = lambda member: inspect.isfunction(member) or isinstance(member, classmethod)  # noqa: E731
    return {name: arguments(getattr(thing, name)) if is_method(member) else None for name, member in found.items()}


def names():
    public = {name: getattr(mallows, name) for name in mallows.__all__ if name not in ("InputError", "TIE", "plot")}
    public |= {f"plot.{name}": getattr(mallows.plot, name) for name in mallows.plot.__all__}
    # These three are built by their class methods.
    calls = {
        name: arguments(thing) for name, thing in public.items() if name not in ("Rankings", "Comparisons", "Summary")
    }
    for name, thing in public.items():
        if inspect.isclass(thing):
            calls |= {f"{name}.{member}": signature for member, signature in members(thing).items()}
    return calls | {name: None for name in mallows.__all__ if name not in calls}


@cache
def _options():
    """For each command, its flags, and whether each takes a value."""
    return {
        name: {
            flag: not one.is_flag
            for one in command.params
            for flag in (*one.opts, *one.secondary_opts)
            if flag[0] == "-"
        }
        for name, command in typer.main.get_command(build()).commands.items()
    }


def flags():
    return {name: sorted(options) for name, options in _options().items()}


def switches():
    """The flags that take no value. One that came to take a value would swallow the next word."""
    return {name: sorted(flag for flag in options if not options[flag]) for name, options in _options().items()}


def doubt_kinds():
    """As the manual lists them. tests/test_docs.py holds that list to the source."""
    tables = re.findall(
        r"^\|.*`kind` \| When.*\n(?:\|.*\n)+", (ROOT / "docs/reference/doubts.md").read_text(), re.MULTILINE
    )
    kinds = set()
    for table in tables:
        header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        kinds |= {kind for row in rows for kind in re.findall(r"`(\w+)`", row[header.index("`kind`")])}
    return sorted(kinds)


def described(value):
    """`value` as JSON data. An object gives the values of its public attributes, and the arguments of its methods."""
    if isinstance(value, np.ndarray | np.generic):
        return described(value.tolist())
    if isinstance(value, float):
        return float(f"{value:.9g}") if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, list | tuple):
        # The first rows of a table stand for the rest.
        return [
            described(inner)
            for inner in value[: 3 if len(value) and not isinstance(value[0], str | int | float) else 12]
        ]
    if hasattr(value, "items") and callable(value.items):
        return {str(key): "…" if key in PROSE else described(inner) for key, inner in value.items()}
    found = members(value)
    methods = {f"{name}()": [one[0] for one in signature] for name, signature in found.items() if signature is not None}
    return described({name: getattr(value, name) for name, signature in found.items() if signature is None}) | methods


@cache
def result(name):
    found = RESULTS[name]()
    keys = {"to_dict": sorted(found.to_dict())} if hasattr(found, "to_dict") else {}
    columns = {"to_frame": list(found.to_frame().columns)} if hasattr(found, "to_frame") else {}
    return {
        "value": described(found),
        "keys": {kind: dict.fromkeys(map(str, held)) for kind, held in (keys | columns).items()},
    }


@cache
def _run(name):
    """The exit code of a command line, what it printed, and the heading of each table that it wrote."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()) as out,
    ):
        shutil.copy(ROOT / "tests/samples/study-v1-certified.jsonl", "study.jsonl")
        for journal in ROOT.glob("tests/samples/study-v2-*.jsonl"):
            shutil.copy(journal, folder)
        lines = Path(TODAY).read_text().splitlines()
        Path("reversed.jsonl").write_text("".join(json.dumps(json.loads(line)[::-1]) + "\n" for line in lines))
        try:
            code = main([*COMMAND_LINES[name], "--json"])
        except SystemExit as stop:
            code = stop.code
        return code or 0, out.getvalue(), {path.name: _headings(path) for path in sorted(Path().glob("*.csv"))}


def _headings(path):
    return dict.fromkeys(path.read_text(encoding="utf-8-sig").partition("\n")[0].split(","))


def printed(name):
    return described(json.loads(_run(name)[1].replace(json.dumps(str(EXAMPLES))[1:-1], "examples")))


def ending(name):
    code, _, tables = _run(name)
    return {"code": code, "tables": tables}


def questions(journal, most, **settings):
    """The next questions of a study, as one text, from a judge whose answer depends only on the question."""
    study, asked = mallows.Study(journal, **settings), []
    while len(asked) < most and (question := study.ask()):
        is_right = random.Random(question.number).random() < 0.85
        if hasattr(question, "shown"):
            study.tell(question.number, sorted(question.shown) if is_right else question.shown)
            asked.append("".join(question.shown))
        else:
            study.tell(question.number, (question.left < question.right) == is_right)
            asked.append(question.left + question.right + str(getattr(question, "example", "")))
    return " ".join(asked)


@cache
def opening(name):
    """A journal of 20 answers, its questions, the fields of a question, and the headings of its export."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        first = questions("study.jsonl", 20, items=CENTER, rng=5, **STUDIES[name])
        journal, resumed = Path("study.jsonl").read_text(), mallows.Study("study.jsonl")
        resumed.export("answers.csv")
        fields = list(mallows.Study("fresh.jsonl", CENTER, **STUDIES[name]).ask()._fields)
        return {"first": first, "journal": journal, "fields": fields, "export": _headings(Path("answers.csv"))}


def continuation(journal):
    """The questions with which the journal that has this text goes on."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "study.jsonl").write_text(journal)
        return questions(Path(folder) / "study.jsonl", 300)


def promises():
    """Everything that this release promises, as a line of JSON for each name or case."""
    from release_routes import SITES, replies

    parts = {"names": names(), "flags": flags(), "switches": switches(), "doubts": {"kinds": doubt_kinds()}}
    parts["results"] = {name: result(name) for name in RESULTS}
    parts["printed"] = {name: printed(name) for name in COMMAND_LINES}
    parts["endings"] = {name: ending(name) for name in COMMAND_LINES}
    parts["studies"] = {name: opening(name) | {"then": continuation(opening(name)["journal"])} for name in STUDIES}
    parts["routes"] = {name: replies(name) for name in SITES}
    text = "".join(
        json.dumps([part, name, value]) + "\n" for part, held in parts.items() for name, value in held.items()
    )
    for folder in (ROOT, Path(tempfile.gettempdir())):
        assert json.dumps(str(folder / "x"))[1:-2] not in text, f"A path under {folder} would be frozen."
    return text


if __name__ == "__main__":
    sys.stdout.write(promises())
