"""``mallows compare``."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from mallows.base.errors import InputError
from mallows.cli.flags.options import Alpha, AsJson, FailOnReject, Replicates, ScopeFlag, SeedFlag, finish
from mallows.cli.flags.plotting import PlotFlag
from mallows.cli.flags.reading import ReadFlags
from mallows.cli.output import emit

if TYPE_CHECKING:
    from mallows.inference.comparing.scope import Scope
    from mallows.rankings.comparisons import Comparisons


def command(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Two or more files, or one with --by.")],
    *,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="The column that makes the groups. Several are crossed.")
    ] = None,
    trend: Annotated[
        bool | None, typer.Option("--trend/--no-trend", help="Test along --by; the default for over 12 numbers.")
    ] = None,
    margin: Annotated[
        float | None, typer.Option(metavar="PLACES", help="Show that no item's mean place differs by more than this.")
    ] = None,
    paired: Annotated[bool, typer.Option("--paired", help="The same people twice, row for row.")] = False,
    id: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Pair people by this column instead; in logs, the prompt.")
    ] = None,
    scope: ScopeFlag = "auto",
    alpha: Alpha = 0.05,
    replicates: Replicates = None,
    reading: ReadFlags,
    seed: SeedFlag = 0,
    fail_on_reject: FailOnReject = False,
    plot: PlotFlag,
    as_json: AsJson = False,
) -> None:
    """Test whether groups rank differently, with no model, and say where.

    On logs of pairwise votes, it says how far the judges agree.
    """
    from mallows.inference.comparing.two_sample import two_sample_test
    from mallows.rankings.comparisons import Comparisons
    from mallows.rankings.rankings import check_rankings
    from mallows.report.words.two_sample import describe_two_sample_test

    if files.count("-") > 1:
        raise InputError("Standard input can be read only once. Give files for the other groups.")
    loaded = [reading.load_any(file) for file in files]
    if logs := [each for each in loaded if isinstance(each, Comparisons)]:
        if len(logs) < len(loaded):
            raise InputError("Some of the files are logs of pairwise judgments, and some are rankings. Give one kind.")
        given = {"--trend": trend, "--margin": margin is not None, "--paired": paired, "--plot": plot.plot}
        given |= {"--scope": scope != "auto", "--replicates": replicates is not None}
        if unusable := [flag for flag, value in given.items() if value]:
            raise InputError(f"{unusable[0]} is for rankings, and these are pairwise judgments. Leave it out.")
        finish(_compare_logs(logs, by or None, id, alpha, as_json), fail_on_reject)
        return
    samples = [check_rankings(each, file, takes_design=True) for each, file in zip(loaded, files, strict=True)]
    test = two_sample_test(
        *samples,
        by=by or None,
        trend=trend,
        margin=margin,
        paired=paired,
        id=id,
        scope=cast("Scope", scope),
        alpha=alpha,
        replicates=replicates,
        rng=seed,
    )
    emit(describe_two_sample_test(test), test.to_dict(), as_json)
    plot.draw("groups", test)
    # With a margin, the command passes only on evidence of sameness.
    finish(test.sameness.verdict != "same" if test.sameness else test.reject, fail_on_reject)


def _compare_logs(logs: "list[Comparisons]", by: list[str] | None, id: str | None, alpha: float, as_json: bool) -> bool:
    """Print how the judges compare, and say whether they are shown to rate differently."""
    from mallows.inference.comparing.judges import compare_judges
    from mallows.rankings.reading import reading_details
    from mallows.report.words.judges import describe_judges

    is_declined = "cluster" in reading_details(logs[0].reading).declined
    compared = compare_judges(*logs, by=by, id=id, cluster=None if is_declined else "auto", alpha=alpha)
    emit(describe_judges(compared), compared.to_dict(), as_json)
    return compared.reject
