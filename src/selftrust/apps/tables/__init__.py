"""Tables as spreadsheets save them, with exact numbers."""

from selftrust.apps.tables.numbers import parse_amount
from selftrust.apps.tables.reader import read_table
from selftrust.apps.tables.table import Row, Table

__all__ = ["Row", "Table", "parse_amount", "read_table"]
