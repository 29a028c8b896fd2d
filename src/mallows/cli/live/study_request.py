"""What the command line asks of a study: its files read, and its journal opened to go on or only to look."""

import os
from collections.abc import Sequence
from typing import Any

from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.types import Label
from mallows.cli.flags.study import MaterialFlags, StudyFlags
from mallows.cli.output import say
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.inputs import as_start, example_name
from mallows.elicitation.journal.amending import amended, changes, spell_changes
from mallows.elicitation.journal.draft import DraftJournal
from mallows.elicitation.journal.header import StudyHeader
from mallows.elicitation.judges.material import check_covered, outputs_in


class StudyRequest:
    """Reads and checks everything, and writes nothing until `open`.

    Attributes
    ----------
    items : list or None
        Those that the command line gives.
    test_set_arguments : list of str
        Those that read the test set again, if one was given: its file, and any file that picks some of its items.
    """

    def __init__(
        self,
        journal: str | None,
        items: list[str] | None,
        wanted: StudyFlags,
        material: MaterialFlags,
        *,
        items_file: str | None = None,
    ) -> None:
        self.journal, self.items = journal or "", items
        self._study = StudyEngine(self.journal) if has_study(journal) else None
        self._options = wanted.given()
        kept = self._study.header if self._study else None
        self.test_set_arguments: list[str] = []
        if material.outputs is not None:
            self.test_set_arguments = [*filter(None, [items_file]), "--outputs", material.outputs]
            self._options["examples"] = self._read_outputs(material.outputs, kept)
        elif kept and kept.examples and items is not None:
            check_covered(items, kept.examples)
        if self.items is not None:
            self._options["items"] = self.items
        elif kept is None:
            raise InputError(
                f"There is no study in {journal}. Check the name, or give items or --outputs to start one."
                if journal
                else "--estimate needs the items. Give a text file with one on each line, or --outputs."
            )
        if material.start is not None:
            from mallows.formats.head_start import read_start

            known: Sequence[Label] = (kept.start or kept.items) if kept else self._options["items"]
            self._options["start"] = as_start(read_start(material.start, known), tuple(known))

    def _read_outputs(self, path: str, kept: StudyHeader | None) -> tuple[Any, ...]:
        from mallows.formats.outputs import read_outputs

        self.items, examples, remarks = read_outputs(path, self.items)
        for remark in remarks:
            say(remark)
        return _continuing(kept.examples, examples, path) if kept and kept.examples else tuple(examples)

    def header(self) -> StudyHeader:
        """What the study would be to find, once opened. Options that contradict its journal are refused."""
        if self._study is None:
            return StudyHeader.new(self._options)
        return amended(self._study.header, changes(self._study.header, self._options, self.journal))

    def open(self) -> StudyEngine:
        """Start the study or go on with it, and say what it takes on."""
        news = self._news()
        if self._study and not news and self._options.get("budget") in (None, self._study.budget):
            return self._study
        study = StudyEngine(self.journal, **self._options)
        if news:
            say(f"The study takes on {news}. It keeps all its answers, and its error rate covers the whole.\n")
        return study

    def look(self) -> StudyEngine:
        """The study as it stands."""
        study = self._unchanged_budget()
        if news := self._news():
            raise InputError(
                f"Looking at a study does not change it, and this would add {news}. To look, give only --journal. "
                "The study takes that on when you go on with it."
            )
        return study

    def draft(self) -> StudyEngine:
        """The study as it would be once opened, in memory. Whatever `open` would refuse is refused."""
        return StudyEngine(DraftJournal(self.journal), **self._options)

    def rehearsal(self) -> StudyEngine:
        """The `draft` of a study that exists, for an estimate. It says what that takes for granted."""
        study = self._unchanged_budget()
        if not (news := self._news()):
            return study
        say(f"This is for the study with {news}. Its journal is not changed.\n")
        return self.draft()

    def _unchanged_budget(self) -> StudyEngine:
        assert self._study is not None
        if self._options.get("budget") not in (None, self._study.budget):
            raise InputError("Looking at a study does not change its budget. Give --budget when you go on with it.")
        return self._study

    def _news(self) -> str:
        return spell_changes(self._study.header, self.header()) if self._study else ""


def has_study(journal: str | None) -> bool:
    """Whether there is a file of this name with anything in it."""
    return journal is not None and os.path.isfile(journal) and os.path.getsize(journal) > 0


def _continuing(kept: Sequence[Any], examples: list[dict[str, Any]], path: str) -> tuple[Any, ...]:
    """The study's examples first and in its order, so that new ones may stand anywhere in the file."""
    by_name, ordered = {example["example"]: example for example in examples}, []
    for at, old in enumerate(kept):
        name, outputs = str(example_name(old, at)), outputs_in(old)
        new = by_name.pop(name, None)
        if new is None or outputs is None:
            problem = "lacks"
        elif new["input"] != old.get("input"):
            problem = "has another input for"
        elif changed := [item for item, text in outputs.items() if new["outputs"].get(item, text) != text]:
            problem = f"has another output of {listing(changed)} for"
        elif lost := [item for item in outputs if item not in new["outputs"]]:
            problem = f"lacks the output of {listing(lost)} for"
        else:
            ordered.append(new)
            continue
        raise InputError(
            f"{path} {problem} the study's example {name!r}. A study can gain examples and items, but not lose or "
            "change any. Give the old rows with the new ones, and a changed item a new name."
        )
    return (*ordered, *by_name.values())
