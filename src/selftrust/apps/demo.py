"""The auction of `selftrust demo`, with a process for each bidder."""

import dataclasses
from collections.abc import Sequence

from selftrust.apps.auction import BID_BITS, AuctionResult, second_price_auction
from selftrust.errors import CheatingDetected, InputError
from selftrust.launch.job import Job
from selftrust.launch.observer import Observer
from selftrust.launch.processes import run_processes
from selftrust.options import MAX_PARTIES, MIN_PARTIES, Options
from selftrust.runtime import Runtime

_LIMIT = 1 << BID_BITS


def parse_bids(text: str) -> list[int]:
    """Read bids between commas. An error gives a bid's position, never the bid."""
    items = [item.strip() for item in text.split(",")] if text.strip() else []
    if not MIN_PARTIES <= len(items) <= MAX_PARTIES:
        raise InputError(
            f"--bids takes {MIN_PARTIES} to {MAX_PARTIES} bids with commas between them, "
            f"as in 1625,1600,800, not {len(items)}"
        )
    bids = []
    for position, item in enumerate(items, 1):
        digits = item.lstrip("0") or "0"
        plain = item.isascii() and item.isdigit() and len(digits) <= len(str(_LIMIT))
        if not plain or int(digits) >= _LIMIT:
            raise InputError(f"--bids: bid {position} is not a whole number from 0 to {_LIMIT - 1}")
        bids.append(int(digits))
    return bids


def run_auction(bids: Sequence[int], options: Options, observer: Observer) -> AuctionResult:
    results = run_processes(f"{__name__}:{bidder.__name__}", bids, options, observer, AuctionResult)
    first, *others = (AuctionResult(**result) for result in results.values())
    if any(other != first for other in others):
        raise CheatingDetected("the parties disagree on the winner or the price")
    return first


def bidder(bid: int) -> Job:
    async def main(rt: Runtime) -> dict[str, int]:
        return dataclasses.asdict(await second_price_auction(rt, bid))

    return Job(main, "second-price auction")
