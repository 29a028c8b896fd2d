"""Flags that several commands share."""

import dataclasses
import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from mallows.base.errors import InputError

DataFile = Annotated[str, typer.Argument(metavar="FILE", help="The rankings. Use - for standard input.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of words.")]
Alpha = Annotated[float, typer.Option("--alpha", help="The chance of a false alarm that you accept.")]
FailOnReject = Annotated[bool, typer.Option("--fail-on-reject", help="Exit with 1 if the test rejects.")]
SeedFlag = Annotated[int, typer.Option("--seed", help="Seed of the random numbers; the same seed repeats a result.")]
Replicates = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many times to simulate. By default up to 9,999, fewer for large data."),
]
MethodFlag = Annotated[
    str, typer.Option(metavar="kemeny|average|rating", help="How to find the consensus; rating is for pairwise logs.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option(help="Seconds to spend on finding and proving the consensus. Default: 60, or 3 for a sparse log."),
]
ScopeFlag = Annotated[
    str,
    typer.Option(
        metavar="auto|shared|all",
        help="Compare samples on all items, or on those that each has. auto leaves out any not offered to one.",
    ),
]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is a dataclass into one flag for each of its fields, which Typer cannot do itself."""
    flags: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    keyword = inspect.Parameter.KEYWORD_ONLY
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            flags += [
                inspect.Parameter(field.name, keyword, default=field.default, annotation=field.type)
                for field in dataclasses.fields(parameter.annotation)
            ]
        else:
            flags.append(parameter.replace(kind=keyword))

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})
        command(**values)

    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return run


def spare_inputs(output: str | None, *inputs: str | None) -> None:
    """Refuse to write over a file that the command reads, under whatever name."""
    if output is None or output == "-" or not os.path.isfile(output):
        return
    for path in inputs:
        if path is not None and path != "-" and os.path.isfile(path) and os.path.samefile(path, output):
            raise InputError(f"{output} is a file being read, and would be lost. Write to another name.")


def finish(reject: bool, fail_on_reject: bool) -> None:
    """End a test's command with exit code 1 where the user asked for that."""
    if reject and fail_on_reject:
        raise typer.Exit(1)
