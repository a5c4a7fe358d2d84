"""What the commands of a deployed auction share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from selftrust.cli.party import PATH

if TYPE_CHECKING:
    from selftrust.apps.auction.definition import Definition
    from selftrust.apps.auction.terms import Outcome

_Decorator = Callable[[Any], Any]


def definition_argument() -> _Decorator:
    return click.argument("auction", metavar="AUCTION.toml", type=PATH)


def print_outcome(definition: "Definition", outcome: "Outcome", as_json: bool) -> None:
    from selftrust.apps.auction.report import render

    terms, decimals = definition.terms, definition.decimals
    click.echo(render({definition.name: outcome}, terms, decimals, as_json=as_json))
