"""Match the channels of some series with those that are expected."""

from dataclasses import replace

from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.base.summary import counted


def match_channels(data: Dataset, count: int, names: list[str] | None) -> Dataset:
    """Put the channels of `data` in the order that a model was fitted on, by name if possible."""
    if data.n_channels != count:
        raise InputError(
            f"The model was fitted on {counted(count, 'channel')}, but the input has "
            f"{data.n_channels}."
        )
    if count == 1 or names is None or data.channels is None or data.channels == names:
        return data
    positions = {name.casefold(): index for index, name in enumerate(data.channels)}
    if len(positions) != count or set(positions) != {name.casefold() for name in names}:
        raise InputError(
            f"The model was fitted on the channels {names}, but the input has {data.channels}."
        )
    order = [positions[name.casefold()] for name in names]
    return replace(data, series=[values[order] for values in data.series], channels=list(names))


def each_column(data: Dataset) -> Dataset:
    """Return the channels of a lone series as series, and any other collection as it is."""
    if len(data) > 1 or data.layout == "wide":
        return data
    count = data.n_channels
    return Dataset(
        list(data.series[0][:, None]),
        names=data.channels,
        times=data.times and data.times * count,
        layout="wide",
        zone=data.zone,
        time_unit=data.time_unit,
        circular=data.circular,
    )
