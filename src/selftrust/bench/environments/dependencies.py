"""Supplies dependencies: this interpreter's where they fit, and otherwise from an index."""

import dataclasses
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from selftrust.bench.environments import platforms
from selftrust.bench.environments.cache import Cache, byte_compile
from selftrust.bench.environments.copies import place_files
from selftrust.bench.environments.failures import BuildFailed, Unsuitable
from selftrust.bench.environments.pip import pip, selftrust_withheld
from selftrust.bench.environments.requirements import Needs
from selftrust.bench.host import Platform


def supply(cache: Cache, needs: Needs, host: Platform | None) -> list[Path]:
    """The libraries that meet `needs`. Local parties need none for what is installed here."""
    named = [need for need in needs.named if _applies(need, platforms.markers(host))]
    reused: dict[str, Distribution] = {}
    pins, unmet = set(), []
    for need in named:
        found, missing = closure([need], sys.path)
        if not missing:
            pins |= {f"{name}=={found[name].version}" for name in found}
        if missing or (host and not _can_copy(found.values(), host)):
            unmet.append(need)
        else:
            reused |= found
    libraries = []
    if unmet or needs.located or needs.hashed:
        # What pip installs hides what is reused, so it must meet those requirements too.
        bounds = sorted({f"{need.name}{need.specifier}" for need in named if need not in unmet})
        wanted = dataclasses.replace(needs, named=unmet)
        libraries.append(_install(cache, wanted, bounds, sorted(pins), host))
    if host and reused:
        libraries.append(_copy(cache, reused))
    return libraries


def closure(
    needs: Iterable[Requirement], path: Sequence[str], markers: Mapping[str, str] | None = None
) -> tuple[dict[str, Distribution], list[Requirement]]:
    """The distributions on `path` that `needs` lead to, and the requirements that none meets."""
    found, missing, seen = {}, [], set()
    waiting = list(needs)
    while waiting:
        need = waiting.pop()
        name: str = canonicalize_name(need.name)
        if name == "selftrust" or str(need) in seen:
            continue
        seen.add(str(need))
        installed = next(iter(distributions(name=name, path=list(path))), None)
        if installed is None or not need.specifier.contains(installed.version, prereleases=True):
            missing.append(need)
            continue
        found[name] = installed
        for further in map(Requirement, installed.requires or []):
            if _applies(further, markers or {}, need.extras):
                waiting.append(further)
    return found, missing


def _applies(need: Requirement, markers: Mapping[str, str], extras: Iterable[str] = ()) -> bool:
    marker = need.marker
    return not marker or any(marker.evaluate({**markers, "extra": one}) for one in ["", *extras])


def _can_copy(installed: Iterable[Distribution], host: Platform) -> bool:
    """Editable ones lie elsewhere, and those of conda or a system lean on its other packages."""
    return platforms.is_like_here(host) and all(
        one.read_text("RECORD")
        and (one.read_text("INSTALLER") or "").strip() not in ("conda", "debian", "rpm")
        and not re.search(r'"editable":\s*true', one.read_text("direct_url.json") or "")
        for one in installed
    )


def _copy(cache: Cache, installed: Mapping[str, Distribution]) -> Path:
    def fill(draft: Path) -> None:
        cache.say("Copying the dependencies for the hosts")
        files = {
            str(file): Path(file.locate())
            for one in installed.values()
            for file in one.files or []
            if not file.is_absolute() and not {"..", "__pycache__"} & set(file.parts)
        }
        place_files({name: path for name, path in files.items() if path.is_file()}, draft)
        byte_compile(draft)

    records = {name: one.read_text("RECORD") for name, one in installed.items()}
    return cache.folder("dependencies", records, fill)


def _install(
    cache: Cache, needs: Needs, bounds: list[str], pins: list[str], host: Platform | None
) -> Path:
    foreign = host if host and not platforms.is_like_here(host) else None
    # The markers are settled for the host already. pip would judge them by this interpreter.
    lines = sorted({*map(_unmarked, needs.named), *needs.located})

    def fill(draft: Path) -> None:
        whose = f" for Python {foreign.version[0]}.{foreign.version[1]}" if foreign else ""
        cache.say(f"Installing dependencies{whose}")
        installer = _Installer(draft, needs, foreign)
        if needs.hashed:
            installer.run(needs.hashed, [], "--no-deps")
        if lines:
            installer.resolve(lines, bounds, pins)
        for stand_in in draft.glob("selftrust-*.dist-info"):
            shutil.rmtree(stand_in)
        if not platforms.markers(host):
            byte_compile(draft)

    # Paths can lead anywhere in a revision's tree. Without them, revisions share the folder.
    tree = str(needs.folder) if needs.located or needs.hashed else None
    target = dataclasses.astuple(foreign or platforms.here())
    key = [lines, needs.hashed, needs.options, tree, bounds, pins, target]
    try:
        return cache.folder("packages", key, fill)
    except BuildFailed as error:
        if foreign and "No matching distribution" in error.output:
            raise Unsuitable(f"no wheels were found for its Python and system ({error})") from None
        raise


class _Installer:
    def __init__(self, target: Path, needs: Needs, foreign: Platform | None) -> None:
        self._target, self._needs, self._foreign = target, needs, foreign
        self._folder = needs.folder or target.parent
        if needs.folder and needs.located:
            self._folder = _scratch_copy(needs.folder, target)

    def resolve(self, lines: list[str], bounds: list[str], pins: list[str]) -> None:
        """Prefer this interpreter's versions, so that results differ by the revision alone."""
        try:
            self.run(lines, bounds + pins)
        except BuildFailed:
            if not pins:
                raise
            self.run(lines, bounds)
        # pip passes over what only another version of Python needs.
        markers, asked = platforms.markers(self._foreign), set(lines)
        while markers:
            _, missing = closure(self._needs.named, [str(self._target)], markers)
            if not (more := set(map(_unmarked, missing)) - asked):
                break
            self.run(sorted(more), bounds)
            asked |= more

    def run(self, lines: list[str], constraints: list[str], *options: str) -> None:
        # In files, since a command line would show an index's password to every user.
        command = ["install", "--no-compile", "--target", str(self._target), *options]
        for flag, content in (("-r", self._needs.options + lines), ("-c", constraints)):
            file = self._target.with_name(f"list{flag}.txt")
            file.write_text("\n".join(content), encoding="utf-8-sig")
            command += [flag, str(file)]
        if self._foreign:
            command += platforms.pip_options(self._foreign)
        with selftrust_withheld() as variables:
            pip(command, self._folder, "install the dependencies", **variables)


def _scratch_copy(folder: Path, draft: Path) -> Path:
    """Builds leave files in their sources, so they get a copy of the tree around `folder`."""
    cache = draft.parent.parent
    tree, *inner = folder.relative_to(cache).parts
    shutil.copytree(cache / tree, draft.with_name("source"), symlinks=True)
    return draft.with_name("source").joinpath(*inner)


def _unmarked(need: Requirement) -> str:
    extras = f"[{','.join(sorted(need.extras))}]" if need.extras else ""
    return f"{need.name}{extras}{need.specifier}"
