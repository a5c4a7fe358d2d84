"""Sends hosts the folders that they lack."""

import base64
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from selftrust.bench.environments.environment import Environment
from selftrust.bench.hosts.agent.wire import Message
from selftrust.bench.hosts.station import Station
from selftrust.errors import InputError

_PIECE_BYTES = 48 * 1024


def deliver(
    environments: Mapping[Station, Environment], say: Callable[[str], None]
) -> dict[Station, str]:
    """Serve all hosts at once, and say why any of them cannot store its folders.

    A host whose connection ends meanwhile is passed over. Its link tells of that.
    """
    lacking = _find_lacking(environments)
    if not lacking:
        return {}
    say(f"Installing on {', '.join(station.name for station in lacking)}")
    with tempfile.TemporaryDirectory(prefix="selftrust-") as temporary:
        archives: dict[Path, Path] = {}
        for station, folders in lacking.items():
            for folder in folders:
                if folder not in archives:
                    archives[folder] = _pack(folder, Path(temporary, str(len(archives))))
                is_library = folder in environments[station].libraries
                station.link.stream(_messages(archives[folder], folder.name, is_library))
        problems = {}
        for station, folders in lacking.items():
            for _ in folders:
                if problem := _answer(station, "done").get("problem"):
                    problems[station] = f"it cannot store the benchmark's files: {problem}"
        return problems


def _find_lacking(environments: Mapping[Station, Environment]) -> dict[Station, list[Path]]:
    wanted = {}
    for station, environment in environments.items():
        folders = filter(None, [*environment.libraries, environment.files])
        wanted[station] = {folder.name: folder for folder in folders}
        station.link.send("find", names=list(wanted[station]))
    lacking = {}
    for station, by_name in wanted.items():
        names = _answer(station, "lacking").get("names", ())
        if found := [folder for name, folder in by_name.items() if name in names]:
            lacking[station] = found
    return lacking


def _answer(station: Station, kind: str) -> Message:
    try:
        return station.link.answer(kind)
    except ConnectionError:
        return {}


def _pack(folder: Path, archive: Path) -> Path:
    try:
        with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
            tar.add(folder.resolve(), ".")
    except OSError as error:
        raise InputError(f"cannot pack {folder} for the hosts: {error}") from None
    return archive


def _messages(archive: Path, name: str, is_library: bool) -> Iterator[Message]:
    with archive.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            yield {"kind": "piece", "data": base64.b64encode(piece).decode()}
    yield {"kind": "unpack", "name": name, "is_library": is_library}
