"""``mallows elicit``."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mallows.base.errors import InputError
from mallows.base.extras import require
from mallows.base.phrases import counted, listing, printable
from mallows.base.shell import command_line
from mallows.base.terminal import write_standard_output
from mallows.cli.flags.options import AsJson, spare_inputs
from mallows.cli.flags.plotting import PlotFlag
from mallows.cli.flags.study import CommandFlags, MaterialFlags, ModelJudgeFlags, ServeFlags, StudyFlags
from mallows.cli.output import emit, render, say
from mallows.report.answer import Answer

if TYPE_CHECKING:
    from mallows.cli.live.study_request import StudyRequest
    from mallows.elicitation.engine import StudyEngine
    from mallows.elicitation.judges.command import CommandJudge
    from mallows.elicitation.judges.language_model import ModelJudge

# The shell's exit code for Ctrl-C: 128 + SIGINT.
INTERRUPTED = 130


def command(
    items: Annotated[
        str | None, typer.Argument(metavar="ITEMS", help="A file with one item on each line, to start a study.")
    ] = None,
    *,
    journal: Annotated[
        str | None, typer.Option(metavar="FILE", help="Keeps every answer. If it exists, the study goes on from there.")
    ] = None,
    wanted: StudyFlags,
    material: MaterialFlags,
    program: CommandFlags,
    model: ModelJudgeFlags,
    page: ServeFlags,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say how many questions to expect.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Only show the standings.")] = False,
    export: Annotated[
        str | None, typer.Option(metavar="FILE", help="Only write the answers as CSV; - for standard output.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Only take back the last answer, after a slip.")] = False,
    plot: PlotFlag,
    as_json: AsJson = False,
) -> None:
    """Rank items by asking which is better: in the terminal, of a command or a language model, or on a web page."""
    from mallows.cli.live.study_request import StudyRequest, has_study

    model.check()
    program.check(has_model=model.llm is not None)
    page.check()
    asks = {"--judge": program.judge is not None, "--llm": model.llm is not None, "--serve": page.serve}
    without_judge = {"--status": status, "--export": export is not None, "--undo": undo}
    _check_alone(asks | without_judge)
    _check_alone({"--estimate": estimate} | without_judge)
    _check_alone({"--estimate": estimate, "--plot": plot.plot is not None})
    _check_alone({"--export -": export == "-", "--json": as_json})
    _check_alone({"--outputs": material.outputs is not None, "--images": page.images is not None})
    spare_inputs(export, items, material.outputs, material.start)
    is_new = not has_study(journal)
    labels = _labels(items, page.images if is_new else None)
    if estimate:
        return _estimate(StudyRequest(journal, labels, wanted, material), is_new, as_json)
    if journal is None and any(without_judge.values()):
        raise InputError("This needs the journal of a study. Name it with --journal FILE.")
    if journal is None:
        raise InputError("A study needs a file to keep its answers in. Add, for one: --journal study.jsonl")
    if is_new and any(without_judge.values()):
        raise InputError(f"There is no study in {journal}. Check the name.")
    request = StudyRequest(journal, labels, wanted, material, items_file=items)
    with _drawn_afterwards(plot, journal):
        if any(without_judge.values()):
            return _undo(request.look(), as_json) if undo else _look(request.look(), export, as_json)
        if program.judge is not None or model.llm is not None:
            return _ask_program(request, program, model, as_json)
        if page.serve:
            return _ask_page(request, page, as_json)
        return _ask_terminal(request.open(), as_json)


@contextmanager
def _drawn_afterwards(plot: PlotFlag, journal: str) -> Iterator[None]:
    """Draws the progress when the sitting ends, also by Ctrl-C. It gives away no standings."""
    from mallows.cli.live.study_request import has_study

    stop = None
    try:
        yield
    except typer.Exit as early:
        stop = early
    if plot.plot is not None and has_study(journal):
        from mallows.elicitation.study import Study

        plot.draw("study", Study(journal))
    if stop:
        raise stop


def _check_alone(flags: dict[str, bool]) -> None:
    if len(given := [flag for flag, is_given in flags.items() if is_given]) > 1:
        raise InputError(f"{given[0]} and {given[1]} do not go together. Choose one.")


def _labels(items: str | None, images: str | None) -> list[str] | None:
    from mallows.formats.item_list import read_items
    from mallows.rankings.labels import as_labels
    from mallows.web.images import check_images, image_names

    labels = None
    if items is not None:
        labels = read_items(items)
        as_labels(labels, items)
    elif images is not None:
        labels, others = image_names(Path(images))
        if others:
            say(f"Left out, since a browser shows no such picture: {listing(others)}.")
    if labels and images is not None:
        check_images(Path(images), labels)
    return labels


def _estimate(request: "StudyRequest", is_new: bool, as_json: bool) -> None:
    from mallows.elicitation.forecast import outlook_for
    from mallows.report.words.study import describe_outlook

    if is_new:
        header, budget, result = request.header(), request.header().budget, None
    else:
        study = request.rehearsal()
        header, budget, result = study.header, study.budget, study.result()
    outlook = outlook_for(header.settings(), header.start is not None, result)
    emit(describe_outlook(header, budget, outlook), outlook.to_dict(), as_json)


def _look(study: "StudyEngine", export: str | None, as_json: bool) -> None:
    if export == "-":
        write_standard_output([study.answers_csv().encode()])
    elif export is not None:
        study.export(export)
        written = Answer(findings=[f"Wrote {counted(study.comparisons, 'answer')} to {export}."])
        emit(written, {"comparisons": study.comparisons, "file": export}, as_json)
    else:
        _show_result(study, as_json)


def _undo(study: "StudyEngine", as_json: bool) -> None:
    from mallows.elicitation.questions import shown_in

    question = study.undo()
    if question is None:
        raise InputError(f"{study.journal.name} holds no answer to take back.")
    shown = listing(shown_in(question))
    words = f"Took back the answer to question {question.number}, on {shown}. It will be asked again."
    emit(Answer(findings=[words]), question._asdict(), as_json)


def _ask_terminal(study: "StudyEngine", as_json: bool) -> None:
    from mallows.cli.live.terminal_judge import judge_in_terminal

    if not study.done:
        _show_outlook(study, "terminal")
        judge_in_terminal(study)
    _finish(study, as_json)


def _program(
    request: "StudyRequest", program: CommandFlags, model: ModelJudgeFlags
) -> "tuple[CommandJudge | ModelJudge, str]":
    """The judge, and its name in the journal."""
    from mallows.elicitation.judges.command import CommandJudge
    from mallows.elicitation.judges.endpoint import Endpoint
    from mallows.elicitation.judges.language_model import ModelJudge

    timeout = 120 if program.timeout is None else program.timeout
    if model.llm is None:
        return CommandJudge(program.judge or "", timeout=timeout), "command"
    temperature = 1 if model.temperature is None else model.temperature
    if temperature == 0 and (header := request.header()).examples is None and header.method != "consistent":
        raise InputError(
            "At temperature 0 a model repeats itself, so its mistakes would be certified. Give it a test set with "
            "--outputs, leave --temperature out, or start a study with --method consistent."
        )
    endpoint = Endpoint(model.llm, timeout=timeout, key_variable=model.key_variable)
    judge = ModelJudge(endpoint, model.model or "", temperature=temperature, max_tokens=model.max_tokens)
    return judge, f"model {model.model}"


def _ask_program(request: "StudyRequest", program: CommandFlags, model: ModelJudgeFlags, as_json: bool) -> None:
    from mallows.cli.live.late_opening import LateOpening
    from mallows.cli.live.study_watch import judge_by_program

    judge, name = _program(request, program, model)
    source = LateOpening(request, name)
    if source.study.done:
        return _show_result(request.open(), as_json)
    judge.prompt = source.study.header.prompt
    try:
        _show_outlook(source.study, "command")
        own = sum(not answer.is_spare for answer in source.study.given_by(name))
        if others := source.study.comparisons - own:
            say(f"Another judge gave {counted(others, 'answer')} here. The result is about the judges together.\n")
        retries = 2 if program.retries is None else program.retries
        judge_by_program(source, judge, jobs=program.jobs or 1, retries=retries)
    except KeyboardInterrupt:
        if source.is_open or as_json:
            _show_result(source.study, as_json)
        say(f"\n{source.how_it_stopped()}")
        raise typer.Exit(INTERRUPTED) from None
    _show_result(source.study, as_json)


def _ask_page(request: "StudyRequest", page: ServeFlags, as_json: bool) -> None:
    for package in ("starlette", "uvicorn"):
        require(package, "Serving the judging page")
    from mallows.cli.live.serving import served, wait_while_serving

    with served(request, page) as (study, links):
        if not study.done:
            _show_outlook(study, "page")
        say(links)
        has_shown_result = wait_while_serving(study, lambda: _show_result(study, as_json))
    if not has_shown_result:
        _finish(study, as_json)


def _show_outlook(study: "StudyEngine", judge: str) -> None:
    from mallows.elicitation.forecast import outlook_for
    from mallows.report.words.study import describe_outlook

    header = study.header
    outlook = outlook_for(header.settings(), header.start is not None, study.result() if study.comparisons else None)
    say(render(describe_outlook(header, study.budget, outlook, judge)) + "\n")


def _finish(study: "StudyEngine", as_json: bool) -> None:
    """Someone who may go on judging is not shown the standings unasked."""
    if study.done or as_json:
        return _show_result(study, as_json)
    line = command_line("elicit", "--journal", study.journal.name, "--status")
    print(f"Stopped with {counted(study.comparisons, 'answer')} saved. Run it again to go on.")
    print(f"The standings, which a judge should not see before the end:\n  {printable(line)}")


def _show_result(study: "StudyEngine", as_json: bool) -> None:
    from mallows.report.words.elicitation import describe_elicitation
    from mallows.report.words.labels import in_short

    result = study.result()
    emit(describe_elicitation(in_short(result, study.header.items), study), result.to_dict(), as_json)
    sys.stdout.flush()
