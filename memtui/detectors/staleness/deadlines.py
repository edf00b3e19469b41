"""Finds deadlines that have passed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from memtui.detectors.staleness.sentence import surroundings
from memtui.model import Advice

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:\.?,? (?P<year>20\d\d)\b)?"
_DATES = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?![\d_-])",
        r"(?P<day>\d\d?)(?P<either>[/.])(?P<month>\d\d?)[/.](?P<year>20\d\d)\b",
        rf"{_DAY}(?: of)? (?P<month>{_MONTH}){_YEAR}",
        rf"(?P<month>{_MONTH})\.? (?:the )?{_DAY}{_YEAR}",
        rf"(?P<month>{_MONTH}){_YEAR}",
        rf"q(?P<quarter>[1-4])\b{_YEAR}",
    )
)
_CLUES = ("til", "due", "deadline", "expir", "by ", "before ", "thr", "later than", "end", "off", "valid")
_CUE = re.compile(
    r"\b(?:(?P<firm>until|till?|no later than|valid (?:to|through|thru)|expires?|expiry(?: date)?"
    r"|ends|due(?: date)?|(?:deadline|cut-?off)(?: (?:for|of|on)(?: [\w-]{1,24}){1,5}?)?)"
    r"|by|before|through|thru)"
    r"(?:[ :*`(,=]{1,4}(?:is|of|on|by|at|in|the|end|eod|cob|noon|midnight|least|about|around|now"
    r"|mid|early|late|after|moved to|extended to"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b){0,6}"
    rf"[ :*`(,=-]{{1,4}}(?=\d|q[1-4]|{_MONTH})"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|used to|ran|took|went|met|missed|lasted|up$)\b|n't been|\b(?:wasn|weren|didn)'t"
    r"|\b(?:we|i|it|they|he|she) (?:\w+ly |only |still )?(?!need\b)\w{2,}ed\b"
    r"|^\W*(?:used|worked|finished|completed|shipped|fixed|migrated|released|done)\b|\[x\]"
)
_AHEAD = re.compile(
    r"\b(?:must|needs?|should|ha(?:ve|s) to|will|todo|wants?|plans?|aim|target|goal|promised|please|remember"
    r"|do not|don't|never)\b"
    r"|^\W*(?:ship|finish|send|submit|renew|rotate|migrate|remove|delete|upgrade|complete|deliver|merge|release"
    r"|review|fix|update|reply|pay|file|get|move|drop|replace|freeze|hold)\b"
)
# "Rows created before 3 March" sorts things by age.
_SORTS_BY_AGE = re.compile(
    r"(?<!\bbe )\b(?:\w{3,}ed|made|written|built|sent|data|rows|records|logs|anything|from \S+) $"
)
_LATE_NOTICE = timedelta(days=31)


def past_deadlines(text: str, written: float | None, now: float) -> Iterator[Advice]:
    lowered = text.replace("İ", "i").lower()  # The one letter that grows when lowered.
    if not any(map(lowered.__contains__, _CLUES)):
        return
    for cue in _CUE.finditer(lowered):
        match = next(filter(None, (pattern.match(lowered, cue.end()) for pattern in _DATES)), None)
        if match is None or (match[0].isalpha() and not _is_month(text, match, cue)):
            continue
        today, noted = _day_of(now), _day_of(written)
        day = _last_day(match.groupdict(), noted)
        if (
            day
            and today
            and day < today
            and _looks_ahead(text, cue, match.end(), bool(noted and noted <= day))
        ):
            yield Advice("deadline", f"its deadline, {day.isoformat()}, has passed", *match.span())


def _is_month(text: str, match: re.Match[str], cue: re.Match[str]) -> bool:
    """Whether a month's name alone is a date, and not a verb or a person: "reviewed by April"."""
    is_person = cue[0] == "by " and match[0] in ("jan", "april", "may", "june", "august")
    return (
        text[match.start()].isupper() and not is_person and not text.startswith(("'", "’", "-"), match.end())
    )


def _looks_ahead(text: str, cue: re.Match[str], end: int, was_ahead: bool) -> bool:
    _, before, after = surroundings(text, cue.start(), end)
    clause = before.rpartition(", ")[2] if before.strip(" -*") else after
    if _PAST.search(clause):
        return False
    if cue["firm"]:
        return True
    return not _SORTS_BY_AGE.search(before) and (was_ahead or bool(_AHEAD.search(clause)))


def _day_of(seconds: float | None) -> date | None:
    with suppress(OverflowError, OSError, ValueError):
        return None if seconds is None else date.fromtimestamp(seconds)
    return None


def _last_day(parts: dict[str, str | None], noted: date | None) -> date | None:
    """Return the latest day that the words can mean. A missing year comes from the day of writing."""
    named = parts.get("month") or str(3 * int(parts.get("quarter") or 0))
    month = int(named) if named.isdigit() else _MONTHS.index(named[:3]) + 1
    day = int(number) if (number := parts.get("day")) else None
    if year := parts["year"]:
        readings = [_date(int(year), month, day)]
        if parts.get("either") and day:
            readings.append(_date(int(year), day, month))
        return max(filter(None, readings), default=None)
    if noted is None:
        return None
    days = filter(None, (_date(noted.year + step, month, day) for step in (-1, 0, 1)))
    return next((found for found in days if noted - found <= _LATE_NOTICE), None)


def _date(year: int, month: int, day: int | None) -> date | None:
    with suppress(ValueError):
        if day is None:
            return date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
        return date(year, month, day)
    return None
