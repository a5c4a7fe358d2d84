"""Which hosts run a case."""

from collections.abc import Sequence

from selftrust.bench.host import Host
from selftrust.bench.model import digest


def draw(hosts: Sequence[Host], count: int, seed: str) -> list[int]:
    """The index of a host for each of `count` parties. No host gets two while another has none.

    Hosts are ranked by a hash, so the draw is the same on every Python and in every order of the
    hosts, and the loss of a host changes only the draws that it was in.
    """
    seats = sorted(
        (slot, digest([seed, host.ssh]), index)
        for index, host in enumerate(hosts)
        for slot in range(min(host.slots, count))
    )
    return [index for _, _, index in seats[:count]]
