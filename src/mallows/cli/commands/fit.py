"""``mallows fit``."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from mallows.base.errors import InputError
from mallows.base.time_limit import given_or_default
from mallows.cli.flags.lists import ListFlags, fit_lists
from mallows.cli.flags.model import CenterFlags, DistanceFlag, refuse_distance_for_lists
from mallows.cli.flags.options import AsJson, MethodFlag, SeedFlag, TimeLimit, spare_inputs
from mallows.cli.flags.plotting import PlotFlag
from mallows.cli.flags.posterior import PosteriorFlags
from mallows.cli.flags.reading import ReadFlags
from mallows.cli.flags.sources import DataFiles, SourceFlags
from mallows.cli.output import emit

_POOLED_QUERIES = (
    "This is one order over all the queries, which means little if each has its own documents. To see how far each "
    "query's list moved from another run's, add --reference OLD."
)
_SUMMED = (
    "The rankings were summed as they were read, so nothing is known of an instant runoff or of divided opinion. "
    "`mallows report` keeps the rows, and looks for both."
)
_MODEL_ALONE = (
    "Of a log, --save keeps only the order with the fewest upsets and phi, which a later test takes as known, with "
    "a caution that gives phi's interval. `mallows rate --save` keeps the ratings with their errors."
)


def command(
    files: DataFiles,
    *,
    save: Annotated[str | None, typer.Option(metavar="FILE", help="Save the fit, to test later data against.")] = None,
    given: CenterFlags,
    distance: DistanceFlag = None,
    method: MethodFlag = "kemeny",
    time_limit: TimeLimit = None,
    bayes: PosteriorFlags,
    lists: ListFlags,
    reading: ReadFlags,
    sources: SourceFlags,
    plot: PlotFlag,
    seed: SeedFlag = 0,
    as_json: AsJson = False,
) -> None:
    """Find the consensus, how sure it is, and how much people agree."""
    from mallows.estimation.fit import Fit, fit
    from mallows.formats import saved_model
    from mallows.rankings.summary import Summary, kept_rows
    from mallows.report.words.fit import describe_fit

    spare_inputs(save, *files, lists.reference, given.center_file)
    time_limit = given_or_default(time_limit)
    if bayes.posterior:
        bayes.refuse(save=save, center=given.order(), reference=lists.reference, method=method != "kemeny" or None)
        bayes.run(files, distance, time_limit, lists, reading, sources, plot, seed, as_json)
        return
    fitted: Any
    is_kendall = distance in (None, "kendall")
    if lists.reference is not None:
        refuse_distance_for_lists(distance)
        if plot.plot is not None:
            raise InputError("With --reference there is no one consensus to draw. Drop --plot, or use mallows test.")
        fitted, answer, payload = fit_lists(lists.match(sources.only(files), reading, given))
    else:
        options: dict[str, Any] = {"center": given.order(), "rng": seed, "method": method, "time_limit": time_limit}
        data = sources.load_any(files, reading, lists.top, rows=not is_kendall)
        fitted = fit(data, **options) if distance is None else fit(data, distance=distance, **options)
        pooling = [_POOLED_QUERIES] if data.reading and data.reading.layout == "trec" else []
        fitted = replace(fitted, notes=(*pooling, *lists.notes, *fitted.notes))
        if isinstance(fitted, Fit):
            answer = describe_fit(fitted)
        elif not is_kendall:
            from mallows.report.words.distances import describe_distance_fit

            answer = describe_distance_fit(fitted)
        else:
            from mallows.report.words.pairwise_fit import describe_pairwise_fit

            answer = describe_pairwise_fit(fitted)
            if save is not None:
                answer = replace(answer, notes=(*answer.notes, _MODEL_ALONE))
        payload = fitted.to_dict()
        if isinstance(fitted, Fit) and fitted.consensus and isinstance(data, Summary) and kept_rows(data) is None:
            answer = replace(answer, notes=(*answer.notes, _SUMMED))
    try:
        if save is not None and is_kendall and not isinstance(fitted, Fit):
            saved_model.save_model_of_log(fitted, save)
        elif save is not None:
            saved_model.save(fitted, save)
    finally:
        # A failure to print must not lose the fit, nor a bad path the answer of a long search.
        emit(answer, payload, as_json)
    if rated := getattr(fitted, "ratings", None):
        plot.draw("ratings", rated)
    else:
        plot.draw("consensus", fitted)
