"""A daily count of visits and of people's turns, in a table that staff may open and save in a spreadsheet."""

import codecs
import csv
import io
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from ttaudio.paths import replacing, set_aside

REST = 2.0  # seconds without a call after which a person's next one is a new turn
COUNTED = "visits", "turns"
COLUMNS = "date", *COUNTED
DELIMITERS = ",;\t|"
DATE_ORDERS = (
    "%Y %m %d",
    *(
        f"{day_and_month} {year}"
        for day_and_month in ("%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d")
        for year in ("%Y", "%y")
    ),
)
DAY_ZERO = date(1899, 12, 30)  # of the serial numbers that spreadsheets keep dates as
WHOLE = re.compile(r"(\d{0,9})([.,]00?)?")  # `1.000` may be a thousand


class Table:
    """The file as it was found. Only the rows that are set change; every other byte is written back as it was."""

    def __init__(self, content: bytes) -> None:
        """Raises ValueError unless it has a heading with the three columns."""
        self._encoding = "utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
        text = content.decode(self._encoding, "surrogateescape")
        text = text if text.strip("\ufeff \r\n") else ",".join(COLUMNS) + "\r\n"
        self._newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        for self._delimiter in DELIMITERS:
            with suppress(csv.Error, StopIteration):
                self._texts, self._rows = _records(text, self._delimiter)
                names = next(names for names in map(_names, self._rows) if set(COLUMNS) <= set(names))
                self._width, self._columns = len(names), {name: names.index(name) for name in COLUMNS}
                return
        raise ValueError("no heading")

    def __bytes__(self) -> bytes:
        return "".join(self._texts).encode(self._encoding, "surrogateescape")

    def counts(self, day: date) -> dict[str, int]:
        place = self._place(day)
        return {name: 0 if place is None else self._count(self._rows[place], name) or 0 for name in COUNTED}

    def set(self, day: date, counts: dict[str, int]) -> None:
        if (place := self._place(day)) is None:
            place = len(self._rows)
            self._texts[-1] += "" if self._texts[-1].endswith(("\n", "\r")) else self._newline
            self._texts.append("")
            self._rows.append([day.isoformat() if at == self._columns["date"] else "" for at in range(self._width)])
        for name, count in counts.items():
            self._rows[place][self._columns[name]] = str(count)
        line = io.StringIO()
        csv.writer(line, delimiter=self._delimiter).writerow(self._rows[place])
        self._texts[place] = line.getvalue().removesuffix("\r\n") + self._newline

    def _cell(self, row: list[str], name: str) -> str:
        return row[self._columns[name]].strip() if len(row) > self._columns[name] else ""

    def _count(self, row: list[str], name: str) -> int | None:
        whole = WHOLE.fullmatch(self._cell(row, name)) if len(row) > self._columns[name] else None
        return int(whole[1] or 0) if whole else None

    def _place(self, day: date) -> int | None:
        """The last row that is surely this day's. Where `01/02` could be another day, a new row loses nothing."""
        # Parsing years of rows would be slow, so only those with this day's numbers are.
        plausible = re.compile(rf"^(?=.*{day:%y}\b)(?=.*\b0?{day.day}(?!\d))|^{(day - DAY_ZERO).days}$")
        for place in reversed(range(len(self._rows))):
            row = self._rows[place]
            written = self._cell(row, "date")
            if plausible.search(written) and all(self._count(row, name) is not None for name in COUNTED):
                readings = _readings(written)
                if day in readings.values() and self._certain(readings, day):
                    return place
        return None

    def _certain(self, readings: dict[str, date], day: date) -> bool:
        """Another reading is ruled out if it is still to come, or if some other row cannot be in its order."""
        rivals = {order for order, reading in readings.items() if reading < day}
        for row in reversed(self._rows if rivals else []):
            others = _readings(self._cell(row, "date"))
            if others.keys() & readings.keys():
                rivals &= others.keys()
            if not rivals:
                break
        return not rivals


def _records(text: str, delimiter: str) -> tuple[list[str], list[list[str]]]:
    """Each row's own text, and its cells. A note may run over several lines."""
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    texts, rows, start = [], [], 0
    for row in reader:
        texts.append("".join(lines[start : reader.line_num]))
        rows.append(row)
        start = reader.line_num
    return texts, rows


def _names(row: list[str]) -> list[str]:
    return [cell.strip('\ufeff" \xa0').lower() for cell in row]


@lru_cache(1024)
def _readings(written: str) -> dict[str, date]:
    if written.isdecimal() and len(written) == 5:
        return {"serial": DAY_ZERO + timedelta(int(written))}
    readings, words = {}, " ".join(re.findall(r"\d+|[^\W\d]+", written)[:3])
    for order in DATE_ORDERS:
        with suppress(ValueError):
            readings[order] = datetime.strptime(words, order).date()
    return readings


class Counts:
    """The file is read again for each save, since staff may have edited it meanwhile."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.problem: str | None = None  # that a file was set aside
        self._days: dict[date, dict[str, int]] = {}  # today, and any earlier day that is not yet saved
        self._caller, self._called = "", 0.0
        if path:
            with suppress(OSError):  # `save` reports it
                self._days[date.today()] = self._table(path).counts(date.today())

    @property
    def today(self) -> dict[str, int]:
        return self._days.setdefault(date.today(), dict.fromkeys(COUNTED, 0))

    def hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "join" and event["human"]:
            self.today["visits"] += 1
        elif event["type"] == "call" and event["human"]:
            self.today["turns"] += event["member"] != self._caller or event["time"] > self._called + REST
            self._caller, self._called = event["member"], event["time"]

    def save(self) -> None:
        if not self.path:
            return
        today, days, table = date.today(), sorted(self._days.copy().items()), self._table(self.path)
        for day, counts in days:
            written = table.counts(day)
            table.set(day, {name: max(counts[name], written[name]) for name in COUNTED})
        with replacing(self.path) as draft:
            draft.write_bytes(bytes(table))
        for day, _ in days:
            if day < today:
                del self._days[day]

    def _table(self, path: Path) -> Table:
        try:
            return Table(path.read_bytes() if path.exists() else b"")
        except ValueError:
            aside = set_aside(path, "unreadable")
            self.problem = (
                f"{path} is not a table with the columns {', '.join(COLUMNS)}. It is kept as {aside.name}, "
                "and a new one has begun."
            )
            return Table(b"")
