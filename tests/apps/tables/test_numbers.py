"""Numbers as spreadsheets write them in several countries, alone and in a column."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selftrust import InputError, UsageError
from selftrust.apps import parse_amount, read_table

AMOUNTS = {
    "1600": ["1600", "+1600", "1 600", "1’600", "1.600,-", "CHF 1'600.–", "Rs. 1600/-", "1.6e3"],
    "1600.5": ["$1,600.50", "1.600,50 €", "1\u202f600,5\u00a0€", "Fr. 1’600.50", "EUR1600,500"],
    "1234567.8": ["₹ 12,34,567.80", "1,234,567.8", "1.234.567,8 kr.", "1,2345678E+06"],
    "-12.5": ["-12.5", "−12,5", "-$12.50", "CHF-12.50", "($12.50)", "$ (12.50)", "(12,50) €"],
    "0.125": ["0.125", "0,125", ".125", "1.25E-01", "０．１２５", "०.१२५", "\u200e0.125"],
    "0": [" $-   ", "- €", "0,000"],
    "123456789012345678901234567890.123456789": ["123456789012345678901234567890,123456789"],
}
NO_NUMBERS = [
    *["", "-", "nan", "inf", "n/a", "#DIV/0!", "=1+1", "12%", "5 MIO", "1.6k", "ca. 5", "1_000"],
    *["1,60,0", "1.2.3", "16,00.5", "1 2", "1,600 000.5", "01.02.2024", "10²", "½", "1/2", "5-"],
    *["--5", "-$-5", "$5 €", "1e9999", "0x10", "1.5.-", "1.23457E+11", "1E+12", "9" * 201],
]


@pytest.mark.parametrize("value", AMOUNTS)
def test_amounts(value):
    assert [parse_amount(text) for text in AMOUNTS[value]] == [Decimal(value)] * len(AMOUNTS[value])


@pytest.mark.parametrize("text", NO_NUMBERS, ids=lambda text: text[:12])
def test_what_is_no_number(text):
    with pytest.raises(InputError):
        parse_amount(text)


def test_an_ambiguous_amount_is_told_the_cure():
    with pytest.raises(InputError, match=r"comma is ambiguous.*leave it out.*add a final 0"):
        parse_amount("1,625")
    assert parse_amount("1.6250") == parse_amount("1,625", decimal="comma") == Decimal("1.625")
    assert parse_amount("1,625", decimal=".") == 1625
    with pytest.raises(UsageError, match="point or comma"):
        parse_amount("1", decimal="dot")


@pytest.fixture(scope="module")
def column(tmp_path_factory):
    path = tmp_path_factory.mktemp("numbers") / "t.csv"

    def column(*rows, title="x", **options):
        path.write_text("\n".join([title, *rows]), encoding="utf-8")
        return read_table(path, ["x"], **options).numbers("x")

    return column


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1,600", "800.5"], "1600"),
        (["1,600", "800,5"], "1.6"),
        (["1.600", "1.200.000"], "1600"),
        (["1.600", "0.125"], "1.6"),
        (["1.600", "1200.125"], "1.6"),
        (["1.600 €", "80,- €"], "1600"),
        (["1,600", "1,00,000"], "1600"),
        (["-1,600", "1 200,000"], "-1.6"),
    ],
)
def test_a_later_row_settles_the_first(column, cells, first):
    assert column(*cells)[0] == Decimal(first)


@pytest.mark.parametrize("cell", ["1,600", "1.600", "$1,600", "1.600 €"])
def test_an_ambiguous_column_needs_the_option(column, cell):
    with pytest.raises(InputError, match=r"t.csv: line 3, column 'x': .*ambiguous.*--decimal"):
        column("800", cell)
    values = [column("800", cell, decimal=mark)[1] for mark in ("point", "comma")]
    assert values == sorted([1600, Decimal("1.6")], reverse="," in cell)


def test_the_message_pairs_each_option_with_its_value(column):
    with pytest.raises(InputError, match=r"1\.600 can be 1600 or 1\.6.*comma for the first"):
        column("2.345")
    with pytest.raises(InputError, match=r"1,600 can be 1600 or 1\.6.*point for the first"):
        column("-2,345")


@pytest.mark.parametrize(
    "cells",
    [["4,789"], ["about 789"], ["789%"], ["789.5", "789,5"], ["$789", "£789"], ["7.89E+12"]],
)
def test_no_message_quotes_a_number(column, cells):
    with pytest.raises(InputError) as caught:
        column(*cells)
    assert "89" not in str(caught.value).partition("t.csv")[2]


def test_other_columns_can_show_a_thousands_separator_and_no_more(column):
    assert column("1,600;0.478", "800;2", title="x;y") == [1600, 800]
    assert column("1.600;1625,50", title="x;y") == [1600]
    for rows in (["1.600;0.478;"], ["1.000;0.478;"], ["1,600;24.12;"], ["1,600;0.478;0,25"]):
        with pytest.raises(InputError, match="ambiguous"):
            column(*rows, title="x;y;z")


def test_a_column_has_one_decimal_mark(column):
    with pytest.raises(InputError, match=r"line 4.*decimal comma.*line 2 for a decimal point"):
        column("1.5", "7", "2,5")
    with pytest.raises(InputError, match=r"line 2.*this is not written with a decimal comma"):
        column("1.5", decimal="comma")


def test_a_column_has_one_currency(column):
    assert column("5 €", "EUR 6", "7") == column("$5", "6 USD", "US$7") == [5, 6, 7]
    with pytest.raises(InputError, match=r"line 3.*another currency than line 2"):
        column("5 €", "$6")
    with pytest.raises(InputError, match=r"line 4.*another currency than line 3"):
        column("$5", "6 CAD", "7 USD")
    with pytest.raises(InputError, match="another currency than the header"):
        column("£5", title="x (EUR)")


@settings(max_examples=80)
@given(
    st.lists(st.integers(-(10**8), 10**8) | st.integers(0, 9999), min_size=1, max_size=3),
    st.integers(0, 4),
    st.sampled_from([".,", ",.", ",\u202f", ",\u00a0", ".’", ".", ","]),
    st.sampled_from(["{}", "{}\u00a0€", "CHF {}"]),
)
def test_a_formatted_column_is_read_exactly_or_called_ambiguous(column, ints, places, marks, form):
    values = [Decimal(number).scaleb(-places) for number in ints]
    local = str.maketrans({".": marks[0], ",": marks[1:]})
    cells = [form.format(f"{value:,f}".translate(local)) for value in values]
    assert column(*cells, decimal=marks[0]) == values
    try:
        outcome = column(*cells)
    except InputError as error:
        outcome = str(error)
    assert outcome == values or ("ambiguous" in outcome and places in (0, 3))
