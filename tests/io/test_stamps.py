"""Spellings of time that give the same stamps in a small file and in a large one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import undula
from undula.io.apply import bulk

BERLIN = pd.date_range("2024-10-26", periods=72, freq="h", tz="Europe/Berlin")
UTC, PLAIN = BERLIN.tz_convert(None), pd.date_range("2024-03-13 01:00", periods=72, freq="h")
HALVES = pd.date_range("2024-03-13 00:30", periods=96, freq="30min")


def day_s_end(stamp):
    earlier = stamp - pd.Timedelta("1h")
    return f"{earlier:%m/%d/%Y} {earlier.hour + 1:02}:00"


# Each has the cells of its time columns, and the stamps that they stand for.
SPELLINGS = {
    "letters": (BERLIN.strftime("%Y-%m-%d %H:%M:%S %Z"), UTC),
    "letters before the year": (BERLIN.strftime("%a %b %d %H:%M:%S %Z %Y"), UTC),
    "an offset and letters": (BERLIN.strftime("%Y-%m-%d %H:%M:%S %z %Z"), UTC),
    "an offset and a name": ([f"{one.isoformat()}[Europe/Berlin]" for one in BERLIN], UTC),
    "24:00": (list(map(day_s_end, PLAIN)), PLAIN),
    "points in the clock": (PLAIN.strftime("%d.%m.%Y %H.%M"), PLAIN),
    "points and a half day": (PLAIN.strftime("%d-%b-%y %I.%M.%S.000000 %p"), PLAIN),
    "digits": (PLAIN.strftime("%Y%m%d:%H%M"), PLAIN),
    "a half day before the clock": (
        [f"{one:%Y-%m-%d} {'오전' if one.hour < 12 else '오후'} {one:%I:%M:%S}" for one in PLAIN],
        PLAIN,
    ),
    "numbered half hours": ([f"2024-03-{13 + at // 48},{at % 48 + 1}" for at in range(96)], HALVES),
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("name", SPELLINGS)
def test_a_spelling_gives_its_stamps(name, is_large, tmp_path, monkeypatch):
    cells, stamps = SPELLINGS[name]
    if is_large:
        monkeypatch.setattr(bulk, "BULK_BYTES", 0)
        monkeypatch.setattr(bulk, "_BYTES_PER_SQUARED_WIDTH", 0)
    values = np.random.default_rng(0).normal(size=len(cells)).round(3)
    header = "date,period,load" if "," in cells[0] else "time,load"
    rows = [f"{cell},{value}" for cell, value in zip(cells, values, strict=True)]
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    data = undula.read(tmp_path / "a.csv")
    assert_array_equal(data.series, [[values]])
    assert_array_equal(data.times[0], stamps)
    assert (data.zone is not None) == (stamps is UTC)
