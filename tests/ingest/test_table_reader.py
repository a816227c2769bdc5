import bz2
import csv
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from circkg import InputError
from circkg.ingest.files import table
from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed, Headerless
from circkg.ingest.files.numbers import integers, numbers

LAYOUT = Headed({"name": "circRNA name", "disease": "disease"}, {"pmid": "PMID"})
ROWS = [["circRNA name", "Disease", "PMID"], ["circA", "Sjögren, primary", "1"], ["circB", "gout", "2"]]
EXPECTED = [("circA", "Sjögren, primary", "1"), ("circB", "gout", "2")]


def text(rows=ROWS, **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


def zipped(*contents):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.txt", content)
    return out.getvalue()


def workbook(*sheets, merge=None):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, [int(cell) if cell.isdigit() else cell for cell in row])
            if merge:
                sheet.merge_range(*merge)
    return out.getvalue()


def read(tmp_path, content, sheet=None):
    path = tmp_path / "file"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return pa.concat_tables(table.read_rows(FileHead(path, sheet), LAYOUT)).to_pylist()


def cells(rows):
    return [(row["name"], row["disease"], row["pmid"]) for row in rows]


FORMS = {
    **{f"separator {mark!r}": text(delimiter=mark) for mark in ",\t;|"},
    **{encoding: text().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
    "crlf": text(lineterminator="\r\n"),
    "cr": text(lineterminator="\r"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "no last newline": text().rstrip(),
    "title": "My results\n\n" + text(),
    "blank rows": text([ROWS[0], [], ROWS[1], ["", "", ""], ROWS[2], []]),
    "header in capitals": text([["CIRCRNA_NAME ", " DISEASE", "pmid"], *ROWS[1:]]),
    "header in a comment": "# Fields:\n# " + text(ROWS[:1]) + "#\n" + text(ROWS[1:]),
    "repeated header": text([*ROWS[:2], ROWS[0], ROWS[2]]),
    "other column order": text([row[::-1] for row in ROWS]),
    "padded cells": text([[f" {cell}\xa0" for cell in row] for row in ROWS], delimiter="\t"),
    "separator ends rows": text([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "R row names": text([ROWS[0], ["1", *ROWS[1]], ["2", *ROWS[2]]], delimiter=" ", quoting=csv.QUOTE_ALL),
    "gzip": gzip.compress(text().encode()),
    "bzip2": bz2.compress(text().encode()),
    "xz": lzma.compress(text().encode()),
    "zip": zipped(text()),
    "workbook": workbook(ROWS),
    "second sheet under a title": workbook([["Notes"]], [["Title"], [], *ROWS]),
    "gzipped workbook": gzip.compress(workbook(ROWS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, form):
    assert cells(read(tmp_path, FORMS[form])) == EXPECTED


@pytest.mark.parametrize("name", ["Bië Dérü-Vaçtéfä", "传疵肺疽", "Naë Gösü-Liçnîfî", "é"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    assert read(tmp_path, text([ROWS[0], ["circA", name, "1"]]))[0]["disease"] == name


def test_an_odd_first_row_of_a_file_with_no_header_is_kept(tmp_path):
    path = tmp_path / "file"
    path.write_text("Saved in 2020\ncirc100\tN/A\ncirc200\t7\n")
    layout = Headerless({"name": 0}, lambda cells: cells[-1].isdigit())
    assert next(table.read_rows(FileHead(path), layout))["name"].to_pylist() == ["circ100", "circ200"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    rows = [["Title"], ROWS[0], ["circA", "two\nlines", "1"], [], ROWS[2]]
    for content in (text(rows), workbook(rows)):
        assert [row["row"] for row in read(tmp_path, content)] == [3, 5]


def test_unquoted_tabs_keep_stray_quotes_and_every_row(tmp_path):
    content = 'circRNA name\tdisease\tPMID\ncircA\t"open\t1\ncircB\tshut"\t2\n'
    assert cells(read(tmp_path, content)) == [("circA", '"open', "1"), ("circB", 'shut"', "2")]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    content = workbook([ROWS[0], ["circA", "", "1"], ["circB", "", "2"]], merge=(1, 1, 2, 1, "gout"))
    assert [row["disease"] for row in read(tmp_path, content)] == ["gout", "gout"]


def test_a_sheet_can_be_chosen(tmp_path):
    assert cells(read(tmp_path, workbook(ROWS, ROWS[:2]), "Sheet2")) == EXPECTED[:1]


CELL = st.text('ab ,;\t"\n', max_size=6).map(lambda cell: f"x{cell}x")


@given(rows=st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=12), mark=st.sampled_from(",\t;"))
def test_any_quoted_table_survives_block_boundaries(tmp_path, monkeypatch, rows, mark):
    monkeypatch.setattr(table, "BLOCK_CHARACTERS", 64)
    assert cells(read(tmp_path, text([ROWS[0], *rows], delimiter=mark))) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text() + "circC,go", "row 4: is cut off"),
        (text() + "circC,a,b,c\n", "row 4: has 4 cells"),
        (text() + 'circC,"gout,3\n', "row 4: has a quotation mark"),
        (gzip.compress(text().encode() * 50)[:-12], "cut off"),
        (workbook(ROWS)[:-200], "cut off or damaged"),
        (zipped(text(), text()), "archive of 2 files"),
        (workbook(ROWS, ROWS), "'Sheet1', 'Sheet2'"),
        (text([[*ROWS[0], "disease"], [*ROWS[1], "x"]]), "'Disease' and 'disease' could each be"),
        (bytes(range(256)) * 8, "neither text nor a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, content)
    assert str(tmp_path / "file") in str(caught.value)


def column(*texts):
    return pa.table({"row": range(2, len(texts) + 2), "x": pa.array(texts, pa.string())})


@pytest.mark.parametrize(
    "texts",
    [
        ("1234.5", "0.25"),
        ("1234,5", "0,25"),
        ("1,234.5", "0.25"),
        ("1.234,5", "0,250"),
        ("1 234,5", "2,5E-01"),
    ],
)
def test_numbers_in_any_locale(texts):
    assert numbers(column(*texts, None), ["x"], "f")[0].to_pylist() == [1234.5, 0.25, None]


@pytest.mark.parametrize(
    ("texts", "message"),
    [(("7", "1,234"), "decimal comma"), (("7", "high"), "not a number"), (("7", "inf"), "finite")],
)
def test_a_doubtful_number_is_refused_with_its_row(texts, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        numbers(column(*texts), ["x"], "f")


def test_an_exponent_is_read_only_where_no_digit_was_lost():
    assert integers(column("1.470E+03", "１２"), "x", "f").to_pylist() == [1470, 12]
    with pytest.raises(InputError, match="not a whole number"):
        integers(column("3.00E+07"), "x", "f")


def test_whole_numbers():
    assert integers(column("1,234", "1.234.567", "12.0", None), "x", "f").to_pylist() == [
        1234,
        1234567,
        12,
        None,
    ]
