"""`selftrust bench shipped`."""

import textwrap

import click

from selftrust.bench import shipped
from selftrust.bench.worker.catalogue import BUILTINS, Parameter

_WIDTH = 80


@click.command(
    "shipped",
    epilog="""\b
Example:
  selftrust bench shipped
  selftrust bench shipped orlandi-table-1 > mine.toml""",
)
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """Show the built-in benchmarks and the shipped campaigns, or print the campaign NAME.

    `selftrust bench run NAME` runs a shipped campaign.
    """
    if name is not None:
        # As bytes, since a campaign file is UTF-8 whatever the terminal's encoding.
        click.echo(shipped.path(name).read_bytes(), nl=False)
        return
    click.echo("Built-in benchmarks:")
    for benchmark, builtin in BUILTINS.items():
        click.echo()
        _entry(f"  {benchmark}", builtin.summary)
        for key, parameter in builtin.parameters.items():
            _entry(f"    {key}", _describe(parameter))
    click.echo("\nShipped campaigns:\n")
    for campaign in shipped.names():
        _entry(f"  {campaign}", shipped.summary(campaign))


def _describe(parameter: Parameter) -> str:
    choices = f" One of {', '.join(parameter.choices)}." if parameter.choices else ""
    most = f" At most {parameter.most}." if parameter.most else ""
    default = "" if parameter.default is None else f" Default: {parameter.default}."
    return f"{parameter.summary}{choices}{most}{default}"


def _entry(head: str, text: str) -> None:
    margin = " " * 20
    click.echo(textwrap.fill(text, _WIDTH, initial_indent=f"{head:<20}", subsequent_indent=margin))
