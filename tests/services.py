"""The programs that tests marked `services` start for themselves."""

import glob
import os
import shutil

import pytest

_UNUSUAL_PLACES = ["/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]


def program(name):
    """Its path. Without it the test is skipped, or fails if CI is set."""
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *_UNUSUAL_PLACES]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
