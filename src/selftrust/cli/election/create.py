"""`selftrust election create`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selftrust.apps.election.contest import METHODS, SHARED_RANKS, Contest
from selftrust.cli.decorators import with_options
from selftrust.cli.deployment import https_option, note, warn_if_client, warn_of
from selftrust.cli.options import share_options
from selftrust.cli.party import PATH, roster_option
from selftrust.errors import UsageError
from selftrust.options import Options, flag

if TYPE_CHECKING:
    from selftrust.apps.election.definition import Election

_MIN_BALLOTS = 3
_OF_A_CONTEST = ("method", "seats", "shared_ranks", "max_marks")


def _triple_options(function: Any) -> Any:
    options = share_options()
    del options["group"]  # It is that of the key.
    return with_options(function, options.values())


@click.command(
    "create",
    epilog="""\b
Example:
  selftrust election create Chair dee eli fay --candidates Ann,Bo,Cy --method irv \\
      --roster roster.toml --public-key public.key --threshold 2 \\
      --https 8443 --closes 2030-01-31T12:00Z --out chair.toml""",
)
@click.argument("name")
@click.argument("voters", metavar="VOTER...", type=PATH, nargs=-1, required=True)
@roster_option()
@click.option("--public-key", type=PATH, required=True, metavar="FILE", help="From mix keygen.")
@click.option("--threshold", type=int, required=True, metavar="T", help="As given to mix keygen.")
@https_option("ballots")
@click.option("--opens", metavar="TIME", help="As for --closes.  [default: at once]")
@click.option("--closes", required=True, metavar="TIME", help="A date and time, or a span: 2h.")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The new definition.")
@click.option(
    "--candidates",
    multiple=True,
    metavar="NAMES",
    help="With commas between them. If the option is repeated, each is one name.",
)
@click.option("--contests", type=PATH, metavar="FILE", help="Instead, tables [[contest]] in TOML.")
@click.option("--method", type=click.Choice(METHODS), help="How to count.")
@click.option("--seats", type=int, metavar="K", help="How many are elected.  [default: 1]")
@click.option(
    "--shared-ranks",
    type=click.Choice(SHARED_RANKS),
    help="Whether a ballot can pass a shared rank, or ends there.  [default: skip]",
)
@click.option("--max-marks", type=int, metavar="N", help="The most candidates on one ballot.")
@click.option(
    "--tally",
    type=click.Choice(["mixed", "secret"]),
    default="mixed",
    show_default=True,
    help="Publish the shuffled ballots, or open only totals.",
)
@click.option(
    "--reveal",
    type=click.Choice(["rounds", "winner"]),
    default="rounds",
    show_default=True,
    help="What a secret instant runoff opens.",
)
@click.option(
    "--min-ballots",
    type=int,
    metavar="N",
    help=f"With fewer there is no count.  [default: {_MIN_BALLOTS}, or all of a shorter roll]",
)
@_triple_options
def command(
    name: str,
    voters: tuple[Path, ...],
    roster: Path,
    public_key: Path,
    https: tuple[str, ...],
    opens: str | None,
    closes: str,
    out: Path,
    candidates: tuple[str, ...],
    contests: Path | None,
    min_ballots: int | None,
    **keywords: Any,
) -> None:
    """Write the definition of the election NAME, for its trustees, voters and auditors.

    Each VOTER is a public file from `election keygen`, its folder, or a roll of many voters. The
    key's purpose must be mix for the mixed tally, convert for a secret irv, and otherwise sum.
    """
    from selftrust.apps.deployment.words import parse_addresses, parse_deadline, parse_time
    from selftrust.apps.election import definition_text
    from selftrust.apps.election.ballots import payload_size
    from selftrust.apps.election.definition import Election, purpose_for
    from selftrust.clients import Roll
    from selftrust.net import Roster
    from selftrust.protocols.mixnet import load_public_key

    rules = {key: value for key in _OF_A_CONTEST if (value := keywords.pop(key)) is not None}
    settings = {key: keywords.pop(key) for key in ("threshold", "tally", "reveal")}
    if contests is None:
        questions = [_one_contest(name, candidates, rules)]
    elif given := ["candidates"] * bool(candidates) + list(rules):
        raise UsageError(f"with --contests, that file has each contest's {given[0]}")
    else:
        questions = definition_text.load_contests(contests)
    trustees, roll, key = Roster.load(roster), Roll.load(*voters), load_public_key(public_key)
    if purpose_for(questions, settings["tally"]) == "convert":
        settings["options"] = Options(group=key.group.name, **keywords)
    elif changed := [each for each, value in keywords.items() if value != getattr(Options, each)]:
        note(f"Warning: {flag(changed[0])} has no effect, as only a secret irv needs triples")
    now = datetime.now(UTC)
    election = Election(
        name=name,
        contests=questions,
        roster=trustees,
        key=key,
        roll=roll,
        min_ballots=min(_MIN_BALLOTS, len(roll)) if min_ballots is None else min_ballots,
        opens=None if opens is None else parse_time(opens, now, "--opens"),
        closes=parse_deadline(closes, now, "--closes"),
        addresses=parse_addresses(https, trustees),
        **settings,
    )
    payload_size(election)  # It refuses ballots that would be too large.
    _save(election, out)


def _one_contest(name: str, candidates: tuple[str, ...], rules: dict[str, Any]) -> Contest:
    from selftrust.net.documents import located

    if not candidates or "method" not in rules:
        raise UsageError("give --candidates and --method, or --contests FILE")
    names = candidates if len(candidates) > 1 else candidates[0].split(",")
    with located("the contest"):
        return Contest(name, tuple(names), **rules)


def _save(election: "Election", out: Path) -> None:
    from selftrust.apps.election.definition_text import summary, threshold_warnings, weaknesses

    text = summary(election)
    election.save(out)
    warn_if_client(election.name, "voters")
    warn_of([*weaknesses(election), *threshold_warnings(election)])
    warn_of(
        f"{contest.name} has only one candidate; if that is several, put commas between them"
        for contest in election.contests
        if len(contest.candidates) == 1
    )
    click.echo(text)
    note(
        f"The key must come from mix keygen --threshold {election.threshold} --purpose "
        f"{election.purpose}. Each trustee confirms that with election show --party."
    )
