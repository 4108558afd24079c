"""What a column's name says about its role in a table, and how names are compared and listed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from undula.base.errors import InputError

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
_NAME |= {"serial", "table", "stn"}
_CHANNEL = {"channel", "variable", "kind", "metric", "measure", "parameter", "axis", "dimension"}
_CHANNEL |= {"field"}
_GROUP = {"subject", "patient", "participant", "person", "user", "speaker", "animal"}
_LABEL = {"label", "labels", "class", "classes", "target", "category", "activity", "diagnosis"}
_LABEL |= {"outcome", "gesture", "anomaly", "changepoint", "outlier", "fault", "attack"}
_ALIASES = dict.fromkeys(["yr", "yy", "yyyy", "jahr", "année", "año", "ano", "anno"], "year")
_ALIASES |= dict.fromkeys(["mo", "mm", "monat", "mois", "mes", "mês", "mese"], "month")
_ALIASES |= {"dy": "day", "dd": "day", "hr": "hour", "hh": "hour", "hhmm": "hour"}
_ALIASES |= dict.fromkeys(["doy", "dayofyear", "jday", "julianday"], "day of year")
_ALIASES |= dict.fromkeys(["wk", "epiweek", "weeknumber", "woche", "kw"], "week")

PER_SECOND = dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0)
PER_SECOND |= dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e3)
PER_SECOND |= dict.fromkeys(["us", "μs", "micros", "microseconds"], 1e6) | {"ns": 1e9}
PER_SECOND |= dict.fromkeys(["min", "minutes"], 1 / 60) | dict.fromkeys(["h", "hours"], 1 / 3600)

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


def all_words(name: str) -> set[str]:
    """Return the words of a name, with those in brackets."""
    return set(words(re.sub(r"[(\[]", " ", name)))


def per_second(name: str) -> float | None:
    """Return how many make a second, of any unit of time that a name gives.

    Examples
    --------
    >>> [per_second(name) for name in ("Time (ms)", "start_s", "time")]
    [1000.0, 1.0, None]
    """
    found = all_words(name)
    return next((ticks for word, ticks in PER_SECOND.items() if word in found), None)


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


def calendar_name(name: str) -> str:
    """Return a name as one word, and in English if it is that of a year, a month or the like."""
    return _ALIASES.get(joined := "".join(words(name)), joined)


def is_zone_name(name: str) -> bool:
    """Tell whether a name says that the column holds each row's time zone."""
    return bool({"tz", "timezone", "dst"} & set(words(name))) or words(name) == ["time", "zone"]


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
    """Normalise a name's letter case, Unicode form and spaces, for matching."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def natural_order(name: str) -> list[str]:
    """Return a key that sorts "run2" before "run10"."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(24) if part.isdigit() else part for part in parts] + ["", name]


def as_text(cell: object) -> str:
    """Spell a cell as a label or id, so that the class 1 is "1" however it was stored.

    Examples
    --------
    >>> [as_text(cell) for cell in (1.0, "1.0000000e+00", "007", " walk ", float("nan"))]
    ['1', '1', '007', 'walk', '']
    """
    if cell is None or cell != cell:
        return ""
    text = unicodedata.normalize("NFC", str(cell).replace("\0", "").strip())
    if re.fullmatch(r"-?\d{1,15}[.,]0+|-?\d[.,]\d+[eE]\+0+\d", text):
        return repr(float(text.replace(",", "."))).removesuffix(".0")
    return text


def several(value: object) -> list[str]:
    """Turn an option that takes one value, several, or several between commas, into a list.

    Examples
    --------
    >>> several("Open, Close"), several(-200), several(["a, b"]), several(None)
    (['Open', 'Close'], ['-200'], ['a, b'], [])
    """
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(part).strip() for part in value]
    return [] if value is None else [part.strip() for part in str(value).split(",")]


def chosen(option: object, names: Sequence[str], flag: str, noun: str = "column") -> list[int]:
    """Return the positions of what an option names. The word "none" names nothing.

    A name is given in any letter case, by its first words, by its position from 1, or with * for
    any letters.

    Examples
    --------
    >>> chosen("flow,1,*_x", ["time", "Flow (l/s)", "a_x", "b_x"], "--columns")
    [1, 0, 2, 3]
    """
    if option is None:
        return []
    keys, found = [folded(name) for name in names], []
    is_one = isinstance(option, str) and folded(option) in keys  # A name may hold a comma.
    if not is_one and isinstance(option, str) and folded(option) == "none":
        return []
    for name in [str(option)] if is_one else several(option):
        matches = [at for at, own in enumerate(names) if own == name]
        matches = matches or [at for at, key in enumerate(keys) if key == folded(name)]
        # Ids are often numbers, so one that is absent must not be taken for a position.
        if not matches and noun != "series" and name.isdecimal() and 1 <= int(name) <= len(names):
            matches = [int(name) - 1]
        pattern = re.escape(folded(name)).replace(r"\*", ".*") + (
            "$" if "*" in name or noun == "series" else r"\b"
        )
        matches = matches or [at for at, key in enumerate(keys) if re.match(pattern, key)]
        if not matches:
            raise InputError(f"{flag} {name!r} is not a {noun}: {listing(names)}.")
        if len(matches) > 1 and "*" not in name:
            options = listing([names[at] for at in matches])
            raise InputError(f"{flag} {name!r} could be any of {options}.")
        found += matches
    return found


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
