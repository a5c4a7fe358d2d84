"""The least-squares line of rent on area, over the rows of all parties' files.

Only its slope and intercept are opened, to the nearest 1/256: no sum, and no number of rows. Both
are 0 if all areas are equal. Real triples take minutes, so first try --preprocessing insecure.

selftrust run examples/regression.py --local 3 -- examples/data/flats-{id}.csv
"""

import numpy as np

from selftrust import Runtime, SecureFixed, SecureInt, stack
from selftrust.apps import read_table

# In bits: a party may have 1,023 rows. Areas and rents are rounded, and below 512 and 8,192.
ROWS, AREA, RENT = 10, 9, 13


async def main(rt: Runtime) -> None:
    table = read_table(rt.args[0], ["area", "rent"])
    x, y = (np.array([round(v) for v in table.numbers(name)], int) for name in ("area", "rent"))

    def total(own, bits):
        return sum(SecureInt.input(rt, rt.players, own, bits=ROWS + bits))

    n, sx, sy = total(len(x), 0), total(x.sum(), AREA), total(y.sum(), RENT)
    sxx, sxy = total(x @ x, 2 * AREA), total(x @ y, AREA + RENT)

    # Cramer's rule on the normal equations. All is exact up to the one division.
    numerators = stack([n * sxy - sx * sy, sxx * sy - sx * sxy])
    line = SecureFixed(numerators, fraction_bits=8) / (n * sxx - sx * sx)
    slope, intercept = map(float, await rt.open(line))
    print(f"rent = {slope:.2f} * area {intercept:+.2f}")
