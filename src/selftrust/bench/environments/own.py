"""Builds a revision of selftrust itself."""

import configparser
import contextlib
import dataclasses
import os
import shutil
import subprocess
from pathlib import Path

import tomli_w

from selftrust.bench.environments import platforms
from selftrust.bench.environments.cache import Cache, byte_compile
from selftrust.bench.environments.failures import BuildFailed
from selftrust.bench.environments.git import Repository
from selftrust.bench.environments.pip import unpack_project
from selftrust.bench.environments.requirements import decode, parse_pyproject
from selftrust.bench.model import Revision, Value

_KERNEL = "selftrust/_kernel*.so"
_KERNEL_INPUTS = ("kernel", ".cargo", "rust-toolchain", "rust-toolchain.toml", "setup.py")
_COMPILER_SETTINGS = ("RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_PROFILE_", "CARGO_BUILD_RUST")


def is_selftrust(pyproject: bytes | None, setup_cfg: bytes | None) -> bool:
    name = None
    with contextlib.suppress(BuildFailed, configparser.Error):
        name = parse_pyproject(pyproject).get("project", {}).get("name")
        if name is None:
            settings = configparser.ConfigParser(interpolation=None)
            settings.read_string(decode(setup_cfg or b""))
            name = settings.get("metadata", "name")
    return str(name).lower() == "selftrust"


def build_selftrust(cache: Cache, repository: Repository, revision: Revision) -> Path:
    """The contents of that revision's wheel. Rust is compiled only for a kernel that is new."""
    commit = revision.commit
    purpose = f"build selftrust at {revision.label}"
    toolchain = _toolchain()

    def fill(draft: Path) -> None:
        source = draft.with_name("source")

        def compile_kernel(kept: Path) -> None:
            with cache.workshop("cargo") as target:
                cache.say(f"Compiling the kernel of {revision.label}, which may take minutes")
                # Cargo trusts the times of files, which say nothing about exported ones. Without
                # its record of our crate it compiles that anew, and reuses only the dependencies.
                for record in target.glob("**/.fingerprint/selftrust*"):
                    shutil.rmtree(record)
                repository.export(commit, source)
                unpack_project(source, draft, purpose, CARGO_TARGET_DIR=str(target))
            for file in draft.glob(_KERNEL):
                shutil.copy(file, kept)

        cache.say(f"Building selftrust at {revision.label} ({commit[:10]})")
        inputs = _kernel_inputs(repository, commit)
        kernel = cache.folder("kernel", [inputs, toolchain], compile_kernel)
        if not source.exists():
            repository.export(commit, source)
            _leave_out_kernel(source / "pyproject.toml")
            unpack_project(source, draft, purpose)
            shutil.copytree(kernel, draft / "selftrust", dirs_exist_ok=True)
        byte_compile(draft)

    return cache.folder("selftrust", [commit, toolchain], fill)


def _kernel_inputs(repository: Repository, commit: str) -> Value:
    pyproject = parse_pyproject(repository.read(commit, "pyproject.toml"))
    trees = repository.names("ls-tree", "-z", commit, *_KERNEL_INPUTS)
    return [trees, pyproject.get("build-system"), pyproject.get("tool", {}).get("setuptools-rust")]


def _toolchain() -> Value:
    """Revisions that are compared must not differ in their compiler."""
    try:
        rustc = subprocess.run(["rustc", "--version"], cwd="/", capture_output=True).stdout.decode()
    except OSError:
        rustc = ""
    flags = {name: os.environ[name] for name in os.environ if name.startswith(_COMPILER_SETTINGS)}
    return [rustc, flags, dataclasses.astuple(platforms.here())]


def _leave_out_kernel(path: Path) -> None:
    if path.exists():
        pyproject = parse_pyproject(path.read_bytes())
        pyproject.get("tool", {}).pop("setuptools-rust", None)
        path.write_text(tomli_w.dumps(pyproject), encoding="utf-8")
