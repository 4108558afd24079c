"""Respell dates so that strptime can read them: English months, and the day before the clock."""

import re

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
)
ENGLISH_MONTHS = _MONTH_NAMES[0].split()
_MONTHS = {
    spelling: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4])
    if spelling != "jui"  # June or July.
} | {"jänner": 1, "jän": 1, "mrz": 3, "mrt": 3}

_WORD = re.compile(r"(?: de )?([^\W\d_]{3,})(?: de )?")
_NUMBERED_THING = re.compile(r"[A-Za-z]{3,4}[ _]?\d\d?")  # Such as Set 10, which is no September.
_REWRITES = [
    (re.compile(spelling), plain)
    for spelling, plain in (
        (r"[\xa0\u202f]", " "),
        (r"(?<=\d )([ap])\. ?m\.", r"\1m"),
        (r"(?<=\d) \([\w ]+\)$|(?<=[-+]\d{4}) [A-Z]+$|\[\w+(/\w+)*\]$", ""),  # A zone's name.
        (r"(?:오전|上午|午前) ?([\d:]+)$", r"\1 AM"),
        (r"(?:오후|下午|午後) ?([\d:]+)$", r"\1 PM"),
        (r"^(\w+[-./]\w+[-./]\d+ \d\d?)\.(\d\d)\.(\d\d)", r"\1:\2:\3"),  # A clock with points.
        (r"^(\d+\.\d+\.\d{4} \d\d?)\.(\d\d)$", r"\1:\2"),
        (r"^([12]\d{3})(\d\d)(\d\d)[: T_](\d\d)(\d\d)$", r"\1-\2-\3 \4:\5"),
        (r"^(?=.{0,30}\d{4})(.{7,40}\d) - .*\d{4}.*", r"\1"),  # A period counts from its start.
        (r"^([12]\d{3})(\d\d)(\d\d)[ T_](\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
        (r"^(\d{4}):(\d\d):(\d\d) ", r"\1-\2-\3 "),
        (r"^(\d\d?:\d\d[\d:.]*(?: ?[AaPp][Mm])?),? +(.*\d.*)", r"\2 \1"),  # The clock first.
        (r"^[^\W\d_]+\.?, (?=\d\d?\D.*\d{4})", ""),  # A weekday, in any language.
        (r"^(\d{4})[- ]?T([1-4])$", r"\1Q\2"),
        (r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3"),
        (r"(\d{4})[年년] ?(\d\d?)[月월]", r"\1-\2"),
    )
]
_PERIODS = {f"M{number:02}": number for number in range(1, 13)}
_PERIODS |= {f"Q{number:0{size}}": 3 * number - 2 for number in range(1, 5) for size in (1, 2)}


def month_number(text: str) -> int | None:
    """Return the number of the month that a text names, in full or in short."""
    return _MONTHS.get(text.casefold().removesuffix("."))


def first_month(text: str) -> int | None:
    """Return the first month of a part of a year: a month's name, or a code such as M05 or Q2."""
    return _PERIODS.get(text) or month_number(text)


def respelled(text: str) -> str:
    """Rewrite a date in a form that `date_pattern` knows. Other text does not become one.

    Examples
    --------
    >>> [respelled(text) for text in ("5 de enero de 2024", "10:30 2024年1月5日", "Set 10")]
    ['5 jan 2024', '2024-1-5 10:30', 'Set 10']
    """
    if _NUMBERED_THING.fullmatch(text):
        return text
    for spelling, plain in _REWRITES:
        text = spelling.sub(plain, text)
    return _WORD.sub(_in_english, text)


def _in_english(word: re.Match[str]) -> str:
    if not (number := month_number(word[1])):
        return word[0]
    english = ENGLISH_MONTHS[number - 1]
    is_english = word[1].casefold() in (english, english[:3])
    return word[0].replace(" de ", " ").replace(word[1], word[1] if is_english else english[:3])
