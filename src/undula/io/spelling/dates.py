"""Have numpy or DuckDB parse dates, once the order of their days and months is known."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, tzinfo

import numpy as np

from undula.base.arrays import Array
from undula.base.data.zones import written_zone
from undula.base.errors import InputError
from undula.io.database import literal, shared_database, without_nulls
from undula.io.spelling.date_patterns import patterns_of, shape_of
from undula.io.spelling.date_words import respelled

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
FINER_THAN_MICROSECONDS = re.compile(r":\d\d[.,:]\d{7}")

_ISO = re.compile(r"%Y-%m-%d([ T]%H:%M(:%S(\.%n)?)?)?")
_SAMPLE = 200
_END_OF_DAY = re.compile(r"(?<=[ T])24(?=:00(:00)?\b)")
# Each zone's letters, and its hours from UTC. IST stands for three zones, and so stays as written.
_ZONES = {"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2}
_ZONES |= {"EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_LETTERS = rf" ({'|'.join(_ZONES)})( %Y| \d+)?$"


def are_zoned(patterns: Sequence[str]) -> bool:
    """Tell whether any pattern has an offset, or the letters of a zone other than UTC."""
    return any("%z" in pattern or re.search(_LETTERS, pattern) for pattern in patterns)


def stamp_sql(cell: str, patterns: Sequence[str], unit: str = "us") -> str:
    """Return the SQL that turns text into a stamp, in UTC if it has an offset, or else NULL."""
    attempts = []
    for pattern in patterns:
        parsed = f"try_strptime({cell}, {literal(pattern)})"
        stamp = f"make_timestamp{'_ns' * (unit == 'ns')}(epoch_{unit}({parsed}))"
        if unit == "us" and "%n" in pattern and "%z" in pattern:  # epoch_us lacks this type.
            stamp = f"make_timestamp(epoch_ns({parsed}) // 1000)"
        if re.search("[Qq]%m", pattern):  # The quarter was parsed as a month.
            stamp += f" + to_months(2 * month({parsed})::INTEGER - 2)"
        if letters := re.search(_LETTERS, pattern):
            stamp = f"({stamp} - to_hours({_ZONES[letters[1]]}))"
        if pattern in ("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S") and unit == "us":
            # A cast is quicker, but would pass over an offset: at this length there is none.
            attempts.append(f"if(strlen({cell}) = 19, try_cast({cell} AS TIMESTAMP), NULL)")
        attempts.append(stamp)
    return f"coalesce({', '.join(attempts)}, NULL)"


def offset_sql(cell: str) -> str:
    """Return the SQL that gives the offset on a stamp, in minutes."""
    offset = rf"replace(regexp_extract({cell}, ':.*([-+]\d\d:?\d*)( \d+)?\s*$', 1), ':', '')"
    digits = f"coalesce(try_cast(rpad({offset}, 5, '0') AS SMALLINT), 0)"
    # From hhmm to minutes: each hour has counted 100, and should count 60.
    minutes = f"({digits} - 40 * ({digits} // 100))"
    hours = " ".join(f"WHEN '{letters}' THEN {60 * hours}" for letters, hours in _ZONES.items())
    return f"CASE regexp_extract({cell}, '{_LETTERS}', 1) {hours} ELSE {minutes} END"


def sample_of(cells: Array) -> list[str]:
    """Return some cells that are not empty, from all along a column."""
    filled = cells[cells != ""]
    return list(filled[:: max(1, len(filled) // _SAMPLE)])


def parse_dates(cells: Array, date_format: str) -> tuple[Array, tzinfo | None]:
    """Return text cells as stamps, NaT for those that are no dates, and the zone of any offsets."""
    unit = "ns" if FINER_THAN_MICROSECONDS.search("\n".join(sample_of(cells))) else "us"
    stamps, patterns = np.full(len(cells), "NaT", f"datetime64[{unit}]"), []
    if date_format not in ORDERS:
        patterns = [date_format]
        stamps = _parsed(cells, patterns, unit)
    elif any(respelled(cell) != cell for cell in set(map(shape_of, sample_of(cells)))):
        cells = np.array([respelled(cell) for cell in cells], object)
    # A sample may miss a rare spelling, such as a stamp with no fraction of a second.
    while date_format in ORDERS and len(patterns) < _SAMPLE and (left := np.isnat(stamps)).any():
        found = patterns_of(sample_of(cells[left]), ORDERS[date_format])
        if not (new := [pattern for pattern in found if pattern not in patterns]):
            break
        patterns += new
        stamps[left] = _parsed(cells[left], new, unit)
    if len(
        ends := [row for row in np.flatnonzero(np.isnat(stamps)) if _END_OF_DAY.search(cells[row])]
    ):
        midnights = np.array([_END_OF_DAY.sub("00", cell) for cell in cells[ends]], object)
        stamps[ends] = _parsed(midnights, patterns, unit) + np.timedelta64(1, "D")
    if "%y" in "".join(patterns):
        # strptime puts the years 00 to 68 in this century, where 55 is surely 1955.
        late = stamps > np.datetime64(str(date.today().year + 10))
        months = stamps[late].astype("datetime64[M]")
        stamps[late] = (months - np.timedelta64(100, "Y")) + (stamps[late] - months)
    if not are_zoned(patterns):
        return stamps, None
    return stamps, written_zone(stamps, _selected(offset_sql("cell"), cells))


def _parsed(cells: Array, patterns: list[str], unit: str) -> Array:
    # numpy reads these with no database to start, but would also take a stray 5 for a year.
    if all(map(_ISO.fullmatch, patterns)) and len(set(map(len, cells)) - {0}) == 1:
        with suppress(ValueError, OverflowError):
            return cells.astype(f"datetime64[{unit}]")
    import duckdb

    try:
        return _selected(stamp_sql("cell", patterns, unit), cells).astype(f"datetime64[{unit}]")
    except duckdb.Error as error:
        raise InputError(
            f"Cannot read dates as {patterns[0]!r}. --date-format is {', '.join(ORDERS)}, "
            "or a pattern such as %d/%m/%Y."
        ) from error


def _selected(expression: str, cells: Array) -> Array:
    with shared_database().cursor() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.register("cells", {"text": np.ascontiguousarray(cells)})
        query = f"SELECT {expression} AS found FROM (SELECT text::VARCHAR AS cell FROM cells)"
        return without_nulls(connection.execute(query).fetchnumpy()["found"])
