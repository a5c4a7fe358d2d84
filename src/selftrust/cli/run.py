"""`selftrust run`."""

from pathlib import Path
from typing import Any

import click

from selftrust.cli import party as shared
from selftrust.cli.options import shared_options
from selftrust.errors import UsageError
from selftrust.launch.arguments import own_arguments, party_arguments
from selftrust.launch.source import PROGRAM_ENTRY, program_payload, read_source
from selftrust.options import Options, check_party_count

# Only those that a program is unlikely to have too, as it may have a --group or --threads.
_OWN_OPTIONS = ("--local", "--each", "--party", "--roster", "--estimate", "--preprocessing")


@click.command(
    "run",
    epilog="""\b
Examples:
  selftrust run millionaires.py --local 3 --each 300,700,500
  selftrust run millionaires.py --local 3 --each 300,700,500 --estimate
  selftrust run millionaires.py --party ann --roster roster.toml -- 700""",
)
@click.argument("program", metavar="PROGRAM.py", type=shared.PATH)
@click.argument("args", metavar="[-- ARGS]", nargs=-1)
@click.option("--local", type=int, metavar="N", help="Start all N parties on this machine.")
@click.option("--each", metavar="A,B,C", help="With --local: each party's own first argument.")
@click.option(
    "--estimate", is_flag=True, help="Report the cost, from a rehearsal in this process alone."
)
@shared.party_option(required=False)
@shared.roster_option(required=False)
@shared.store_option()
@shared.no_store_option()
@shared_options
def command(
    program: Path,
    args: tuple[str, ...],
    local: int | None,
    each: str | None,
    estimate: bool,
    party: Path | None,
    roster: Path | None,
    store: Path | None,
    no_store: bool,
    **keywords: Any,
) -> None:
    """Run the `async def main(rt)` of PROGRAM.py, as all parties or as one party of a roster.

    ARGS become rt.args, with {id} replaced by the party's number. They are never sent to a peer.
    """
    options = Options(**keywords)
    given = {arg.partition("=")[0] for arg in args}
    if late := [name for name in _OWN_OPTIONS if name in given]:
        click.echo(
            f"Warning: all that follows -- goes to the program, {' and '.join(late)} too; "
            "selftrust's own options stand before it",
            err=True,
        )
    if local is not None:
        if party is not None or roster is not None:
            raise UsageError("--local starts all parties, so it takes no --party or --roster")
        if store is not None:
            raise UsageError("--store is for a party of a roster; local parties store nothing")
        check_party_count(local)
        values = None if each is None else [value.strip() for value in each.split(",")]
        arguments = party_arguments(local, values, args, "--each")
        if estimate:
            _estimate(program, arguments, options, ["--party", "DIR", "--roster", "FILE"])
        else:
            _run_all(program, arguments, options)
    elif party is None:
        raise UsageError("give --local N to start all parties, or --party DIR and --roster FILE")
    elif roster is None:
        raise UsageError("--party needs --roster FILE, the list that `selftrust roster` writes")
    elif each is not None:
        raise UsageError("--each needs --local; give this party's own arguments after --")
    elif estimate:
        from selftrust.net import Roster

        arguments = party_arguments(len(Roster.load(roster)), None, args)
        seat = ["--party", str(party), "--roster", str(roster)]
        _estimate(program, arguments, options, seat + (["--store", str(store)] if store else []))
    else:
        _run_one(program, party, roster, args, options, store, no_store)


def _estimate(
    program: Path, arguments: dict[int, list[str]], options: Options, seat: list[str]
) -> None:
    text = read_source(program)

    from selftrust.cli.estimate import estimate

    estimate(program, text, arguments, options, seat)


def _run_all(program: Path, arguments: dict[int, list[str]], options: Options) -> None:
    text = read_source(program)

    from selftrust.cli.launching import local_display
    from selftrust.launch.processes import run_processes

    payloads = [program_payload(program, text, own) for own in arguments.values()]
    with local_display(options) as display:
        run_processes(PROGRAM_ENTRY, payloads, options, display)


def _run_one(
    program: Path,
    party: Path,
    roster: Path,
    args: tuple[str, ...],
    options: Options,
    store: Path | None,
    no_store: bool,
) -> None:
    text = read_source(program)

    from selftrust.cli.launching import do_job
    from selftrust.launch.assemble import warn_of_weak_options
    from selftrust.launch.job import prepare_job
    from selftrust.launch.seats import Seat
    from selftrust.protocols.store.place import find_store

    identity, parties = shared.load_party(party, roster, options.passphrase_file)
    seat = Seat(identity, parties, store=find_store(identity, party, store, no_store))
    warn_of_weak_options(options)
    payload = program_payload(program, text, own_arguments(seat.number, args))
    do_job(seat, options, lambda _: prepare_job(PROGRAM_ENTRY, payload))
