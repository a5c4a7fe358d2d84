"""The report of `selftrust run --estimate`."""

import linecache
import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from selftrust.launch.estimate.forecast import Cost, Steps, forecast, possible_models
from selftrust.launch.estimate.programs import rehearse_program
from selftrust.launch.estimate.rates import measure
from selftrust.launch.estimate.rehearsal import Line, Rehearsal
from selftrust.launch.faults import describe
from selftrust.options import Options, flag
from selftrust.protocols.triples.packed import SMALLEST_BATCH
from selftrust.threads import core_count
from selftrust.wording import counted, duration

_LINES = 5
_CODE_WIDTH = 60
_NOTABLE_SURPLUS = 1.25


def estimate(
    program: Path,
    text: str,
    arguments: Mapping[int, Sequence[str]],
    options: Options,
    seat: Sequence[str],
) -> None:
    """Print what the program will cost. `seat` are the flags that name a party and its roster."""
    try:
        rehearsal = rehearse_program(program, text, arguments, options)
    except (Exception, SystemExit) as error:
        status, message = describe(error)
        click.echo(message, err=True)
        sys.exit(status)
    sections = [
        _online(rehearsal),
        _lines(rehearsal),
        _sources(rehearsal, options),
        _command(rehearsal, options, seat),
    ]
    click.echo("\n\n".join(filter(None, map("\n".join, sections))))


def _online(rehearsal: Rehearsal) -> Iterator[str]:
    online = [stats.online for stats in rehearsal.stats.values()]
    material = rehearsal.material
    bits = f", {material.bits:,} of them for random bits" if material.bits else ""
    yield f"Triples: {material.triples + material.bits:,}{bits}"
    yield (
        f"Online:  {counted(max(phase.rounds for phase in online), 'round')}, "
        f"{counted(max(phase.bytes_sent for phase in online), 'byte')} from the busiest of "
        f"{len(online)} parties, about {_time(rehearsal.online_seconds)} of CPU each"
    )


def _lines(rehearsal: Rehearsal) -> Iterator[str]:
    total = rehearsal.lines.total()
    if total:
        yield "Costliest lines, in triples:"
    for line, triples in rehearsal.lines.most_common(_LINES):
        yield f"  {triples:>{len(f'{total:,}')},} {triples / total:>4.0%}  {_quote(line)}"


def _quote(line: Line) -> str:
    path, number = line
    if not path:
        return "within selftrust"
    code = "".join(filter(str.isprintable, linecache.getline(path, number).strip()))
    if len(code) > _CODE_WIDTH:
        code = code[: _CODE_WIDTH - 3] + "..."
    return f"{os.path.basename(path)}:{number}  {code}"


def _sources(rehearsal: Rehearsal, options: Options) -> Iterator[str]:
    if not rehearsal.requests:
        return
    parties, cores = len(rehearsal.stats), core_count()
    threads = min(options.threads or cores, cores)
    steps = Steps(options, parties - 1, measure(options))
    row = "  {:<10}{:>8}{:>16}{:>9}{:>14}{:>14}".format
    yield f"Making the material on demand, at each party, at this machine's speed ({cores} cores):"
    yield row("source", "rounds", "bytes sent", "CPU", "a host each", "all on one")
    models = possible_models(options)
    costs = {name: forecast(model, steps, rehearsal.requests) for name, model in models.items()}
    for name, cost in costs.items():
        shared = cost.seconds / min(threads, cores / parties)
        times = map(_time, (cost.seconds, cost.seconds / threads, shared))
        yield row(name, f"{cost.rounds:,}", f"{cost.bytes_sent:,}", *times)
    yield from _surplus(rehearsal, costs)


def _surplus(rehearsal: Rehearsal, costs: Mapping[str, Cost]) -> Iterator[str]:
    wanted = sum(request.triples for request in rehearsal.requests)
    made = [
        f"{name} makes {cost.triples:,}"
        for name, cost in costs.items()
        if cost.triples > max(wanted * _NOTABLE_SURPLUS, SMALLEST_BATCH)
    ]
    if made:
        yield f"Batches on demand are rounded up: {' and '.join(made)} triples."
        if not any(request.runtime for request in rehearsal.requests):
            yield f"Start with `await rt.preprocess(triples={wanted})` to make no more than that."
        else:
            yield "Each fork has its own. `preprocess` on a fork makes just what it is told."


def _command(rehearsal: Rehearsal, options: Options, seat: Sequence[str]) -> Iterator[str]:
    material = rehearsal.to_store
    if not material:
        return
    words = ["selftrust", "preprocess", *seat]
    amounts = {
        "triples": material.triples,
        "random_bits": material.bits,
        "input_masks": material.randoms,
    }
    for name, amount in amounts.items():
        words += [flag(name), str(amount)] if amount else []
    if material.masks:
        words += ["--masks", ",".join(f"{bits}:{n}" for bits, n in sorted(material.masks.items()))]
    defaults = Options().agreed()
    for name, value in options.agreed().items():
        words += [name, value] if value not in (defaults[name], "insecure") else []
    if options.without:
        words += ["--without", ",".join(map(str, options.without))]
    yield "To make it beforehand, each party runs:"
    yield f"  {shlex.join(words)}"


def _time(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 10 else duration(seconds)
