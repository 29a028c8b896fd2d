"""The manual's examples run, its links lead somewhere, and its index leads to every page."""

import ast
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from release_support import doubt_kinds
from support import ROOT

import mallows
from mallows.cli.app import COMMANDS

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def links_of(page):
    """Each link within the repository, as the file that it leads to and its anchor."""
    found = LINK.findall(page.read_text())
    return [((page.parent / target if target else page).resolve(), anchor) for target, anchor in found]


def anchors_of(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name_of)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """Blocks marked python or sh run in order, beside a copy of examples/. Those marked console do not."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, name_of(page), "exec"), names)
        else:
            run = subprocess.run(["bash", "-ec", code], stdin=subprocess.DEVNULL, capture_output=True, text=True)
            assert run.returncode == 0, f"{code}\n{run.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_resolve(page):
    for path, anchor in links_of(page):
        assert path.exists(), path
        if anchor:
            assert anchor in anchors_of(path), f"{path}#{anchor}"


def test_the_index_links_to_every_page():
    index = DOCS / "README.md"
    linked = {path for path, _ in links_of(index)}
    assert [name_of(page) for page in PAGES if page != index and page.resolve() not in linked] == []


def test_the_reference_names_everything_public():
    text = (DOCS / "reference.md").read_text()
    assert [name for name in mallows.__all__ if f"`{name}" not in text or not hasattr(mallows, name)] == []
    assert [name for name in COMMANDS if f"`mallows {name}" not in text] == []


def spelled_arguments(function):
    """As the reference has them: ``data, center, *more, method=``."""
    marks = {"KEYWORD_ONLY": "{}=", "VAR_POSITIONAL": "*{}", "VAR_KEYWORD": "**{}"}
    parameters = inspect.signature(function).parameters.values()
    return ", ".join(marks.get(one.kind.name, "{}").format(one.name) for one in parameters)


def test_the_reference_gives_each_function_its_arguments():
    """Those that take the flags of reading or the settings of a study say so with ``**``."""
    first_cells, wrong = re.findall(r"^\|([^|]*)\|", (DOCS / "reference.md").read_text(), re.MULTILINE), []
    for name, given in re.findall(r"`([\w.]+)\(([^`]*)\)`", " ".join(first_cells)):
        owner, _, method = name.partition(".")
        if owner in mallows.__all__ and "**" not in given:
            function = getattr(getattr(mallows, owner), method) if method else getattr(mallows, owner)
            if given != (spelled := spelled_arguments(function).removeprefix("self, ")):
                wrong.append(f"{name}({spelled})")
    assert wrong == []


def test_the_manual_lists_each_kind_of_doubt():
    kinds = set()
    for path in (ROOT / "src").rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(text)) if "Doubt(" in text else ():
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Doubt" and len(node.args) > 1:
                kind = node.args[1]
                if isinstance(kind, ast.Name):
                    kinds.update(re.findall(rf'^{kind.id} = "(.*)"', text, re.MULTILINE))
                elif isinstance(kind, ast.Constant):
                    kinds.add(kind.value)
    assert kinds == set(doubt_kinds())
