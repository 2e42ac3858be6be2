from datetime import date, timedelta

import pytest

from ttaudio.gallery.counts import Counts, Table

TODAY = date.today()
VISIT = {"type": "join", "human": True}


def visited(path):
    counts = Counts(path)
    counts.hear(VISIT)
    counts.save()
    return counts


def test_the_days_counts_go_on_after_a_restart(tmp_path):
    for _ in range(2):
        counts = visited(tmp_path / "counts.csv")
        for time in 0, 0.5, 1, 9:
            counts.hear({"type": "call", "human": True, "member": "human-1", "time": time})
        counts.save()
    assert counts.path.read_text() == f"date,visits,turns\n{TODAY},2,4\n"


@pytest.mark.parametrize(
    ("history", "row", "encoding"),
    [
        ('date,visits,turns,notes\r\n2020-12-31,55,410,"école,\nen car"\r\n', "%Y-%m-%d,{},7,fête\r\n", "cp1252"),
        ("\ufeffDate;Visits;Turns\n31.12.2020;55;1.410\n", "%d.%m.%Y;{};7\n", "utf-8"),
        ("Hall B,,,\n\nrain,turns,visits,date\nyes,410,55,12/31/20\n", "no,7,{},%m/%d/%y\n", "utf-8"),
        ("date\tvisits\tturns\r\n31-Dec-20\t55\t410\r\n", "%d-%b-%y\t{}\t7\r\n", "utf-16"),
    ],
)
def test_what_a_spreadsheet_saved_keeps_every_byte_but_todays_count(tmp_path, history, row, encoding):
    (path := tmp_path / "counts.csv").write_bytes((history + TODAY.strftime(row).format(3)).encode(encoding))
    assert visited(path).today == {"visits": 4, "turns": 7}
    assert path.read_bytes() == (history + TODAY.strftime(row).format(4)).encode(encoding)


def test_a_note_added_while_it_runs_survives_and_a_new_day_fits_the_columns(tmp_path):
    counts = visited(path := tmp_path / "counts.csv")
    path.write_text(edited := f"notes;date;visits;turns\nrain;{TODAY - timedelta(1)};1;2")
    counts.save()
    assert path.read_text() == f"{edited}\n;{TODAY};1;0\n"


def test_a_date_that_may_be_another_day_is_left_alone():
    table = Table(doubtful := b"date,visits,turns\n01/02/2027,5,5\n")
    table.set(date(2027, 2, 1), {"visits": 1, "turns": 1})
    assert bytes(table) == doubtful + b"2027-02-01,1,1\n"
    assert Table(doubtful + b"31/01/2027,9,9\n").counts(date(2027, 2, 1))["visits"] == 5


@pytest.mark.parametrize("content", [b"PK\x03\x04\xff\0", b"Datum,Besuche\n1,2\n", b'date,visits,turns\n"torn,1,2\n'])
def test_what_cannot_be_understood_is_set_aside_and_reported(tmp_path, content):
    (path := tmp_path / "counts.csv").write_bytes(content)
    assert "counts.csv.unreadable-1" in visited(path).problem
    assert (tmp_path / "counts.csv.unreadable-1").read_bytes() == content
    assert path.read_text() == f"date,visits,turns\n{TODAY},1,0\n"


@pytest.mark.parametrize("row", ["46387,55,", '"Dec 31, 2026",55.0,0', "31 December 2026,55,0", "2026/12/31 0:00,55,0"])
def test_a_row_is_found_however_a_spreadsheet_spelled_it(row):
    assert Table(f"date,visits,turns\n{row}".encode()).counts(date(2026, 12, 31)) == {"visits": 55, "turns": 0}
