"""A mix of encrypted votes and, beside it, a sum on shares.

selftrust run examples/mix_and_sum.py --local 3 --each 3,4,5
"""

from selftrust import Channel, Runtime, SecureInt, stack
from selftrust.protocols import mixnet


async def count_votes(channel: Channel) -> list[str]:
    key = await mixnet.generate_key(channel, threshold=2)
    public = key.public_key
    # Party 1 stands in for the voters, and for a ballot box that has checked their ballots.
    box = None
    if channel.id == 1:
        box = public.encrypt(mixnet.encode_messages(public, ["yes", "no", "yes"])).to_bytes()
    ballots = mixnet.parse_ciphertexts(await channel.broadcast(1, None, box), public)
    record = await mixnet.mix(channel, key, ballots)
    return sorted(vote.decode() for vote in mixnet.decode_messages(record.plaintexts) if vote)


async def add_seats(rt: Runtime) -> int:
    seats = stack(SecureInt.input(rt, rt.players, int(rt.args[0]), bits=8))
    return await rt.open(seats.sum())


async def main(rt: Runtime) -> None:
    # On a fork, the sum need not wait for the mix.
    votes, seats = await rt.gather(count_votes(rt.channel("votes")), add_seats(rt.fork("seats")))
    print(f"votes: {' '.join(votes)}; seats: {seats}")
