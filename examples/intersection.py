"""Party 1 learns which of its guests are on party 2's list too. Party 2 learns nothing.

Neither learns how long the other's list is. Party 1 can ask about any LENGTH names that it likes.

selftrust run examples/intersection.py --local 2 -- examples/data/guests-{id}.csv
"""

import hashlib
import secrets

from selftrust import InputError, Runtime
from selftrust.apps import read_table

LENGTH = 8


async def main(rt: Runtime) -> None:
    names = sorted({name.lower() for name in read_table(rt.args[0], ["email"]).texts("email")})
    names = [name for name in names if name]
    if len(names) > LENGTH:
        raise InputError(f"{rt.args[0]} has more than {LENGTH} names; raise LENGTH at both parties")

    # Random numbers match nothing, and bring every list to the same length.
    own = [int.from_bytes(hashlib.sha256(name.encode()).digest()[:31]) for name in names]
    own += [secrets.randbits(248) for _ in range(LENGTH - len(names))]
    first, second = rt.input([1, 2], own, shape=(LENGTH,))

    # A product is 0 where a name is on both lists. The random factor hides all other values.
    products = (first[:, None] - second).prod(axis=1) * rt.random_share((LENGTH,))
    opened = await rt.open(products, receivers=1)
    if opened is not None:
        print("on both lists:", *(name for i, name in enumerate(names) if opened[i] == 0))
