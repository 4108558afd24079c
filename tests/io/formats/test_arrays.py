import numpy as np
import pytest
from scipy.io import savemat

import undula

VALUES = np.random.default_rng(0).normal(size=(4, 2, 30)).astype(np.float32)


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (VALUES, VALUES),
        (VALUES[:, 0], VALUES[:, :1]),
        (VALUES[:, 0].T, VALUES[:, :1]),
        (VALUES[0, 0], VALUES[:1, :1]),
    ],
)
def test_an_array_is_cases_a_table_or_one_series(array, expected, tmp_path):
    np.save(tmp_path / "a.npy", array)
    np.testing.assert_array_equal(undula.read(tmp_path / "a.npy").series, expected)


def test_matlab_vectors_are_chosen_as_channels(tmp_path):
    savemat(tmp_path / "a.mat", {"time": np.arange(30), "x": VALUES[0, 0], "y": VALUES[0, 1]})
    np.testing.assert_array_equal(undula.read(tmp_path / "a.mat").series, VALUES[:1, :1])
    np.testing.assert_array_equal(undula.read(tmp_path / "a.mat", columns="X,y").series, VALUES[:1])


def test_a_ts_file_may_be_ragged_stamped_and_gapped(tmp_path):
    (tmp_path / "a.ts").write_text(
        "# About\n@timeStamps true\n@classLabel true Up Down\n@data\n"
        "(2024-01-01 10:00:00,1),(2024-01-01 11:00:00,?),(2024-01-01 12:00:00,3):Up\n(0,4):Down\n"
    )
    data = undula.read(tmp_path / "a.ts")
    np.testing.assert_equal(data.series, [[[1, np.nan, 3]], [[4]]])
    assert data.labels.tolist() == ["Up", "Down"]


def test_unnamed_channels_are_chosen_by_position(tmp_path):
    (tmp_path / "a.ts").write_text("@data\n1,2:3,4:5,6\n")
    assert undula.read(tmp_path / "a.ts", columns=[3, 1]).series[0].tolist() == [[5, 6], [1, 2]]
    with pytest.raises(undula.InputError, match="from 1 to 3"):
        undula.read(tmp_path / "a.ts", columns="x")
