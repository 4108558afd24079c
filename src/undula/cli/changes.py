"""`undula changes`: find where a series changes."""

from pathlib import Path

from undula.cli.detection import Answering, Each, HolidayFlag, read_and_search
from undula.cli.options import Circular, Transform
from undula.cli.reading import Reading
from undula.cli.scaling_out import ScalingOut
from undula.detect.changes.kinds import Kind
from undula.detect.changes.result import Changes
from undula.detect.changes.series import ChangeSearch
from undula.detect.seasons.calendar import Calendars
from undula.detect.seasons.holidays import Holidays


def changes(
    data: Path,
    *,
    each: Each = False,
    holidays: HolidayFlag = None,
    kind: Kind = "auto",
    sensitivity: float = 1.0,
    n_changes: int | None = None,
    transform: Transform = None,
    circular: Circular = None,
    answering: Answering = Answering(),
    scaling_out: ScalingOut = ScalingOut(),
    reading: Reading = Reading(),
) -> int:
    """Find where a series changes, and list the first sample of each new segment, counted from 0.

    Parameters
    ----------
    data
        One series, whose channels are the value columns; or many, in a long table or a folder.
    kind
        What changes: the shape of a repeating signal (pattern), a level or slope (trend), or the
        mean, variance or autocorrelation (noise). By default it is chosen.
    sensitivity
        2 finds weaker changes, and 0.5 only stronger ones.
    n_changes
        List exactly this many, whatever their strength.
    """
    answering.check(data, reading.labels, holidays)
    search = ChangeSearch(kind, sensitivity, n_changes, transform, Calendars(Holidays.of(holidays)))
    result = read_and_search(search, data, each, circular, reading, scaling_out, answering)
    facts = {"kind": result.kind} if isinstance(result, Changes) else {}
    return answering.deliver(
        result, data, "changes", facts, transform=transform, holidays=holidays and Path(holidays)
    )
