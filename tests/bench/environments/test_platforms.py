from dataclasses import replace

import pytest

from selftrust.bench.environments import Unsuitable, platforms
from selftrust.bench.host import Platform
from tests.bench.environments.support import write

HERE = Platform("cpython", (3, 12), "Linux", "x86_64", ("glibc", "2.36"))


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(platforms, "here", lambda: HERE)
    write(tmp_path, {"selftrust/_kernel.abi3.so": b"\0GLIBC_2.34\0GLIBC_2.4\0GLIBC_2.2.5\0"})
    return tmp_path


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"machine": "aarch64"}, "it is Linux on aarch64"),
        ({"system": "Darwin", "libc": ("", "")}, "it is Darwin"),
        ({"libc": ("", "")}, "built for Linux on x86_64 with glibc"),
        ({"libc": ("glibc", "2.31")}, "it has glibc 2.31, but the kernel built here needs 2.34"),
        ({"version": (3, 10)}, "CPython 3.11 or later"),
        ({"implementation": "pypy"}, "its Python is pypy"),
    ],
)
def test_a_host_that_cannot_load_the_kernel_is_told_why(library, change, reason):
    with pytest.raises(Unsuitable, match=reason):
        platforms.require_kernel(replace(HERE, **change), library)


@pytest.mark.parametrize(
    ("change", "alike"),
    [
        ({"libc": ("glibc", "2.40")}, True),
        ({"libc": ("glibc", "2.34")}, False),
        ({"version": (3, 11)}, False),
    ],
)
def test_a_suitable_host_may_need_other_wheels(library, change, alike):
    platforms.require_kernel(replace(HERE, **change), library)
    assert platforms.is_like_here(replace(HERE, **change)) == alike
