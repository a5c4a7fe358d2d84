"""What the commands of deployed auctions and elections share."""

import math
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import click

from selftrust.cli.decorators import Decorator
from selftrust.errors import InputError, UsageError


def https_option(what: str) -> Decorator:
    text = f"Where the servers take {what}: HOST:PORT or PORT for each, with commas; or one PORT."
    return click.option("--https", multiple=True, required=True, metavar="ADDRESS", help=text)


def seconds_option(flag: str, default: float, text: str) -> Decorator:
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


def read_input(most: int, what: str) -> str:
    """All of standard input, where a client gives `what` unseen by the machine's other users."""
    from selftrust.net.documents import decode_text, located

    with located("standard input"):
        if sys.stdin is None:
            raise InputError(f"it is closed; send {what} there, or give it in the place of -")
        if len(data := sys.stdin.buffer.read(most + 1)) > most:
            raise InputError(f"it is too long for {what}, at over {most:,} bytes")
        return decode_text(data)


def warn_of(weaknesses: Iterable[str]) -> None:
    for weakness in weaknesses:
        note(f"Warning: {weakness}")


def warn_if_client(name: str, clients: str) -> None:
    """If NAME is forgotten, the first client's file becomes the name, and all else looks well."""
    from selftrust.clients import Roll

    if not (os.path.isfile(name) or os.path.isdir(name)):
        return
    with suppress(InputError, UsageError):
        Roll.load(name)
        note(
            f"Warning: {name} is taken as NAME, so its keys are left off the list of {clients}; "
            "if that is a slip, create the definition again with a name in front"
        )


def refuse_weak(weaknesses: Sequence[str], allowed: bool, danger: str) -> None:
    """Whoever wrote the definition chose its security, and a client must agree to less."""
    if weaknesses and not allowed:
        raise UsageError(f"{danger}: {weaknesses[0]}\nIf it is only a test, give --allow-insecure.")
    warn_of(weaknesses)


def make_client_key(name: str, out: Path, passphrase_file: Path | None) -> None:
    from selftrust.clients import ClientKey
    from selftrust.net.sealing import read_passphrase
    from selftrust.protocols.clients.keys import KEY_FILE

    passphrase = None if passphrase_file is None else read_passphrase(passphrase_file)
    key = ClientKey.generate(name)
    public_file = key.save(out, passphrase)
    sealed = "not sealed" if passphrase is None else "sealed with the passphrase"
    click.echo(f"Secret key: {out / KEY_FILE if out.is_dir() else out} ({sealed})")
    click.echo(f"Public key: {public_file} ({key.name})")
