"""``mallows report``."""

import sys
from typing import Annotated, Any, cast

import typer

from mallows.base.doubt import doubts_among
from mallows.base.errors import InputError
from mallows.base.phrases import printable
from mallows.base.time_limit import given_or_default
from mallows.cli.flags.options import AsJson, DataFile, MethodFlag, SeedFlag, TimeLimit, spare_inputs
from mallows.cli.flags.reading import ReadFlags
from mallows.cli.output import emit
from mallows.report.answer import Answer


def command(
    file: DataFile,
    *,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The page to write. Use - for standard output.")
    ],
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also compare the groups in this column.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
    omit: Annotated[
        str, typer.Option(metavar="A,B", help="Sections to leave out: agreement, clusters, model, methods, reading.")
    ] = "",
    method: MethodFlag = "kemeny",
    time_limit: TimeLimit = None,
    reading: ReadFlags,
    seed: SeedFlag = 0,
    as_json: AsJson = False,
) -> None:
    """Write one self-contained HTML page of findings, to send to someone else."""
    from mallows.report.page.write import write_page

    if output == "-" and as_json:
        raise InputError("The page and --json cannot share standard output. Give -o a file.")
    spare_inputs(output, file)
    if output.lower().endswith((".pdf", ".docx", ".pptx", ".xlsx", ".png")):
        raise InputError(f"The report is a web page, and would not open as {output}. End the name in .html.")
    time_limit = given_or_default(time_limit)
    written = write_page(reading.load_any(file), output, by, title, time_limit, seed, cast("Any", method), omit)
    if output != "-":
        answers = {part.name.lower(): part.answer for part in written.sections}
        doubts = doubts_among(doubt for part in written.sections for doubt in part.doubts)
        payload = {
            "file": output,
            "findings": answers,
            "notes": [*doubts, *written.remarks],
            "doubts": [doubt.to_dict() for doubt in doubts],
        }
        emit(Answer(findings=[*answers.values(), f"Wrote {output}."], notes=doubts), payload, as_json)
    for remark in written.remarks:
        print("mallows:", printable(remark), file=sys.stderr)
