"""`undula predict`: apply a saved model to new series."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from undula.base.errors import InputError, note, without_notes
from undula.base.summary import Summary, Table
from undula.batch.tables import (
    answer_table,
    answers_of,
    has_several_channels,
    in_file_rows,
    load_for,
    options_for,
    prediction_table,
    probability_table,
    timeline_of,
    timeline_table,
)
from undula.cli.options import Jobs, Json, Report
from undula.cli.reading import Reading, read_many
from undula.cli.scaling_out import ScalingOut, show_progress
from undula.cli.terminal import records, say, show_json, show_table
from undula.learn.clustering.fitted import FittedClusterer
from undula.learn.fitted.classifier import FittedClassifier
from undula.learn.fitted.model import FittedModel
from undula.store.atomic import check_outputs
from undula.store.model_file import load

_MOST_ROWS_SHOWN = 100
_MOST_ANSWERS_COUNTED = 12


def predict(
    model: Path,
    data: Path,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    timeline: bool = False,
    probabilities: bool = False,
    report: Report = None,
    json: Json = False,
    jobs: Jobs = -1,
    scaling_out: ScalingOut = ScalingOut(),
    reading: Reading = Reading(),
) -> None:
    """Give each series a label, a number or a score, and flag those that are unfamiliar.

    Parameters
    ----------
    model
        A file that "undula train" saved. One from "undula cluster" gives each series a cluster.
    data
        A file or folder of series.
    output
        Write to this .csv, .tsv or .parquet file, or to this folder in parts.
    timeline
        Follow each recording over time: its runs of one label, or a number for each window.
    probabilities
        Add a column for the probability of each class.
    """
    if data.suffix == ".undula" and model.suffix != ".undula":
        raise InputError(f"The model comes first: undula predict {data} {model}")
    in_parts = scaling_out.applies(data, output, [model, reading.labels])
    if report and in_parts:
        raise InputError("--report needs all the series at once, but this run works in parts.")
    if report:
        check_outputs([output, report], [data, model, reading.labels])
    kinds = [FittedModel] + [FittedClusterer] * (not timeline)
    fitted = load_for(model, *([FittedClassifier] if probabilities else kinds))
    if timeline and (probabilities or reading.step or (in_parts and reading.window)):
        raise InputError("--timeline takes no --probabilities or --step, nor --window in parts.")
    # Whole recordings, whatever labels they hold.
    uncut = replace(
        reading, window=None, step=None, labels=None, label="none", target=None, rate=None
    ).wanted(
        is_recording=has_several_channels(fitted),
        keeps_rates=True,
        model_target=reading.target or getattr(fitted, "target", None),
    )
    options = uncut if timeline else options_for(fitted, reading)
    if output and in_parts:
        tabulate = (
            timeline_table if timeline else probability_table if probabilities else prediction_table
        )
        with scaling_out.plan(data, output, options) as job:
            progress = job.run(tabulate, model, scaling_out.scheduler, jobs)
        show_progress(progress, output, json)
        return

    series = read_many(data, options)
    if getattr(fitted, "is_centred", False) and series.layout != "marks":
        note("The model learned from windows centred on annotations, but these series have none.")
    if timeline:
        runs = timeline_of(fitted, series, jobs, reading.window)
        table, summary = in_file_rows(runs.table(), series), runs.headline()
        noun = "runs" if "label" in table else "windows"
    else:
        answers = answers_of(fitted, series, jobs)
        table = answer_table(answers, series, probabilities)
        noun = "series"
        summary = (
            answers.headline()
            if isinstance(answers, Summary) and "label" not in table
            else _tally(table)
        )
    if output:
        from undula.store.tables import write_table

        write_table(table, output)
    if report and timeline:
        from undula.report.pages.timeline import timeline_page

        timeline_page(runs, expects_familiar=fitted.answer != "score").write(
            report, data, model=model
        )
    elif report:
        from undula.report.pages.prediction import prediction_page

        over_time = None
        if series.layout == "windows" and isinstance(fitted, FittedModel):
            with without_notes():
                over_time = timeline_of(fitted, read_many(data, uncut), jobs, series.window)
        shell = load(model).set_params(n_jobs=jobs)
        prediction_page(shell, series, answers, over_time).write(report, data, model=model)
    _show(table, noun, summary, output, json)


def _show(table: Table, noun: str, summary: str, output: Path | None, json: bool) -> None:
    count = len(table["series"])
    if json:
        show_json({"output": output and str(output), f"n_{noun}": count, noun: records(table)})
    elif output:
        say(f"Wrote {count:,} {noun} to {output}. {summary}")
    else:
        show_table({name: column[:_MOST_ROWS_SHOWN] for name, column in table.items()})
        if count > _MOST_ROWS_SHOWN:
            say(f"({count - _MOST_ROWS_SHOWN:,} more: -o FILE or --json lists all)")
        if count > 1:
            say(summary)


def _tally(table: Table) -> str:
    """Say how many series got each answer, and how many are unfamiliar."""
    kind = "label" if "label" in table else "cluster"
    counts = Counter(table[kind]).most_common()
    answers = [f"{name} ({count:,})" for name, count in counts[:_MOST_ANSWERS_COUNTED]]
    rest = f" and {len(counts) - len(answers):,} more" if len(counts) > len(answers) else ""
    flags = f" Unfamiliar: {sum(table['unfamiliar']):,}." if "unfamiliar" in table else ""
    return f"By {kind}: {', '.join(answers)}{rest}.{flags}"
