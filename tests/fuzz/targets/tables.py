"""Tables as spreadsheets save them, numbers as people write them, and weights."""

from fractions import Fraction
from functools import partial

from selftrust.apps.outsource.queries.exact import exact_number, exact_text
from selftrust.apps.outsource.queries.weights import read_weights
from selftrust.apps.outsource.table import read_numbers
from selftrust.apps.tables.numbers import parse_amount
from selftrust.apps.tables.reader import read_table
from selftrust.errors import InputError, UsageError
from tests.fuzz.oracle import target
from tests.fuzz.rig import EXAMPLES, as_text, in_file

SHEETS = [
    (EXAMPLES / "data/bakery.csv").read_bytes(),
    'sep=;\r\nName;Preis;\r\n"A ""x""\nB";1.600,50 €;\r\nC;(2,5) €;\r\n'.encode("cp1252"),
    "Report\n\nday\tsum\tn\nMon\t1'000.5\t1e3\nTue\t−2\t４\nTotal\t998.5\t1004\n".encode("utf-16"),
    b"a|b\n1|2\n\n3|4\n",
]


def check_notes(notes):
    assert all(note.isprintable() for note in notes), "a note has what a terminal obeys"


@target(runs=150)
def tables(folder):
    def load(path):
        table = read_table(path)
        check_notes(table.notes)
        assert all(len(row.cells) == len(table.header) for row in table)
        found = read_numbers(path)
        check_notes(found.notes)
        # Columns are also read by a quicker way, which must agree with the plain one.
        for name, decimals, largest in zip(found.names, found.decimals, found.largest, strict=True):
            values = table.numbers(table.header.index(name))
            assert max(abs(Fraction(value)) for value in values) * 10**decimals == largest

    return [(seed, in_file(folder / "table.csv", load)) for seed in SHEETS]


@target((InputError, UsageError), runs=100)
def recoded_tables(folder):
    """The first line is what `--encoding` is given."""

    def parse(data):
        name, _, rest = data.partition(b"\n")
        check_notes(
            in_file(folder / "t.csv", partial(read_table, encoding=as_text(name)))(rest).notes
        )

    for name in ("cp1251", "shift_jis", "utf-16-le"):
        yield f"{name}\n".encode() + "имя,n\nа,1\n".encode(name), parse


@target(runs=500)
def numbers(folder):
    def amount(data):
        assert parse_amount(as_text(data)).is_finite()

    def exact(data):
        value = exact_number(as_text(data))
        assert Fraction(exact_text(value)) == value

    for seed in ("-1.600,50 €", "CHF 1'600.-", "(12,34,567.8)", "1.5e-3", "￥１２"):
        yield seed.encode(), amount
    for seed in ("−1/3", "1.125"):
        yield seed.encode(), exact


@target(runs=200)
def weights(folder):
    def parse(data):
        found = in_file(folder / "weights.csv", read_weights)(data)
        check_notes(found.notes)
        assert found.values
        assert found.denominator > 0

    for seed in (b"0.25\n1/3;\n-2\n", b"day,weight\nMon,1.5\nTue,2/7\n", b"1,5\n2,25\n"):
        yield seed, parse
