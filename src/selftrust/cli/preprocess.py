"""`selftrust preprocess`."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selftrust.cli import party as shared
from selftrust.cli.decorators import Command
from selftrust.cli.options import shared_options
from selftrust.errors import UsageError
from selftrust.options import Options

if TYPE_CHECKING:
    from selftrust.launch.seats import Seat
    from selftrust.protocols.store.label import Label
    from selftrust.protocols.store.place import StorePlace
    from selftrust.runtime.material import Needs


_MOST = 10**9


def _amount(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, type=click.IntRange(0, _MOST), metavar="N", help=text)


def _masks(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> Counter[int]:
    masks: Counter[int] = Counter()
    for item in (item for value in values for item in value.split(",")):
        if not (match := re.fullmatch(r"\s*([0-9]{1,4}):([0-9]{1,30})\s*", item)):
            raise click.BadParameter("give a width and a number, as in 65:1000")
        masks[int(match[1])] += int(match[2])
    if max(masks.values(), default=0) > _MOST:
        raise click.BadParameter(f"there can be at most {_MOST:,} masks of one width")
    return masks


@click.command(
    "preprocess",
    epilog="""\b
Examples:
  selftrust preprocess --party ann --roster roster.toml --triples 100000 --preprocessing packed
  selftrust preprocess --party ann --roster roster.toml --status""",
)
@shared.party_option()
@shared.roster_option()
@_amount("--triples", "Triples to have in the store. A run can also turn them into random bits.")
@_amount("--random-bits", "Random bits to have in the store.")
@_amount("--input-masks", "Masks to have for inputs, random shares and openings to a subset.")
@click.option(
    "--masks",
    multiple=True,
    callback=_masks,
    metavar="BITS:N",
    help="Masks of that width to have for comparisons and shifts. List several with commas.",
)
@click.option("--status", is_flag=True, help="Show what is left. It needs no peers.")
@click.option("--discard", is_flag=True, help="Erase all material; with --without, of that set.")
@click.option(
    "--discard-unmatched", is_flag=True, help="Erase only what some party lacked at the last run."
)
@shared.store_option()
@shared_options
def command(
    party: Path,
    roster: Path,
    triples: int | None,
    random_bits: int | None,
    input_masks: int | None,
    masks: Counter[int],
    status: bool,
    discard: bool,
    discard_unmatched: bool,
    store: Path | None,
    **keywords: Any,
) -> None:
    """Make material ahead of time with the other parties, for later runs to use first.

    Each amount is what the store is to hold, so only what is lacking is made, and the same command
    goes on after an interruption. `run --estimate` prints the command for a program.

    Never back up or copy a store: material that is used twice gives away secrets.
    """
    options = Options(**keywords)
    making = bool(masks) or (triples, random_bits, input_masks) != (None, None, None)
    if making + discard + discard_unmatched > 1:
        raise UsageError("give only one of: amounts to make, --discard, --discard-unmatched")
    if not (making or status or discard or discard_unmatched):
        raise UsageError("give an amount, such as --triples 1000, or --status")
    if making and options.preprocessing == "insecure":
        raise UsageError(
            "insecure material is never stored; use --preprocessing packed or distilled"
        )

    from selftrust.launch.seats import Seat
    from selftrust.protocols.store.label import Label
    from selftrust.protocols.store.place import find_store
    from selftrust.runtime.material import Needs

    identity, parties = shared.load_party(party, roster, options.passphrase_file)
    place = find_store(identity, party, store)
    if place is None:
        raise UsageError("this user has no home folder for the store; give --store DIR")
    label = Label.of(identity, parties, options)
    if making:
        wanted = Needs(triples or 0, random_bits or 0, input_masks or 0, masks)
        seat = Seat(identity, parties, store=dataclasses.replace(place, making=True))
        _make(seat, options, wanted, lambda _: _show(place, label))
    if discard or discard_unmatched:
        _discard(place, label, len(parties), options, discard_unmatched)
    if status:
        _show(place, label)


def _make(seat: "Seat", options: Options, wanted: "Needs", finish: Callable[[None], None]) -> None:
    from selftrust.cli.launching import do_job
    from selftrust.groups import get_group
    from selftrust.launch.assemble import warn_of_weak_options
    from selftrust.launch.job import Job
    from selftrust.launch.storage import fill_store
    from selftrust.protocols.integers.masking import KAPPA, widest_with_slack

    widest = KAPPA + widest_with_slack(get_group(options.group)) - 1
    if not all(KAPPA <= bits <= widest for bits in wanted.masks):
        raise UsageError(f"--masks takes widths from {KAPPA} to {widest}; see run --estimate")
    warn_of_weak_options(options)
    job = Job(lambda rt: fill_store(rt, wanted), "selftrust preprocess", finish=finish)
    do_job(seat, options, lambda _: job)


def _discard(
    place: "StorePlace", label: "Label", count: int, options: Options, only_unmatched: bool
) -> None:
    from selftrust.launch.storage import warn
    from selftrust.net.members import session_members
    from selftrust.protocols.store.kinds import in_words
    from selftrust.protocols.store.upkeep import discard

    members = session_members(count, options.without) if options.without else None
    amounts = discard(place, label, members, warn, only_unmatched=only_unmatched)
    click.echo("The store is emptied." if amounts is None else f"Discarded {in_words(amounts)}.")


def _show(place: "StorePlace", wanted: "Label") -> None:
    from selftrust.launch.storage import warn
    from selftrust.protocols.store.kinds import BITS, TRIPLES, in_words, noun
    from selftrust.protocols.store.schema import State
    from selftrust.protocols.store.upkeep import survey

    label, holdings = survey(place, wanted, warn)
    click.echo(f"Store: {place.folder}")
    if label is None or not holdings:
        click.echo("It holds no material: 0 triples, 0 random bits.")
        return
    click.echo(f"Made for {label.names}, with {label.settings}")
    if label.roster != wanted.roster:
        warn(f"the store holds material for {label.difference(wanted)}")
    for members, holding in sorted(holdings.items()):
        unmatched = holding.in_state(State.UNMATCHED)
        amounts = (holding.items - unmatched).amounts()
        click.echo(f"Parties {', '.join(map(str, members))}:")
        for kind in sorted({TRIPLES, BITS, *amounts}):
            click.echo(f"  {noun(kind) + 's':<14}{amounts[kind]:>12,}")
        if unmatched:
            click.echo(
                f"  and {in_words(unmatched.amounts())} that some party lacked at the last run"
            )
