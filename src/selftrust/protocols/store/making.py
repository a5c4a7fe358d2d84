"""Filling the parties' stores, batch by batch."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from selftrust.errors import SetupMismatch
from selftrust.net.notices import printable
from selftrust.protocols.store.inventory import Lot
from selftrust.protocols.store.kinds import amounts_of, in_words, needs_of, take_all
from selftrust.protocols.store.schema import State
from selftrust.protocols.store.store import Store
from selftrust.protocols.triples.source import RealSource
from selftrust.runtime.material import Needs, Source, Stock
from selftrust.runtime.party import Party

_MAX_REQUEST = 2**14


async def top_up(
    party: Party, store: Store, held: Counter[int], make_source: Callable[[], Source], wanted: Needs
) -> None:
    """Make and store what `held`, which all parties have, lacks of `wanted`."""
    source = make_source()
    if not isinstance(source, RealSource):
        raise AssertionError("only secret material may be stored")

    async def keep(stock: Stock) -> None:
        batch = {
            Lot(party.rounds.context("lot")[:16], kind): columns
            for kind, columns in take_all(stock).items()
        }
        await party.compute(partial(store.add, batch))
        await party.rounds.sync()
        await party.compute(partial(store.records.mark, dict.fromkeys(batch, State.READY)))

    with party.phase(party.stats.preprocessing):
        await party.rounds.run(_compare_requests(party, amounts_of(wanted)))
        await party.rounds.run(source.stream(party, needs_of(amounts_of(wanted) - held), keep))


async def _compare_requests(party: Party, amounts: Counter[int]) -> None:
    rounds, request = party.rounds, in_words(amounts)
    limits = dict.fromkeys(party.peers, _MAX_REQUEST)
    requests = await rounds.announce("amounts", request.encode(), limits, exact=False)
    for peer in party.peers:
        if requests[peer] != requests[party.me]:
            theirs = printable(requests[peer].decode(errors="ignore"))[:200]
            raise SetupMismatch(
                f"{rounds.describe(peer)} asks for {theirs} where {rounds.describe(party.me)} "
                f"asks for {request}; all parties need the same",
                [peer],
            )
