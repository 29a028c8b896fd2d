"""``mallows bias``."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from mallows.base.errors import InputError
from mallows.cli.flags.model import ModelFlags
from mallows.cli.flags.names import listed_names
from mallows.cli.flags.options import Alpha, AsJson, DataFile, FailOnReject, Replicates, ScopeFlag, SeedFlag, finish
from mallows.cli.flags.reading import ReadFlags
from mallows.cli.output import emit

if TYPE_CHECKING:
    from mallows.inference.comparing.scope import Scope
    from mallows.inference.reference import ReferenceLike
    from mallows.rankings.rankings import Rankings


def command(
    file: DataFile,
    *,
    group: Annotated[str | None, typer.Option("--group", "--items", metavar="A,B", help="The group's items.")] = None,
    group_file: Annotated[str | None, typer.Option(metavar="FILE", help="The group, one item on each line.")] = None,
    top: Annotated[int | None, typer.Option(metavar="K", help="Test the group's share of the first K places.")] = None,
    alternative: Annotated[str, typer.Option(metavar="two-sided|better|worse", help="What to look for.")] = "two-sided",
    model: ModelFlags,
    baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="Earlier rankings to test against, with no model.")
    ] = None,
    scope: ScopeFlag = "auto",
    alpha: Alpha = 0.05,
    replicates: Replicates = None,
    reading: ReadFlags,
    seed: SeedFlag = 0,
    fail_on_reject: FailOnReject = False,
    as_json: AsJson = False,
) -> None:
    """Test whether a group of items is placed better or worse than a reference allows.

    With --phi 1 alone, the reference is equal treatment of all items.
    """
    from mallows.inference.simulated.bias import bias_test
    from mallows.report.words.bias import describe_bias_test

    if (group is None) == (group_file is None):
        raise InputError("Name the group of items with one of --group A,B and --group-file FILE.")
    items = listed_names("--group", group, group_file) or []
    data = reading.load(file)
    options: dict[str, Any] = {"top": top, "alternative": alternative, "alpha": alpha, "replicates": replicates}
    test = bias_test(
        data, _reference(data, model, baseline, reading), items, scope=cast("Scope", scope), rng=seed, **options
    )
    test = replace(test, notes=(*model.notes, *test.notes))
    emit(describe_bias_test(test), test.to_dict(), as_json)
    finish(test.reject, fail_on_reject)


def _reference(
    data: "Rankings", model: ModelFlags, baseline: str | None, reading: ReadFlags
) -> "ReferenceLike | Rankings":
    from mallows.inference.reference import as_reference
    from mallows.models.mallows import Mallows

    if (baseline is None) == (model == ModelFlags()):
        raise InputError(
            "Give one reference: --baseline FILE, --model FILE, --center A,B,C with --phi, "
            "or --phi 1 for equal treatment."
        )
    if baseline is not None:
        return reading.load(baseline)
    return Mallows(data.items, 1) if model == ModelFlags(phi=1) else as_reference(model.reference(), "The test of bias")
