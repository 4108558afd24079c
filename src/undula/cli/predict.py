"""`undula predict`: label new series with a saved classifier."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from undula.base.errors import InputError
from undula.batch.tables import load_for, prediction_table
from undula.cli.options import Jobs, Json, Report
from undula.cli.reading import Reading
from undula.cli.scaling_out import ScalingOut, show_progress
from undula.cli.terminal import records, say, show_json, show_table
from undula.io.output import check_outputs
from undula.io.table_output import write_table
from undula.learn.classification.classifier import Classifier
from undula.learn.clustering.clusterer import Clusterer


def predict(
    model: Path,
    data: Path,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    report: Report = None,
    json: Json = False,
    jobs: Jobs = -1,
    scaling_out: ScalingOut = ScalingOut(),
    reading: Reading = Reading(),
) -> None:
    """Give each series a label, a confidence, and a flag if it is unlike the training series.

    Parameters
    ----------
    model
        A file that "undula train" saved. One from "undula cluster" gives each series a cluster.
    data
        A file or folder of series.
    output
        Write to this .csv, .tsv or .parquet file, or to this folder in parts.
    """
    in_parts = scaling_out.applies(data, output, [model, reading.labels])
    if report and in_parts:
        raise InputError("--report needs all the series at once, but this run works in parts.")
    if report:
        check_outputs([output, report], [data, model, reading.labels])
    fitted = load_for(model, Classifier, Clusterer)
    if output and in_parts:
        with scaling_out.plan(data, output, reading) as job:
            progress = job.run(prediction_table, model, scaling_out.scheduler, jobs)
        show_progress(progress, output, json)
        return

    series = reading.read(data)
    table = prediction_table(fitted, series, jobs)
    count = len(table["series"])
    if output:
        write_table(table, output)
    if report:
        from undula.report.pages.prediction import prediction_page

        prediction_page(fitted, series).write(report, data)
    if json:
        show_json({"output": output and str(output), "n_series": count, "series": records(table)})
    elif output:
        flags = f" Unfamiliar: {sum(table['unfamiliar']):,}." if "unfamiliar" in table else ""
        say(f"Wrote {count:,} series to {output}.{flags}")
    else:
        show_table(table)
