"""The caps bite, so that a refusal under them is quick and small."""

import itertools
import os
import resource

import pytest

from selftrust.groups import get_group
from tests.limits import rows
from tests.limits.capped import ROOM, CapReached, capped


def allocate(size):
    return len(bytes(size))


def allocate_in_the_kernel(count):
    return len(get_group("P-256").zeros(count))


def spin():
    for _ in itertools.count():
        pass


def accept():
    with rows.refused(ValueError, ""):
        pass


def test_memory():
    assert capped(allocate, ROOM // 2) == ROOM // 2
    with pytest.raises(CapReached, match="memory"):
        capped(allocate, 2 * ROOM)


def test_the_kernels_memory():
    with pytest.raises(CapReached, match="memory"):
        capped(allocate_in_the_kernel, ROOM)


@rows.services
def test_time():
    with pytest.raises(CapReached, match="time"):
        capped(spin, seconds=1)


def test_a_failure_in_the_child_is_the_tests():
    with pytest.raises(pytest.fail.Exception, match="DID NOT RAISE"):
        capped(accept)


@pytest.fixture
def outside():
    return os.getpid()


@rows.capped(seconds=7)
def test_a_marked_test_runs_in_the_child(outside):
    assert os.getpid() != outside
    assert resource.getrlimit(resource.RLIMIT_CPU)[0] == 7
