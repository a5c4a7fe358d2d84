"""Seeded mutants of valid inputs, at every parser. SELFTRUST_SEEDS=1:20 tries other ones."""

import os

import pytest

from tests.fuzz.catalogue import TARGETS
from tests.fuzz.trials import try_mutants

SEEDS = range(*map(int, os.environ.get("SELFTRUST_SEEDS", "0:1").split(":")))


@pytest.mark.parametrize("name", [name for name in TARGETS if TARGETS[name].is_quick])
def test_mutants(name, tmp_path):
    try_mutants(TARGETS[name], tmp_path, SEEDS, TARGETS[name].runs)


@pytest.mark.services
@pytest.mark.parametrize("name", TARGETS)
def test_more_mutants(name, tmp_path):
    try_mutants(TARGETS[name], tmp_path, [f"{seed}+" for seed in SEEDS], 3 * TARGETS[name].runs)
