"""`undula monitor`: watch standard input, and write a line of JSON for each alarm."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from undula.base.data.dataset import Dataset
from undula.base.errors import InputError, note
from undula.base.summary import counted
from undula.cli.live_lines import lines_until_stopped
from undula.cli.messages import remark
from undula.cli.options import Circular
from undula.cli.reading import Reading, read_one
from undula.cli.state_saver import StateSaver
from undula.cli.terminal import show_json
from undula.detect.preparation.circular import channel_titles, circular_channels
from undula.detect.stream.alarm import Alarm
from undula.detect.stream.monitor import Monitor
from undula.detect.stream.notes import stream_notes
from undula.detect.stream.review import mark_angles
from undula.io.files import read_file
from undula.io.options import Options
from undula.io.spelling.names import listing
from undula.io.stream import LineReader, settle
from undula.store.atomic import check_outputs
from undula.store.model_file import load, save

_SECONDS_BETWEEN_SAVES = 60
_STAMPS_KEPT = 16_384


def monitor(
    data: Path | None = None,
    *,
    false_alarm_every: float | None = None,
    reference: Path | None = None,
    state: Path | None = None,
    circular: Circular = None,
    reading: Reading = Reading(),
) -> None:
    """Watch standard input, a sample a line, and write a line of JSON for each alarm.

    For example: tail -f -n +1 sensor.csv | undula monitor

    Parameters
    ----------
    data
        A finished file to replay, in place of standard input.
    false_alarm_every
        The mean number of samples between false alarms; by default 10000.
    reference
        A file of known-good data to calibrate on. Real sensors need one.
    state
        A file to resume from if it exists, and to save to each minute and on stopping.
    """
    check_outputs([state], [data, reference])
    watcher = _resume_or_create(false_alarm_every, circular, reference, state, reading)
    if data:
        recording = read_one(data, reading)
        _set_circular_channels(watcher, circular, channel_titles(recording), recording.n_channels)
        _replay(watcher, recording)
        if state:
            save(watcher, state)
        return
    reader_of = partial(
        LineReader,
        options=reading,
        names=_header_of(reference, reading),
        channels=watcher.channels_,
        earlier=watcher.clock_.times,
    )
    if sys.stdin.isatty():
        note("Reading samples from the terminal. To watch a file: tail -f FILE | undula monitor")
    saver = StateSaver(lambda: save(watcher, state), _SECONDS_BETWEEN_SAVES) if state else None
    with lines_until_stopped(reading.encoding) as batches:
        try:
            opening, reader = settle(batches, reader_of, len(watcher.state_))
            if reader:
                _check_channel_count(watcher, reader)
                _set_circular_channels(watcher, circular, reader.titles, len(reader.titles))
                _watch(watcher, reader, chain([opening], batches), saver)
        finally:
            if saver:
                saver.close()


def _resume_or_create(
    budget: float | None,
    circular: str | None,
    reference: Path | None,
    state: Path | None,
    reading: Options,
) -> Monitor:
    """Resume the saved monitor, or else make one and calibrate it."""
    watcher = Monitor() if budget is None else Monitor(budget)
    if state and state.exists():
        watcher = load(state)
        if not isinstance(watcher, Monitor):
            raise InputError(f"{state} holds a {type(watcher).__name__}, not a monitor's state.")
        watcher.false_alarm_every = budget or watcher.false_alarm_every
        if len(watcher.state_):  # Otherwise it was saved before any sample came.
            again = " To calibrate afresh on --reference, delete it." if reference else ""
            note(f"Resuming from {state}, at sample {watcher.n_seen_:,}.{again}")
    if reference and not len(watcher.state_):
        watcher.circular = circular
        watcher.fit(read_one(reference, reading))
    return watcher


def _set_circular_channels(
    watcher: Monitor, circular: str | None, titles: list[str] | None, count: int
) -> None:
    """Resolve --circular against the input's column names, which the monitor may not have."""
    angles = circular_channels(circular, watcher.channels_ or titles, count)
    if len(watcher.state_):
        mark_angles(watcher.state_, angles)
    else:
        watcher.circular = angles


def _header_of(reference: Path | None, options: Options) -> tuple[str, ...] | None:
    """Return the reference's column names, which `tail` will have cut off the stream."""
    if reference:
        with suppress(InputError, OSError):  # A monitor that resumes does without it.
            plan = read_file(reference, options.wanted(is_recording=True))[0]
            return plan.dialect.names
    return None


def _replay(watcher: Monitor, data: Dataset) -> None:
    """Watch a finished file, which is read as any other: it may be a workbook, or newest first."""
    start = watcher.n_seen_
    alarms = watcher.update_many(data)
    for alarm in alarms:
        rows = [alarm.index - start, alarm.detected_at - start]
        stamps = data.stamps(np.maximum(rows, 0))
        times = [] if stamps is None else [stamps[0] if rows[0] >= 0 else None, stamps[1]]
        _show_alarm(alarm, range(data.n_channels), times)
    for text in watcher.notes:
        note(text)
    remark(f"{counted(len(alarms), 'alarm')} in {watcher.n_seen_ - start:,} samples.")


def _check_channel_count(watcher: Monitor, reader: LineReader) -> None:
    if len(watcher.state_) not in (0, len(reader.titles)):
        raise InputError(
            f"The monitor knows {counted(len(watcher.state_), 'channel')}, but the stream has "
            f"{len(reader.titles)}: {listing(reader.titles)}. Choose with --columns, or keep the "
            "stream's header with tail -f -n +1."
        )


def _watch(
    watcher: Monitor, reader: LineReader, batches: Iterator[list[str]], saver: StateSaver | None
) -> None:
    note(f"Watching {listing(reader.titles)} (--columns).")
    stamps: list[str] = []
    titles = reader.titles
    for chunk, skipped in map(reader.read, batches):
        for text in skipped:
            # Not a `note`: those are remembered so as to show each once, and a stream has no end.
            remark(f"Note: {text}")
        if not chunk or not chunk.data.lengths[0]:
            continue
        stamps[:-_STAMPS_KEPT] = []
        stamps += chunk.stamps
        with saver.updating() if saver else nullcontext():
            for position, title in enumerate(reader.titles):
                if title not in titles and len(watcher.state_):
                    watcher.insert_channel(position, title)
            titles = reader.titles
            alarms = watcher.update_many(chunk.data)
        for alarm in alarms:
            rows = (row - watcher.n_seen_ for row in (alarm.index, alarm.detected_at))
            times = [stamps[row] if -row <= len(stamps) else None for row in rows if stamps]
            _show_alarm(alarm, reader.titles, times)
        for text in stream_notes(
            watcher.state_, watcher.channels_ or titles, watcher.clock_, watcher.n_seen_
        ):
            note(text)


def _show_alarm(alarm: Alarm, titles: Sequence[Any], times: Sequence[Any]) -> None:
    """Write an alarm, with any `times` of its start and detection. `titles` name its channels."""
    channels = [titles[one] if isinstance(one, int) else one for one in alarm.channels]
    fields = asdict(alarm) | {"score": round(alarm.score, 3)}
    fields |= {"channels": channels, "channel": channels[0]}
    show_json(fields | dict(zip(("time", "detected_time"), times, strict=False)))
