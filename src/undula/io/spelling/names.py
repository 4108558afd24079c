"""What a column's name says about its part in a table, and how names are compared and listed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_TIME = {"t", "ts", "ds", "time", "times", "timestamp", "timestamps", "stamp", "datetime", "date"}
_TIME |= {"dates", "epoch", "unix", "unixtime", "utc", "elapsed", "timestep", "timepoint"}
_TIME |= {"datum", "zeit", "uhrzeit", "zeitstempel", "fecha", "hora", "heure", "temps", "tijd"}
# These name a time only if the values run in order: "hours" may as well be hours of sunshine.
_PERIODS = {"year", "yr", "quarter", "month", "week", "day", "hour", "minute", "second", "seconds"}
_PERIODS |= {"sec", "secs", "s", "ms", "millis", "micros", "period", "cycle", "jahr"}
_PERIODS |= {"monat", "quartal", "mois", "période", "mes", "mês", "mese", "periodo", "trimestre"}
_COUNTER = {"", "index", "idx", "i", "n", "no", "nr", "num", "number", "row", "rownames", "record"}
_COUNTER |= {"sample", "step", "frame", "tick", "seq", "scan", "line", "counter", "obs"}
_ID = {"id", "ids", "series", "uid", "symbol", "ticker", "recording", "file", "filename", "case"}
_ID |= {"instance", "trial", "session", "run"}
_NAME = {"name", "country", "entity", "geo", "station", "site", "sensor", "device", "machine"}
_NAME |= {"unit", "item", "store", "product", "region", "city", "location", "code", "key"}
_CHANNEL = {"channel", "variable", "kind", "metric", "measure", "parameter", "axis", "dimension"}
_GROUP = {"subject", "patient", "participant", "person", "user", "speaker", "animal"}
_LABEL = {"label", "labels", "class", "classes", "target", "category", "activity", "diagnosis"}
_LABEL |= {"outcome", "gesture", "anomaly", "changepoint", "outlier", "fault", "attack"}

_MOST_LISTED = 6


@lru_cache(maxsize=4096)
def words(name: str) -> list[str]:
    """Split a name into lower-case words, less any unit in brackets.

    Examples
    --------
    >>> words("elapsedTime (s)")
    ['elapsed', 'time']
    """
    bare = re.sub(r"[(\[].*", "", name)
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).casefold())


def is_time_name(name: str) -> bool:
    """Tell whether a name can only mean time stamps.

    Examples
    --------
    >>> [is_time_name(name) for name in ("Date Time", "time_ms", "response time")]
    [True, True, False]
    """
    parts = set(words(name))
    return bool(parts & _TIME) and parts <= _TIME | _PERIODS | _COUNTER | {"us", "ns", "in", "min"}


def hints_at_time(name: str) -> bool:
    """Tell whether a name would mean time if its values ran in order."""
    parts = set(words(name))
    return bool(parts & (_TIME - {"t"})) or (bool(parts) and parts <= _PERIODS | _TIME)


def is_counter_name(name: str) -> bool:
    """Tell whether a name is one that row counters have, which includes none at all."""
    parts = words(name)
    return set(parts) <= _COUNTER or parts[:1] == ["unnamed"] or parts[:2] == ["index", "level"]


def is_id_name(name: str) -> bool:
    """Tell whether a name says that the column tells series apart."""
    parts = words(name)
    is_numbered = parts[-1:] in (["no"], ["number"]) and set(parts[:-1]) & _NAME
    return parts[-1:] == ["id"] or bool(is_numbered) or _is_one_of(name, _ID)


def hints_at_id(name: str) -> bool:
    """Tell whether a name would tell series apart if its values were text."""
    return bool(set(words(name)) & (_ID | _NAME | _GROUP)) or words(name)[-1:] == ["id"]


def is_channel_name(name: str) -> bool:
    """Tell whether a name says that the column tells a series' channels apart."""
    return _is_one_of(name, _CHANNEL)


def is_group_name(name: str) -> bool:
    """Tell whether a name says that the column holds the subject that a series came from."""
    return _is_one_of(name, _GROUP)


def is_label_name(name: str) -> bool:
    """Tell whether a name says that the column holds labels.

    Examples
    --------
    >>> [is_label_name(name) for name in ("Class", "is_anomaly", "target temperature")]
    [True, True, False]
    """
    return _is_one_of(name, _LABEL) or words(name)[-1:] == ["label"]


def is_known_name(name: str) -> bool:
    """Tell whether a cell is a name that headers often hold."""
    tests = (is_time_name, is_id_name, is_group_name, is_label_name)
    return any(test(name) for test in tests)


def folded(name: str) -> str:
    """Reduce a name to what matters in matching it: not letter case, accents' coding or spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def natural_order(name: str) -> list[str]:
    """Return a key that sorts "run2" before "run10"."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(24) if part.isdigit() else part for part in parts] + ["", name]


def listing(names: Sequence[str]) -> str:
    """Quote the first few names, for a message.

    Examples
    --------
    >>> listing(list("abcdefgh"))
    "'a', 'b', 'c', 'd', 'e', 'f' and 2 more"
    """
    shown = ", ".join(repr(str(name)[:60]) for name in names[:_MOST_LISTED])
    rest = len(names) - _MOST_LISTED
    return f"{shown} and {rest:,} more" if rest > 0 else shown


def _is_one_of(name: str, vocabulary: set[str]) -> bool:
    parts = set(words(name)) - {"is", "id", "name", "no", "number", "type", "code"}
    return bool(parts) and parts <= vocabulary
