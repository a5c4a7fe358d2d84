"""One table, saved in many ways, and files that cannot be read safely."""

import io
import zipfile
from decimal import Decimal

import pytest

from selftrust import InputError, UsageError
from selftrust.apps import read_table

CLEAN = "name,price\nZoë Müller,1625.5\nJosé,800\nAnn,12\n"
GERMAN = "Name;Price\r\nZoë Müller;1.625,50 €\r\nJosé;800,00 €\r\nAnn;12,00 €\r\n"
TABS = CLEAN.replace(",", "\t")
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": TABS.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": TABS.encode("utf-16-be"),
    "windows": GERMAN.encode("cp1252"),
    "dos ending": GERMAN.encode("cp1252") + b"\x1a",
    "old mac": CLEAN.replace("\n", "\r"),
    "bars": CLEAN.replace(",", "|"),
    "sep": "sep=;\r\n" + GERMAN,
    "unusual sep": '"sep=^"\n' + CLEAN.replace(",", "^"),
    "title": "Prices, spring\n\n" + GERMAN,
    "padded title": "Prices;\n;\n" + GERMAN + ";\n ;\u00a0\n",
    "title that is a column's name": "Price,\n" + CLEAN,
    "title with quotes": '"Spring" sale\n' + CLEAN,
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "leading column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "row numbers": ",name,price\n0,Zoë Müller,1625.5\n1,José,800\n2,Ann,12",
    "untitled remarks": "name,price,\nZoë Müller,1625.5,\nJosé,800,by phone\nAnn,12,\n",
    "spaces": ' name , price \n Zoë Müller, "1,625.50"\nJosé ,800 \n\nAnn,12',
    "wrapped header": CLEAN.replace("price", '"Price\n(€)"'),
    "joined files": CLEAN.replace("Ann", "\ufeffname,price\nAnn"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "total": CLEAN + "Total,2437.5\n",
    "total in words": GERMAN + ";\r\nSumme aller Preise;2.437,50 €\r\n",
    "total without a label": CLEAN + ",2437.50\n",
}


@pytest.fixture
def read(tmp_path):
    def read(content, *columns, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, columns, **options)

    return read


@pytest.mark.parametrize("columns", [(), ("price",), ("NAME", ("cost", "price"))], ids=len)
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same(read, way, columns):
    table = read(SAVED[way], *columns)
    assert table.texts("name") == ["Zoë Müller", "José", "Ann"]
    assert table.numbers("price") == [Decimal("1625.5"), 800, 12]
    assert len(table.notes) == way.startswith(("total", "windows", "dos"))


def test_rows_know_their_lines(read):
    table = read('sep=,\nTitle\n\na,b,c\n1,"two\nlines",x\n\n3,"say ""hi"""\n')
    assert (table.header, table.header_line, len(table)) == (("a", "b", "c"), 4, 2)
    assert list(table) == [(5, ("1", "two\nlines", "x")), (8, ("3", 'say "hi"', ""))]
    assert (table.find("B"), table.find("d"), table.numbers(0)) == (1, None, [1, 3])


@pytest.mark.parametrize(
    ("text", "header", "first"),
    [
        ("x\n1,5\n2,25\n", ("x",), ("1,5",)),
        ("voter,choices\nann,a;b;c\nbo,c;b;a\n", ("voter", "choices"), ("ann", "a;b;c")),
        ("Name, first;Price, net\nann;1,5\n", ("Name, first", "Price, net"), ("ann", "1,5")),
        ("Ballots\n1st,2nd,3rd\nann,,\nbo,,\ncy,,\n", ("1st", "2nd", "3rd"), ("ann", "", "")),
        ("Date:,today\nBy:,me\n\na,b,c\n1,2,3\n4,5,6\n", ("a", "b", "c"), ("1", "2", "3")),
        ("Date:,today\na,b\n1,2\n", ("a", "b"), ("1", "2")),
    ],
)
def test_the_header_is_found_by_shape(read, text, header, first):
    table = read(text)
    assert (table.header, next(iter(table)).cells) == (header, first)


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return data.getvalue()


REFUSED = {
    "workbook .*save the table as CSV": workbook(),
    "the file is empty": "\ufeff\n \n",
    "line 1: there is no header": "1,2\n3,4\n",
    "line 3: a quotation mark is not closed": 'a,b\nann,1\n"bo,2\ncy,3\n',
    "line 2 has more cells than the header's 2": "a,b\nann,1,600\nbo,800\n",
    "line 3 has more cells than the header's 2": "a,b,\nbo,8,\nann,16,5\n",
    "line 3 has more cells than the header's 3": "a,b,c\nbo,800,\nann,1,600,\n",
    "line 3 has more cells than line 2": "a,b,c\nbo,800\nann,$1,600.50\n",
    "line 2 has more cells than line 3": "a,b,c\nann,16,5,\nbo,800,\n",
    "leave a quotation mark open": '"Title\n' + "ann,1\n" * 30_000,
    "line 5: 'Total' seems to sum up": CLEAN + "Total,2400\n",
    "line 4: 'Subtotal' seems": CLEAN.replace("Ann", "Subtotal,2425.5\nAnn"),
    "line 5: 'Average' seems": CLEAN + "Average,812.5\n",
    "line 5: 'Bids received:' seems": CLEAN + "Bids received:,3\n",
    "line 2 has a NUL": "a,b\nann\0,1\n",
    "line 2: .*--encoding": "a,b\nZoë,1\n".encode() + "José,2\n".encode("cp1252"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_line_and_the_cause(read, message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        read(REFUSED[message])


def test_rows_that_only_look_like_totals_are_data(read):
    assert len(read("a,b\nann,1\nbo,2\ncy,3\n")) == 3
    assert len(read("a,b\nAverage,1\nGood,2\nAverage,7\n")) == 3
    table = read(CLEAN + "Total Energies,900\n")
    assert len(table) == 4
    assert "line 5: 'Total Energies' counts as data" in table.notes[0]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Иван", "cp1251"), ("Łukasz", "cp1250"), ("山田太郎", "cp932")]
)
def test_other_code_pages_must_be_named(read, name, encoding):
    data = f"a;b\r\n{name};1\r\n".encode(encoding)
    with pytest.raises(InputError, match=r"line 2: .*--encoding"):
        read(data)
    assert read(data, encoding=encoding).texts("a") == [name]


def test_a_wrong_encoding(read):
    with pytest.raises(UsageError, match="no encoding 'klingon'"):
        read(CLEAN, encoding="klingon")
    with pytest.raises(InputError, match="line 2 is not ascii text"):
        read(CLEAN, encoding="ascii")


def test_missing_and_repeated_columns(read):
    with pytest.raises(InputError, match="line 2: there is no column 'age' among 'name', 'price'"):
        read("Title\n" + CLEAN, "age")
    with pytest.raises(InputError, match="line 1: there is no column 2 among"):
        read(CLEAN).texts(2)
    with pytest.raises(InputError, match=r"columns 1 \('a'\) and 2 \('A'\) could both"):
        read("a,A\n1,2\n").numbers("a")


def test_a_message_passes_nothing_to_the_terminal(read):
    with pytest.raises(InputError) as caught:
        read("\x1b[2J" + "x" * 500 + ",789\nann,1\n", "price")
    assert str(caught.value).isprintable()
    assert str(caught.value).endswith("...', a number")
    assert "x" * 50 not in str(caught.value)
