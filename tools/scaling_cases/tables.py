"""Tables, and files of bids."""

from functools import partial

from selftrust.apps import read_bids, read_table
from selftrust.apps.outsource.table import read_numbers

from .common import case, written


@case("Table", "Rows", 20_000, grows_in="rows")
@case("Table", "Columns", 100, grows_in="columns")
@case("Table", "A cell's length", 1000, grows_in="length")
def table(n, grows_in):
    sizes = {"rows": 300, "columns": 3, "length": 8} | {grows_in: n}
    titles = ["name", *(f"c{k}" for k in range(sizes["columns"]))]
    name, numbers = ("ab " * n)[: sizes["length"]], range(sizes["columns"])
    rows = ([name, *(f"{r + k}.50" for k in numbers)] for r in range(sizes["rows"]))
    path = written("table.csv", map(",".join, [titles, *rows]))
    return partial(read_table, path) if grows_in == "length" else partial(read_numbers, path)


@case("Bid file", "Bidders", 2000, each=None)
@case("Bid file", "Auctions", 500, each=4)
def bids(n, each):
    rows = (f"lot {k // each if each else 0},b{k},{k % 977}.25" for k in range(n * (each or 1)))
    return partial(read_bids, written("bids.csv", ["auction,bidder,bid", *rows]))
