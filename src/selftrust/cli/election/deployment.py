"""What the commands of a deployed election share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from selftrust.cli.decorators import Decorator
from selftrust.cli.deployment import note
from selftrust.cli.party import PATH
from selftrust.errors import UsageError

if TYPE_CHECKING:
    from selftrust.apps.election.announcement import Announcement
    from selftrust.apps.election.definition import Election


def election_argument() -> Decorator:
    return click.argument("file", metavar="ELECTION.toml", type=PATH)


def share_option() -> Decorator:
    text = "The key's name in the party's folder.  [default: the one that the election has]"
    return click.option("--key", "key_name", metavar="NAME", help=text)


def load_deployed(file: Path) -> "Election":
    from selftrust.apps.election.definition import Election

    election = Election.load(file)
    if not election.addresses or election.closes is None:
        raise UsageError(
            f"{file} has no HTTPS addresses or no closing time; give a file from election create"
        )
    return election


def print_result(announcement: "Announcement", as_json: bool) -> None:
    click.echo(json.dumps(announcement.result) if as_json else announcement.text.rstrip("\n"))
    if not as_json:
        explain_rejected(announcement.result.get("rejected"))


def explain_rejected(count: object) -> None:
    if count:
        note("The rejected ballots include any that a later one of the same voter has replaced.")
