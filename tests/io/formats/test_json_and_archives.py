import gzip
import json
import tempfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import undula
from undula.base.errors import Note

FRAME = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=9), "v": np.arange(9) ** 2 / 4})
LINES = FRAME.to_json(orient="records", lines=True, date_format="iso")
CSV = FRAME.to_csv(index=False)


def assert_is_the_frame(data):
    assert_array_equal(data.series, [[FRAME.v]])
    assert_array_equal(data.times[0], FRAME.time)


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.log"])
@pytest.mark.parametrize(
    "text",
    [LINES, FRAME.to_json(orient="records", date_format="iso", indent=2)],
    ids=["lines", "array"],
)
def test_json_records_are_a_table(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    assert_is_the_frame(undula.read(tmp_path / name))


def test_keys_may_be_nested_absent_or_null(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"m": {"a": 1.5, "b": 7}}\n\n'
        '{"m": {"a": null, "b": 3}}\n{"m": {"a": 2}}\n{"m": {"b": 4}}\n'
    )
    data = undula.read(tmp_path / "a.jsonl", layout="channels")
    assert data.channels == ["m.a", "m.b"]
    assert_array_equal(data.series, [[[1.5, np.nan, 2, np.nan], [7, 3, np.nan, 4]]])


def test_a_list_in_a_record_is_a_series_and_long_ids_stay_apart(tmp_path):
    records = [{"id": 10**20 + at, "values": [1, None, 3, 4][: at + 3]} for at in range(2)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    data = undula.read(tmp_path / "a.jsonl")
    assert data.names == [str(10**20), str(10**20 + 1)]
    np.testing.assert_equal(data.series, [[[1, np.nan, 3]], [[1, np.nan, 3, 4]]])


def test_only_the_last_line_may_be_cut_short(tmp_path):
    (tmp_path / "a.jsonl").write_text(LINES + '{"ti')
    with pytest.warns(Note, match="1 record, on line 10"):
        assert_is_the_frame(undula.read(tmp_path / "a.jsonl"))
    (tmp_path / "a.jsonl").write_text(LINES + '{"ti\n' + LINES)
    with pytest.raises(undula.InputError, match="Line 10 is not JSON"):
        undula.read(tmp_path / "a.jsonl")


INDEXED = FRAME.set_index("time")
ISO = FRAME.astype({"time": str})
DOCUMENTS = {
    **{
        orient: INDEXED.to_json(orient=orient, date_format="iso")
        for orient in ("columns", "index", "split", "table")
    },
    "records beside remarks": json.dumps({"count": 9, "rows": ISO.to_dict("records")}),
    "columns within": json.dumps({"place": 1, "units": {"v": "K"}, "daily": ISO.to_dict("list")}),
    "rows with no names": json.dumps(ISO.to_numpy().tolist()),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_the_one_table_in_it(name, tmp_path):
    (tmp_path / "a.json").write_text(DOCUMENTS[name])
    data = undula.read(tmp_path / "a.json")
    assert_array_equal(data.series, [[FRAME["v"]]])
    assert_array_equal(data.times[0], FRAME["time"])


@pytest.mark.parametrize(
    "text", ['{"a": [1, 2], "b": [1]}', '{\n"a": 1\n}', "[1, 2]", '{"a": [[1]], "b": [[2]]}']
)
def test_other_json_is_refused(text, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(undula.InputError, match="neither a record on each line nor one table"):
        undula.read(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv.gz", CSV), ("a.jsonl.GZ", LINES), ("a", CSV)], ids=range(3)
)
def test_gzip_is_unpacked_and_leaves_nothing(name, text, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / name).write_bytes(gzip.compress(text.encode()))
    assert_is_the_frame(undula.read(tmp_path / name))
    assert list(tmp_path.iterdir()) == [tmp_path / name]


@pytest.mark.parametrize("name", ["data/a.csv", "../a.csv", "..\\a.csv"])
def test_a_zip_gives_its_one_table(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    strays = ["data/", "__MACOSX/data/._a.csv", "README.txt", "Metadata_Country.csv", "a.pdf"]
    path = write_zip(tmp_path / "a.zip", dict.fromkeys(strays, "") | {name: CSV})
    assert_is_the_frame(undula.read(path))
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_of_several_tables_names_them(tmp_path):
    with pytest.raises(undula.InputError, match=r"'a\.csv', 'b\.csv': unpack it first"):
        undula.read(write_zip(tmp_path / "a.zip", {"a.csv": CSV, "b.csv": CSV}))


@pytest.mark.parametrize("name", ["a.tar.gz", "a.csv.gz.gz", "a.7z", "a.csv.bz2"])
def test_other_archives_are_refused(name, tmp_path):
    (tmp_path / name).write_bytes(gzip.compress(gzip.compress(CSV.encode())))
    with pytest.raises(undula.InputError, match="unpack it first"):
        undula.read(tmp_path / name)


def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr("undula.io.formats.packed.MAX_UNPACKED_BYTES", 10_000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1\n" * 10_000))
    for path in (tmp_path / "a.gz", write_zip(tmp_path / "a.zip", {"a": "1\n" * 10_000})):
        assert path.stat().st_size < 1000
        with pytest.raises(undula.InputError, match="unpacked, past the limit"):
            undula.read(path)
