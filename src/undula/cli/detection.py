"""What `changes` and `anomalies` share: reading, searching whole or in parts, and the output."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from undula.base.data.dataset import Dataset
from undula.base.data.events import Events
from undula.base.errors import Caution, InputError, note
from undula.base.summary import counted
from undula.cli.options import Jobs, Json, Output, Report
from undula.cli.reading import read_many
from undula.cli.scaling_out import ScalingOut
from undula.cli.terminal import records, say, show_json, show_table
from undula.convert import as_collection
from undula.detect.collection.members import with_angles
from undula.detect.collection.ranking import Ranking
from undula.detect.collection.run import Search, search_any, search_in_parts
from undula.io.options import Options
from undula.store.atomic import check_outputs

FOUND_STATUS = 3  # Errors have 1.
_MOST_RANKED_ROWS_SHOWN = 50

Each = Annotated[bool, Parameter(help="Search each column of a wide table as a series of its own.")]
HolidayFlag = Annotated[
    str | None,
    Parameter(help="Days to leave out: a country, such as US or DE-BY, or a file of dates."),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Answering:
    """The output flags of `changes` and `anomalies`.

    Parameters
    ----------
    exit_code
        Exit with status 3 if anything is found, a reference does not fit, or most series are late
        or skipped. An error has 1.
    """

    output: Output = None
    report: Report = None
    json: Json = False
    exit_code: bool = False
    jobs: Jobs = -1

    def check(self, *inputs: Path | str | None) -> None:
        """Refuse, before any work is done, outputs that cannot or must not be written."""
        if self.output:
            from undula.store.tables import check_table_name

            check_table_name(self.output)
        check_outputs([self.output, self.report], [Path(one) for one in inputs if one])

    def deliver(
        self,
        result: Events[Any],
        source: Path,
        noun: str,
        facts: dict[str, Any],
        **inputs: Path | str | None,
    ) -> int:
        """Write and show a result, and return the exit status.

        `noun` is the JSON key of the events, and `facts` are further keys. A report lists `inputs`.
        """
        table = result.table()
        if self.output:
            from undula.store.tables import write_table

            write_table(table, self.output)
        if self.report:
            from undula.report.pages.detection import detection_page

            detection_page(result).write(self.report, source, **inputs)
        if isinstance(result, Ranking):
            skipped = [{"series": str(name), "reason": why} for name, why in result.skipped.items()]
            facts |= {"n_series": result.n_series, "skipped": skipped}
        if self.json:
            show_json({**facts, "notes": result.notes, noun: records(table)})
        else:
            self._show(result)
        is_in_doubt = any(isinstance(text, Caution) for text in result.notes)
        return FOUND_STATUS if self.exit_code and (result.found or is_in_doubt) else 0

    def _show(self, result: Events[Any]) -> None:
        for text in (result.headline(), *result.remarks()):
            say(text)
        if self.output:
            say(f"Wrote {counted(len(result), 'row')} to {self.output}.")
            return
        most = _MOST_RANKED_ROWS_SHOWN if isinstance(result, Ranking) else len(result)
        show_table({name: column[:most] for name, column in result.table().items()})
        if len(result) > most:
            say(f"({len(result) - most:,} more: -o FILE or --json lists all)")


def recording_options(reading: Options, each: bool) -> Options:
    """Return options that read a table's value columns as channels, unless --series is given."""
    return reading.wanted(is_recording=reading.series is None, is_by_column=each)


def read_and_search(
    search: Search,
    data: Path,
    each: bool,
    circular: str | None,
    reading: Options,
    parts: ScalingOut,
    answering: Answering,
) -> Events[Any]:
    """Read the input, whole or in parts, and search it."""
    output, jobs = answering.output, answering.jobs
    if not (parts.applies(data, output, []) and output):
        return search_any(
            search, read_many(data, recording_options(reading, each)), each, circular, jobs
        )
    from undula.batch.job import over_parts

    with parts.plan(data, output, recording_options(reading, each)) as run:
        pieces = run.told_apart(parts.scheduler, jobs)
        if len(pieces) == 1:
            whole = pieces[0].read()
            for text in whole.notes:
                note(text)
            return search_any(search, whole, each, circular, jobs)
        if answering.report:
            raise InputError("--report needs all the series at once, but this run works in parts.")
        return search_in_parts(
            search,
            lambda job: over_parts(
                partial(_on_checked, job, circular), pieces, parts.scheduler, jobs
            ),
        )


def _on_checked(
    job: Callable[[Dataset, int], Any], circular: str | None, data: Dataset, n_jobs: int
) -> Any:
    return job(with_angles(as_collection(data, allow_dead=True), circular), n_jobs)
