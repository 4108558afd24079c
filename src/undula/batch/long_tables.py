"""Cut a long table, whose rows may come in any order, into pieces that hold whole series."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from undula.base.errors import InputError
from undula.base.progress import observer
from undula.io.damage import refusing_damage
from undula.io.database import database, literal, path_literal
from undula.io.options import Options
from undula.io.spelling.names import natural_order
from undula.io.tables.delimited import find_separator
from undula.io.tables.load import load_table, read_text
from undula.io.tables.parts import find_keys, find_tags
from undula.io.tables.table import Table
from undula.io.tables.timeline import find_timeline

# Left alone, a sort takes most of the machine's memory, and each thread needs its share.
_SORTING_ON_DISK = "SET memory_limit = '512MB'; SET threads = 2"


class _Format(NamedTuple):
    """The SQL that reads the table, and the options of COPY that write a piece of it."""

    rows: str
    writing: str


def cut_long_table(
    source: Path, head: Path, options: Options, n_pieces: float, places: Iterator[Path]
) -> list[Path]:
    """Write about `n_pieces` pieces, in the order of their ids. `head` holds the first rows."""
    table = load_table(head, options)
    timeline = find_timeline(table, options)
    tags = find_tags(table, options, timeline.columns if timeline else [])
    key = table.columns.index(find_keys(table, options, tags, timeline)[0])
    form = _format_of(source, head, table, options)
    gathered = head.with_name(".gathered")
    pieces = []
    with refusing_damage("table"), database() as connection:
        # DuckDB cannot tell that the plan is the small side of the join, and would hold the table.
        connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        connection.execute(_SORTING_ON_DISK)
        connection.execute(f"SET temp_directory = {literal(str(head.with_name('.spilled')))}")
        connection.execute(
            f"CREATE VIEW numbered AS SELECT *, coalesce(trim(#{key + 1}::VARCHAR), '') AS __id, "
            f"row_number() OVER () AS __row FROM {form.rows}"
        )
        counts = dict(
            connection.execute("SELECT __id, count(*) FROM numbered GROUP BY 1").fetchall()
        )
        ids = sorted(counts, key=natural_order)
        ends = np.cumsum([counts[name] for name in ids])
        numbers = ((ends - 1) * max(1, round(n_pieces)) // ends[-1]).astype(np.int64)
        connection.register("plan", {"__id": np.array(ids, dtype=object), "__piece": numbers})
        connection.execute(
            "COPY (FROM numbered JOIN plan USING (__id) ORDER BY __piece, __row) "
            f"TO {literal(str(gathered))} (FORMAT parquet)"
        )
        with observer().task("Cutting into parts", len(set(numbers))) as advance:
            for number in np.unique(numbers):
                pieces.append(next(places))
                connection.execute(
                    "COPY (SELECT * EXCLUDE (__id, __row, __piece) "
                    f"FROM read_parquet({path_literal(gathered)}, hive_partitioning = false) "
                    f"WHERE __piece = {number}) TO {literal(str(pieces[-1]))} ({form.writing})"
                )
                advance(1)
    gathered.unlink()
    return pieces


def _format_of(source: Path, head: Path, table: Table, options: Options) -> _Format:
    file = path_literal(source)
    with head.open("rb") as start:
        if start.read(4) == b"PAR1":
            return _Format(f"read_parquet({file}, hive_partitioning = false)", "FORMAT parquet")
    text = read_text(head)
    separator = find_separator(text, options)
    header = text[: text.index("\n") + 1]
    names = [name.strip() for name in next(csv.reader([header], delimiter=separator))]
    if names != [column.name for column in table.columns]:
        raise InputError("its first line is not the names of its columns")
    # Cells stay text, so that the reader makes of a piece what it would of the whole.
    columns = ", ".join(f"c{position}: 'VARCHAR'" for position in range(len(names)))
    first_line, newline = literal(header.rstrip("\r\n") + "\n"), literal("\n")
    return _Format(
        f"read_csv({file}, columns = {{{columns}}}, header = true, auto_detect = false, "
        f"delim = {literal(separator)}, quote = '\"', escape = '\"', hive_partitioning = false)",
        f"FORMAT csv, DELIMITER {literal(separator)}, HEADER false, PREFIX {first_line}, "
        f"SUFFIX {newline}",
    )
