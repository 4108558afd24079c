import numpy as np
import pytest

import undula
from undula.io.options import Options
from undula.io.stream import LineFormat

USUAL = np.random.default_rng(0).normal(20, 1, 40).round(2)


def read_with(tmp_path, values, **options):
    np.savetxt(tmp_path / "a.csv", values, header="x", comments="")
    return undula.read(tmp_path / "a.csv", **options).series[0][0]


def spoiled(code, rows):
    values = USUAL.copy()
    values[rows] = code
    return values


@pytest.mark.parametrize(
    ("code", "rows"), [(-9999, [5]), (-200, [5, 6]), (999.9, [3, 20]), ([-9999, -999], [3, 9])]
)
def test_a_code_is_a_gap_unless_the_guess_is_off(code, rows, tmp_path):
    values = spoiled(code, rows)
    np.testing.assert_array_equal(read_with(tmp_path, values), spoiled(np.nan, rows))
    np.testing.assert_array_equal(read_with(tmp_path, values, missing="none"), values)


@pytest.mark.parametrize(
    "values",
    [
        spoiled(999, [5]),
        np.tile([0, 999], 20),
        np.r_[USUAL * 100 - 2000, 99.9, 99.9].clip(max=99.9),
    ],
    ids=["a spike", "a switch", "saturation"],
)
def test_a_measurement_is_kept(values, tmp_path):
    np.testing.assert_array_equal(read_with(tmp_path, values), values)


def test_a_stream_has_the_same_gaps():
    lines = LineFormat(["x", *map(str, USUAL)], Options())
    with pytest.warns(UserWarning, match="as no value"):
        values = [lines.read(text)[1][0] for text in ("-9999", "21", "-200", "-200", "-200")]
    np.testing.assert_array_equal(values, [np.nan, 21, -200, np.nan, np.nan])
