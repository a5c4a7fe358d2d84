"""The mean, the variance and a histogram of the rents in all parties' files.

That includes the number of rows in all. Only totals are opened, though between two parties a
total gives away the other's part. It takes no triples.

selftrust run examples/joint_statistics.py --local 3 -- examples/data/flats-{id}.csv
"""

from selftrust import Runtime, SecureInt
from selftrust.apps import read_table

BINS, WIDTH = 5, 500


async def main(rt: Runtime) -> None:
    rents = read_table(rt.args[0], ["rent"]).numbers("rent")
    cents = [round(100 * rent) for rent in rents]
    bins = [min(max(rent // WIDTH, 0), BINS - 1) for rent in rents]

    # Each party sums its own rows, so its input has the same shape however many there are.
    own = [sum(cents), sum(c * c for c in cents), *(bins.count(b) for b in range(BINS))]
    sums = sum(SecureInt.input(rt, rt.players, own, bits=64, shape=(2 + BINS,)))

    # The sums follow from the results anyway, so the divisions can be done in the open.
    total, squares, *counts = await rt.open(sums)
    n = sum(counts)
    if n < 2:
        print("there are too few rows")
        return
    mean, variance = total / n, (n * squares - total**2) / (n * (n - 1))
    print(f"mean {mean / 100:.2f}, variance {variance / 100**2:.2f}")
    print(", ".join(f"{count} from {b * WIDTH}" for b, count in enumerate(counts)))
