"""Reading series, and writing results.

`read` sends a path to `folders` or `files`, which hand it to `tables` or `formats`; then `tidy`,
`labels` and `windows` finish the series. `stream` and `long_frame` are the other ways in.
`model_file` and `table_output` write, through `output`.
"""
