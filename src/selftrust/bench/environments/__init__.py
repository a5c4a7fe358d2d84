"""The folders that a party's Python needs to run a revision, built once and cached."""

from selftrust.bench.environments.builder import Builder
from selftrust.bench.environments.cache import clean
from selftrust.bench.environments.environment import Environment
from selftrust.bench.environments.failures import BuildFailed, Unsuitable
from selftrust.bench.environments.revisions import on_disk, resolve

__all__ = ["BuildFailed", "Builder", "Environment", "Unsuitable", "clean", "on_disk", "resolve"]
