"""Questions for a program, from a study that is opened only by its first answer."""

from typing import Any

from mallows.base.phrases import counted
from mallows.cli.live.study_request import StudyRequest, has_study
from mallows.elicitation.journal.file import Journal
from mallows.elicitation.questions import AnyQuestion


class LateOpening:
    """A `QuestionSource` that writes nothing until the judge has answered, so a judge that fails changes nothing.

    Attributes
    ----------
    study : StudyEngine
        A draft at first, and the study itself once `is_open`.
    """

    def __init__(self, request: StudyRequest, judge: str) -> None:
        self._request, self._judge = request, judge
        self.study, self.is_open = request.draft(), False
        if not self.study.done:
            Journal(request.journal).check_writable()
        self._drafted: list[AnyQuestion] = []
        # The journal's number of each drafted question that is out. It differs if another process got in first.
        self._numbers: dict[int, int] = {}

    def ask(self) -> AnyQuestion | None:
        if any(drafted != number for drafted, number in self._numbers.items()):
            # A new question could come with a number that is out already.
            return None
        question = self.study.ask()
        if question and not self.is_open:
            self._drafted.append(question)
        return question

    def how_it_stopped(self) -> str:
        """What is saved, for a run that was broken off."""
        saved = f"{counted(self.study.comparisons, 'answer')} saved"
        if self.is_open:
            return f"Stopped with {saved}. Run it again to go on."
        return f"The study is as it was, with {saved}." if has_study(self._request.journal) else "No study was started."

    def tell(self, number: int, answer: Any) -> None:
        if not self.is_open:
            study = self._request.open()
            self._numbers = {question.number: study.adopt(question) for question in self._drafted}
            self.study, self.is_open = study, True
        self.study.tell_or_keep(self._numbers.pop(number, number), answer, judge=self._judge)
