"""``mallows convert``."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.cli.flags.options import AsJson, DataFile, spare_inputs
from mallows.cli.flags.reading import ReadFlags
from mallows.cli.output import emit, render

if TYPE_CHECKING:
    from mallows.rankings.comparisons import Comparisons
    from mallows.rankings.rankings import Rankings

_TARGET = "The file to write: .csv, .tsv, .jsonl, .parquet, .soc, .soi, .toc or .toi. By default, standard output."
_FORMAT = "ranks or orders (both CSV), jsonl, parquet or preflib. By default from the file's ending, or else ranks."


def command(
    file: DataFile,
    target: Annotated[str | None, typer.Argument(metavar="[OUTPUT]", help=_TARGET, show_default=False)] = None,
    *,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="The same as OUTPUT.")] = None,
    format: Annotated[str | None, typer.Option("--format", "--to", metavar="KIND", help=_FORMAT)] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each column's role, and write nothing.")] = False,
    reading: ReadFlags,
    as_json: AsJson = False,
) -> None:
    """Write rankings in another format, and say how they were read."""
    from mallows.formats.write import write
    from mallows.rankings.comparisons import Comparisons
    from mallows.report.answer import Answer

    if explain:
        if target or output or format:
            raise InputError("--explain writes nothing. Leave out the file and the format to write, or --explain.")
        _explain(reading.load_any(file), as_json)
        return
    if target and output:
        raise InputError(f"There are two places to write, {target} and {output}. Give one.")
    target = target or output or "-"
    if target == "-" and as_json:
        raise InputError("--json needs standard output for itself. Name a file to write, or use --format jsonl.")
    spare_inputs(target, file)
    data = reading.load_any(file)
    notes = (*write(data, target, format=format), *data.notes)
    noun = "judgment" if isinstance(data, Comparisons) else "ranking"
    place = "standard output" if target == "-" else target
    answer = Answer(
        findings=[f"Wrote {counted(data.n, noun)} of {counted(len(data.items), 'item')} to {place}."], notes=notes
    )
    if target == "-":
        print(render(answer), file=sys.stderr)
    else:
        emit(answer, {"output": target, "items": len(data.items), f"{noun}s": data.n, "notes": notes}, as_json)


def _explain(data: "Rankings | Comparisons", as_json: bool) -> None:
    from mallows.rankings.reading import reading_details
    from mallows.report.answer import Answer, TextTable

    reading = data.reading
    assert reading is not None
    details = reading_details(reading)
    rows = [(str(at), name, role) for at, (name, role) in enumerate(details.roles, 1)]
    lines = [(str(number), text, role) for number, text, role in details.leading]
    tables = [
        TextTable("Lines above the data", ("", "Start", "Role"), lines, numeric=[0]),
        TextTable("Columns", ("", "Heading", "Role"), rows, numeric=[0]),
    ]
    items = counted(len(data.items), "item")
    evidence = f" The layout is {details.evidence}." if details.evidence else ""
    answer = Answer(
        findings=[f"{reading.source} reads as --layout {reading.layout}, with {items}.{evidence}"],
        tables=[table for table in tables if table.rows],
        notes=data.notes,
    )
    columns = [{"name": name, "role": role} for name, role in details.roles]
    leading = [{"line": number, "start": text, "role": role} for number, text, role in details.leading]
    payload = {"layout": reading.layout, "evidence": details.evidence, "columns": columns, "lines": leading}
    emit(answer, {**payload, "notes": data.notes}, as_json)
