"""What the commands of a deployed auction share."""

import math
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


def json_option() -> _Decorator:
    return click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")


def seconds_option(flag: str, default: float, text: str) -> _Decorator:
    def check(_: click.Context, __: click.Parameter, value: float) -> float:
        if not 0 <= value < math.inf:
            raise click.BadParameter("give a number of seconds, 0 or more")
        return value

    return click.option(
        flag,
        type=float,
        default=default,
        show_default=True,
        callback=check,
        metavar="SECONDS",
        help=text,
    )


def note(text: str) -> None:
    click.echo(text, err=True)


def print_outcome(definition: "Definition", outcome: "Outcome", as_json: bool) -> None:
    from selftrust.apps.auction.report import render

    terms, decimals = definition.terms, definition.decimals
    click.echo(render({definition.name: outcome}, terms, decimals, as_json=as_json))
