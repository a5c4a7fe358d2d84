"""A question about encrypted answers that their sums cannot settle. No answer is opened.

selftrust run examples/encrypted_answers.py --local 3 --group P-256
"""

from selftrust import Runtime
from selftrust.protocols import conversion, mixnet
from selftrust.protocols.ballots import RowFormat, Validity

# Whether each person cycles to work, and whether they own a car.
ANSWERS = {"ann": [1, 0], "bo": [1, 1], "cy": [0, 1], "di": [1, 0]}


async def main(rt: Runtime) -> None:
    channel = rt.channel("survey")
    key = await mixnet.generate_key(channel, threshold=2, purpose="convert")
    form = RowFormat(key.public_key, 2, Validity(key.public_key, 2))
    contexts = [channel.hash("answer", name) for name in ANSWERS]

    # Party 1 stands in for the people, who would each seal and sign a row of their own.
    sealed = form.seal_bits(contexts, list(ANSWERS.values())) if rt.id == 1 else [None] * 4
    payloads = [await channel.broadcast(1, None, payload) for payload in sealed]

    # Every party checks the proofs: the conversion would reveal a number that is no bit.
    rows, _ = form.check(contexts, payloads)
    cycles, has_car = (await conversion.to_shares(rt, key, rows)).T
    count = await rt.open((cycles & ~has_car).sum())
    print(f"{count} of {len(rows)} cycle and own no car")
