"""From a file of rows and columns to series, a stage a file.

1. `delimited`, `excel` and `parquet` get the cells out of a file; `bulk` does so for large text.
2. `locate` finds the header and `body` the data, by what `rows` says of each row.
3. `cells` gives each column a kind and reads its numbers by their `decimals`: that is a `table`.
4. `time_column`, `timeline` and `parts` say which column is the time, id, label or a signal.
5. `layout` decides which way time runs, and `time_down` or `time_across` cuts out the series,
   with the help of `arrangement`, `order` and `channels`.

`load` runs the first three, and `layout.read_table` the rest.
"""
